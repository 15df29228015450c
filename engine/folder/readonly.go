package folder

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Some forms of a document are read, but never edited. Such a document is named in
// status, and its objects are skipped, so that none of them gets a second document.
var (
	errList  = errors.New("the items of a List are not edited; make each a document")
	errJSON  = errors.New("a JSON manifest is not edited; convert it to YAML")
	errUTF16 = errors.New("a file in UTF-16 is not edited; save it in UTF-8")
)

var errNotUTF8 = errors.New("the file is not UTF-8; save it in that encoding")

// readOnlyObject is an object in such a document. Its identity may lack a part.
type readOnlyObject struct {
	id     manifest.ID
	text   string
	sealed bool
}

// readOnlyObjects returns the objects that some documents are, or list.
func readOnlyObjects(docs ...manifest.Map) (objects []readOnlyObject) {
	for _, doc := range docs {
		for _, item := range manifest.Items(doc) {
			id, _ := manifest.Identify(item)
			objects = append(objects, readOnlyObject{id, manifest.Encode(item), seal.IsSealed(item)})
		}
	}
	return objects
}

func isComplete(id manifest.ID) bool { return id.Version != "" && id.Kind != "" && id.Name != "" }

// makeReadOnly keeps a file's objects from being edited.
func (f *file) makeReadOnly(cause error) {
	for _, doc := range f.docs {
		if doc.isObject() {
			doc.readOnly = []readOnlyObject{{doc.id, doc.text, doc.sealed}}
			doc.id, doc.err = manifest.ID{}, cause
		}
	}
}

// fromUTF16 decodes a file that starts with the BOM of UTF-16, in either byte order, as kubectl does.
func fromUTF16(content string) (text string, ok bool) {
	if utf8.ValidString(content) {
		return content, false
	}
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().String(content)
	if err != nil {
		return content, false
	}
	return text, true
}

// isUTF8 is false for UTF-16 with no BOM too, which is valid UTF-8 with a NUL beside each letter.
func isUTF8(content string) bool {
	return utf8.ValidString(content) && !strings.Contains(content, "\x00")
}

// parseJSON returns nil for a file that is no manifest.
func parseJSON(name, content string) *file {
	content, _ = fromUTF16(content)
	if !strings.Contains(searchable(content), "apiVersion:") {
		return nil
	}
	if !isUTF8(content) {
		return fileOf(name, document{text: content, err: errNotUTF8})
	}
	if start := strings.TrimLeft(content, bom+" \t\r\n"); start[0] != '{' && start[0] != '[' {
		// Like kubectl, read YAML under this name too.
		if f := parseText(name, content, nil); slices.ContainsFunc(f.docs, (*document).isObject) {
			f.makeReadOnly(errJSON)
			return f
		}
	}
	values, err := manifest.DecodeJSON(content)
	if err != nil {
		return fileOf(name, document{text: content, err: err})
	}
	objects := readOnlyObjects(values...)
	if !slices.ContainsFunc(objects, func(o readOnlyObject) bool { return isComplete(o.id) }) {
		return nil
	}
	return fileOf(name, document{readOnly: objects, err: errJSON})
}

// mayHold reports whether a document that is not edited holds an object. Where it cannot
// be read, its words decide.
func (f *Folder) mayHold(doc *document, id manifest.ID) bool {
	// Kustomize gives the objects of its files, but of one in UTF-16 only the first.
	if f.consumed[doc.file.name] && !errors.Is(doc.err, errUTF16) {
		return false
	}
	for _, o := range doc.readOnly {
		if standsFor(o.id, id) {
			return true
		}
	}
	if !strings.Contains(doc.words, id.Name) {
		return false
	}
	anyNamespace := id.Namespace == "" || !strings.Contains(doc.words, "namespace:")
	return mentions(doc.words, "kind", id.Kind) && mentions(doc.words, "name", id.Name) &&
		(anyNamespace || mentions(doc.words, "namespace", id.Namespace))
}

// standsFor reports whether the identity that a document states could be an object's.
func standsFor(stated, id manifest.ID) bool {
	if stated.Group != id.Group || stated.Kind != id.Kind || id.Version != "" && stated.Version != id.Version {
		return false
	}
	anyNamespace := stated.Namespace == "" || id.Namespace == ""
	if isTemplated(stated) {
		return couldBecome(stated.Name, id.Name) && (anyNamespace || couldBecome(stated.Namespace, id.Namespace))
	}
	return stated.Name == id.Name && (anyNamespace || stated.Namespace == id.Namespace)
}

var quotedKeyEnd = regexp.MustCompile(`["']\s*:`)

// searchable returns a text that cannot be parsed with its keys spelled as in plain YAML.
// Without the NULs, names can be found in UTF-16 and UTF-32 too.
func searchable(text string) string {
	return quotedKeyEnd.ReplaceAllString(strings.ReplaceAll(text, "\x00", ""), ": ")
}

func mentions(text, key, value string) bool {
	// A BOM of another encoding comes out as RuneError.
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"',{}[]\ufffd"+bom, r) })
	for i := 1; i < len(words); i++ {
		if words[i-1] == key+":" && words[i] == value {
			return true
		}
	}
	return false
}
