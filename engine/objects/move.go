package objects

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// MoveNamespaces renames namespaces, from each key to its value, wherever an object's identity or its permissions
// depend on them. The folder must be from Load.
func (f *Folder) MoveNamespaces(to map[string]string) error {
	if len(to) == 0 {
		return nil
	}
	for from, name := range to {
		if err := f.checkMove(from, name); err != nil {
			return err
		}
	}
	for _, o := range f.Objects {
		o.moveNamespaces(to)
	}
	moved := map[manifest.ID]bool{}
	for id := range f.excluded() {
		id.Namespace = cmp.Or(to[id.Namespace], id.Namespace)
		moved[id] = true
	}
	f.excluded = func() map[manifest.ID]bool { return moved }
	return nil
}

func (f *Folder) checkMove(from, to string) error {
	switch {
	case from == "":
		// The empty name would stand for all that is cluster-scoped.
		return fmt.Errorf("no namespace is named to move to %q; write --namespace-map as old=new", to)
	case len(validation.IsDNS1123Label(to)) > 0:
		return fmt.Errorf("%s cannot move to %q, which is no name for a namespace", from, to)
	case !slices.ContainsFunc(f.Objects, func(o *Object) bool { return o.BelongsTo(from) }):
		return fmt.Errorf("the folder has nothing in the namespace %s to move", from)
	case slices.ContainsFunc(f.Objects, func(o *Object) bool { return !o.IsLoaded() }):
		return fmt.Errorf("the folder %s must be loaded before its namespaces can move", f.Path)
	}
	return nil
}

func (o *Object) moveNamespaces(to map[string]string) {
	o.ID = moveID(o.ID, to)
	for _, content := range o.keptContents() {
		MoveContent(content, to)
	}
}

func moveID(id manifest.ID, to map[string]string) manifest.ID {
	id.Namespace = cmp.Or(to[id.Namespace], id.Namespace)
	if IsNamespace(id) {
		id.Name = cmp.Or(to[id.Name], id.Name)
	}
	return id
}

// MoveContent is MoveNamespaces for one document, which it changes in place.
func MoveContent(content manifest.Map, to map[string]string) {
	id, _ := manifest.Identify(content)
	if moved := moveID(id, to); moved != id {
		obj := unstructured.Unstructured{Object: content}
		obj.SetNamespace(moved.Namespace)
		obj.SetName(moved.Name)
	}
	switch {
	case id.Group == "" && id.Kind == "PersistentVolume":
		spec, _ := content["spec"].(manifest.Map)
		ref, _ := spec["claimRef"].(manifest.Map)
		moveReference(ref, to)
	case id.Group == "rbac.authorization.k8s.io":
		subjects, _ := content["subjects"].([]any)
		for _, item := range subjects {
			subject, _ := item.(manifest.Map)
			moveReference(subject, to)
			moveServiceAccountName(subject, to)
		}
	}
}

func moveReference(ref manifest.Map, to map[string]string) {
	namespace, _ := ref["namespace"].(string)
	if moved, moves := to[namespace]; moves {
		ref["namespace"] = moved
	}
}

// moveServiceAccountName renames a subject that names a ServiceAccount as a user, or those of a namespace as a group.
func moveServiceAccountName(subject manifest.Map, to map[string]string) {
	name, _ := subject["name"].(string)
	if !strings.HasPrefix(name, "system:serviceaccount:") && !strings.HasPrefix(name, "system:serviceaccounts:") {
		return
	}
	segments := strings.Split(name, ":")
	if moved, moves := to[segments[2]]; moves {
		segments[2] = moved
		subject["name"] = strings.Join(segments, ":")
	}
}
