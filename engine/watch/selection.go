package watch

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
)

// selection is what one subscription selects of one type in one namespace, and how far its sink has been told.
type selection struct {
	filters filters
	// synced is true once the sink has had a snapshot.
	synced bool
	// snapshotDue is true while the sink needs a snapshot, and forced if that one was asked for.
	snapshotDue, forced bool
	// resumeFrom is the checkpoint's resourceVersion, until the gap since then has been replayed.
	resumeFrom string
	// added is set until the first snapshot, if the namespace or the type appeared while the mirror ran.
	added *addition
	// inProgress are the Helm releases of which the sink was last told that an operation is under way.
	inProgress map[string]bool
	// count is kept only while the subscription has a limit.
	count Count
}

// filter is what one rule asks of the objects of one type.
type filter struct {
	owner    string
	selector labels.Selector
	ops      Op
	// named is false if the rule selects the type only by "*".
	named bool
	// withoutHelmSecrets is true for Secrets in a namespace whose Helm releases are selected.
	withoutHelmSecrets bool
}

func (f filter) selects(obj *manifest.Object) bool {
	// Objects that a controller generates are mirrored only for a rule that names their type.
	eligible := obj.Origin == manifest.Authored || obj.Origin == manifest.Generated && f.named
	return eligible && f.selector.Matches(obj.Labels) && (!f.withoutHelmSecrets || !helm.IsSecret(obj))
}

func (f filter) equal(other filter) bool {
	return f.owner == other.owner && f.ops == other.ops && f.named == other.named &&
		f.withoutHelmSecrets == other.withoutHelmSecrets && f.selector.String() == other.selector.String()
}

// filters are those of all rules for one type and namespace. They add up.
type filters []filter

// opsFor returns the operations that are mirrored for an object. There are none if no rule selects it.
func (fs filters) opsFor(obj *manifest.Object) Op {
	var ops Op
	for _, f := range fs {
		if f.selects(obj) {
			ops |= f.ops
		}
	}
	return ops
}

// fillListing sorts a namespace's objects into a listing, by name. A terminating object counts as deleted, so it is
// left out. Those whose deletes are mirrored are returned.
func (fs filters) fillListing(listing *Listing, objects map[string]*manifest.Object) (terminating []*manifest.Object) {
	for _, f := range fs {
		listing.Operations |= f.ops
	}
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		obj := objects[name]
		ops := fs.opsFor(obj)
		switch {
		case obj.Deleting:
			if ops.has(Delete) {
				terminating = append(terminating, obj)
			}
		case ops != 0 && !obj.IsUndecided():
			listing.Selected = append(listing.Selected, obj)
		default:
			listing.Others = append(listing.Others, name)
		}
	}
	return terminating
}
