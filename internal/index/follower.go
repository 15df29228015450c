package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/clonecache"
)

// recheckInterval is how often an idle follower looks whether another process has dropped its folders.
const recheckInterval = 30 * time.Second

// Follower keeps the index level with one branch.
type Follower struct {
	index  *Index
	name   string
	branch clonecache.Branch

	// mu guards folders, which has the sensitive types of each path, and is replaced and never changed.
	mu             sync.Mutex
	folders        map[string]catalog.Names
	foldersChanged signal

	// The rest belongs to the one call of Run or Sync.
	walker  history.Walker
	readers readers
	// deepest is true if Deepen has no more to bring, and stuck if it last failed.
	deepest, stuck bool
	// suspected is nil, or a tip of the index that the branch seemed to have lost before the last Update.
	suspected *storedHash
	// retriedIn is the last clone in which the commits that could not be read were tried again.
	retriedIn *git.Clone
	// masked has the sensitive types that each path had when it was dropped.
	masked map[string][]string
	// announced is the last version of the folders that readers were told of.
	announced int64
}

// FolderSpec is a folder to index.
type FolderSpec struct {
	Path string
	// Sensitive are the types, besides the well-known ones, whose content stays out of summaries.
	Sensitive catalog.Names
}

// Follow returns a follower with no folders. The name stands for the branch in a Folder, and must stay the same from
// one run to the next. The caller calls the branch's Update. The follower calls Deepen, and Update only to confirm that
// the branch was rewritten.
func (x *Index) Follow(name string, branch clonecache.Branch) *Follower {
	return &Follower{index: x, name: name, branch: branch, masked: map[string][]string{}}
}

// SetFolders says which folders to index from now on. It may be called at any time, and does not wait. A path that is
// given twice gets the sensitive types of both. What the index has of other folders stays until Retain drops it.
// From the call on, no query shows a folder that was indexed with fewer sensitive types.
func (f *Follower) SetFolders(specs ...FolderSpec) {
	folders := map[string]catalog.Names{}
	for _, spec := range specs {
		types := slices.Concat(folders[spec.Path], spec.Sensitive)
		slices.Sort(types)
		folders[spec.Path] = slices.Compact(types)
	}
	f.mu.Lock()
	f.folders = folders
	f.index.followed.Store(f.name, folders)
	f.mu.Unlock()
	f.foldersChanged.send()
}

func (f *Follower) wanted() map[string]catalog.Names {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.folders
}

// Sync is for a caller that does not call Run. It returns once the index has all that the branch has now, or at the
// first error. If it is cancelled, what it has added stays.
func (f *Follower) Sync(ctx context.Context) error {
	for {
		done, err := f.step(ctx, nil)
		if errors.Is(err, git.ErrShallow) {
			err = f.noteDeepened(f.deepen(ctx))
		}
		if done || err != nil {
			return err
		}
	}
}

// Run follows the branch until the context ends. It tries again after an error, which Status shows meanwhile.
func (f *Follower) Run(ctx context.Context) {
	var fetches sync.WaitGroup
	defer fetches.Wait()
	defer f.report(nil)
	var retries, deepenRetries backoff
	// deepening is set while a Deepen runs, or waits to be tried again. New commits do not wait for it.
	var deepening chan deepened
	var deepenErr error
	for ctx.Err() == nil {
		branchChanged, foldersChanged, replaced := f.branch.Changed(), f.foldersChanged.next(), f.index.replaced.next()
		done, err := f.step(ctx, branchChanged)
		pause := recheckInterval
		switch {
		case errors.Is(err, git.ErrShallow):
			if deepening == nil {
				result, delay := make(chan deepened, 1), deepenRetries.after(deepenErr)
				fetches.Go(func() { result <- f.deepenAfter(ctx, delay) })
				deepening = result
			}
			f.report(deepenErr)
		case errors.Is(err, clonecache.ErrNotFetched):
			// Whoever calls Update knows why.
			f.report(nil)
		case ctx.Err() != nil:
			return
		default:
			f.report(err)
			delay := retries.after(err)
			if err != nil {
				pause = delay
				break
			}
			if !done {
				continue
			}
			f.prepareToFollow()
		}
		select {
		case result := <-deepening:
			deepening, deepenErr = nil, f.noteDeepened(result)
		case <-branchChanged:
		case <-foldersChanged:
		case <-replaced:
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// deepened is the result of a Deepen.
type deepened struct {
	more bool
	err  error
}

func (f *Follower) deepen(ctx context.Context) deepened {
	more, err := f.branch.Deepen(ctx)
	if err != nil {
		err = fmt.Errorf("cannot fetch earlier commits: %w", err)
	}
	return deepened{more, err}
}

func (f *Follower) deepenAfter(ctx context.Context, delay time.Duration) deepened {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
	return f.deepen(ctx)
}

func (f *Follower) noteDeepened(result deepened) error {
	f.deepest, f.stuck = result.err == nil && !result.more, result.err != nil
	return result.err
}

// report sets the error that Status shows, which may be nil.
func (f *Follower) report(err error) {
	if err != nil {
		if old, _ := f.index.failures.Swap(f.name, err); fmt.Sprint(old) != err.Error() {
			f.index.changed.send()
		}
	} else if _, had := f.index.failures.LoadAndDelete(f.name); had {
		f.index.changed.send()
	}
}

// backoff gives the pauses between attempts. Its zero value is ready to use.
type backoff struct{ delays wait.Backoff }

// after returns the pause after an attempt. There is none after a success.
func (b *backoff) after(err error) time.Duration {
	if err == nil || b.delays.Duration == 0 {
		b.delays = wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 9, Cap: time.Minute}
	}
	if err == nil {
		return 0
	}
	return max(b.delays.Step(), time.Until(remote.RetryAt(err)))
}
