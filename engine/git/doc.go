// Package git holds Git's objects in memory, and compares them. It does not use the network: package remote fetches
// and pushes them.
//
// To write, start from a [Commit], make a new [Tree] with [Tree.With], and add a commit of it to a [Pack]. Trees are
// immutable and share what they have in common. So a commit costs only the trees above its files, and the garbage
// collector frees what no commit needs.
//
// There are two ways to read. A [History] is the result of a fetch: the head with all its files, and just enough
// earlier commits to tell what happened since the last fetch. A [Clone] is for reading far back, and loads only the
// objects that it is asked for. A [PackDir] keeps fetched packs on disk, and opens them as a Clone.
//
// Storage, refs, the decoding of fetched objects and the encoding of commits are go-git's. Three things are written
// here, because go-git allocates much more for them. gogit_test.go runs both ways:
//
//   - To edit a folder of 10,000 files, it allocates ten times the bytes (BenchmarkEditTree).
//   - To compare two stored versions of that folder, over a hundred times (BenchmarkChanges).
//   - To decode a commit, which a log does for the whole history, three times (BenchmarkReadCommit).
package git
