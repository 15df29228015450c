// Package compare compares two sets of objects. It does no I/O.
//
// "Ours" is a folder in Git. "Theirs" is a cluster for DriftCheck, diff and restore, another folder for diff
// --against, and the folder at a later commit for log. Objects are paired by identity, and a pair differs if the two
// would give different objects in a cluster: defaults, spellings and allocated values do not count.
package compare

import (
	"errors"
	"iter"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/helm"
)

// Options say what counts as a difference.
type Options struct {
	// Ignore picks the fields of live objects that are not compared.
	Ignore []manifest.Ignore
	// KeepVariables takes a Flux variable such as ${TAG} for whatever the live object has there. If nothing else
	// differs, the object is Unverified. It is Changed if no value of the variable would give the live field.
	KeepVariables bool
	// ControllerFields compares the fields that a controller owns in a live object like any other. Without it they
	// keep their live values, and are listed in Difference.Left.
	ControllerFields bool
	// CompareSealed decides on a live object whose document is sealed, for a caller that has no key but can check
	// the file's fingerprint. It returns Unchanged, Changed or Unverified. If it is nil, all that can be read of the
	// document is compared.
	CompareSealed func(live *manifest.Object) State
	// AsWritten compares documents, and not the objects that they would give. Only comments, line ends and the
	// order of keys do not count. Several documents may then have one identity, as the folders of two clusters do,
	// and a document can be Moved.
	AsWritten bool
}

// Sets yields the verdict on each object of two sets, also on those that are Unchanged. It keeps nothing of what it
// has yielded, so a caller that needs only some of it can compare large sets in little memory.
func Sets(ours, theirs []*objects.Object, options Options) iter.Seq[Difference] {
	return func(yield func(Difference) bool) {
		for _, g := range groupByIdentity(ours, theirs) {
			if !options.AsWritten {
				if !yield(options.compareGroup(g)) {
					return
				}
				continue
			}
			for _, d := range compareAsWritten(g) {
				if !yield(d) {
					return
				}
			}
		}
	}
}

// Folders compares the objects in scope of two folders from objects.Load. The scope must fit at least one of them.
// A kind that is sensitive in either folder becomes so in both.
func Folders(ours, theirs *objects.Folder, s scope.Scope) (*Result, error) {
	_, ourErr := s.Select(ours)
	_, theirErr := s.Select(theirs)
	if ourErr != nil && theirErr != nil {
		return nil, ourErr
	}
	objects.SpreadSensitivity(slices.Concat(ours.Objects, theirs.Objects))
	ourObjects := s.Filter(ours.Objects)
	theirObjects := s.Filter(theirs.Objects)
	if err := errors.Join(objects.CheckUnique(ourObjects), objects.CheckUnique(theirObjects)); err != nil {
		return nil, err
	}
	result := &Result{}
	for d := range Sets(ourObjects, theirObjects, Options{ControllerFields: true}) {
		if helm.IsRecord(d.ID) && len(s.Refs) == 0 {
			// A record has the time of its revision, so no two are equal. Its release says what differs.
			continue
		}
		result.Add(d)
	}
	result.Sort()
	return result, nil
}

// group is the objects that have one identity.
type group struct{ ours, theirs []*objects.Object }

func groupByIdentity(ours, theirs []*objects.Object) []group {
	size := max(len(ours), len(theirs))
	groups := make([]group, 0, size)
	positions := make(map[manifest.ID]int, size)
	groupOf := func(o *objects.Object) *group {
		key := objects.Key(o.ID)
		position, found := positions[key]
		if !found {
			position = len(groups)
			positions[key] = position
			groups = append(groups, group{})
		}
		return &groups[position]
	}
	for _, o := range ours {
		g := groupOf(o)
		g.ours = append(g.ours, o)
	}
	for _, o := range theirs {
		g := groupOf(o)
		g.theirs = append(g.theirs, o)
	}
	return groups
}

func (o Options) compareGroup(g group) Difference {
	d := newDifference(first(g.ours), first(g.theirs))
	d.keepsVariables = o.KeepVariables
	switch {
	case d.Ours == nil:
		d.State = Extra
	case d.Theirs == nil || d.Theirs.Live != nil && d.Theirs.Live.Deleting:
		d.State = Missing
		if !o.ControllerFields {
			d.leaveRequestedCAs()
		}
	case len(g.ours) > 1 || len(g.theirs) > 1:
		d.State, d.Cause = Unverified, "it is there twice"
	default:
		o.comparePair(&d)
	}
	return d
}

func first(all []*objects.Object) *objects.Object {
	if len(all) == 0 {
		return nil
	}
	return all[0]
}
