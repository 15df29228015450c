package repository

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/clonecache"
)

// History is a commit and its ancestors. It is not safe for concurrent use.
type History struct {
	Clone *git.Clone
	// Head is the newest commit to read.
	Head *git.Revision
	// Until, unless it is zero, leaves out the commits before Head whose changes happened later.
	Until time.Time
	// Source is where Clone comes from. It is nil for a history that was downloaded into memory.
	Source clonecache.Branch
	// IndexDir is where the branch's index is kept. It is empty if there is no cache, and for a shallow local clone.
	IndexDir string

	cache   Cache
	release func()
	// moment is what the user asked for, with a commit in place of a ref on the Git host.
	moment string
	now    time.Time
}

// HistoryOptions say which history to read, and where to keep it.
type HistoryOptions struct {
	// At is a revision, a time or an age. It is the branch's tip by default.
	At string
	// CacheDir is as for OpenCache.
	CacheDir string
	// Note is told if the cache cannot be used, as a sentence without its full stop.
	Note func(string)
}

// errElsewhere means that a ref names a commit which is not on the branch.
var errElsewhere = errors.New("the commit is not on the branch")

// ReadHistory returns the branch's history up to a moment. From a Git host it fetches only what the cache lacks.
// The caller must close it.
func (r *Repository) ReadHistory(ctx context.Context, options HistoryOptions) (*History, error) {
	h := &History{moment: strings.TrimSpace(options.At), now: time.Now()}
	err := h.open(ctx, r, options)
	if err == nil {
		return h, nil
	}
	h.Close()
	if r.remote == nil || !isFileError(err) && !errors.Is(err, errElsewhere) {
		return nil, err
	}
	if isFileError(err) {
		options.Note(CacheWarning(err))
	}
	return r.readHistoryInMemory(ctx, options.At)
}

func isFileError(err error) bool {
	_, isPathError := errors.AsType[*fs.PathError](err)
	_, isLinkError := errors.AsType[*os.LinkError](err)
	return isPathError || isLinkError
}

func (r *Repository) readHistoryInMemory(ctx context.Context, at string) (*History, error) {
	reader := r.NewReader()
	moment, err := reader.findMoment(ctx, at, []int{wholeHistory})
	if err != nil {
		reader.Close()
		return nil, err
	}
	h := &History{Clone: reader.clone, release: reader.Close}
	h.endAt(moment)
	return h, nil
}

func (h *History) open(ctx context.Context, r *Repository, options HistoryOptions) (err error) {
	if r.remote == nil {
		return h.openLocal(ctx, r, options)
	}
	if h.cache, err = r.OpenCacheOrTemporary(options.CacheDir, options.Note); err != nil {
		return err
	}
	if !h.cache.temporary {
		h.IndexDir = h.cache.IndexDir()
	}
	if h.Source, err = r.OpenBranch(h.cache); err != nil {
		return err
	}
	ref, err := h.resolveRef(ctx, r)
	if err != nil {
		return err
	}
	if err = h.Refresh(ctx); errors.Is(err, git.ErrDamaged) {
		err = h.Refresh(ctx)
	}
	if h.cache.temporary {
		// A closed pipe ends the process before Close is called. The clone can still read the files that it has open.
		_ = os.RemoveAll(h.cache.cloneDir())
	}
	if _, isMoment := errors.AsType[MomentError](err); isMoment && !ref.IsZero() {
		if _, missing := h.Clone.Revision(ref); missing != nil {
			return errElsewhere
		}
	}
	return err
}

// openLocal makes no folder in the cache for a repository that cannot be read.
func (h *History) openLocal(ctx context.Context, r *Repository, options HistoryOptions) (err error) {
	if h.Source, err = r.OpenBranch(Cache{}); err != nil {
		return err
	}
	if err := h.Refresh(ctx); err != nil {
		return err
	}
	// The index may be that of a deeper clone which was in the same folder, as on a CI runner. It would then list
	// commits that this one lacks.
	if isShallow(r.LocalDir) {
		return nil
	}
	cache, err := r.OpenCache(options.CacheDir)
	if err == nil {
		h.IndexDir = cache.IndexDir()
	} else if !errors.Is(err, ErrNoCache) {
		options.Note(CacheWarning(err))
	}
	return nil
}

func isShallow(dir string) bool {
	location, err := git.Locate(dir)
	if err == nil {
		_, err = os.Stat(filepath.Join(location.CommonDir, "shallow"))
	}
	return err == nil
}

// resolveRef puts a commit in place of a tag or a branch that the moment starts with, since the copy of a branch has no
// other refs. It returns that commit, or zero.
func (h *History) resolveRef(ctx context.Context, r *Repository) (git.Hash, error) {
	name := history.Base(h.moment)
	if _, isTime := history.ParseTime(h.moment, h.now); isTime || name == "" || name == "HEAD" {
		return git.Hash{}, nil
	}
	fetch, err := r.remote.StartFetch(ctx, r.Branch)
	if err != nil {
		return git.Hash{}, err
	}
	defer fetch.Close()
	commit, isRef := fetch.Ref(name)
	if isRef {
		h.moment = commit.String() + strings.TrimPrefix(h.moment, name)
	}
	return commit, nil
}

// Refresh reads the history from its Source again. After a git.ErrDamaged, that fetches the branch anew.
func (h *History) Refresh(ctx context.Context) error {
	err := h.Source.Update(ctx)
	for more := true; more && err == nil; {
		more, err = h.Source.Deepen(ctx)
	}
	if err != nil {
		return err
	}
	clone, release, err := h.Source.Clone()
	if err != nil {
		return err
	}
	if h.release != nil {
		h.release()
	}
	h.Clone, h.release = clone, release
	moment, err := history.MomentAt(clone, h.moment, h.now)
	if err != nil && h.moment != "" {
		return MomentError{err}
	}
	if err == nil {
		h.endAt(moment)
	}
	return err
}

func (h *History) endAt(moment history.Moment) {
	h.Head = moment.Newest()
	if moment.IsOutOfOrder() {
		h.Until = moment.Time
	}
}

// Lag says how far a local clone is behind its remote-tracking branch.
func (h *History) Lag() (history.Lag, error) { return history.LagOf(h.Clone) }

// Close frees the history's files.
func (h *History) Close() {
	if h.release != nil {
		h.release()
	}
	if h.Source != nil {
		h.Source.Close()
	}
	h.cache.Close()
}
