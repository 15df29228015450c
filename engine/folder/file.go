package folder

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/seal"
)

// file is a YAML file, cut into documents that add up to its exact bytes.
type file struct {
	name string
	docs []*document
	// source is set for a symlink. It is the path that it leads to, from the root of the tree.
	source string
}

type document struct {
	file *file
	// text includes the "---" line that starts the document, if it has one.
	text string
	// id is zero for what is no Kubernetes object, or is never edited.
	id     manifest.ID
	blank  bool
	sealed bool
	home   home
	// err is why the document is never edited.
	err error
	// readOnly are its objects, if it can still be read.
	readOnly []readOnlyObject
	// words is its text for a search by name, if it cannot.
	words string
	// template is true if it looks like one, and unread if it is named in status but stops no reader.
	template, unread bool
	// body is set once the document has been read as a patch.
	body manifest.Map
}

func (d *document) isObject() bool { return d.id.Name != "" }

// parseFile returns nil for a file that holds no manifests by its name or, if it is JSON, by its
// content. It takes from the file's old version, which may be nil, the documents that have not changed.
func parseFile(name string, e *remote.Entry, old *file) *file {
	if !MayHoldObjects(name) {
		return nil
	}
	content, ok := e.Content()
	switch {
	case !ok:
		// A JSON file of that size is more often data than a manifest, so it stops no restore.
		return fileOf(name, document{err: errors.New("the file is larger than 8 MiB"), unread: isJSON(name)})
	case isJSON(name):
		return parseJSON(name, content)
	}
	if text, isUTF16 := fromUTF16(content); isUTF16 {
		f := parseText(name, text, nil)
		f.makeReadOnly(errUTF16)
		return f
	}
	if old != nil && !old.editable() {
		old = nil
	}
	return parseText(name, content, old)
}

// editable is false once a document of the file is broken or read-only.
func (f *file) editable() bool {
	return !slices.ContainsFunc(f.docs, func(doc *document) bool { return doc.err != nil })
}

// fileOf returns a file of one document that is never edited.
func fileOf(name string, doc document) *file {
	doc.file = &file{name: name, docs: []*document{&doc}}
	doc.words += searchable(doc.text)
	return doc.file
}

func parseText(name, content string, old *file) *file {
	if !isUTF8(content) {
		return fileOf(name, document{text: content, err: errNotUTF8})
	}
	f := &file{name: name}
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

func parseDocument(text string) document {
	obj, err := manifest.Decode(text)
	doc := document{err: err, sealed: seal.IsSealed(obj), blank: len(preamble(text)) == len(text)}
	id, isObject := manifest.Identify(obj)
	switch {
	case err != nil:
		// JSON values in a row are no YAML, but kubectl reads them from a file of any name.
		values, _ := manifest.DecodeJSON(text)
		if doc.readOnly = readOnlyObjects(values...); doc.readOnly != nil {
			doc.err = errJSON
		} else {
			doc.words, doc.template = searchable(text), strings.Contains(text, "{{")
		}
	case manifest.IsList(obj):
		if doc.readOnly = readOnlyObjects(obj); doc.readOnly != nil {
			doc.err = errList
		}
	case isObject:
		doc.id = id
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
