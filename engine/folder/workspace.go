package folder

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
)

// workspace is edits on top of a folder's tree, which may be thrown away. Its
// paths are from the root of the tree.
type workspace struct {
	*Folder
	changed map[string]*string
	// lists are kustomizations' values, which are written out once, however many entries change.
	lists map[string]manifest.Map
}

func (w *workspace) read(name string) string {
	if text, ok := w.changed[name]; ok && text != nil {
		return *text
	} else if ok {
		return ""
	}
	text, _ := w.root.Find(name).Content()
	return text
}

// isSealedBundle reports whether a file has an encrypted document among others.
func (w *workspace) isSealedBundle(name string) bool {
	f := w.files[local(name, w.dir)]
	if f == nil || !isYAML(name) {
		// Kustomize reads a file of any name, and the index does not.
		f = parseText(name, w.read(name), nil)
	}
	return f.isBundle() && slices.ContainsFunc(f.docs, func(d *document) bool { return d.sealed })
}

// allow is the one gate that keeps a base, and a hidden path, from being written.
func (w *workspace) allow(name string) error {
	if !within(name, w.dir) {
		return fmt.Errorf("%s is outside the target's folder", name)
	}
	return w.checkVisible(local(name, w.dir))
}

// write removes the file if text is empty.
func (w *workspace) write(name, text string) error {
	if len(text) > remote.MaxFileSize {
		return tooLarge(name)
	}
	if err := w.allow(name); err != nil {
		return err
	}
	if old := w.read(name); !isUTF8(old) {
		return fmt.Errorf("%s: %w", name, errNotUTF8)
	}
	if w.changed[name] = &text; text == "" {
		w.changed[name] = nil
	}
	return nil
}

// free returns a path for a new file: the given one, or one beside it.
func (w *workspace) free(name string, id manifest.ID) string {
	if text, touched := w.changed[name]; text == nil && (touched || !w.taken(local(name, w.dir))) {
		return name
	}
	return beside(name, id)
}

// replaceDocument puts what fn returns in the place of a document. Where that is
// empty and nothing else is left, the file and its entries go too.
func (w *workspace) replaceDocument(b *built, name string, id manifest.ID, fn func(text string, obj manifest.Map) string) error {
	docs, others, found := manifest.Split(w.read(name)), false, -1
	for i, text := range docs {
		if found < 0 && strings.Contains(text, id.Name) {
			obj, _ := manifest.Decode(text)
			if stated, _ := manifest.Identify(obj); stated == id {
				if found, docs[i] = i, fn(text, obj); docs[i] == "" && i == 0 {
					docs[i] = header(text)
				}
			}
		}
		others = others || preamble(docs[i]) != docs[i]
	}
	if found < 0 {
		return errUnfit
	}
	if others {
		return w.write(name, strings.Join(docs, ""))
	}
	for file := range b.build.Kustomizations {
		if within(file, b.build.Dir()) {
			w.unlist(file, name)
		}
	}
	return w.write(name, "")
}

// kustomization returns a kustomization's value, to be changed in place.
func (w *workspace) kustomization(file string) manifest.Map {
	if w.lists == nil {
		w.lists = map[string]manifest.Map{}
	}
	if w.lists[file] == nil {
		if w.lists[file], _ = manifest.Decode(w.read(file)); w.lists[file] == nil {
			w.lists[file] = manifest.Map{}
		}
	}
	return w.lists[file]
}

// tree returns the folder's tree with all edits.
func (w *workspace) tree() (*remote.Tree, error) {
	for file, want := range w.lists {
		if have, _ := manifest.Decode(w.read(file)); !reflect.DeepEqual(have, want) {
			if err := w.write(file, edited(w.read(file), want)); err != nil {
				return nil, err
			}
		}
	}
	return w.root.With(w.changed)
}

// list adds an entry to a field of a kustomization.
func (w *workspace) list(file, field string, entry any) {
	k := w.kustomization(file)
	k[field] = append(listAt(k, field), entry)
}

// unlist removes a file from a kustomization's resources and patches.
func (w *workspace) unlist(file, name string) {
	for _, field := range []string{"resources", "patches", "patchesStrategicMerge"} {
		w.dropEntries(file, field, func(entry any) bool {
			if patch, ok := entry.(manifest.Map); ok {
				entry = patch["path"]
			}
			listed, _ := entry.(string)
			return path.Join(path.Dir(file), listed) == name
		})
	}
}

func (w *workspace) dropEntries(file, field string, unwanted func(entry any) bool) {
	k := w.kustomization(file)
	if !slices.ContainsFunc(listAt(k, field), unwanted) {
		return
	}
	// Without its resources, a kustomization could be empty, which Kustomize refuses.
	if k[field] = slices.DeleteFunc(listAt(k, field), unwanted); len(listAt(k, field)) == 0 && field != "resources" {
		delete(k, field)
	}
}

// addResource appends to a bundle, or makes a file and lists it.
func (w *workspace) addResource(kustomization, name, text string, t *trial) error {
	sensitive := w.mustEncrypt(t.Object)
	if old := w.read(name); old != "" && !sensitive && (w.changed[name] == nil || w.bundles(t.Object)) {
		text = terminated(old) + withLineEnds("---\n"+text, old)
	} else {
		name = w.free(name, t.id)
	}
	entry := local(name, path.Dir(kustomization))
	if !w.consumed[local(name, w.dir)] && !slices.Contains(listAt(w.kustomization(kustomization), "resources"), any(entry)) {
		w.list(kustomization, "resources", entry)
	}
	return w.write(name, text)
}
