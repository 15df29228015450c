package restore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

const noRecord = "the folder has no record of it, as that takes a target with encryption; " +
	"helm upgrade --install takes over its restored objects"

// splitReleases separates the steps of Helm releases, to which no request of the other guards applies.
func splitReleases(steps []*Step) (others, releases []*Step) {
	for _, s := range steps {
		if helm.IsRelease(s.ID) {
			releases = append(releases, s)
		} else {
			others = append(others, s)
		}
	}
	return others, releases
}

// planReleases completes the steps of releases, and returns them after the others. It adds the CRDs that they need,
// and skips a release that has no record.
func planReleases(
	c *live.Comparison, others, releases []*Step, skipped []live.Skipped, options Options,
) ([]*Step, []live.Skipped) {
	steps := slices.Clone(others)
	covered := sync.OnceValue(func() coverage { return coverageOf(c, others) })
	for _, s := range releases {
		r := c.Release(s.ID)
		lacksRecord := s.Action != Delete && r.Record == nil
		if lacksRecord && !c.Scope.AsksByName(s.ID) {
			skipped = append(skipped, live.Skipped{ID: s.ID, Reason: noRecord})
			continue
		}
		if lacksRecord {
			s.Err = errors.New(noRecord)
		} else {
			planRelease(c, s, options)
		}
		steps = append(steps, s)
		if s.Err == nil && s.Action != Delete {
			s.Note = describeRevision(c, r, s.release.added, covered())
			steps = withCRDs(c, steps, c.MissingCRDs(r))
		}
	}
	tellObjectsOfReleases(c, others, options)
	return steps, skipped
}

// planRelease decides which Secrets a release's step writes.
func planRelease(c *live.Comparison, s *Step, options Options) {
	r := c.Release(s.ID)
	if s.Err = checkNotInProgress(r, options); s.Err != nil {
		return
	}
	if s.Action == Delete {
		s.release = &releaseWrite{deleted: r.Installed.Revisions}
		s.Note = fmt.Sprintf("its %d revision(s) are deleted, and no hook runs", len(r.Installed.Revisions))
	} else {
		s.release = planRevision(r.Record, r.Installed, time.Now())
	}
}

// checkNotInProgress keeps a restore from writing while Helm does. The release may be nil.
func checkNotInProgress(r *live.Release, options Options) error {
	if r == nil || r.Installed == nil || options.Force || !r.Installed.Latest().InProgress() {
		return nil
	}
	latest := r.Installed.Latest()
	return fmt.Errorf("revision %d of the Helm release %s is %s; wait for Helm, or pass --force if it has died",
		latest.Number, r.ID.Name, latest.Status)
}

// tellObjectsOfReleases refuses the steps of the objects that Helm is at work on, and gives each other object of a
// release what its record renders for it.
func tellObjectsOfReleases(c *live.Comparison, steps []*Step, options Options) {
	rendered := map[*live.Release]renderedObjects{}
	for _, s := range steps {
		side := s.Ours
		if side == nil {
			side = s.Theirs
		}
		owner, owned := helm.OwnerOf(contentOf(side))
		r := c.Release(owner)
		if !owned || r == nil {
			continue
		}
		if err := checkNotInProgress(r, options); err != nil && s.Err == nil {
			s.Err = err
		}
		if rendered[r] == nil {
			rendered[r] = renderedByKey(c, r.ID, r.Record)
		}
		s.rendered = rendered[r][objects.Key(s.ID)]
	}
}

// renderedObjects are those of one record, by their objects.Key.
type renderedObjects map[manifest.ID]*live.RenderedObject

// renderedByKey returns nothing for a manifest that cannot be read. Helm itself reports that when it needs it.
func renderedByKey(c *live.Comparison, owner manifest.ID, record *helm.Record) renderedObjects {
	byKey := renderedObjects{}
	all, _ := c.Rendered(owner, record)
	for _, r := range all {
		byKey[objects.Key(r.ID)] = &r
	}
	return byKey
}

// withCRDs adds a step for each of some missing CRDs that has none.
func withCRDs(c *live.Comparison, steps []*Step, crds []*objects.Object) []*Step {
	for _, crd := range crds {
		isPlanned := slices.ContainsFunc(steps, func(s *Step) bool { return s.ID == crd.ID })
		if t := c.Types.Of(crd.ID); t != nil && !isPlanned && !c.Scope.Excludes(crd.ID) {
			missing := &compare.Difference{ID: crd.ID, State: compare.Missing, Ours: crd}
			steps = append(steps, &Step{Difference: missing, Action: Create, typ: t})
		}
	}
	return steps
}

// planReleaseDelete returns the step that deletes a release which a restore once wrote, or nil if the cluster no longer
// has the revision whose Secret had that uid.
func planReleaseDelete(
	ctx context.Context, c *live.Comparison, id manifest.ID, uid types.UID, options Options,
) (*Step, error) {
	d, err := c.ReviseRelease(ctx, id, nil, nil)
	if err != nil || d.State != compare.Extra {
		return nil, err
	}
	isApplied := func(revision live.InstalledRevision) bool { return revision.Metadata.UID == string(uid) }
	if !slices.ContainsFunc(c.Release(id).Installed.Revisions, isApplied) {
		return nil, nil
	}
	s := &Step{Difference: &d, Action: Delete, typ: c.Types.Of(d.ID)}
	planRelease(c, s, options)
	return s, nil
}
