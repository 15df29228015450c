package commit

import (
	"context"
	"errors"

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

// checkSources finds out whose the folders of new targets are. They share one search of the history.
func (w *Writer) checkSources(ctx context.Context, r *remote.Remote, history *remote.History, targets []*Target) error {
	verdicts, occupied := map[*Target]provenance.Verdict{}, map[*Target]bool{}
	var undecided []*Target
	for _, t := range targets {
		w.mu.Lock()
		checked := t.ownership.checked
		w.mu.Unlock()
		if t.joined || t.options.Source == nil || checked {
			continue
		}
		t.folder.Follow(history.Head.Tree)
		_, occupied[t] = t.folder.Namespaces()
		verdicts[t] = provenance.Verdict{}
		// The command also keeps out of an empty folder inside another cluster's, which that one would take for its own.
		if occupied[t] || t.options.Source.Standalone {
			undecided = append(undecided, t)
		}
	}
	if len(undecided) > 0 {
		_, err := r.SearchBack(ctx, w.branch, history, func(commits []remote.Ancestor, all bool) bool {
			var rest []*Target
			for _, t := range undecided {
				verdict, decided := provenance.Judge(t.claim(), history.Head.Tree, commits, all)
				verdicts[t] = verdict
				if !decided {
					rest = append(rest, t)
				}
			}
			undecided = rest
			return len(undecided) == 0
		})
		// History that is too large to fetch proves nothing, like history that is too long.
		if err != nil && !errors.Is(err, remote.ErrLimit) {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for t, verdict := range verdicts {
		verdict.Proven = verdict.Proven || !occupied[t] && verdict.Foreign == nil
		if !t.ownership.checked {
			t.ownership = ownership{checked: true, Verdict: verdict}
		}
	}
	return nil
}

// recheckSource reads the commits that others pushed after since. It reports whether they emptied another
// cluster's folder, which the target can then fill. The folder must be at the history's head.
func (t *Target) recheckSource(history *remote.History, since remote.Hash) (freed bool) {
	if t.options.Source == nil {
		return false
	}
	takenOver := provenance.TakenOver(t.claim(), history.Head.Tree, history.Since(since))
	_, occupied := t.folder.Namespaces()
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	switch {
	case takenOver != nil && (t.joined || !t.adopted):
		t.ownership.Verdict = provenance.Verdict{Foreign: takenOver}
	case !occupied:
		freed = t.ownership.Foreign != nil
		t.ownership.Verdict = provenance.Verdict{Proven: true}
	default:
		return false
	}
	t.options.Notify()
	return freed
}
