package live

import (
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// Types is what a cluster serves, and what a folder's CRDs would add.
type Types struct {
	*catalog.Discovery
	// pendingCRDs are the CRDs of the folder and of its releases' charts, by the kinds that are not served yet.
	pendingCRDs map[schema.GroupVersionKind]*objects.Object
}

// newTypes adds the derived types too, which no request can name.
func newTypes(served *catalog.Discovery, f *objects.Folder) Types {
	derived := []catalog.Resource{{Type: catalog.HelmRelease()}, {Type: catalog.HelmReleaseRecord()}}
	return Types{served.With(derived...), map[schema.GroupVersionKind]*objects.Object{}}.withCRDs(f.Objects)
}

// withCRDs returns the types with those that the CRDs among some objects would add.
func (t Types) withCRDs(all []*objects.Object) Types {
	served, pendingCRDs := t.Discovery, maps.Clone(t.pendingCRDs)
	var pending []catalog.Resource
	for _, o := range all {
		if !objects.IsCRD(o.ID) {
			continue
		}
		content, _ := o.Content()
		for _, resource := range catalog.ResourcesOfCRD(content.Value) {
			kind := resource.GroupVersionKind()
			if served.TypeOf(kind) == nil && pendingCRDs[kind] == nil {
				pendingCRDs[kind] = o
				pending = append(pending, resource)
			}
		}
	}
	return Types{served.With(pending...), pendingCRDs}
}

// Of returns an object's type, or nil.
func (t Types) Of(id manifest.ID) *catalog.Type { return t.TypeOf(versionedKind(id)) }

// PendingCRD returns the folder's CRD that must be installed before an object can exist, or nil.
func (t Types) PendingCRD(id manifest.ID) *objects.Object { return t.pendingCRDs[versionedKind(id)] }

// Check returns an error if an object has no type.
func (t Types) Check(o *objects.Object) error {
	if t.Of(o.ID) != nil {
		return nil
	}
	gv := versionedKind(o.ID).GroupVersion()
	if err := t.Failed()[gv]; err != nil {
		return fmt.Errorf("%s: the cluster's API %s does not answer: %w", o.Position, gv, err)
	}
	return fmt.Errorf("%s: neither the cluster nor a CRD in the folder provides the kind %s in %s",
		o.Position, o.ID.Kind, gv)
}

// ServedInAnyVersion returns a type of a kind, or nil if the cluster has none. An owner reference keeps the version
// that it was written in. It is an error if the kind's group did not answer.
func (t Types) ServedInAnyVersion(kind schema.GroupVersionKind) (*catalog.Type, error) {
	if served := t.TypeOf(kind); served != nil {
		return served, nil
	}
	for _, served := range t.WatchableTypes() {
		if served.GroupKind() == kind.GroupKind() {
			return &served, nil
		}
	}
	for gv, err := range t.Failed() {
		if gv.Group == kind.Group {
			return nil, fmt.Errorf("the cluster's API %s does not answer: %w", gv, err)
		}
	}
	return nil, nil
}

// lacksNamespace reports whether an object needs a namespace and has none.
func (t Types) lacksNamespace(o *objects.Object) bool {
	typ := t.Of(o.ID)
	return typ != nil && typ.Namespaced && o.ID.Namespace == ""
}

// mayLackNamespace is lacksNamespace for an object that has no type. It goes by the kind's other versions. A kind
// with none is taken for cluster-scoped if the folder's other documents all state their namespaces, as a mirror's do.
func (t Types) mayLackNamespace(o *objects.Object, folderLeavesNamespacesOut bool) bool {
	if o.ID.Namespace != "" || t.Of(o.ID) != nil {
		return false
	}
	if other, _ := t.ServedInAnyVersion(versionedKind(o.ID)); other != nil {
		return other.Namespaced
	}
	return folderLeavesNamespacesOut && !manifest.IsBuiltInClusterScoped(o.ID)
}

// splitUnusable separates the objects that no request could name. Those of one kind share a Failure.
func (t Types) splitUnusable(all []*objects.Object) (usable []*objects.Object, failures []Failure) {
	positions := map[schema.GroupVersionKind]int{}
	for _, o := range all {
		err := t.Check(o)
		if t.lacksNamespace(o) {
			err = fmt.Errorf("%s: it states no namespace, and could be in several; name one with -n", o.Position)
		}
		if err == nil {
			usable = append(usable, o)
			continue
		}
		at, found := positions[versionedKind(o.ID)]
		if !found {
			at = len(failures)
			positions[versionedKind(o.ID)] = at
			failures = append(failures, Failure{Err: err})
		}
		failures[at].Objects = append(failures[at].Objects, o.ID)
	}
	return usable, failures
}

// schemaOfVersion returns the OpenAPI schema that a CRD gives one of its versions, or nil.
func schemaOfVersion(crd *objects.Object, version string) manifest.Map {
	content, _ := crd.Content()
	spec, _ := content.Value["spec"].(manifest.Map)
	versions, _ := spec["versions"].([]any)
	for _, item := range versions {
		entry, _ := item.(manifest.Map)
		if entry["name"] == version {
			validation, _ := entry["schema"].(manifest.Map)
			openAPI, _ := validation["openAPIV3Schema"].(manifest.Map)
			return openAPI
		}
	}
	return nil
}

func versionedKind(id manifest.ID) schema.GroupVersionKind {
	return objects.KindOf(id).WithVersion(id.Version)
}
