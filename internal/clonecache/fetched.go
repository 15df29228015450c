package clonecache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote"
)

// fetched is a copy of a branch on a Git host.
type fetched struct {
	published
	options Options
	folder  folder

	// updating guards oversizedTip, which keeps a tip that is too large from being downloaded again.
	updating     turn
	oversizedTip limitMet
	// deepening guards fullCopy, which does the same for a further step.
	deepening turn
	fullCopy  limitMet
	// storing is held with the folder's lock, and guards shown, which is the state that readers get.
	storing turn
	shown   state
}

// limitMet is a git.ErrLimit, with the name of what was too large.
type limitMet struct {
	name string
	err  error
}

// Open returns the copy of a branch on a Git host. It sends no request. To remove the copy, close it and remove Dir.
func Open(options Options) (Branch, error) {
	if options.Dir == "" || options.Remote == nil || options.MaxBytes < 0 {
		return nil, errors.New("a branch's copy needs a folder, a remote, and a limit that is not negative")
	}
	options.MaxBytes = cmp.Or(options.MaxBytes, DefaultMaxBytes)
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the folder for the branch's copy: %w", err)
	}
	return &fetched{
		options: options, folder: newFolder(options.Dir),
		updating: newTurn(), deepening: newTurn(), storing: newTurn(),
	}, nil
}

func (f *fetched) locked(ctx context.Context, use func(state) error) error {
	if f.isClosed() {
		return errClosed
	}
	if err := f.storing.take(ctx); err != nil {
		return err
	}
	defer f.storing.give()
	return f.folder.locked(ctx, use)
}

func (f *fetched) readState(ctx context.Context) (current state, _ error) {
	err := f.locked(ctx, func(s state) error { current = s; return nil })
	return current, err
}

// store replaces the state by what change makes of it, and gives that to readers. It removes the pack unless the new
// state lists it.
func (f *fetched) store(ctx context.Context, added pack, change func(state) state) (next state, _ error) {
	isListed := false
	err := f.locked(ctx, func(current state) error {
		if next = change(current); !next.equal(current) {
			if err := f.folder.replaceState(current, next); err != nil {
				return err
			}
		}
		isListed = slices.Contains(next.Packs, added)
		return f.show(next)
	})
	if !isListed {
		f.discard(added)
	}
	return next, err
}

// show needs the lock. Readers keep what they have while there is nothing to give them.
func (f *fetched) show(s state) error {
	if s.isEmpty() || s.equal(f.shown) {
		return nil
	}
	clone, err := f.folder.open(s)
	if err != nil {
		return err
	}
	if _, err := clone.Parent(s.Tip); err != nil {
		clone.Close()
		return err
	}
	if s.hasSameCommits(f.shown) {
		f.publishQuietly(clone)
	} else {
		f.publish(clone)
	}
	f.shown = s
	return nil
}

// drop empties the folder, unless it has another copy by now.
func (f *fetched) drop(ctx context.Context, copyName string) error {
	return f.locked(ctx, func(current state) error {
		if current.Copy != copyName {
			return nil
		}
		return f.folder.replaceState(current, state{})
	})
}

func (f *fetched) discard(p pack) {
	if p.Name != "" {
		f.folder.packs.Remove(p.Name)
	}
}

func (f *fetched) startFetch(ctx context.Context) (*remote.BranchFetch, error) {
	repository, err := f.options.Remote(ctx)
	if err != nil {
		return nil, err
	}
	return repository.StartFetch(ctx, f.options.Branch)
}

// download saves what a state lacks of the fetch's tip, to a depth. The two together may take maxBytes.
func (f *fetched) download(
	ctx context.Context, fetch *remote.BranchFetch, have state, depth int, maxBytes int64,
) (pack, error) {
	room := max(0, maxBytes-have.bytes())
	tooLarge := fmt.Sprintf("the branch's history does not fit into the cache's %s; mirror into a new branch",
		resource.NewQuantity(f.options.MaxBytes, resource.BinarySI))
	request := remote.PackRequest{
		Depth: depth, Have: have.Tip, Shallow: have.Shallow, MaxBytes: room, TooLarge: tooLarge,
	}
	saved := pack{Name: newName()}
	err := fetch.Download(request, func(data io.Reader) (err error) {
		saved.Objects, err = f.folder.packs.Save(ctx, saved.Name, data)
		return err
	})
	saved.Bytes = f.folder.packs.Size(saved.Name)
	if err == nil && saved.Bytes > room {
		err = fmt.Errorf("%w: %s", git.ErrLimit, tooLarge)
	}
	if err != nil {
		f.discard(saved)
		return pack{}, err
	}
	return saved, nil
}

// openWith returns a clone of the stored copy and a further pack. It is nil if the folder has another copy by now.
func (f *fetched) openWith(ctx context.Context, copyName string, added pack) (clone *git.Clone, _ error) {
	err := f.locked(ctx, func(current state) (err error) {
		if current.Copy == copyName {
			clone, err = f.folder.open(current.with(added))
		}
		return err
	})
	return clone, err
}
