package commit

import (
	"errors"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// A CRD is the parent of its custom resources, and a Namespace of the objects in it. A folder that has children but
// not their parent cannot be applied. Once a parent is deleted, there may be no list or watch to show that its
// children went with it. So their documents go with the parent's, or that one stays too.

func isCRD(t *catalog.Type) bool {
	return t.Group == "apiextensions.k8s.io" && t.Kind == "CustomResourceDefinition"
}

func isNamespace(t *catalog.Type) bool { return t.Group == "" && t.Kind == "Namespace" }

var errHasChildren = errors.New("it stays for as long as the folder has objects that need it")

// removeParents removes the documents of the deleted parents that no other document needs.
func (st *step) removeParents() {
	parents := st.deletedParents
	st.deletedParents = nil
	if len(parents) == 0 {
		return
	}
	// First, since these may be the last objects of a Namespace.
	for _, parent := range parents {
		if isCRD(parent.object.Type) {
			st.removeCustomResources(parent)
		}
	}
	st.write()
	inUse, _ := st.target.folder.Namespaces()
	for _, parent := range parents {
		id := st.idOf(parent.object)
		needed := slices.Contains(inUse, parent.object.Name)
		if isCRD(parent.object.Type) {
			needed = len(st.objectsOf(parent)) > 0
		}
		if needed && st.target.folder.Text(id) != "" {
			st.records[id] = record{retained: true, failure: &failure{change: parent, author: st.batch.author, err: errHasChildren}}
		} else {
			st.ask(folder.Change{Object: parent.object, Delete: true}, parent)
		}
	}
	st.write()
}

// removeCustomResources asks for the removal of all of a CRD's objects, or of none.
func (st *step) removeCustomResources(crd change) {
	objects := st.objectsOf(crd)
	if slices.ContainsFunc(objects, st.mustStay) {
		return
	}
	for _, obj := range objects {
		st.ask(folder.Change{Object: obj, Delete: true},
			change{op: watch.Delete, object: obj, prune: crd.prune, unobserved: crd.unobserved})
	}
}

// mustStay reports whether an object's document may not go with its CRD. The delete of an object that is still
// watched comes by itself, and one that failed has its own retries. A document that a person wrote, or that no rule
// covers, is not the mirror's to remove.
func (st *step) mustStay(obj *manifest.Object) bool {
	r := st.record(st.idOf(obj))
	return r.object != nil || r.failure != nil || r.held || !followsDeletes(st.rules, *obj.Type, obj.Namespace)
}

func followsDeletes(rules []watch.Rule, t catalog.Type, namespace string) bool {
	return slices.ContainsFunc(rules, func(rule watch.Rule) bool {
		watched := !t.Namespaced || slices.Contains(rule.Namespaces, namespace)
		return watched && rule.Operations&watch.Delete != 0 && rule.Query.Selects(t)
	})
}

// objectsOf lists the objects in the folder that have the kind of a CRD, as its document defines it.
func (st *step) objectsOf(crd change) (objects []*manifest.Object) {
	f := st.target.folder
	seen := map[manifest.ID]bool{}
	for _, t := range typesOf(f.Text(st.idOf(crd.object))) {
		namespaces := []string{""}
		if t.Namespaced {
			stated, _ := f.Namespaces()
			// The last two find the documents that state no namespace.
			namespaces = append(stated, f.Namespace, "")
		}
		for _, namespace := range namespaces {
			for _, name := range f.Expected(&t, namespace) {
				id := f.ID(&t, namespace, name)
				// With no namespace, Expected also names the objects that were found in one.
				anywhere := f.ID(&t, "", name)
				if !seen[id] {
					objects = append(objects, (&manifest.Object{Type: &t, Namespace: namespace, Name: name}).Bare())
				}
				seen[id], seen[anywhere] = true, true
			}
		}
	}
	return objects
}

// typesOf returns a type for each version of a CRD, and none for a document that cannot be read.
func typesOf(document string) (types []catalog.Type) {
	var crd struct {
		Spec struct {
			Group, Scope string
			Names        struct{ Plural, Kind string }
			Versions     []struct{ Name string }
		}
	}
	if yaml.Unmarshal([]byte(document), &crd) != nil {
		return nil
	}
	spec := crd.Spec
	for _, version := range spec.Versions {
		types = append(types, catalog.Type{Group: spec.Group, Version: version.Name, Resource: spec.Names.Plural,
			Kind: spec.Names.Kind, Namespaced: spec.Scope == "Namespaced"})
	}
	return types
}

// SetRules tells the target what it mirrors, which it must know to remove objects whose type is no longer served.
func (t *Target) SetRules(rules []watch.Rule) {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	t.rules = rules
	t.retryParents()
}

// retryParents queues the deletes of the parents that had to stay, if there are any.
func (t *Target) retryParents() {
	for id := range t.notable {
		if r := t.records[id]; r.retained && r.owed() {
			t.retrySkipped()
			return
		}
	}
}
