// Package folder decides which file holds an object, and what that file becomes.
//
// It works on Git trees in memory and touches nothing else. A folder's index is
// parsed once, and then follows the differences between trees.
package folder

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Config says how objects are written.
type Config struct {
	Layout Layout
	Ignore []manifest.Ignore
	// Sensitive types are written by Sealer, or not at all.
	Sensitive catalog.Names
	Sealer    *seal.Sealer
}

// Folder is one target's part of a tree, with the edits made to it since.
type Folder struct {
	Config
	dir  string
	root *remote.Tree

	// All paths are relative to dir.
	files          map[string]*file
	groups         map[groupKey]*group
	broken         map[*document]bool
	kustomizations map[string]bool
	edited         map[string]bool
}

// group is the documents of one kind in one namespace.
type group struct {
	byName map[string][]*document
	// homes counts the documents by where they are, for new ones to follow.
	homes map[home]int
}

type groupKey struct{ group, kind, namespace string }

func keyOf(id manifest.ID) groupKey { return groupKey{id.Group, id.Kind, id.Namespace} }

// New returns an empty folder at a path that CleanPath has accepted.
func New(dir string) *Folder {
	return &Folder{dir: dir, files: map[string]*file{}, groups: map[groupKey]*group{},
		broken: map[*document]bool{}, kustomizations: map[string]bool{}, edited: map[string]bool{}}
}

// Follow moves the folder to another root tree, and returns the objects whose
// documents differ there. Edits must have been taken by Tree first.
func (f *Folder) Follow(root *remote.Tree) []manifest.ID {
	before, after := map[manifest.ID]string{}, map[manifest.ID]string{}
	remote.Diff(f.root.Dir(f.dir), root.Dir(f.dir), func(name string, e *remote.Entry) {
		if delete(f.kustomizations, name); e.IsFile() && isKustomization(name) {
			f.kustomizations[name] = true
		}
		old := f.files[name]
		old.collect(before)
		var next *file
		if e.IsFile() && isYAML(name) {
			next = parseFile(name, e, old)
		}
		next.collect(after)
		f.replace(name, next)
	})
	f.root = root
	var changed []manifest.ID
	for id, text := range before {
		if after[id] != text {
			changed = append(changed, id)
		}
		delete(after, id)
	}
	changed = slices.AppendSeq(changed, maps.Keys(after))
	for i, id := range changed {
		if changed[i].Version = ""; f.Layout.anyVersioned() {
			changed = append(changed, id)
		}
	}
	return changed
}

// Tree returns the root tree with the edits made so far.
func (f *Folder) Tree() (*remote.Tree, error) {
	if len(f.edited) == 0 {
		return f.root, nil
	}
	contents := map[string]*string{}
	for name := range f.edited {
		contents[path.Join(f.dir, name)] = nil
		if file := f.files[name]; file != nil {
			contents[path.Join(f.dir, name)] = new(file.text())
		}
	}
	root, err := f.root.With(contents)
	if err != nil {
		// The index is ahead of any tree, so start again.
		config, last := f.Config, f.root
		*f = *New(f.dir)
		f.Config = config
		f.Follow(last)
		return nil, err
	}
	clear(f.edited)
	f.root = root
	return root, nil
}

// ID is the identity by which an object's document is found.
func (c Config) ID(t *catalog.Type, namespace, name string) manifest.ID {
	id := manifest.ID{Group: t.Group, Kind: t.Kind, Namespace: namespace, Name: name}
	if c.Layout.PerVersion(*t) {
		id.Version = t.Version
	}
	return id
}

// Names lists, in order, the objects of a type and namespace that have a document.
func (f *Folder) Names(t *catalog.Type, namespace string) []string {
	var names []string
	if g := f.groups[groupKey{t.Group, t.Kind, namespace}]; g != nil {
		for name := range g.byName {
			if len(f.find(f.ID(t, namespace, name))) > 0 {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// Text returns the text of an object's documents, which is empty if it has none.
func (f *Folder) Text(id manifest.ID) string {
	var text string
	for _, doc := range f.find(id) {
		text += doc.text
	}
	return text
}

// HasKustomization reports whether Kustomize builds any part of the folder.
func (f *Folder) HasKustomization() bool { return len(f.kustomizations) > 0 }

func (f *Folder) find(id manifest.ID) []*document {
	g := f.groups[keyOf(id)]
	if g == nil {
		return nil
	}
	docs := g.byName[id.Name]
	if id.Version != "" {
		docs = slices.DeleteFunc(slices.Clone(docs), func(d *document) bool { return d.id.Version != id.Version })
	}
	return docs
}

// replace puts a file, or nil, in the place of the one at a path.
func (f *Folder) replace(name string, next *file) {
	if old := f.files[name]; old != nil {
		for _, doc := range old.docs {
			f.unindex(doc)
		}
	}
	if delete(f.files, name); next != nil {
		f.files[name] = next
		for _, doc := range next.docs {
			f.index(doc)
		}
	}
}

func (f *Folder) index(doc *document) {
	if doc.err != nil {
		f.broken[doc] = true
	}
	if !doc.isObject() {
		return
	}
	g := f.groups[keyOf(doc.id)]
	if g == nil {
		g = &group{map[string][]*document{}, map[home]int{}}
		f.groups[keyOf(doc.id)] = g
	}
	doc.home = homeOf(doc)
	g.homes[doc.home]++
	g.byName[doc.id.Name] = append(g.byName[doc.id.Name], doc)
	slices.SortStableFunc(g.byName[doc.id.Name], func(a, b *document) int { return cmp.Compare(a.file.name, b.file.name) })
}

func (f *Folder) unindex(doc *document) {
	if delete(f.broken, doc); !doc.isObject() {
		return
	}
	g := f.groups[keyOf(doc.id)]
	if g.homes[doc.home]--; g.homes[doc.home] == 0 {
		delete(g.homes, doc.home)
	}
	g.byName[doc.id.Name] = slices.DeleteFunc(g.byName[doc.id.Name], func(d *document) bool { return d == doc })
	if len(g.byName[doc.id.Name]) == 0 {
		delete(g.byName, doc.id.Name)
	}
	if len(g.byName) == 0 {
		delete(f.groups, keyOf(doc.id))
	}
}

func isYAML(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".yaml" || ext == ".yml"
}

func isKustomization(name string) bool {
	base := path.Base(name)
	return base == "kustomization.yaml" || base == "kustomization.yml" || base == "Kustomization"
}
