package live

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// HandChanges say how the objects in scope differ from what their Helm releases rendered. That is read from the
// cluster's own records, so it needs no key.
type HandChanges struct {
	Changes []HandChange
	// Unchecked are the releases and objects of which that cannot be told.
	Unchecked []Failure
}

// HandChange is an object that is no longer as a revision of its release rendered it.
type HandChange struct {
	ID, Release manifest.ID
	Revision    int
	Deleted     bool
	// Fields and Managers are from compare.WithRendered.
	Fields, Managers []string
}

func ownedByReleases(live []*objects.Object) []*objects.Object {
	return slices.DeleteFunc(slices.Clone(live), func(o *objects.Object) bool {
		_, owned := helm.OwnerOf(o.Raw.Object)
		return !owned
	})
}

// findHandChanges checks the selected releases, and those that own one of the objects which were compared.
func (c *Comparison) findHandChanges(ctx context.Context, compared []*objects.Object) HandChanges {
	owners, byID := releases{}, map[manifest.ID]*objects.Object{}
	for _, o := range compared {
		id, _ := helm.OwnerOf(o.Raw.Object)
		owners[id], byID[o.ID] = &Release{ID: id}, o
	}
	for _, o := range c.Selected {
		if helm.IsRelease(o.ID) {
			owners[c.Release(o.ID).ID] = c.Release(o.ID)
		}
	}
	var namespaces []string
	for id := range maps.Keys(owners) {
		namespaces = append(namespaces, id.Namespace)
	}
	c.listReleases(ctx, namespaces...)

	sorted := owners.sorted()
	results := make([]HandChanges, len(sorted))
	var checks errgroup.Group
	checks.SetLimit(concurrentLists)
	for i, r := range sorted {
		checks.Go(func() error {
			results[i] = c.checkRelease(ctx, r.ID, byID)
			return nil
		})
	}
	_ = checks.Wait()
	var all HandChanges
	for _, result := range results {
		all.Changes = append(all.Changes, result.Changes...)
		for _, failure := range result.Unchecked {
			all.addUnchecked(failure.Err, failure.Objects...)
		}
	}
	return all
}

// addUnchecked has the objects with the same error share a Failure.
func (h *HandChanges) addUnchecked(err error, ids ...manifest.ID) {
	at := slices.IndexFunc(h.Unchecked, func(f Failure) bool { return f.Err.Error() == err.Error() })
	if at < 0 {
		at, h.Unchecked = len(h.Unchecked), append(h.Unchecked, Failure{Err: err})
	}
	h.Unchecked[at].Objects = append(h.Unchecked[at].Objects, ids...)
}

func (c *Comparison) checkRelease(
	ctx context.Context, id manifest.ID, compared map[manifest.ID]*objects.Object,
) (found HandChanges) {
	record, err := c.deployedRecord(id)
	var rendered []RenderedObject
	if err == nil {
		rendered, err = c.Rendered(id, record)
	}
	if err != nil {
		found.addUnchecked(err, id)
	}
	for _, r := range rendered {
		change, err := c.checkObject(ctx, r, compared[r.ID])
		switch {
		case err != nil:
			found.addUnchecked(err, r.ID)
		case change.Deleted || len(change.Fields) > 0:
			change.ID, change.Release, change.Revision = r.ID, id, record.Version
			found.Changes = append(found.Changes, change)
		}
	}
	return found
}

// deployedRecord returns nil if the cluster does not have the release.
func (c *Comparison) deployedRecord(id manifest.ID) (*helm.Record, error) {
	installed := c.installed.byID[id]
	if installed == nil || installed.Latest().Status == helm.Uninstalled {
		return nil, c.installed.errs[id.Namespace]
	}
	if status := installed.Latest().Status; status != helm.Deployed {
		return nil, fmt.Errorf("its latest revision is %s, so Helm may have applied only a part of it", status)
	}
	return installed.Record, installed.Err
}

// checkObject reads the live object if that is nil. The folder need not have its type.
func (c *Comparison) checkObject(ctx context.Context, r RenderedObject, live *objects.Object) (HandChange, error) {
	(&unstructured.Unstructured{Object: r.Content}).SetNamespace(r.ID.Namespace)
	rendered, err := objects.FromDocument(r.Content)
	if err != nil {
		return HandChange{}, err
	}
	t := c.Types.Of(r.ID)
	if live != nil {
		live = c.withManagedFields(live)
	} else {
		if !c.Scope.Matches(rendered) {
			return HandChange{}, nil
		}
		if t == nil {
			return HandChange{}, fmt.Errorf("the cluster does not serve %s", versionedKind(r.ID))
		}
		raw, err := c.Cluster.Resource(t, r.ID.Namespace).Get(ctx, r.ID.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			// The cluster removes a Job or a Pod that has finished.
			return HandChange{Deleted: !isJobOrPod(r.ID)}, nil
		}
		if err != nil {
			return HandChange{}, err
		}
		live = objects.FromRawWithManagedFields(t, raw, c.defaultsOf(ctx, t), c.Ignore)
	}
	c.Cluster.markAutoscaled(ctx, []*objects.Object{live})
	var change HandChange
	change.Fields, change.Managers = compare.WithRendered(rendered, live, c.Ignore)
	return change, nil
}

func (c *Comparison) withManagedFields(live *objects.Object) *objects.Object {
	return objects.FromRawWithManagedFields(live.Live.Type, live.Raw, live.Live.Schema, c.Ignore)
}
