package folder

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
)

func tooLarge(name string) error { return fmt.Errorf("%s would be larger than 8 MiB", name) }

func (f *Folder) update(doc *document, text string, obj *manifest.Object) error {
	if doc != doc.file.docs[0] && !manifest.HasMarker(text) {
		text = withLineEnds("---\n", doc.text) + text
	}
	if doc.file.size()-len(doc.text)+len(text) > remote.MaxFileSize {
		return tooLarge(doc.file.name)
	}
	doc.text, doc.id.Version = text, obj.Type.Version
	if !doc.sealed && f.mustEncrypt(obj) {
		doc.sealed = true
		f.encrypted.count(doc, 1)
	}
	f.edited[doc.file.name] = true
	return nil
}

// add appends a document to a file, which may be new.
func (f *Folder) add(name, text string, obj *manifest.Object) error {
	target := f.files[name]
	if target == nil {
		target = &file{name: name}
	} else {
		text = withLineEnds("---\n"+text, target.docs[0].text)
	}
	if target.size()+len(text) > remote.MaxFileSize {
		return tooLarge(name)
	}
	wasBundle := target.isBundle()
	if len(target.docs) > 0 {
		last := target.docs[len(target.docs)-1]
		last.text = terminated(last.text)
	}
	doc := &document{file: target, text: text, sealed: f.mustEncrypt(obj), id: manifest.ID{
		Group: obj.Type.Group, Kind: obj.Type.Kind, Namespace: obj.Namespace, Name: obj.Name, Version: obj.Type.Version}}
	if wasBundle {
		target.docs = append(target.docs, doc)
		f.index(doc)
	} else {
		// Its other documents may now be part of a bundle.
		f.replace(name, nil)
		target.docs = append(target.docs, doc)
		f.replace(name, target)
	}
	f.edited[name] = true
	return nil
}

// terminated ends a document's last line, so that another can follow. That must
// not add a line break to a block scalar there.
func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	ended := text + withLineEnds("\n", text)
	if was, _ := manifest.Decode(text); was != nil {
		return edited(ended, was)
	}
	return ended
}

// remove takes out a document, and the file with its last one.
func (f *Folder) remove(doc *document) {
	owner := doc.file
	f.edited[owner.name] = true
	if !owner.isBundle() {
		f.replace(owner.name, nil)
		return
	}
	f.unindex(doc)
	if doc == owner.docs[0] {
		owner.docs[1].text = header(doc.text) + owner.docs[1].text
	}
	if owner.docs = slices.DeleteFunc(owner.docs, func(d *document) bool { return d == doc }); !owner.isBundle() {
		f.replace(owner.name, owner)
	}
}

// taken reports whether a new file cannot be made at a path, on any system.
func (f *Folder) taken(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if f.files[dir] != nil {
			return true
		}
	}
	full := path.Join(f.dir, name)
	return f.files[name] != nil || f.capitalized[strings.ToLower(name)] > 0 ||
		!f.edited[name] && f.root.Find(full) != nil || f.root.CheckDir(path.Dir(full)) != nil
}
