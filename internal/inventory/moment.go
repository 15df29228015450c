package inventory

import (
	"context"
	"errors"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
)

// storedTree is the result of history.Moment.StoredTree.
type storedTree struct {
	root  git.Hash
	found bool
}

func (storedTree) bytes() int { return 24 }

// ReadAt returns what a folder held at a time, as --at gives it. Before the first commit it was empty. The error is
// git.ErrShallow if the clone does not reach back that far.
func (r *Reader) ReadAt(ctx context.Context, when time.Time, dir string) (Folder, error) {
	// Finding a time means reading all commits since then.
	k := key{kind: momentKey, first: r.clone.Tip, second: digestOf(when.UTC().Format(time.RFC3339) + dir)}
	stored, err := remember(r.cache, k, func() (stored storedTree, _ error) {
		moment, err := r.momentAt(when)
		if errors.Is(err, history.ErrBeforeFirstCommit) {
			return storedTree{found: true}, nil
		}
		if err == nil {
			stored.root, stored.found, err = moment.StoredTree(r.clone, dir)
		}
		return stored, err
	})
	if err != nil {
		return Folder{}, err
	}
	if stored.found {
		files, err := r.listFolder(ctx, stored.root, dir)
		if err != nil {
			return Folder{}, err
		}
		// Otherwise the folder may read files elsewhere, which that tree may have in another state.
		if !files.interdependent {
			return r.readTree(ctx, stored.root, dir)
		}
	}
	return r.readMoment(ctx, when, dir)
}

func (r *Reader) readMoment(ctx context.Context, when time.Time, dir string) (Folder, error) {
	moment, err := r.momentAt(when)
	if err != nil {
		return Folder{}, err
	}
	if !moment.IsOutOfOrder() {
		return r.readTree(ctx, moment.Newest().Tree, dir)
	}
	commit, _, err := moment.Read(r.clone, dir)
	if err != nil {
		return Folder{}, err
	}
	// The files were put together, so the clone may lack them.
	return newWholeFolder(commit.Tree, dir, "", false).Folder, nil
}

func (r *Reader) momentAt(when time.Time) (history.Moment, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if moment, found := r.moments[when.Unix()]; found {
		return moment, nil
	}
	moment, err := history.MomentAt(r.clone, when.UTC().Format(time.RFC3339), when)
	if err == nil {
		r.moments[when.Unix()] = moment
	}
	return moment, err
}
