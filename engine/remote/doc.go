// Package remote fetches and pushes the branches of a Git repository, with no checkout and no disk. A push is a
// compare-and-swap of the branch, and is never forced. The objects that travel are those of package git. A caller
// that keeps a long history on disk takes the packs from a [BranchFetch].
//
// The rest of the work is in packages under internal:
//
//   - githost has all that differs between Git hosts: how each takes a token, words a refusal, signals a rate limit,
//     or departs from the protocol. Support for a host's quirk goes there.
//   - httptransport and sshtransport carry the protocol, behind the interface in transport.
//   - backoff keeps requests from a host that has refused the credentials or asked for a pause.
//   - local commits to a repository on this machine, for the command line.
//
// The protocol's messages are encoded and decoded by go-git, but its client is not used. Its push takes an empty reply
// for success (TestGoGitTakesAnEmptyReplyForSuccess), and its URL parser accepts local paths and quotes passwords
// (TestGoGitAcceptsPathsAndQuotesPasswords). Each transport's package says why it is not go-git's.
package remote
