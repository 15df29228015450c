package remote

import (
	"context"
	"fmt"
	"sync"
)

// searchDepth is how many commits of a remote a search downloads at most.
const searchDepth = 4096

// Ancestor is a commit of a fetched branch, as a search sees it.
type Ancestor struct {
	Message   string
	Committer Person
	// Source is the commit's Header.Source.
	Source string
	// ChangedFiles lists the paths that differ from the first parent. It reports false if that was not fetched.
	ChangedFiles func() ([]string, bool)
}

// Search passes the messages of a fetched branch to found, from the head backwards,
// until it returns true. It downloads older commits only as it needs them.
func (r *Remote) Search(ctx context.Context, branch string, h *History, found func(message string) bool) error {
	_, err := r.SearchBack(ctx, branch, h, func(newestFirst []Ancestor, _ bool) bool {
		for _, commit := range newestFirst {
			if found(commit.Message) {
				return true
			}
		}
		return false
	})
	return err
}

// SearchBack passes ever more of a fetched branch's commits to enough, until that returns true or has seen them all.
// It reports false if it had to stop before either, because a remote's history is too long.
func (r *Remote) SearchBack(ctx context.Context, branch string, h *History,
	enough func(newestFirst []Ancestor, all bool) bool) (finished bool, _ error) {
	for depth := 1; ; {
		// A local repository has every commit at hand, and most searches need only the first few.
		limit := depth
		if r.local == nil {
			limit = max(16*depth, searchDepth)
		}
		commits, all := h.newest(limit)
		if enough(commits, all) || all {
			return true, nil
		}
		if r.local == nil && depth >= searchDepth || r.local != nil && len(commits) < limit {
			return false, nil
		}
		depth *= 16
		if r.local != nil {
			continue
		}
		s, refs, err := r.open(ctx, uploadPack)
		if err == nil {
			err = h.download(s, refs, depth, h.Head.Hash)
			_ = s.Close()
		}
		if err != nil {
			return false, fmt.Errorf("fetching the history of %s: %w", branch, err)
		}
	}
}

// newest lists up to limit commits from the head backwards, and reports whether those are all that the branch has.
func (h *History) newest(limit int) (_ []Ancestor, all bool) {
	if h.Head.Hash.IsZero() {
		return nil, true
	}
	var hashes []Hash
	stoppedAt := h.walk(h.Head.Hash, func(hash Hash, fetched bool) bool {
		if !fetched || len(hashes) == limit {
			return true
		}
		hashes = append(hashes, hash)
		return false
	})
	return h.describe(hashes), stoppedAt == nil
}

// Since lists the commits that lead from an ancestor to the head, newest first.
func (h *History) Since(ancestor Hash) []Ancestor {
	way := h.path(h.Head.Hash, ancestor)
	var hashes []Hash
	for i := len(way) - 1; i > 0; i-- {
		hashes = append(hashes, way[i])
	}
	return h.describe(hashes)
}

func (h *History) describe(hashes []Hash) []Ancestor {
	// Neighbouring commits share most of their trees, so each is read next to the one before.
	near := h.Head.Tree
	changedFiles := func(c Commit) (names []string, known bool) {
		after, err := h.treeOf(c.Hash, near)
		if err != nil {
			return nil, false
		}
		var before *Tree
		if len(c.parents) > 0 && !c.parents[0].IsZero() {
			if before, err = h.treeOf(c.parents[0], after); err != nil {
				return nil, false
			}
		}
		near = after
		Diff(before, after, func(name string, _ *Entry) { names = append(names, name) })
		return names, true
	}
	commits := make([]Ancestor, len(hashes))
	for i, hash := range hashes {
		c := h.commits[hash]
		commits[i] = Ancestor{Message: c.message, Committer: c.committer, Source: c.source,
			ChangedFiles: sync.OnceValues(func() ([]string, bool) { return changedFiles(c) })}
	}
	return commits
}
