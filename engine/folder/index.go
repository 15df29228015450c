package folder

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/folder/internal/yamlfile"
	"github.com/backflow-hub/backflow/engine/internal/fluxvar"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// index has a folder's parsed files, and finds their documents by identity. Names are relative to the folder.
type index struct {
	files  map[string]*yamlfile.File
	groups map[groupKey]*group
	// namespaces has the keys of groups by their kind.
	namespaces map[schema.GroupKind]map[string]bool
	// irregular are the documents that a lookup by identity can miss: the broken and the read-only
	// ones, and those whose identity has a Flux variable.
	irregular map[*yamlfile.Document]bool
	// capitalized counts the files that have capitals in their path, under that path in lower case.
	capitalized map[string]int
	// sealedKinds counts the encrypted objects of each kind.
	sealedKinds map[schema.GroupKind]int
	// sealed has the documents that are encrypted.
	sealed map[*yamlfile.Document]sealedDocument
}

// group is the documents of one kind in one namespace. They are each other's siblings.
type group struct {
	// byName has several documents under a name if the object is defined twice, or in two API versions.
	byName map[string][]indexedDocument
	// locations counts the documents by where they are, so that a new one can go there too. It never
	// goes into a list, so items are not counted.
	locations map[location]int
}

// indexedDocument remembers the location under which a document was counted, since its file may change.
type indexedDocument struct {
	*yamlfile.Document
	location location
}

type groupKey struct{ group, kind, namespace string }

func groupKeyOf(id manifest.ID) groupKey { return groupKey{id.Group, id.Kind, id.Namespace} }

func newIndex() *index {
	return &index{
		files:       map[string]*yamlfile.File{},
		groups:      map[groupKey]*group{},
		namespaces:  map[schema.GroupKind]map[string]bool{},
		irregular:   map[*yamlfile.Document]bool{},
		capitalized: map[string]int{},
		sealedKinds: map[schema.GroupKind]int{},
		sealed:      map[*yamlfile.Document]sealedDocument{},
	}
}

// named returns the documents that state an identity's kind, namespace and name, in any API version.
func (x *index) named(id manifest.ID) []indexedDocument {
	siblings := x.groups[groupKeyOf(id)]
	if siblings == nil {
		return nil
	}
	return siblings.byName[id.Name]
}

// statedNamespaces lists, in order, the namespaces that the documents of a kind state. One may be empty.
func (x *index) statedNamespaces(kind schema.GroupKind) []string {
	return slices.Sorted(maps.Keys(x.namespaces[kind]))
}

// setFile puts a file in the place of the one at a path. Nil only removes that one.
func (x *index) setFile(name string, file *yamlfile.File) {
	x.removeFile(name)
	if file == nil {
		return
	}
	x.files[name] = file
	x.countCapitalized(name, 1)
	for _, doc := range file.Docs {
		x.addDocument(doc)
	}
}

func (x *index) removeFile(name string) {
	file := x.files[name]
	if file == nil {
		return
	}
	delete(x.files, name)
	x.countCapitalized(name, -1)
	for _, doc := range file.Docs {
		x.removeDocument(doc)
	}
}

func (x *index) addDocument(doc *yamlfile.Document) {
	for _, item := range doc.Items {
		x.addDocument(item)
	}
	x.countSealed(doc, 1)
	if doc.Err != nil || fluxvar.InID(doc.ID) {
		x.irregular[doc] = true
	}
	if !doc.IsObject() {
		return
	}
	key := groupKeyOf(doc.ID)
	siblings := x.groups[key]
	if siblings == nil {
		siblings = &group{byName: map[string][]indexedDocument{}, locations: map[location]int{}}
		x.groups[key] = siblings
		if x.namespaces[kindOf(doc.ID)] == nil {
			x.namespaces[kindOf(doc.ID)] = map[string]bool{}
		}
		x.namespaces[kindOf(doc.ID)][key.namespace] = true
	}
	siblings.add(doc)
}

func (x *index) removeDocument(doc *yamlfile.Document) {
	for _, item := range doc.Items {
		x.removeDocument(item)
	}
	x.countSealed(doc, -1)
	delete(x.irregular, doc)
	if !doc.IsObject() {
		return
	}
	key := groupKeyOf(doc.ID)
	siblings := x.groups[key]
	siblings.remove(doc)
	if len(siblings.byName) == 0 {
		delete(x.groups, key)
		delete(x.namespaces[kindOf(doc.ID)], key.namespace)
	}
}

// markSealed records that a plain document of the index has been replaced by an encrypted one.
func (x *index) markSealed(doc *yamlfile.Document) {
	doc.Sealed = true
	x.countSealed(doc, 1)
}

func (x *index) countSealed(doc *yamlfile.Document, delta int) {
	isSealed := func(object yamlfile.Object) bool { return object.Sealed }
	if delta < 0 {
		delete(x.sealed, doc)
	} else if doc.Sealed || slices.ContainsFunc(doc.ReadOnly, isSealed) {
		x.sealed[doc] = sealedDocument{}
	}
	if doc.Sealed && doc.IsObject() {
		addCount(x.sealedKinds, kindOf(doc.ID), delta)
	}
	for _, object := range doc.ReadOnly {
		if object.Sealed {
			addCount(x.sealedKinds, kindOf(object.ID), delta)
		}
	}
}

func (x *index) countCapitalized(name string, delta int) {
	lower := strings.ToLower(name)
	if lower != name {
		addCount(x.capitalized, lower, delta)
	}
}

func (g *group) add(doc *yamlfile.Document) {
	where := locationOf(doc.File, doc.ID.Name, doc.Sealed)
	if doc.List == nil {
		addCount(g.locations, where, 1)
	}

	docs := append(g.byName[doc.ID.Name], indexedDocument{Document: doc, location: where})
	slices.SortStableFunc(docs, func(a, b indexedDocument) int { return cmp.Compare(a.File.Name, b.File.Name) })
	g.byName[doc.ID.Name] = docs
}

func (g *group) remove(doc *yamlfile.Document) {
	docs := g.byName[doc.ID.Name]
	at := slices.IndexFunc(docs, func(indexed indexedDocument) bool { return indexed.Document == doc })
	if doc.List == nil {
		addCount(g.locations, docs[at].location, -1)
	}
	if len(docs) == 1 {
		delete(g.byName, doc.ID.Name)
	} else {
		g.byName[doc.ID.Name] = slices.Delete(docs, at, at+1)
	}
}

// addCount changes a count, and removes its key at zero.
func addCount[K comparable](counts map[K]int, key K, delta int) {
	counts[key] += delta
	if counts[key] == 0 {
		delete(counts, key)
	}
}
