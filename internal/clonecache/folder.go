package clonecache

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/backflow-hub/backflow/engine/git"
)

const (
	lockRetry = 2 * time.Millisecond
	// lockTimeout ends the wait for a process that was stopped while it held the lock.
	lockTimeout = 10 * time.Second
	// abandonedAfter is the age from which a pack that no state lists is no longer one that is being fetched.
	abandonedAfter = time.Hour
)

// folder is the files of one branch.
type folder struct {
	dir   string
	packs *git.PackDir
}

func newFolder(dir string) folder {
	return folder{dir: dir, packs: git.NewPackDir(filepath.Join(dir, "packs"))}
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

// locked calls use with the state, while no other process changes it or removes a pack that it lists.
func (f folder) locked(ctx context.Context, use func(state) error) error {
	// Anyone may empty a cache folder at any time.
	if err := os.MkdirAll(f.path("packs"), 0o700); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeoutCause(ctx, lockTimeout, errors.New("another process holds it"))
	defer cancel()
	lock := flock.New(f.path("lock"))
	if _, err := lock.TryLockContext(waiting, lockRetry); err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return &fs.PathError{Op: "lock", Path: lock.Path(), Err: cmp.Or(context.Cause(waiting), err)}
	}
	defer func() { _ = lock.Close() }()
	current, err := f.readState()
	if err != nil {
		return err
	}
	return use(current)
}

// readState returns the zero state if the file or one of its packs is missing or cut short.
func (f folder) readState() (state, error) {
	data, err := os.ReadFile(f.path("state.json"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return state{}, err
	}
	var s state
	if json.Unmarshal(data, &s) != nil || s.Format != stateFormat {
		return state{}, nil //nolint:nilerr // The branch is fetched again.
	}
	isBroken := func(p pack) bool { return !filepath.IsLocal(p.Name) || f.packs.Size(p.Name) != p.Bytes }
	if slices.ContainsFunc(s.Packs, isBroken) {
		return state{}, f.replaceState(s, state{})
	}
	return s, nil
}

// replaceState also removes the packs that are no longer needed. It needs the lock.
func (f folder) replaceState(old, next state) error {
	next.Format = stateFormat
	data, err := json.Marshal(next)
	if err == nil {
		err = os.WriteFile(f.path("state.new"), data, 0o600)
	}
	if err == nil {
		err = os.Rename(f.path("state.new"), f.path("state.json"))
	}
	if err != nil {
		return err
	}
	dropped, kept := namesOf(old.Packs), namesOf(next.Packs)
	files, _ := os.ReadDir(f.path("packs"))
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), filepath.Ext(file.Name()))
		if !slices.Contains(kept, name) && (slices.Contains(dropped, name) || isAbandoned(file)) {
			f.packs.Remove(name)
		}
	}
	return nil
}

func isAbandoned(file fs.DirEntry) bool {
	info, err := file.Info()
	return err == nil && time.Since(info.ModTime()) > abandonedAfter
}

// open returns a clone that reads the state's packs. It needs the lock, unless no state lists them.
func (f folder) open(s state) (*git.Clone, error) {
	// A reader mostly goes from the tip backwards, and the largest packs have most of what it needs.
	packs := slices.SortedStableFunc(slices.Values(s.Packs), func(a, b pack) int { return b.Objects - a.Objects })
	return f.packs.Open(git.PackedBranch{
		Name: s.Branch, Tip: s.Tip, Packs: namesOf(packs), Shallow: s.Shallow, OnDamage: f.suspectDamage,
	})
}

// suspectDamage has the next Update of any process check the packs.
func (f folder) suspectDamage() { _ = os.WriteFile(f.path("suspect"), nil, 0o600) }

// takeSuspicion reports whether suspectDamage has been called since the last time.
func (f folder) takeSuspicion() bool { return os.Remove(f.path("suspect")) == nil }
