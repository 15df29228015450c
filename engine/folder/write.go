package folder

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Result is what writing an object did.
type Result uint8

// The results.
const (
	Unchanged Result = iota
	Created
	Updated
	// Unverified means that someone else's encrypted file was kept.
	Unverified
)

// ErrBoundary means that the folder's path leads through something that is no folder.
var ErrBoundary = errors.New("the folder cannot be written")

// Check returns an error if nothing can be written to the folder.
func (f *Folder) Check() error {
	if err := f.root.CheckDir(f.dir); err != nil {
		return fmt.Errorf("%w: %w; move it away, or use another path", ErrBoundary, err)
	}
	return nil
}

// Put makes the folder hold an object. An encrypted file that cannot be compared
// is replaced only with rewrite. After an error, nothing has changed.
func (f *Folder) Put(obj *manifest.Object, rewrite bool) (Result, error) {
	doc, err := f.locate(f.ID(obj.Type, obj.Namespace, obj.Name))
	if err != nil {
		return Unchanged, err
	}
	result, text, err := f.render(obj, doc, rewrite)
	if err != nil || result == Unchanged || result == Unverified {
		return result, err
	}
	sensitive := f.Sensitive.Has(*obj.Type)
	if doc != nil && (!sensitive || !doc.file.isBundle()) {
		return Updated, f.update(doc, text, obj)
	}
	name, err := f.place(obj, sensitive)
	if err == nil {
		err = f.add(name, text, obj)
	}
	if err == nil && doc != nil {
		// A sensitive object has a file to itself.
		f.remove(doc)
	}
	return result, err
}

// Holds reports whether Put would find nothing to change.
func (f *Folder) Holds(obj *manifest.Object) bool {
	doc, err := f.locate(f.ID(obj.Type, obj.Namespace, obj.Name))
	if err != nil || doc == nil {
		return false
	}
	result, _, err := f.render(obj, doc, false)
	return err == nil && result == Unchanged
}

// Delete removes an object's document, and reports whether there was one.
func (f *Folder) Delete(id manifest.ID) (bool, error) {
	doc, err := f.locate(id)
	if err != nil || doc == nil {
		return false, err
	}
	if doc.sealed && doc.file.isBundle() {
		return false, errSealedBundle(doc)
	}
	f.remove(doc)
	return true, nil
}

func errSealedBundle(doc *document) error {
	return fmt.Errorf("%s encrypts several documents under one MAC; give each a file of its own", doc.file.name)
}

// locate returns an object's one document, or nil.
func (f *Folder) locate(id manifest.ID) (*document, error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	docs := f.find(id)
	if len(docs) > 1 {
		return nil, fmt.Errorf("it is defined twice, at %s and %s; remove one", docs[0].position(), docs[1].position())
	}
	if len(docs) == 1 {
		return docs[0], nil
	}
	// A second document would be a duplicate as soon as the broken one is mended.
	for doc := range f.broken {
		if mentions(doc.text, "kind", id.Kind) && mentions(doc.text, "name", id.Name) &&
			(!strings.Contains(doc.text, "namespace:") || mentions(doc.text, "namespace", id.Namespace)) {
			return nil, doc.problem()
		}
	}
	return nil, nil
}

func mentions(text, key, value string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"',{}", r) })
	for i := 1; i < len(words); i++ {
		if words[i-1] == key+":" && words[i] == value {
			return true
		}
	}
	return false
}

// render returns the text that an object's document, which may be nil, should have.
func (f *Folder) render(obj *manifest.Object, doc *document, rewrite bool) (Result, string, error) {
	if f.Sensitive.Has(*obj.Type) {
		return f.renderSealed(obj, doc, rewrite)
	}
	ignored := obj.Ignored(f.Ignore)
	if doc == nil && len(ignored) == 0 {
		return Created, obj.YAML(), nil
	}
	if doc != nil && len(f.Ignore) == 0 && doc.text == obj.YAML() {
		return Unchanged, "", nil
	}
	want, err := manifest.Decode(obj.YAML())
	if err != nil {
		return Unchanged, "", err
	}
	if doc == nil {
		ignored.Restore(want, nil)
		return Created, manifest.Encode(want), nil
	}
	if doc.sealed && !seal.IsSealed(want) {
		return Unchanged, "", fmt.Errorf("%s is encrypted, but its type is not sensitive; add it to --additional-sensitive-resources", doc.file.name)
	}
	have, err := manifest.Decode(doc.text)
	if err != nil {
		return Unchanged, "", err
	}
	if ignored.LeaveAlone(want, have); manifest.Equivalent(have, want) {
		return Unchanged, "", nil
	}
	return Updated, preamble(doc.text) + withLineEnds(manifest.Encode(want), doc.text), nil
}

func (f *Folder) renderSealed(obj *manifest.Object, doc *document, rewrite bool) (Result, string, error) {
	if f.Sealer == nil {
		return Unchanged, "", errors.New("it is sensitive, and the target's encryption does not work")
	}
	want, err := manifest.Decode(obj.YAML())
	if err != nil {
		return Unchanged, "", errors.New("its content cannot be read back")
	}
	result, previous := Created, ""
	if doc != nil {
		result, previous = Updated, doc.text
	}
	// Before the ignored fields go, since an annotation may hold a copy of one.
	withheld := f.Sealer.Withhold(want, previous)
	obj.Ignored(f.Ignore).Restore(want, nil)
	if doc != nil && doc.sealed {
		noted := !slices.ContainsFunc(withheld, func(comment string) bool { return !strings.Contains(previous, comment) })
		switch verdict := f.Sealer.Compare(doc.text, want); {
		case verdict == seal.Current && noted:
			return Unchanged, "", nil
		case verdict == seal.Unverified && !rewrite:
			return Unverified, "", nil
		case doc.file.isBundle():
			return Unchanged, "", errSealedBundle(doc)
		}
	}
	text, err := f.Sealer.Seal(want)
	return result, strings.Join(append(withheld, text), "\n"), err
}

// View returns an object without its ignored fields, and without those of
// another version of it, which may be nil.
func (c Config) View(obj, other *manifest.Object) (manifest.Map, error) {
	view, err := manifest.Decode(obj.YAML())
	if err != nil {
		return nil, err
	}
	if obj.Ignored(c.Ignore).LeaveAlone(view, manifest.Map{}); other != nil {
		other.Ignored(c.Ignore).LeaveAlone(view, manifest.Map{})
	}
	return view, nil
}

// Same reports whether two versions of an object differ at most in ignored fields.
func (c Config) Same(a, b *manifest.Object) bool {
	if a == nil || b == nil || a.Same(b) {
		return (a == nil) == (b == nil)
	}
	if len(a.Ignored(c.Ignore)) == 0 && len(b.Ignored(c.Ignore)) == 0 {
		return false
	}
	viewA, errA := c.View(a, b)
	viewB, errB := c.View(b, a)
	return errA == nil && errB == nil && manifest.Equivalent(viewA, viewB)
}

// WriteSOPSConfig gives the folder a .sops.yaml, or brings its own up to date.
func (f *Folder) WriteSOPSConfig() {
	const name = ".sops.yaml"
	if f.Sealer == nil || f.Check() != nil {
		return
	}
	old := f.files[name]
	if old == nil && f.taken(name) || old != nil && (!strings.HasPrefix(old.text(), seal.ConfigHeader) || old.text() == f.Sealer.Config()) {
		return
	}
	config := &file{name: name}
	config.docs = []*document{{file: config, text: f.Sealer.Config()}}
	f.replace(name, config)
	f.edited[name] = true
}

func tooLarge(name string) error { return fmt.Errorf("%s would be larger than 8 MiB", name) }

func (f *Folder) update(doc *document, text string, obj *manifest.Object) error {
	if doc != doc.file.docs[0] && !isMarker(text) {
		text = withLineEnds("---\n", doc.text) + text
	}
	if doc.file.size()-len(doc.text)+len(text) > remote.MaxFileSize {
		return tooLarge(doc.file.name)
	}
	doc.text, doc.id.Version = text, obj.Type.Version
	doc.sealed = doc.sealed || f.Sensitive.Has(*obj.Type)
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
		if last := target.docs[len(target.docs)-1]; last.text != "" && !strings.HasSuffix(last.text, "\n") {
			last.text += withLineEnds("\n", text)
		}
	}
	doc := &document{file: target, text: text, sealed: f.Sensitive.Has(*obj.Type), id: manifest.ID{
		Group: obj.Type.Group, Kind: obj.Type.Kind, Namespace: obj.Namespace, Name: obj.Name, Version: obj.Type.Version}}
	target.docs = append(target.docs, doc)
	f.files[name], f.edited[name] = target, true
	if f.index(doc); !wasBundle && target.isBundle() {
		f.replace(name, target)
	}
	return nil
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
	if owner.docs = slices.DeleteFunc(owner.docs, func(d *document) bool { return d == doc }); !owner.isBundle() {
		f.replace(owner.name, owner)
	}
}

// taken reports whether a new file cannot be made at a path.
func (f *Folder) taken(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if f.files[dir] != nil {
			return true
		}
	}
	full := path.Join(f.dir, name)
	return f.files[name] != nil || !f.edited[name] && f.root.Find(full) != nil || f.root.CheckDir(path.Dir(full)) != nil
}
