package restore

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"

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
		for name, value := range node {
			if _, both := others[name]; !both || hasMore(value, others[name]) {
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
	ours := manifest.Map{}
	for _, entry := range obj.GetManagedFields() {
		var fields manifest.Map
		if entry.Subresource == "status" || manifest.IsControlPlane(entry.Manager) || entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
			entries = append(entries, entry)
			continue
		}
		kept := keepUnmirrored(fields, clean)
		merge(ours, fields)
		if entry.Manager != fieldManager && len(kept) > 0 {
			entry.FieldsV1 = fieldsV1(kept)
			entries = append(entries, entry)
		}
	}
	return append(entries, metav1.ManagedFieldsEntry{Manager: fieldManager, Operation: metav1.ManagedFieldsOperationApply,
		APIVersion: obj.GetAPIVersion(), FieldsType: "FieldsV1", FieldsV1: fieldsV1(ours)})
}

// keepUnmirrored moves out of a set of fields those that cleaning drops though they
// are no defaults: owners, controllers' finalizers, tools' annotations, a restart's time.
func keepUnmirrored(fields, clean manifest.Map) manifest.Map {
	kept := manifest.Map{}
	move := func(path ...string) {
		if value, found, _ := unstructured.NestedFieldNoCopy(fields, path...); found {
			_ = unstructured.SetNestedField(kept, value, path...)
			unstructured.RemoveNestedField(fields, path...)
		}
	}
	move("f:status")
	move("f:metadata", "f:ownerReferences")
	move("f:spec", "f:template", "f:metadata", "f:annotations", "f:"+manifest.RestartedAt)
	mirrored := &unstructured.Unstructured{Object: clean}
	for group, names := range map[string][]string{
		"f:labels": slices.Collect(maps.Keys(mirrored.GetLabels())), "f:annotations": slices.Collect(maps.Keys(mirrored.GetAnnotations())),
		"f:finalizers": mirrored.GetFinalizers(),
	} {
		owned, _, _ := unstructured.NestedMap(fields, "f:metadata", group)
		for step := range owned {
			name := strings.TrimPrefix(step, "f:")
			if quoted, isItem := strings.CutPrefix(step, "v:"); isItem {
				name, _ = strconv.Unquote(quoted)
			}
			if !slices.Contains(names, name) {
				move("f:metadata", group, step)
			}
		}
	}
	dropEmptied(fields, kept)
	return kept
}

// dropEmptied removes the maps that moving has emptied, since an empty one means "this whole field".
func dropEmptied(fields, moved manifest.Map) {
	for step := range moved {
		below, ok := fields[step].(manifest.Map)
		movedBelow, _ := moved[step].(manifest.Map)
		if dropEmptied(below, movedBelow); ok && len(below) == 0 {
			delete(fields, step)
		}
	}
}

func merge(into, fields manifest.Map) {
	for step, value := range fields {
		below, _ := value.(manifest.Map)
		existing, ok := into[step].(manifest.Map)
		if !ok {
			into[step] = below
			continue
		}
		// An empty map is the field itself, which "." says beside what is below it.
		if (len(existing) == 0) != (len(below) == 0) {
			existing["."] = manifest.Map{}
		}
		merge(existing, below)
	}
}

func fieldsV1(fields manifest.Map) *metav1.FieldsV1 {
	data, _ := json.Marshal(fields)
	return metav1.NewFieldsV1(string(data))
}
