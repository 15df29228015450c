package folder

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Names lists, in order, the objects of a type that the folder places in a
// namespace. A document that states none is left out: nothing is swept on a guess.
func (f *Folder) Names(t *catalog.Type, namespace string) []string {
	var names []string
	if g := f.groups[groupKey{t.Group, t.Kind, namespace}]; g != nil {
		names = slices.Collect(maps.Keys(g.byName))
	}
	for key, rendered := range f.built {
		placed := func(b *built) bool { return namespace == "" || b.ID.Namespace == namespace }
		if key.Group == t.Group && key.Kind == t.Kind && slices.ContainsFunc(rendered, placed) {
			names = append(names, key.Name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		id := f.ID(t, namespace, name)
		return strings.Contains(name, "${") || len(f.find(id))+len(f.findBuilt(id)) == 0
	})
}

// Namespaces lists those that the folder has documents in. It also reports whether it has any document.
func (f *Folder) Namespaces() (namespaces []string, occupied bool) {
	for key := range f.groups {
		namespaces = append(namespaces, key.namespace)
	}
	for id := range f.built {
		namespaces = append(namespaces, id.Namespace)
	}
	occupied = len(namespaces) > 0
	slices.Sort(namespaces)
	return slices.DeleteFunc(slices.Compact(namespaces), func(name string) bool { return name == "" }), occupied
}

// Text stands for what the folder holds of an object. It is empty if that is nothing.
func (f *Folder) Text(id manifest.ID) string {
	var text string
	for _, doc := range f.find(id) {
		text += doc.text
	}
	for _, b := range f.findBuilt(id) {
		text += b.YAML
	}
	return text
}

// find returns an object's documents, but for those that Kustomize reads.
func (f *Folder) find(id manifest.ID) (docs []*document) {
	if g := f.groups[keyOf(id)]; g != nil {
		for _, doc := range g.byName[id.Name] {
			if (id.Version == "" || doc.id.Version == id.Version) && !f.consumed[doc.file.name] {
				docs = append(docs, doc)
			}
		}
	}
	if len(docs) == 0 && id.Namespace != "" && id.Namespace == f.Namespace {
		id.Namespace = ""
		return f.find(id)
	}
	return docs
}

func (f *Folder) findBuilt(id manifest.ID) (found []*built) {
	for _, b := range f.built[nameKey(id)] {
		if f.renders(b.ID, id) {
			found = append(found, b)
		}
	}
	return found
}

func nameKey(id manifest.ID) manifest.ID {
	return manifest.ID{Group: id.Group, Kind: id.Kind, Name: id.Name}
}

// renders reports whether a rendered identity is an object's. Kustomize gives a
// namespace to every kind that it does not know, also a cluster-scoped one.
func (f *Folder) renders(rendered, id manifest.ID) bool {
	return nameKey(rendered) == nameKey(id) &&
		(id.Namespace == "" || id.Namespace == rendered.Namespace || rendered.Namespace == "" && id.Namespace == f.Namespace)
}

// locate returns an object's one document or rendered resource, or neither.
func (f *Folder) locate(id manifest.ID) (*document, *built, error) {
	docs, rendered := f.find(id), f.findBuilt(id)
	switch {
	case len(rendered) > 1:
		return nil, nil, fmt.Errorf("it is defined twice, by %s and %s; point the target at one of them", rendered[0].build.Path, rendered[1].build.Path)
	case len(rendered) == 1:
		return nil, rendered[0], nil
	case len(docs) > 1:
		return nil, nil, fmt.Errorf("it is defined twice, at %s and %s; remove one", docs[0].position(), docs[1].position())
	case len(docs) == 1:
		return docs[0], nil, nil
	}
	return nil, nil, f.obscured(id)
}

// obscured returns an error if the folder may hold an object that cannot be
// found. A new document would then be a second one.
func (f *Folder) obscured(id manifest.ID) error {
	const ambiguous = "has no namespace, and the target mirrors several; state one there"
	bare := id
	if bare.Namespace = ""; id.Namespace != "" && f.Namespace == "" {
		if docs := f.find(bare); len(docs) > 0 {
			return fmt.Errorf("%s %s", docs[0].position(), ambiguous)
		}
		if at := slices.IndexFunc(f.built[nameKey(id)], func(b *built) bool { return b.ID.Namespace == "" }); at >= 0 {
			return fmt.Errorf("%s %s", f.built[nameKey(id)][at].build.Path, ambiguous)
		}
	}
	templated := slices.Clone(f.templated)
	for doc := range f.odd {
		if doc.isObject() {
			templated = append(templated, doc.id)
		} else if f.mayHold(doc, id) {
			return doc.problem()
		}
	}
	for _, t := range templated {
		if t.Group == id.Group && t.Kind == id.Kind && couldBecome(t.Name, id.Name) && (t.Namespace == "" || couldBecome(t.Namespace, id.Namespace)) {
			return Mismatch{"metadata", fmt.Sprintf("of %s holds a Flux variable, which is never replaced by its value; edit that document in Git", t)}
		}
	}
	return nil
}

func isTemplated(id manifest.ID) bool { return strings.Contains(id.Namespace+id.Name, "${") }

func couldBecome(pattern, value string) bool {
	parts := substitution.Split(pattern, -1)
	for i := range parts {
		parts[i] = regexp.QuoteMeta(parts[i])
	}
	matched, _ := regexp.MatchString("^"+strings.Join(parts, ".*")+"$", value)
	return matched
}

// Problems lists, in order, the documents that cannot be read or edited. A Helm template is no problem.
func (f *Folder) Problems() (problems []string) {
	for doc := range f.odd {
		if doc.err != nil && !doc.template && !f.consumed[doc.file.name] {
			problems = append(problems, doc.problem().Error())
		}
	}
	slices.Sort(problems)
	return problems
}
