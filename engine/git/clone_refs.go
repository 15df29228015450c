package git

import (
	"cmp"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/backflow-hub/backflow/engine/internal/gitdir"
)

// ErrNoBranch matches the error for a branch that does not exist, or for a HEAD that has no commit.
var ErrNoBranch = errors.New("the repository has no such branch")

type noBranchError string

func (e noBranchError) Error() string { return string(e) }

func (noBranchError) Is(target error) bool { return target == ErrNoBranch }

// ReadTip returns the Branch and the Tip that OpenClone would give. It opens no pack.
func ReadTip(dir, branch string) (name string, tip Hash, _ error) {
	dirs, err := gitdir.Find(dir)
	if err != nil {
		return "", Hash{}, err
	}
	if err := dirs.CheckFormat(dir); err != nil {
		return "", Hash{}, err
	}
	refs := dirs.OpenStorage(0, false)
	tip, err = branchTip(refs, branch)
	return cmp.Or(branch, headBranch(refs)), tip, err
}

// Ref returns the object that a tag or a branch of that name points to. It reads no object.
func (c *Clone) Ref(name string) (Hash, bool) {
	return resolveFirst(c.refs,
		"refs/tags/"+name, "refs/heads/"+name, "refs/remotes/"+name, "refs/remotes/origin/"+name)
}

// Upstream returns the remote-tracking branch of a clone on disk, as the clone last fetched it.
func (c *Clone) Upstream() (name string, tip Hash, found bool) {
	tip, found = resolveFirst(c.refs, "refs/remotes/"+c.upstream)
	return c.upstream, tip, found
}

// Lookup returns the commits that a tag, a branch or the start of a hash may mean.
func (c *Clone) Lookup(name string) (commits []Hash) {
	hash, ok := c.Ref(name)
	if ok {
		return []Hash{c.peelTags(hash)}
	}
	return c.commitsWithPrefix(name)
}

// peelTags returns the object that an annotated tag stands for. Any other object stands for itself.
func (c *Clone) peelTags(hash Hash) Hash {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		tag, err := object.GetTag(c.store.storage, hash)
		if err != nil {
			return hash
		}
		hash = tag.Target
	}
}

func (c *Clone) commitsWithPrefix(digits string) (commits []Hash) {
	// go-git searches by whole bytes, so an odd last digit is compared afterwards.
	prefix, err := hex.DecodeString(digits[:len(digits)/2*2])
	if err != nil || len(prefix) < 2 || len(prefix) > len(Hash{}) {
		return nil
	}
	for _, hash := range c.hashesWithPrefix(prefix) {
		if !strings.HasPrefix(hash.String(), strings.ToLower(digits)) || slices.Contains(commits, hash) {
			continue
		}
		if _, err := c.Revision(hash); err == nil {
			commits = append(commits, hash)
		}
	}
	return commits
}

func (c *Clone) hashesWithPrefix(prefix []byte) []Hash {
	if c.packed != nil {
		return c.store.packedWithPrefix(prefix)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	hashes, _ := c.store.storage.HashesWithPrefix(prefix)
	for _, alternate := range c.alternates {
		borrowed, _ := alternate.HashesWithPrefix(prefix)
		hashes = append(hashes, borrowed...)
	}
	return hashes
}

// branchTip also finds a branch that a clone has fetched but not checked out. The empty branch is HEAD.
func branchTip(refs storer.ReferenceStorer, branch string) (Hash, error) {
	if branch == "" {
		tip, ok := resolveFirst(refs, "HEAD")
		if !ok {
			return Hash{}, noBranchError("the repository's HEAD has no commit; it is empty, or needs --branch")
		}
		return tip, nil
	}
	tip, ok := resolveFirst(refs, "refs/heads/"+branch, "refs/remotes/origin/"+branch, "refs/remotes/"+branch)
	if !ok {
		return Hash{}, noBranchError("the repository has no branch " + branch)
	}
	return tip, nil
}

// headBranch returns the branch that HEAD names, if it names one.
func headBranch(refs storer.ReferenceStorer) string {
	head, err := refs.Reference(plumbing.HEAD)
	if err != nil || !head.Target().IsBranch() {
		return ""
	}
	return strings.TrimPrefix(head.Target().String(), "refs/heads/")
}

// resolveFirst resolves the first of the refs that exists.
func resolveFirst(refs storer.ReferenceStorer, names ...string) (Hash, bool) {
	for _, name := range names {
		refName := plumbing.ReferenceName(name)
		if refName.Validate() != nil {
			continue
		}
		ref, err := storer.ResolveReference(refs, refName)
		if err == nil {
			return ref.Hash(), true
		}
	}
	return Hash{}, false
}
