package restore

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/phrase"
)

// coverage has the keys of the objects that a plan is about.
type coverage struct {
	// selected are the folder's objects in scope. known are all of the folder's, and those that have a step.
	selected, known sets.Set[manifest.ID]
}

func coverageOf(c *live.Comparison, steps []*Step) coverage {
	covered := coverage{selected: sets.New[manifest.ID](), known: sets.New[manifest.ID]()}
	for _, o := range c.Folder.Objects {
		covered.known.Insert(objects.Key(o.ID))
		if c.Scope.Matches(o) {
			covered.selected.Insert(objects.Key(o.ID))
		}
	}
	for _, s := range steps {
		covered.known.Insert(objects.Key(s.ID))
	}
	return covered
}

// describeRevision returns the Note of a step that adds a revision. It says where the cluster's objects will not be
// those of the record.
func describeRevision(c *live.Comparison, r *live.Release, added *helm.Record, covered coverage) string {
	var replaced *helm.Record
	if r.Installed != nil && r.Installed.Latest().Status != helm.Uninstalled {
		replaced = r.Installed.Record
	}
	notes := []string{fmt.Sprintf("%s, as revision %d", describeChart(replaced, added), added.Version)}
	notes = append(notes, r.Notes...)
	if c.Folder.Rewrite != nil {
		notes = append(notes, "its values are not rewritten, so give the next helm upgrade this cluster's own")
	}

	before, after := renderedByKey(c, r.ID, replaced), renderedByKey(c, r.ID, added)
	var unrestored, leftBehind []string
	for id, rendered := range after {
		if !covered.selected.Has(id) && !reflect.DeepEqual(before[id], rendered) {
			unrestored = append(unrestored, id.String())
		}
	}
	for id := range before {
		if after[id] == nil && !covered.known.Has(id) {
			leftBehind = append(leftBehind, id.String())
		}
	}
	if len(unrestored) > 0 {
		notes = append(notes, fmt.Sprintf("the folder or the selection lacks %s, which helm rollback %s %d would apply",
			nameAll(unrestored), r.ID.Name, added.Version))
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

func nameAll(names []string) string { return phrase.Abridge(slices.Sorted(slices.Values(names)), 3) }
