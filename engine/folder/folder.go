// Package folder decides which file holds an object, and what that file becomes.
//
// It works on Git trees in memory and touches nothing else. A folder's index is
// parsed once, and then follows the differences between trees.
package folder

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Config says how objects are written.
type Config struct {
	Layout Layout
	Ignore []manifest.Ignore
	// Namespace is that of documents which state none. It is empty unless only one is mirrored.
	Namespace string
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
	files  map[string]*file
	groups map[groupKey]*group
	// odd are the documents that are broken, or whose identity holds a variable.
	odd map[*document]bool
	// capitalized counts, in lower case, the files that have capitals in their path.
	capitalized                      map[string]int
	kustomizations, consumed, edited map[string]bool
	ignore                           []gitignore.Pattern

	// roots are the kustomizations to build, by their paths in the tree.
	roots         []string
	builds, spare []*render.Build
	built         map[manifest.ID][]*built
	templated     []manifest.ID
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
		odd: map[*document]bool{}, capitalized: map[string]int{}, kustomizations: map[string]bool{}, edited: map[string]bool{}}
}

// Follow moves the folder to another root tree, and returns the objects whose
// documents differ there. Edits must have been taken by Tree first.
func (f *Folder) Follow(root *remote.Tree) []manifest.ID {
	if root == f.root {
		return nil
	}
	before, after := map[manifest.ID]string{}, map[manifest.ID]string{}
	from, to := f.root.Dir(f.dir), root.Dir(f.dir)
	reroot := false
	read := func(name string, e *remote.Entry) {
		visible := e.IsFile() && !f.hidden(name) && !inChart(to, name)
		if render.IsKustomization(name) {
			if delete(f.kustomizations, name); visible {
				f.kustomizations[name] = true
			}
			reroot = true
		}
		old := f.files[name]
		old.collect(before)
		var next *file
		if visible && isYAML(name) {
			next = parseFile(name, e, old)
		} else if visible && strings.HasSuffix(name, ".json") {
			next = parseJSON(name, e)
		}
		next.collect(after)
		f.replace(name, next)
	}
	// These two kinds of file decide which others are seen.
	again := false
	remote.Diff(from, to, func(name string, _ *remote.Entry) {
		again = again || name == ignoreFile || path.Base(name) == chartFile
	})
	if again {
		text, _ := to.Find(ignoreFile).Content()
		f.ignore = parseIgnore(text)
		remote.Diff(from, nil, read)
		from = nil
	}
	remote.Diff(from, to, read)
	if f.root = root; reroot {
		f.roots = f.findRoots()
	}
	f.rebuild(before, after)

	var changed []manifest.ID
	for id, text := range before {
		if after[id] != text {
			changed = f.appendAliases(changed, id)
		}
		delete(after, id)
	}
	for id := range after {
		changed = f.appendAliases(changed, id)
	}
	return changed
}

// appendAliases adds each identity under which a document may be looked for.
func (f *Folder) appendAliases(ids []manifest.ID, stated manifest.ID) []manifest.ID {
	for _, namespace := range slices.Compact([]string{stated.Namespace, cmp.Or(stated.Namespace, f.Namespace)}) {
		id := stated
		if id.Namespace = namespace; f.Layout.anyVersioned() {
			ids = append(ids, id)
		}
		id.Version = ""
		ids = append(ids, id)
	}
	return ids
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
	f.rebuild(map[manifest.ID]string{}, map[manifest.ID]string{})
	return root, nil
}

// replace puts a file, or nil, in the place of the one at a path.
func (f *Folder) replace(name string, next *file) {
	if old := f.files[name]; old != nil {
		for _, doc := range old.docs {
			f.unindex(doc)
		}
		f.countCapitals(name, -1)
	}
	if delete(f.files, name); next != nil {
		f.files[name] = next
		f.countCapitals(name, 1)
		for _, doc := range next.docs {
			f.index(doc)
		}
	}
}

func (f *Folder) countCapitals(name string, change int) {
	if lower := strings.ToLower(name); lower != name {
		if f.capitalized[lower] += change; f.capitalized[lower] == 0 {
			delete(f.capitalized, lower)
		}
	}
}

func (f *Folder) index(doc *document) {
	if doc.err != nil || isTemplated(doc.id) {
		f.odd[doc] = true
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
	if delete(f.odd, doc); !doc.isObject() {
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
