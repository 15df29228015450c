package history

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/remote"
)

// commit returns the changes of the first of the commits, which its ancestors
// follow. One that is not wanted still tells the comparer where kustomizations are.
func (c *comparer) commit(order []*node, wanted bool) ([]Change, error) {
	n := order[0]
	switch {
	case n.beyond:
		return nil, nil
	case len(n.parents) == 0:
		return c.compare(remote.Hash{}, n.Tree, wanted)
	case len(n.parents) == 1:
		return c.compare(n.parents[0].Tree, n.Tree, wanted)
	}
	return c.merge(order, wanted)
}

// merge returns only what the merge itself did: it gave an object a state that no
// parent has, or threw a parent's change away. The rest has a commit of its own.
func (c *comparer) merge(order []*node, wanted bool) (own []Change, err error) {
	n := order[0]
	against := make([][]Change, len(n.parents))
	for i, parent := range n.parents {
		if against[i], err = c.compare(parent.Tree, n.Tree, wanted); err != nil {
			return nil, err
		}
	}
	base := mergeBase(order)
	for i, parent := range n.parents {
		var made []Change
		if base != nil && len(against[i]) > 0 {
			if made, err = c.compare(base.Tree, parent.Tree, wanted); err != nil {
				return nil, err
			}
		}
		for _, change := range against[i] {
			among := func(changes []Change) bool { return slices.ContainsFunc(changes, change.sameEdit) }
			fromAParent := slices.ContainsFunc(against, func(changes []Change) bool { return !among(changes) })
			if (!fromAParent || among(made)) && !among(own) {
				own = append(own, change)
			}
		}
	}
	return own, nil
}

// sameEdit reports whether two changes are to one object. A mere move is no edit.
func (c Change) sameEdit(other Change) bool {
	if c.Action == Moved || other.Action == Moved || c.Object().key() != other.Object().key() {
		return false
	}
	return slices.ContainsFunc([]*Version{c.Before, c.After}, func(v *Version) bool { return v.samePlace(other.Before) || v.samePlace(other.After) })
}

// mergeBase is the newest ancestor that all parents of the first commit share, or nil.
func mergeBase(order []*node) *node {
	reached, all := map[*node]uint64{}, uint64(0)
	for i, parent := range order[0].parents {
		reached[parent] |= 1 << i
		all |= 1 << i
	}
	for _, n := range order[1:] {
		if reached[n] == all {
			return n
		}
		for _, parent := range n.parents {
			reached[parent] |= reached[n]
		}
	}
	return nil
}
