package branches

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

// CacheDir is the folder for what a hub can fetch or compute again. Nothing is made until it is first used.
type CacheDir struct {
	mu          sync.Mutex
	path        string
	isTemporary bool
	// lock is nil until the folder is used.
	lock  *flock.Flock
	holds sync.WaitGroup
}

// NewCacheDir returns the folder at path. The empty path stands for a temporary folder, which Close removes.
func NewCacheDir(path string) *CacheDir { return &CacheDir{path: path, isTemporary: path == ""} }

// Folder makes a folder in the cache, and returns its path.
func (c *CacheDir) Folder(name string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.acquire()
	if err == nil {
		err = os.MkdirAll(filepath.Join(c.path, name), 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("the hub needs a --cache-dir of its own that it can write: %w", err)
	}
	return filepath.Join(c.path, name), nil
}

// acquire keeps other hubs out, because each removes what it does not use itself.
func (c *CacheDir) acquire() (err error) {
	if c.lock != nil {
		return nil
	}
	if c.path == "" {
		c.path, err = os.MkdirTemp("", "backflow-hub-")
	} else {
		err = os.MkdirAll(c.path, 0o700)
	}
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(c.path, "hub.lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return fmt.Errorf("another hub is using %s", c.path)
	}
	c.lock = lock
	return nil
}

// Hold makes Close wait until release is called.
func (c *CacheDir) Hold() (release func()) {
	c.holds.Add(1)
	return sync.OnceFunc(c.holds.Done)
}

// Close gives the folder up.
func (c *CacheDir) Close() error {
	c.holds.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lock == nil {
		return nil
	}
	err := c.lock.Unlock()
	if c.isTemporary {
		err = errors.Join(err, os.RemoveAll(c.path))
	}
	return err
}
