package commit

import (
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// A folder that has custom resources but not their CRD cannot be applied. Once the CRD is deleted, no list or
// watch can show that its objects went with it. So their documents go with the CRD's, or that one stays too.

func isCRD(t *catalog.Type) bool {
	return t.Group == "apiextensions.k8s.io" && t.Kind == "CustomResourceDefinition"
}

// crdInUseError is why the document of a deleted CRD stays.
type crdInUseError struct{ example manifest.ID }

func (e crdInUseError) Error() string {
	return fmt.Sprintf("it stays for as long as the folder has objects of its kind, such as %s", e.example)
}

// removeCRDs removes the documents of the deleted CRDs, each with those of its objects.
func (st *step) removeCRDs() {
	for _, crd := range st.deletedCRDs {
		objects := st.objectsOf(crd)
		if !slices.ContainsFunc(objects, st.mustStay) {
			for _, obj := range objects {
				st.ask(folder.Change{Object: obj, Delete: true},
					change{op: watch.Delete, object: obj, prune: crd.prune, unobserved: crd.unobserved})
			}
			st.write()
			objects = st.objectsOf(crd)
		}
		if len(objects) > 0 {
			inUse := &failure{change: crd, author: st.batch.author, err: crdInUseError{st.idOf(objects[0])}}
			st.records[st.idOf(crd.object)] = record{retained: true, failure: inUse}
			continue
		}
		st.ask(folder.Change{Object: crd.object, Delete: true}, crd)
		st.write()
	}
	st.deletedCRDs = nil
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
	t.retryCRDs()
}

// retryCRDs queues the deletes of the CRDs that had to stay, if there are any.
func (t *Target) retryCRDs() {
	for id := range t.notable {
		if r := t.records[id]; r.retained && r.owed() {
			t.retrySkipped()
			return
		}
	}
}
