package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
)

// RestoredAnnotation marks the Secret of a revision that a restore added. Its value is the revision in Git.
const RestoredAnnotation = "backflow.dev/restored-revision"

// InstalledRelease is what a cluster has of a Helm release.
type InstalledRelease struct {
	// Revisions are in ascending order. There is at least one.
	Revisions []InstalledRevision
	// Record is that of the highest revision that is not pending. It is nil if there is none, if that revision is
	// superseded, or with an Err.
	Record *helm.Record
	Err    error
}

// InstalledRevision is one of Helm's Secrets. That of a superseded revision has no record.
type InstalledRevision struct {
	*helm.Secret
	// Restored is true if a restore added it.
	Restored bool
}

// Latest returns the highest revision.
func (r *InstalledRelease) Latest() InstalledRevision { return r.Revisions[len(r.Revisions)-1] }

// Deployed returns the revisions that are marked as deployed. Helm means to have at most one.
func (r *InstalledRelease) Deployed() []InstalledRevision {
	return slices.DeleteFunc(slices.Clone(r.Revisions), func(revision InstalledRevision) bool {
		return revision.Status != helm.Deployed
	})
}

// installedReleases are the releases of the namespaces that have been listed so far.
type installedReleases struct {
	byID map[manifest.ID]*InstalledRelease
	// errs has an entry for each of those namespaces, which is nil if its list succeeded.
	errs map[string]error
}

func newInstalledReleases() installedReleases {
	return installedReleases{byID: map[manifest.ID]*InstalledRelease{}, errs: map[string]error{}}
}

// listReleases adds the releases of those namespaces that have not been listed yet.
func (c *Comparison) listReleases(ctx context.Context, namespaces ...string) {
	var unlisted []string
	for _, namespace := range namespaces {
		if _, listed := c.installed.errs[namespace]; !listed {
			c.installed.errs[namespace] = nil
			unlisted = append(unlisted, namespace)
		}
	}
	found := listEach(unlisted, func(namespace string) ([]*unstructured.Unstructured, error) {
		return c.Cluster.listHelmSecrets(ctx, namespace, unlisted)
	})
	for namespace, err := range found.errs {
		c.installed.errs[namespace] = fmt.Errorf("listing Helm's Secrets: %w", err)
	}
	maps.Copy(c.installed.byID, groupRevisions(found.items))
}

// listHelmSecrets asks only for the metadata of superseded revisions, whose records are most of the bytes.
func (c *Cluster) listHelmSecrets(
	ctx context.Context, namespace string, wanted []string,
) ([]*unstructured.Unstructured, error) {
	t := new(catalog.Secret())
	options := metav1.ListOptions{FieldSelector: helm.FieldSelector, LabelSelector: "owner=helm,status!=superseded"}
	items, err := c.listSelected(ctx, t, namespace, wanted, options)
	if err != nil {
		return nil, err
	}
	options.LabelSelector = "owner=helm,status=superseded"
	superseded, err := c.Metadata(t, namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	for _, item := range superseded.Items {
		if !slices.Contains(wanted, item.Namespace) {
			continue
		}
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&item)
		if err != nil {
			return nil, err
		}
		fields["type"] = helm.SecretType
		items = append(items, &unstructured.Unstructured{Object: fields})
	}
	return items, nil
}

// groupRevisions sorts Secrets into releases. Of a Secret that was listed twice, the later state counts.
func groupRevisions(secrets []*unstructured.Unstructured) map[manifest.ID]*InstalledRelease {
	byNumber := map[manifest.ID]map[int]InstalledRevision{}
	for _, item := range secrets {
		secret := helm.ReadSecret(item.Object)
		if secret == nil {
			continue
		}
		id := helm.ReleaseID(secret.Namespace, secret.Name)
		if byNumber[id] == nil {
			byNumber[id] = map[int]InstalledRevision{}
		}
		byNumber[id][secret.Number] = InstalledRevision{secret, item.GetAnnotations()[RestoredAnnotation] != ""}
	}
	grouped := map[manifest.ID]*InstalledRelease{}
	for id, revisions := range byNumber {
		grouped[id] = newInstalledRelease(slices.Collect(maps.Values(revisions)))
	}
	return grouped
}

func newInstalledRelease(revisions []InstalledRevision) *InstalledRelease {
	slices.SortFunc(revisions, func(a, b InstalledRevision) int { return cmp.Compare(a.Number, b.Number) })
	r := &InstalledRelease{Revisions: revisions}
	var history helm.History
	for _, revision := range revisions {
		history.Add(revision.Secret)
	}
	if decisive := history.Decisive; decisive != nil && decisive.Status != helm.Superseded {
		if r.Record, r.Err = decisive.Decode(); r.Err != nil {
			r.Err = fmt.Errorf("the cluster's Secret %s: %w", decisive.Metadata.Name, r.Err)
		}
	}
	return r
}
