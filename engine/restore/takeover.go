package restore

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// update applies an object over the live one. Server-side apply never removes a
// field that another manager owns, so where one must go, its fields are taken over first.
func (c *Cluster) update(ctx context.Context, s *Step) error {
	r := c.resource(s.typ, s.ID.Namespace)
	apply := func() (*unstructured.Unstructured, error) {
		return r.Apply(ctx, s.ID.Name, s.body(), metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
	}
	// An object with no managedFields gets them from its first apply.
	if !hasMore(s.theirs, s.ours) || len(s.live.raw.GetManagedFields()) == 0 {
		// A default that another manager owns, such as a rolling update's, may be in the way.
		if _, err := apply(); !apierrors.IsInvalid(err) && (err != nil || !hasMore(s.theirs, s.ours)) {
			return err
		}
	}
	now, err := r.Get(ctx, s.ID.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	setManagers := func(version string, entries []metav1.ManagedFieldsEntry) (*unstructured.Unstructured, error) {
		patch, _ := json.Marshal(manifest.Map{"metadata": manifest.Map{"resourceVersion": version, "managedFields": entries}})
		return r.Patch(ctx, s.ID.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
	}
	taken, err := setManagers(now.GetResourceVersion(), takeOver(now, s.live.clean))
	if err != nil {
		return err
	}
	if _, err = apply(); err != nil {
		// A step that fails leaves the object as it was.
		_, _ = setManagers(taken.GetResourceVersion(), now.GetManagedFields())
	}
	return err
}

// hasMore reports whether one version has a field or an item that the other lacks.
func hasMore(node, other any) bool {
	switch node := node.(type) {
	case manifest.Map:
		others, _ := other.(manifest.Map)
		for name, child := range node {
			if _, both := others[name]; !both || hasMore(child, others[name]) {
				return true
			}
		}
	case []any:
		others, _ := other.([]any)
		for i, item := range node {
			if at := manifest.Counterpart(others, item, i); at < 0 || hasMore(item, others[at]) {
				return true
			}
		}
	}
	return false
}

// takeOver returns managedFields in which the restore owns what others wrote. The
// control plane keeps its own, and so does anyone in what is never mirrored.
func takeOver(obj *unstructured.Unstructured, clean manifest.Map) (entries []metav1.ManagedFieldsEntry) {
	ours, mirrored := &fieldpath.Set{}, &unstructured.Unstructured{Object: clean}
	for _, entry := range obj.GetManagedFields() {
		fields, kept := &fieldpath.Set{}, &fieldpath.Set{}
		if entry.Subresource == "status" || manifest.IsControlPlane(entry.Manager) || entry.FieldsV1 == nil || fields.FromJSON(entry.FieldsV1.GetRawReader()) != nil {
			entries = append(entries, entry)
			continue
		}
		for path := range fields.All() {
			if isMirrored(path, mirrored) {
				ours.Insert(path)
			} else {
				kept.Insert(path)
			}
		}
		if entry.Manager != fieldManager && !kept.Empty() {
			entry.FieldsV1 = fieldsV1(kept)
			entries = append(entries, entry)
		}
	}
	return append(entries, metav1.ManagedFieldsEntry{Manager: fieldManager, Operation: metav1.ManagedFieldsOperationApply,
		APIVersion: obj.GetAPIVersion(), FieldsType: "FieldsV1", FieldsV1: fieldsV1(ours)})
}

// isMirrored is false for the fields that cleaning drops though they are no
// defaults: owners, controllers' finalizers, tools' annotations, a restart's time.
func isMirrored(path fieldpath.Path, clean *unstructured.Unstructured) bool {
	under := func(names ...any) bool {
		return len(path) >= len(names) && path[:len(names)].Equals(fieldpath.MakePathOrDie(names...))
	}
	among := func(entries map[string]string) bool {
		if len(path) < 3 || path[2].FieldName == nil {
			return false
		}
		_, found := entries[*path[2].FieldName]
		return found
	}
	switch {
	case under("metadata", "labels"):
		return among(clean.GetLabels())
	case under("metadata", "annotations"):
		return among(clean.GetAnnotations())
	case under("metadata", "finalizers"):
		return slices.ContainsFunc(clean.GetFinalizers(), func(name string) bool { return under("metadata", "finalizers", value.NewValueInterface(name)) })
	}
	return !under("status") && !under("metadata", "ownerReferences") && !under("spec", "template", "metadata", "annotations", manifest.RestartedAt)
}

func fieldsV1(fields *fieldpath.Set) *metav1.FieldsV1 {
	data, _ := fields.ToJSON()
	return metav1.NewFieldsV1(string(data))
}
