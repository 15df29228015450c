package restore

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/phrase"
)

// describeRelease returns the Note of a release's step. The steps are those of the plan's objects.
func describeRelease(c *live.Comparison, r *live.Release, write *releaseWrite, steps []*Step) string {
	var replaced *helm.Record
	if r.Installed != nil && r.Installed.Latest().Status != helm.Uninstalled {
		replaced = r.Installed.Record
	}
	if write.added == nil {
		return fmt.Sprintf("its %d revision(s) are deleted, and no hook runs", len(write.deleted))
	}
	notes := []string{fmt.Sprintf("%s, as revision %d", describeChart(replaced, write.added), write.added.Version)}
	notes = append(notes, r.Notes...)
	if c.Folder.Rewrite != nil {
		notes = append(notes, "its values are not rewritten, so give the next helm upgrade this cluster's own")
	}

	rendered := renderedByKey(c, r.ID, write.added)
	unrestored, leftBehind := sets.KeySet(rendered), sets.KeySet(renderedByKey(c, r.ID, replaced))
	leftBehind = leftBehind.Difference(unrestored)
	for _, o := range c.Folder.Objects {
		if c.Scope.Matches(o) {
			unrestored.Delete(objects.Key(o.ID))
		}
		leftBehind.Delete(objects.Key(o.ID))
	}
	for _, s := range steps {
		leftBehind.Delete(objects.Key(s.ID))
	}
	if len(unrestored) > 0 {
		notes = append(notes, fmt.Sprintf("the folder or the selection lacks %s, which helm rollback %s %d would apply",
			nameAll(unrestored), r.ID.Name, write.added.Version))
	}
	if len(leftBehind) > 0 {
		notes = append(notes, fmt.Sprintf("it no longer renders %s, which this restore does not delete",
			nameAll(leftBehind)))
	}
	return strings.Join(notes, "; ")
}

// describeChart says which chart takes the place of which. The first record may be nil.
func describeChart(from, to *helm.Record) string {
	next := helm.SpecOf(to)
	if from == nil {
		return fmt.Sprintf("chart %s %s", next.Chart, next.Version)
	}
	switch current := helm.SpecOf(from); {
	case current.Chart != next.Chart:
		return fmt.Sprintf("chart %s %s → %s %s", current.Chart, current.Version, next.Chart, next.Version)
	case current.Version != next.Version:
		return fmt.Sprintf("chart %s %s → %s", next.Chart, current.Version, next.Version)
	}
	return describeChart(nil, to)
}

func nameAll(ids sets.Set[manifest.ID]) string {
	var names []string
	for id := range ids {
		names = append(names, id.String())
	}
	slices.Sort(names)
	return phrase.Abridge(names, 3)
}
