// Package gitpack writes the packs that are pushed, and checks, indexes and merges those that are fetched. The format
// is that of gitformat-pack(5).
//
// It uses go-git's scanner and delta decoder. The rest is written here, for reasons that gogit_test.go shows:
//
//   - go-git's parser fails on a valid pack in which a delta comes before its base
//     (TestGoGitFailsOnSomeOrdersOfDeltas).
//   - It builds whatever a delta announces, so a pack of 200 bytes can make it allocate 128 MiB
//     (TestGoGitBuildsWhateverADeltaAnnounces).
//   - go-git's encoder needs every version of every tree at once. For 200 commits in a large folder, it allocates over
//     fifty times the bytes (BenchmarkWrite).
//   - go-git's SHA-1 detects collisions, and takes over twice as long (BenchmarkHash). The host runs that check anyway.
package gitpack
