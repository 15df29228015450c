package folder

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/seal"
)

// file is a YAML file, cut into documents that add up to its exact bytes.
type file struct {
	name string
	docs []*document
}

type document struct {
	file *file
	// text includes the "---" line that starts the document, if it has one.
	text string
	// id is zero for what is no Kubernetes object.
	id     manifest.ID
	blank  bool
	sealed bool
	err    error
	home   home
	// body is set once the document has been read as a patch.
	body manifest.Map
}

func (d *document) isObject() bool { return d.id.Name != "" }

// parseFile takes from the file's old version, which may be nil, the documents
// that have not changed.
func parseFile(name string, e *remote.Entry, old *file) *file {
	content, ok := e.Content()
	if !ok {
		f := &file{name: name}
		f.docs = []*document{{file: f, err: errors.New("the file is larger than 8 MiB")}}
		return f
	}
	return parseText(name, content, old)
}

func parseText(name, content string, old *file) *file {
	f := &file{name: name}
	if !utf8.ValidString(content) {
		f.docs = []*document{{file: f, text: content, err: errors.New("the file is not UTF-8; save it in that encoding")}}
		return f
	}
	known := map[string]*document{}
	if old != nil {
		for _, doc := range old.docs {
			known[doc.text] = doc
		}
	}
	for _, text := range manifest.Split(content) {
		var doc document
		if same := known[text]; same != nil {
			doc = *same
		} else {
			doc = parseDocument(text)
		}
		doc.file, doc.text = f, text
		f.docs = append(f.docs, &doc)
	}
	return f
}

// parseJSON returns nil unless the file is a manifest. That is never edited, but
// its object must not get a second document.
func parseJSON(name string, e *remote.Entry) *file {
	content, _ := e.Content()
	if !strings.Contains(content, `"apiVersion"`) {
		return nil
	}
	obj, _ := manifest.Decode(content)
	if _, ok := manifest.Identify(obj); !ok {
		return nil
	}
	f := &file{name: name}
	f.docs = []*document{{file: f, text: manifest.Encode(obj), err: errors.New("a JSON manifest is not edited; convert it to YAML")}}
	return f
}

func parseDocument(text string) document {
	obj, err := manifest.Decode(text)
	doc := document{err: err, sealed: seal.IsSealed(obj), blank: len(preamble(text)) == len(text)}
	if id, ok := manifest.Identify(obj); ok {
		doc.id = id
	} else if obj["kind"] == "List" && obj["items"] != nil {
		doc.err = errors.New("the items of a List are not edited; make each a document")
	}
	return doc
}

const bom = "\ufeff"

var preamblePattern = regexp.MustCompile(`\A\x{FEFF}?((---)?[ \t]*(#.*)?\r?(\n|\z))*`)

// preamble is what comes before a document's content: a BOM, its marker,
// comments and blank lines.
func preamble(text string) string { return preamblePattern.FindString(text) }

var headerPattern = regexp.MustCompile(`\A\x{FEFF}?((#.*\n|\r?\n)*\r?\n)?`)

// header is what at the top of a file belongs to the file: a BOM, and comments
// that a blank line sets apart from the first document.
func header(first string) string { return headerPattern.FindString(first) }

func (f *file) text() string {
	if len(f.docs) == 1 {
		return f.docs[0].text
	}
	var b strings.Builder
	for _, doc := range f.docs {
		b.WriteString(doc.text)
	}
	return b.String()
}

func (f *file) size() (size int) {
	for _, doc := range f.docs {
		size += len(doc.text)
	}
	return size
}

// isBundle reports whether the file has more than one document with content.
func (f *file) isBundle() bool {
	count := 0
	for _, doc := range f.docs {
		if !doc.blank {
			if count++; count > 1 {
				return true
			}
		}
	}
	return false
}

// collect adds the text of each object in the file, which may be nil.
func (f *file) collect(texts map[manifest.ID]string) {
	if f == nil {
		return
	}
	for _, doc := range f.docs {
		if doc.isObject() {
			texts[doc.id] += doc.text
		}
	}
}

func (d *document) line() int {
	line := 1
	for _, other := range d.file.docs {
		if other == d {
			break
		}
		line += strings.Count(other.text, "\n")
	}
	return line
}

// position gives file:line of the document's content.
func (d *document) position() string {
	return fmt.Sprintf("%s:%d", d.file.name, d.line()+strings.Count(preamble(d.text), "\n"))
}

func (d *document) problem() error { return manifest.Locate(d.err, d.file.name, d.line()) }

// withLineEnds gives text the line ends of like.
func withLineEnds(text, like string) string {
	if first, _, _ := strings.Cut(like, "\n"); strings.HasSuffix(first, "\r") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
