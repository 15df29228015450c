package history

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// Action is what a commit did to an object.
type Action string

// The actions. An object is Unreadable from the commit that breaks its document or
// its kustomization, until it is Repaired.
const (
	Created    Action = "created"
	Changed    Action = "changed"
	Moved      Action = "moved"
	Deleted    Action = "deleted"
	Unreadable Action = "unreadable"
	Repaired   Action = "repaired"
)

// Change is an object before and after a commit. One of the two may be nil.
type Change struct {
	Action        Action
	Before, After *Version
}

// Object is the later of the versions.
func (c Change) Object() *Version { return cmp.Or(c.After, c.Before) }

// pair matches the objects of two states. Clusters' folders hold objects of the
// same name, so those in the same place match first. What is left has moved.
func pair(before, after state) (changes []Change) {
	if len(before.versions)+len(after.versions) == 0 {
		return nil
	}
	left := map[manifest.ID][]*Version{}
	for _, v := range before.versions {
		left[v.key()] = append(left[v.key()], v)
	}
	arrived := slices.Clone(after.versions)
	for _, matches := range []func(v, old *Version) bool{(*Version).samePlace, (*Version).sameContent, func(_, _ *Version) bool { return true }} {
		arrived = slices.DeleteFunc(arrived, func(v *Version) bool {
			olds := left[v.key()]
			at := slices.IndexFunc(olds, func(old *Version) bool { return matches(v, old) })
			if at < 0 {
				return false
			}
			if old := olds[at]; !v.sameContent(old) {
				changes = append(changes, Change{Changed, old, v})
			} else if !v.samePlace(old) {
				changes = append(changes, Change{Moved, old, v})
			}
			left[v.key()] = slices.Delete(olds, at, at+1)
			return true
		})
	}
	for _, v := range arrived {
		change := Change{Created, nil, v}
		if before.lost(v) {
			change.Action = Repaired
		}
		changes = append(changes, change)
	}
	for _, olds := range left {
		for _, v := range olds {
			change := Change{Deleted, v, nil}
			if after.lost(v) {
				change.Action = Unreadable
			}
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Object().Place(), b.Object().Place()), cmp.Compare(a.Object().ID.String(), b.Object().ID.String()))
	})
	return changes
}

func (v *Version) samePlace(other *Version) bool {
	return v != nil && other != nil && v.Place() == other.Place()
}

// sameContent overlooks comments, the order of keys and line ends.
func (v *Version) sameContent(other *Version) bool {
	return v.Text == other.Text || reflect.DeepEqual(v.content(), other.content())
}

func (v *Version) content() manifest.Map {
	if v.compared == nil {
		v.compared = v.decode()
	}
	return v.compared
}
