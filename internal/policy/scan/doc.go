// Package scan runs the checks of package policy on a folder in Git, and finds the commit that brought each finding in.
//
// A [Folder] keeps the verdicts of one commit, and moves to a later one by the difference of the trees. Each verdict
// records what the checks looked up (verdict.go). So a change costs only the objects that changed, and those that
// looked one of them up. The folders of one [Scanner] share the verdicts of equal objects.
//
// A finding's [Origin] is the oldest commit since which it has held without a break. That need not be the last to touch
// the object's file: a reference also dangles once its referent is deleted. A search judges the object again at each
// earlier commit that could alter its verdict (search.go). A commit at which the verdict is Unknown is no break. The
// result depends only on the history, so it is the same after a restart.
//
// The index of a folder keeps no document, and reads one again when it is needed (index.go). A folder with a
// kustomization, a symlink or a submodule cannot be read file by file, and is kept whole (index_whole.go).
package scan
