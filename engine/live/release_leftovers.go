package live

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// findLeftovers returns the extra objects that Helm made for another revision than the folder's, and that have none of
// some verdicts yet. Only the folder's types are listed, so no list finds the first Ingress that an upgrade has added.
// Helm would never remove it after a restore, and Helm 3 could not roll back to the revision that has it.
func (c *Comparison) findLeftovers(ctx context.Context, verdicts []compare.Difference) ([]compare.Difference, error) {
	// Only the history tells whether the folder lacks a type because the mirror leaves it out.
	if c.query.History == nil || c.query.ByName {
		return nil, nil
	}
	known := sets.New[manifest.ID]()
	for _, d := range verdicts {
		known.Insert(objects.Key(d.ID))
	}
	var found []*objects.Object
	for _, r := range c.releases.sorted() {
		for _, id := range c.renderedOnlyInCluster(ctx, r) {
			if known.Has(objects.Key(id)) {
				continue
			}
			known.Insert(objects.Key(id))
			if o := c.readOwned(ctx, r.ID, id); o != nil && c.extras.Includes(o) {
				found = append(found, o)
			}
		}
	}
	neverMirrored, err := c.NeverMirrored(ctx, found)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(o *objects.Object) bool { return neverMirrored[o.ID] })
	return slices.Collect(compare.Sets(nil, found, c.compareOptions())), nil
}

// renderedOnlyInCluster returns the objects that the cluster's side of a compared release renders, and the folder's
// record does not. A manifest that cannot be read gives none.
func (c *Comparison) renderedOnlyInCluster(ctx context.Context, r *Release) (ids []manifest.ID) {
	if r.Installed == nil || r.document != nil && r.Record == nil {
		return nil
	}
	kept, err := c.Rendered(r.ID, r.Record)
	if err != nil {
		return nil
	}
	keys := sets.New[manifest.ID]()
	for _, o := range kept {
		keys.Insert(objects.Key(o.ID))
	}
	for _, record := range []*helm.Record{r.Installed.Record, c.replacedRecord(ctx, r.Installed)} {
		rendered, _ := c.Rendered(r.ID, record)
		for _, o := range rendered {
			if !keys.Has(objects.Key(o.ID)) {
				ids = append(ids, o.ID)
			}
		}
	}
	return ids
}

// replacedRecord returns the record before the latest if a restore added that, so that a prune may come in a second
// run. Otherwise it returns nil.
func (c *Comparison) replacedRecord(ctx context.Context, installed *InstalledRelease) *helm.Record {
	if len(installed.Revisions) < 2 || !installed.Latest().Restored {
		return nil
	}
	replaced := installed.Revisions[len(installed.Revisions)-2].Metadata
	secrets := c.Cluster.Resource(new(catalog.Secret()), replaced.Namespace)
	raw, err := secrets.Get(ctx, replaced.Name, metav1.GetOptions{})
	if err != nil {
		return nil
	}
	secret := helm.ReadSecret(raw.Object)
	if secret == nil {
		return nil
	}
	record, _ := secret.Decode()
	return record
}

// readOwned returns a live object if it still belongs to a release, or else nil. One that cannot be read is not known
// to be extra, and the plan names it as one that stays.
func (c *Comparison) readOwned(ctx context.Context, owner, id manifest.ID) *objects.Object {
	t, err := c.Types.ServedInAnyVersion(versionedKind(id))
	if t == nil || err != nil {
		return nil
	}
	raw, err := c.Cluster.Resource(t, id.Namespace).Get(ctx, id.Name, metav1.GetOptions{})
	if err != nil {
		return nil
	}
	if current, _ := helm.OwnerOf(raw.Object); current != owner {
		return nil
	}
	return objects.FromRaw(t, raw, c.defaultsOf(ctx, t), c.Ignore)
}
