// Package local gives the views a repository's history with no hub, for backflow ui, mcp and images.
//
// It keeps the branch and its index in the user's cache folder, and follows new commits until it is closed. Whoever
// can open the repository sees all of the folder.
package local

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/repository"
	"github.com/backflow-hub/backflow/internal/view"
)

// firstCommitsWait is how long Open waits for the newest commits, so that the first view is not empty or stale.
const firstCommitsWait = 2 * time.Second

// Options say how to open a repository's history.
type Options struct {
	// CacheDir is the value of --cache-dir.
	CacheDir string
	// Sensitive are the types to mask, besides the well-known ones and those of the repository's GitTarget.
	Sensitive catalog.Names
	// Flags are further words that a restore needs to reach the repository, such as --ssh-key and its file.
	Flags []string
	// Checks is nil if no policy check runs.
	Checks *Checks
	// Note is given warnings, as sentences without a full stop. It may be nil.
	Note func(string)
}

// History is a folder whose commits are being followed. It is safe for concurrent use.
type History struct {
	access view.Access
	poller *poller
	// checks is nil if none runs.
	checks *checkRunner
	// closers are called last first.
	closers []func()
}

// Open reads the branch's newest commits, and returns while the index may still be filling. The context is for Open
// alone. The caller must close the history.
func Open(ctx context.Context, repo *repository.Repository, options Options) (*History, error) {
	if options.Note == nil {
		options.Note = func(string) {}
	}
	h := &History{}
	if err := h.open(ctx, repo, options); err != nil {
		h.Close()
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, firstCommitsWait)
	defer cancel()
	// The views tell of an index that is slow or has failed.
	_ = view.WaitUntilCurrent(waiting, h.access)
	return h, nil
}

func (h *History) open(ctx context.Context, repo *repository.Repository, options Options) error {
	source, err := newSource(repo, options)
	if err != nil {
		return err
	}
	cache, err := repo.OpenCacheOrTemporary(options.CacheDir, options.Note)
	if err != nil {
		return err
	}
	h.closers = append(h.closers, cache.Close)
	if source.Branch, err = repo.OpenBranch(cache); err != nil {
		return err
	}
	h.closers = append(h.closers, source.Branch.Close)

	// A repository may get its first commit later. A branch that the user named is more likely misspelt.
	first := source.Branch.Update(ctx)
	mayAppear := errors.Is(first, clonecache.ErrNoBranch) && (repo.Branch == "" || repo.IsTargetFolder)
	if first != nil && !mayAppear {
		return first
	}
	noteLag(source.Branch, options.Note)

	changes, err := index.Open(cache.IndexDir())
	if err != nil {
		return fmt.Errorf("opening the index: %w; name another folder with --cache-dir", err)
	}
	h.closers = append(h.closers, changes.Close)
	follower := changes.Follow(source.Folder.Branch, source.Branch)
	follower.SetFolders(index.FolderSpec{Path: source.Folder.Path, Sensitive: source.Sensitive})
	h.access = view.Access{Index: changes, Sources: []view.Source{source}, Local: true, Holdings: view.NewHoldings()}
	waitForIndex := func(ctx context.Context) error { return view.WaitUntilCurrent(ctx, h.access) }
	h.poller = newPoller(source.Branch, repo.LocalDir == "", first, waitForIndex)

	if options.Checks != nil {
		namespace, err := repo.SoleNamespace(ctx)
		if err != nil {
			return err
		}
		h.checks = newCheckRunner(source, changes, *options.Checks, namespace)
	}

	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { follower.Run(background) })
	running.Go(func() { h.poller.run(background) })
	if h.checks != nil {
		running.Go(func() { h.checks.run(background) })
	}
	h.closers = append(h.closers, func() {
		stop()
		running.Wait()
	})
	return nil
}

// newSource returns the folder, without its Branch.
func newSource(repo *repository.Repository, options Options) (view.Source, error) {
	source := view.Source{
		Folder:       index.Folder{Branch: repository.IndexBranch, Path: repo.Path},
		All:          true,
		WholeCluster: true,
		Sensitive:    slices.Concat(repo.SensitiveTypes(), options.Sensitive),
		Repository:   view.Repository{Branch: repo.Branch, Flags: options.Flags},
	}
	if repo.Target != nil && repo.Path == repo.Target.GitTarget.Spec.Path {
		target := &repo.Target.GitTarget
		source.Target, source.Cluster = target.Namespace+"/"+target.Name, target.Spec.ClusterProviderRef.Name
	}
	if address, isRemote := repo.URL(); isRemote {
		source.Repository.URL = address.WithoutCredentials()
		return source, nil
	}
	// A command may be pasted into a shell that is in another folder.
	var err error
	source.Repository.Dir, err = filepath.Abs(repo.LocalDir)
	return source, err
}

func noteLag(branch clonecache.Branch, note func(string)) {
	clone, release, err := branch.Clone()
	if err != nil {
		return
	}
	defer release()
	if warning := repository.LagWarning(history.LagOf(clone)); warning != "" {
		note(warning)
	}
}

// Access returns what the user may see. Call it for each request: it has the latest failure to fetch, and a Git host is
// asked more often while it is being called. The first calls after a pause wait a few seconds at most for new commits.
func (h *History) Access() view.Access {
	access := h.access
	access.Sources = slices.Clone(access.Sources)
	access.Sources[0].Problem = problemOf(h.poller.watch(time.Now()))
	if h.checks != nil {
		current := h.checks.current.Load()
		access.Sources[0].Reports, access.ReportsNotices = current.reports, current.notices
	}
	return access
}

// Target returns the GitTarget whose folder is followed. It is zero if there is none.
func (h *History) Target() types.NamespacedName {
	namespace, name, _ := strings.Cut(h.access.Sources[0].Target, "/")
	return types.NamespacedName{Namespace: namespace, Name: name}
}

func problemOf(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, errCatchingUp):
		return "New commits are still being fetched, so the last minute may be missing."
	case errors.Is(err, clonecache.ErrNoBranch):
		return "The branch has no commit yet. Changes appear here once one is pushed."
	}
	return fmt.Sprintf("New commits cannot be read, so the history may be out of date: %v.", err)
}

// WaitUntilIndexed returns once the index has the branch's whole history and any checks have run, or they cannot
// go on.
func (h *History) WaitUntilIndexed(ctx context.Context) error {
	if err := view.WaitUntilIndexed(ctx, h.access); err != nil || h.checks == nil {
		return err
	}
	select {
	case <-h.checks.settled:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Close stops following the branch, and frees its files. No view may be running.
func (h *History) Close() {
	for _, closer := range slices.Backward(h.closers) {
		closer()
	}
	h.closers = nil
}
