// Package remote reads and writes one branch of a Git repository, with no
// checkout and no disk. Only the command line opens a local repository.
//
// Trees are immutable values that share what they have in common, so a commit
// costs only the trees above its files, and the garbage collector frees what no
// commit needs. A push is a compare-and-swap of the branch: never forced.
package remote
