package index

import (
	"context"
	"math"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// Latest returns the last change to each object that matches, in the order of the branch. An object is one identity in
// one folder and cluster, and also in one place if it has no cluster. Set Name, or expect a change for every object.
func (x *Index) Latest(ctx context.Context, filter Filter) ([]Change, error) {
	return ask(ctx, x, filter, func(s *selection) ([]Change, error) {
		entries, err := s.first(s.inPeriod, math.MaxInt)
		if err != nil {
			return nil, err
		}
		changes, err := s.changesOf(lastOfEach(entries, func(e entry) int64 {
			if e.traits&movedBit != 0 {
				// Every move is read, since it tells which place no longer has the object.
				return int64(e.id) << 32
			}
			return int64(e.object)
		}))
		return withoutEarlier(changes), err
	})
}

// ImageChanges returns, in the order of the branch, changes that set images. For each container of each object that
// matches, the first of the object's changes for which SetsImage is true is the last one that set its image.
func (x *Index) ImageChanges(ctx context.Context, filter Filter) ([]Change, error) {
	return ask(ctx, x, filter, func(s *selection) ([]Change, error) {
		entries, err := s.first(s.inPeriod, math.MaxInt)
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(e entry) bool { return e.images() == 0 })
		keyOf := func(e entry) int64 { return int64(e.object)<<32 | int64(e.images()) }
		return s.changesOf(lastOfEach(entries, keyOf))
	})
}

// lastOfEach returns, for each key, the entry that the branch got last. They are in the order of the branch.
func lastOfEach(entries []entry, keyOf func(entry) int64) (last []entry) {
	positions := map[int64]int{}
	for _, e := range entries {
		if at, known := positions[keyOf(e)]; !known {
			positions[keyOf(e)] = len(last)
			last = append(last, e)
		} else if e.id < last[at].id {
			last[at] = e
		}
	}
	slices.SortFunc(last, inBranchOrder)
	return last
}

// withoutEarlier keeps each object's first change. An object has several rows in the table objects if it has moved, or
// if both its mirror and a person have changed it.
func withoutEarlier(changes []Change) []Change {
	type object struct {
		folder         Folder
		id             manifest.ID
		cluster, place string
	}
	// left has the places that an object was moved from, with no cluster.
	seen, left := map[object]bool{}, map[object]bool{}
	return slices.DeleteFunc(changes, func(c Change) bool {
		inPlace := object{folder: c.Folder, id: objects.Key(c.ID), place: c.Place}
		o := inPlace
		if c.Cluster != "" {
			o.cluster, o.place = c.Cluster, ""
		}
		isEarlier := seen[o] || left[inPlace]
		seen[o] = true
		left[object{folder: o.folder, id: o.id, place: c.MovedFrom}] = true
		return isEarlier
	})
}
