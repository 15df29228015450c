package live

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// compareReleases compares the selected releases, and finds the extra ones. It takes the verdicts on all other types,
// and returns them without those on the Secrets that such a release stands for.
func (c *Comparison) compareReleases(
	ctx context.Context, namespaces []string, others []compare.Difference,
) (result typeResult, _ []compare.Difference, _ error) {
	result.keepsAll = c.query.KeepVerdicts
	mirrored, err := c.mirrorsReleases(ctx, others)
	if err != nil {
		return result, nil, err
	}
	others = slices.DeleteFunc(others, func(d compare.Difference) bool {
		if d.State != compare.Extra {
			return false
		}
		id, isHelms := releaseOfFile(d.Theirs)
		return isHelms && (mirrored || c.comparedWhole[id])
	})

	isOther := func(o *objects.Object) bool { return !helm.IsRelease(o.ID) }
	selected := slices.DeleteFunc(slices.Clone(c.Selected), isOther)
	t := c.Types.Of(helm.ReleaseID("", ""))
	mayHaveExtras := mirrored && c.Scope.MayHaveExtras(t) && !c.excludesRelease(helm.ReleaseID("", ""))
	if len(selected) == 0 && !mayHaveExtras {
		return result, others, nil
	}
	c.listReleases(ctx, namespaces...)
	errs := maps.Clone(c.installed.errs)
	maps.DeleteFunc(errs, func(namespace string, err error) bool {
		return err == nil || !slices.Contains(namespaces, namespace)
	})
	result.failures, selected = splitUnlisted(t, errs, selected)
	for _, o := range selected {
		r := c.Release(o.ID)
		r.Installed = c.installed.byID[r.ID]
		if d, err := r.compare(); err != nil {
			result.failures = append(result.failures, Failure{Err: err, Objects: []manifest.ID{r.ID}})
		} else {
			result.add(d)
		}
	}
	if mayHaveExtras {
		c.addExtraReleases(&result, namespaces)
	}
	return result, others, nil
}

// addExtraReleases passes over a release that a mirror would not have written, as one that is still being installed.
func (c *Comparison) addExtraReleases(result *typeResult, namespaces []string) {
	for id, installed := range c.installed.byID {
		if r := c.releases[id]; r != nil && len(r.files) > 0 || !slices.Contains(namespaces, id.Namespace) {
			continue
		}
		r := &Release{ID: id, Installed: installed}
		d, err := r.compare()
		if err == nil && d.State == compare.Extra && c.extras.Includes(d.Theirs) && !c.excludesRelease(id) {
			c.releases[id] = r
			result.add(d)
		}
	}
}

// mirrorsReleases reports whether the folder's mirror writes releases. A folder from before the first install has
// none, so the history is asked about those that the extra objects belong to.
func (c *Comparison) mirrorsReleases(ctx context.Context, verdicts []compare.Difference) (bool, error) {
	isDerived := func(o *objects.Object) bool { return catalog.IsDerived(objects.KindOf(o.ID)) }
	if slices.ContainsFunc(c.Folder.Objects, isDerived) {
		return true, nil
	}
	owners := map[manifest.ID]bool{}
	for _, d := range verdicts {
		if d.State != compare.Extra {
			continue
		}
		id, found := releaseOfFile(d.Theirs)
		if !found {
			id, found = helm.OwnerOf(valueOf(d.Theirs))
		}
		if found && (c.releases[id] == nil || len(c.releases[id].files) == 0) {
			owners[beforeMove(id, c.Move)] = true
		}
	}
	if len(owners) == 0 || c.query.History == nil {
		return false, nil
	}
	never, err := c.query.History.NeverHad(ctx, slices.Collect(maps.Keys(owners)))
	return len(never) < len(owners), err
}

// ReviseRelease compares a release of the cluster with other documents than the folder's, and has a restore write
// those. They must be loaded, and in the cluster's namespace. With neither, the release is extra if the cluster has it.
// The caller keeps the verdict, and puts its Ours into Selected.
func (c *Comparison) ReviseRelease(
	ctx context.Context, id manifest.ID, document, record *objects.Object,
) (compare.Difference, error) {
	r := &Release{ID: helm.ReleaseID(id.Namespace, id.Name)}
	r.files = slices.DeleteFunc([]*objects.Object{document, record}, func(o *objects.Object) bool { return o == nil })
	if len(r.files) > 0 {
		r.read()
		c.adaptRecord(ctx, r)
	}
	if r.err != nil {
		return compare.Difference{}, fmt.Errorf("%s: %w", r.ID, r.err)
	}
	c.listReleases(ctx, id.Namespace)
	if err := c.installed.errs[id.Namespace]; err != nil {
		return compare.Difference{}, err
	}
	r.Installed = c.installed.byID[r.ID]
	c.releases[r.ID], c.comparedWhole[r.ID] = r, true
	return r.compare()
}
