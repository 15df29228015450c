package restore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// dataKinds are those whose deletion loses what Git cannot bring back.
func dataKinds() []schema.GroupKind {
	return []schema.GroupKind{
		{Kind: "Namespace"},
		{Kind: "PersistentVolume"},
		{Kind: "PersistentVolumeClaim"},
		{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"},
	}
}

// HoldsData reports whether deleting an object of a kind loses what Git cannot bring back. It also knows some kinds
// that are not listed to find their owners, since few users may list them.
func HoldsData(kind schema.GroupKind) bool {
	switch kind.String() {
	// A Project is OpenShift's view of a Namespace, and deleting either deletes both.
	case "Project.project.openshift.io",
		"VolumeSnapshot.snapshot.storage.k8s.io", "VolumeSnapshotContent.snapshot.storage.k8s.io":
		return true
	}
	return slices.Contains(dataKinds(), kind)
}

// dataOwners maps the UID of each direct or indirect owner of an object of the dataKinds to one such object. The
// garbage collector would delete it with its owner.
type dataOwners map[types.UID]manifest.ID

// checkDataLoss returns why a live object must not be deleted.
func checkDataLoss(o *objects.Object, options Options, findOwners func() (dataOwners, error)) error {
	if options.AllowDataLoss {
		return nil
	}
	if HoldsData(objects.KindOf(o.ID)) {
		return errors.New("deleting it would lose what it holds; --allow-data-loss permits that")
	}
	owners, err := findOwners()
	if err != nil {
		return fmt.Errorf("there is no telling whether it owns data (%w); "+
			"--allow-data-loss permits deleting it anyway", err)
	}
	if dependent, owns := owners[o.Raw.GetUID()]; owns {
		return fmt.Errorf("the %s would be deleted with it; --allow-data-loss permits that", dependent)
	}
	return nil
}

// findDataOwners lists the objects of the dataKinds that those of a namespace could own, and reads their owners. The
// empty namespace stands for cluster-scoped objects, which alone can own across namespaces, or what is cluster-scoped.
func findDataOwners(ctx context.Context, c *live.Comparison, namespace string) (dataOwners, error) {
	owners := dataOwners{}
	for _, kind := range dataKinds() {
		t := c.Types.TypeOf(kind.WithVersion("v1"))
		if t == nil {
			if err := c.Types.Failed()[kind.WithVersion("v1").GroupVersion()]; err != nil {
				return nil, err
			}
			continue
		}
		if namespace != "" && !t.Namespaced {
			continue
		}
		list, err := c.Cluster.Metadata(t, namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		for _, item := range list.Items {
			data := manifest.ID{Kind: kind.Kind, Namespace: item.Namespace, Name: item.Name}
			if err := owners.add(ctx, c, &item, data); err != nil {
				return nil, err
			}
		}
	}
	return owners, nil
}

// add records the owners of an object, and theirs in turn, as owners of the data.
func (owners dataOwners) add(ctx context.Context, c *live.Comparison, obj metav1.Object, data manifest.ID) error {
	for _, ref := range obj.GetOwnerReferences() {
		if _, seen := owners[ref.UID]; seen {
			continue
		}
		owners[ref.UID] = data
		owner, err := readOwner(ctx, c, ref, obj.GetNamespace())
		if err != nil {
			return fmt.Errorf("reading the %s %s, which owns the %s: %w", ref.Kind, ref.Name, data, err)
		}
		if owner == nil {
			continue
		}
		if err := owners.add(ctx, c, owner, data); err != nil {
			return err
		}
	}
	return nil
}

// readOwner returns nil for an owner that no longer exists.
func readOwner(
	ctx context.Context, c *live.Comparison, ref metav1.OwnerReference, namespace string,
) (metav1.Object, error) {
	t, err := c.Types.ServedInAnyVersion(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
	if t == nil {
		return nil, err
	}
	if !t.Namespaced {
		namespace = ""
	}
	owner, err := c.Cluster.Metadata(t, namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && owner.UID != ref.UID {
		return nil, nil
	}
	return owner, err
}
