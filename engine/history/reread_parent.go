package history

import "slices"

// ParentOf returns the position, among its commit's parents, of the one that has a change's earlier version.
func (r *Rereader) ParentOf(l Locator) (int, error) {
	commit, err := r.clone.Revision(l.Commit)
	if err != nil || len(commit.Parents) < 2 {
		return 0, err
	}
	// This also prepares the folder's differ.
	wanted, err := r.Change(l)
	if err != nil {
		return 0, err
	}
	isWanted := func(c Change) bool { return locatorOf(l.Path, l.Commit, c) == locatorOf(l.Path, l.Commit, wanted) }
	for i, parent := range commit.Parents {
		changes, err := r.diff(parent, commit, []Locator{l})
		if err != nil || slices.ContainsFunc(changes, isWanted) {
			return i, err
		}
	}
	return 0, nil
}
