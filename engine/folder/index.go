package folder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// group is the documents of one kind in one namespace.
type group struct {
	byName map[string][]*document
	// homes counts the documents by where they are, for new ones to follow.
	homes map[home]int
}

type groupKey struct{ group, kind, namespace string }

func keyOf(id manifest.ID) groupKey { return groupKey{id.Group, id.Kind, id.Namespace} }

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
	f.encrypted.count(doc, 1)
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
	f.encrypted.count(doc, -1)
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
