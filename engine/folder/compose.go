package folder

import (
	"reflect"

	"github.com/backflow-hub/backflow/engine/folder/splice"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// compose returns the text that an object's document, which may be nil, should have.
func (f *Folder) compose(c Change, doc *document) (string, Outcome) {
	if !f.mustEncrypt(c.Object) {
		return f.composePlain(c, doc)
	}
	if doc != nil && !doc.sealed && f.keepsPlain(c.Object) {
		if _, outcome := f.composePlain(c, doc); outcome.Result != Updated {
			return "", outcome
		}
	}
	if err := f.checkSealer(c.Object); err != nil {
		return "", Outcome{Err: err}
	}
	return f.composeSealed(c, doc, nil)
}

// composePlain is compose for a document that is not encrypted.
func (f *Folder) composePlain(c Change, doc *document) (string, Outcome) {
	obj := c.Object
	switch {
	case doc == nil && len(obj.Ignored(f.Ignore)) == 0:
		return obj.YAML(), Outcome{Result: Created}
	case doc == nil:
		view, err := f.View(obj, nil)
		return manifest.Encode(view), Outcome{Result: Created, Err: err}
	case doc.text == obj.YAML():
		return "", Outcome{}
	case c.Previous != nil && doc.text == c.Previous.YAML() && len(obj.Ignored(f.Ignore))+len(c.Previous.Ignored(f.Ignore)) == 0:
		// The common edit, of a file that is all the hub's, needs no parsing.
		return obj.YAML(), Outcome{Result: Updated}
	}
	have, err := manifest.Decode(doc.text)
	if err != nil {
		return "", Outcome{Err: err}
	}
	// What the hub wrote stays as it would write it, however it got there.
	ours := doc.text == manifest.Encode(have)
	c.Rewrite = c.Rewrite || ours
	want, outcome := f.follow(have, c)
	if outcome.Result != Updated {
		return "", outcome
	}
	if ours {
		return manifest.Encode(want), outcome
	}
	return edited(doc.text, want), outcome
}

// edited returns a document's text, changed to read as want. If a splice does
// not survive its check, the one document is written whole.
func edited(text string, want manifest.Map) string {
	if spliced, err := splice.Apply(text, want); err == nil {
		return spliced
	}
	return preamble(text) + withLineEnds(manifest.Encode(want), text)
}

// follow returns a document or a rendered object, changed as little as it takes
// to give the live one.
func (f *Folder) follow(have manifest.Map, c Change) (manifest.Map, Outcome) {
	live, err := manifest.Decode(c.Object.YAML())
	if err != nil {
		return nil, Outcome{Err: err}
	}
	copyField(metadataOf(live), metadataOf(have), "namespace")
	c.Object.Ignored(f.Ignore).LeaveAlone(live, have)
	if have["apiVersion"] != live["apiVersion"] && !c.Rewrite {
		return have, Outcome{Result: Unverified}
	}
	flux := variables{c}
	substituted, note := flux.withValues(have, live)
	want := manifest.Update(substituted, live, c.Object.Schema)
	if note != nil {
		want = manifest.Rebase(have, substituted, want)
	}
	if err := flux.check("", have, want); err != nil {
		return have, Outcome{Err: err}
	}
	if reflect.DeepEqual(have, want) {
		return have, Outcome{Note: note}
	}
	return want, Outcome{Result: Updated, Note: note}
}

func metadataOf(obj manifest.Map) manifest.Map {
	meta, _ := obj["metadata"].(manifest.Map)
	return meta
}

func copyField(to, from manifest.Map, key string) {
	if value, ok := from[key]; ok {
		to[key] = value
	} else {
		delete(to, key)
	}
}
