package commit

import (
	"context"
	"errors"
	"slices"

	"github.com/backflow-hub/backflow/engine/internal/provenance"
	"github.com/backflow-hub/backflow/engine/remote"
)

// Source says which cluster a target mirrors, so that it does not write into the folder of another.
type Source struct {
	// ID is the UID of the cluster's kube-system Namespace, or empty if that cannot be read.
	ID string
	// Standalone is true for a mirror that runs without a hub.
	Standalone bool
}

// ErrForeign means that the folder mirrors another cluster, so nothing is written to it.
var ErrForeign = errors.New("the folder mirrors another cluster")

// foreignError is ErrForeign with the evidence as its text.
type foreignError struct{ *provenance.ForeignError }

func (foreignError) Is(target error) bool { return target == ErrForeign }

// ownership is what a target knows of whose its folder is. Writer.mu guards it.
type ownership struct {
	// checked is false until the branch's history has been read, or a checkpoint or a person has vouched for it.
	checked bool
	// outdated is true if the folder has changed since, in commits that were not read.
	outdated bool
	provenance.Verdict
}

// Adopt makes the folder this cluster's, whoever wrote it. A snapshot should follow.
func (t *Target) Adopt() {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	t.ownership = ownership{checked: true, Verdict: provenance.Verdict{Proven: true}}
	t.adopted = true
}

func (t *Target) claim() provenance.Claim {
	claim := provenance.Claim{ClusterID: t.options.Source.ID, Path: t.options.Path}
	if !t.options.Source.Standalone {
		claim.Provider = t.options.Cluster
	}
	return claim
}

// foreign returns an error while the folder is another cluster's.
func (t *Target) foreign() error {
	if t.ownership.Foreign == nil {
		return nil
	}
	return foreignError{t.ownership.Foreign}
}

// proven reports whether a snapshot may take a document without an object for a deleted object.
func (t *Target) proven() bool {
	return t.options.Source == nil || t.options.Source.ID != "" && t.ownership.Proven
}

// sourceRecord is what the target's commits record. Writing to a folder does not prove that it is this cluster's,
// so it is empty while that is in doubt.
func (t *Target) sourceRecord() string {
	if t.options.Source == nil || !t.proven() {
		return ""
	}
	return t.claim().Record()
}

// sourceCheck is the search of a branch's history for one target.
type sourceCheck struct {
	target   *Target
	claim    provenance.Claim
	occupied bool
	// again is true for a folder that was checked before, and can only have been taken over since.
	again   bool
	verdict provenance.Verdict
	decided bool
}

// checkSources finds out whose the folders are that have not been checked. They share one search of the history.
func (w *Writer) checkSources(ctx context.Context, s Settings, history *remote.History, targets []*Target) error {
	var checks []*sourceCheck
	for _, t := range targets {
		if c := t.newSourceCheck(s, history); c != nil {
			checks = append(checks, c)
		}
	}
	if len(checks) == 0 {
		return nil
	}
	_, err := s.Remote.SearchBack(ctx, w.branch, history, func(commits []remote.Ancestor, all bool) bool {
		for _, c := range checks {
			c.judge(history.Head.Tree, commits, all)
		}
		return !slices.ContainsFunc(checks, func(c *sourceCheck) bool { return !c.decided })
	})
	if err != nil && !errors.Is(err, remote.ErrLimit) {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range checks {
		c.finish(err)
	}
	return nil
}

// newSourceCheck returns nil if the target needs none.
func (t *Target) newSourceCheck(s Settings, history *remote.History) *sourceCheck {
	if t.options.Source == nil {
		return nil
	}
	t.writer.mu.Lock()
	if !t.joined && t.past != nil && !t.adopted && !history.Reaches(t.past.commit()) {
		t.ownership.outdated = true
	}
	known := t.ownership
	t.writer.mu.Unlock()
	if known.checked && !known.outdated {
		return nil
	}
	c := &sourceCheck{target: t, claim: t.claim(), again: known.checked}
	c.claim.Committers = s.committers()
	t.folder.Follow(history.Head.Tree)
	_, c.occupied = t.folder.Namespaces()
	// The command also keeps out of an empty folder inside another cluster's, which that one would take for its own.
	c.decided = !c.occupied && !t.options.Source.Standalone
	return c
}

func (c *sourceCheck) judge(head *remote.Tree, commits []remote.Ancestor, all bool) {
	if c.decided {
		return
	}
	if c.again {
		commits = provenance.Recorded(commits)
	}
	c.verdict, c.decided = provenance.Judge(c.claim, head, commits, all)
}

// finish gives the target its verdict. Unread is why the history was too large to fetch, if it was.
func (c *sourceCheck) finish(unread error) {
	known := &c.target.ownership
	if known.checked && !known.outdated {
		// A person has adopted the folder meanwhile.
		return
	}
	switch {
	case c.verdict.Foreign != nil:
		known.Verdict = c.verdict
	case !c.occupied:
		known.Verdict = provenance.Verdict{Proven: true}
	case c.again:
	case !c.decided && unread != nil && c.target.options.Source.Standalone:
		// A GitTarget is pointed at its folder on purpose, but a command may just lack its --path.
		known.Foreign = &provenance.ForeignError{Path: c.claim.Path, Unread: unread}
	default:
		known.Verdict = c.verdict
	}
	known.checked, known.outdated = true, false
	c.target.options.Notify()
}

// recheckSource reads the commits that others pushed after since. It reports whether they emptied another
// cluster's folder, which the target can then fill. The folder must be at the history's head.
func (t *Target) recheckSource(history *remote.History, since remote.Hash) (freed bool) {
	if t.options.Source == nil {
		return false
	}
	verdict, _ := provenance.Judge(t.claim(), history.Head.Tree, provenance.Recorded(history.Since(since)), true)
	_, occupied := t.folder.Namespaces()
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	switch {
	case verdict.Foreign != nil && (t.joined || !t.adopted):
		t.ownership.Verdict = verdict
	case !occupied:
		freed = t.ownership.Foreign != nil
		t.ownership.Verdict = provenance.Verdict{Proven: true}
	default:
		// After a rewrite or a gap, only a search can tell.
		t.ownership.outdated = t.joined && !history.Reaches(since)
		return false
	}
	t.options.Notify()
	return freed
}
