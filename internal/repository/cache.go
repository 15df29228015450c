package repository

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/clonecache"
)

// NoCache stands in place of a cache folder. It means that nothing is kept for the next run.
const NoCache = "none"

// CacheVariable names the cache folder where no flag does. It may be NoCache.
const CacheVariable = "BACKFLOW_CACHE_DIR"

// IndexBranch is the name under which every command indexes its branch. Each branch has an index of its own.
const IndexBranch = "branch"

// ErrNoCache means that the user has turned the cache off.
var ErrNoCache = errors.New("the cache is turned off")

// Cache is where the commands keep what they have read of one branch. All of it can be made again.
type Cache struct {
	// Dir exists, is private and can be written.
	Dir string

	temporary bool
}

// OpenCache returns the branch's own folder below a cache folder. If root is empty, that is the one of CacheVariable,
// or else one in the user's cache folder. The error may be ErrNoCache.
func (r *Repository) OpenCache(root string) (Cache, error) {
	root, err := chooseCacheRoot(root)
	if err != nil {
		return Cache{}, err
	}
	dir := filepath.Join(root, "branches", r.cacheName())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Cache{}, err
	}
	if err := markAsOpened(dir); err != nil {
		return Cache{}, err
	}
	pruneCache(filepath.Dir(dir))
	return Cache{Dir: dir}, nil
}

// OpenCacheOrTemporary falls back on a folder that Close removes. Unless the user has turned the cache off, it then
// tells note why, as a sentence without its full stop.
func (r *Repository) OpenCacheOrTemporary(root string, note func(string)) (Cache, error) {
	cache, err := r.OpenCache(root)
	if err == nil {
		return cache, nil
	}
	if !errors.Is(err, ErrNoCache) {
		note(CacheWarning(err))
	}
	dir, err := os.MkdirTemp("", "backflow-")
	if err != nil {
		return Cache{}, fmt.Errorf("making a temporary folder for the history: %w", err)
	}
	return Cache{Dir: dir, temporary: true}, nil
}

// CacheWarning words a failure of the cache, as a sentence without its full stop.
func CacheWarning(err error) string {
	return fmt.Sprintf("Warning: the cache cannot be used, so the history is read anew: %v; "+
		"name another folder with --cache-dir, or give --cache-dir=%s", err, NoCache)
}

// Close removes a temporary cache. First close whatever was opened in it.
func (c Cache) Close() {
	if c.temporary {
		_ = os.RemoveAll(c.Dir)
	}
}

// IndexDir is the place of the branch's index. It may not exist yet.
func (c Cache) IndexDir() string { return filepath.Join(c.Dir, "index") }

func (c Cache) cloneDir() string { return filepath.Join(c.Dir, "clone") }

// OpenBranch returns the branch, which the caller must update before it reads, and must close. A local repository is
// read in place, and one on a Git host is copied into the cache.
func (r *Repository) OpenBranch(cache Cache) (clonecache.Branch, error) {
	if r.remote == nil {
		if err := r.checkLocalRoot(); err != nil {
			return nil, err
		}
		return clonecache.OpenLocal(r.LocalDir, r.Branch), nil
	}
	return clonecache.Open(clonecache.Options{
		Dir:    cache.cloneDir(),
		Remote: func(context.Context) (*remote.Remote, error) { return r.remote, nil },
		Branch: r.Branch,
	})
}

// URL returns where the repository is. It reports false for a local one.
func (r *Repository) URL() (remote.URL, bool) {
	if r.url == nil {
		return remote.URL{}, false
	}
	return *r.url, true
}

func chooseCacheRoot(root string) (string, error) {
	if root == "" {
		root = os.Getenv(CacheVariable)
	}
	switch root {
	case NoCache:
		return "", ErrNoCache
	case "":
		userCache, err := os.UserCacheDir()
		return filepath.Join(userCache, "backflow"), err
	}
	return root, nil
}

const cacheNameBytes = 12

// cacheName is a hash, because neither a URL nor a branch is a safe name for a folder.
func (r *Repository) cacheName() string {
	place := r.LocalDir
	if r.url != nil {
		// Unlike URL.Repository, the address keeps apart two paths that differ only in letter case.
		address := r.url.Address()
		place = address.String()
	} else if location, err := git.Locate(r.LocalDir); err == nil {
		place = location.GitDir
	}
	sum := sha256.Sum256([]byte(place + "\x00" + r.Branch))
	return fmt.Sprintf("%x", sum[:cacheNameBytes])
}
