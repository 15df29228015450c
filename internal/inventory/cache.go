package inventory

import (
	"sync"

	"github.com/backflow-hub/backflow/engine/git"
)

// DefaultCacheBytes is enough for tens of thousands of files that are all different.
const DefaultCacheBytes = 28 << 20

// Cache keeps what has been read. It is safe for concurrent use, and may serve several repositories. It holds what
// any reader has read, so its callers must apply a reader's rights to what they get.
type Cache struct {
	maxBytes int

	mu      sync.RWMutex
	entries map[key]cached
	bytes   int
}

// NewCache returns a cache that takes about so much memory at most.
func NewCache(maxBytes int) *Cache { return &Cache{maxBytes: maxBytes, entries: map[key]cached{}} }

// Bytes estimates the memory that the cache takes.
func (c *Cache) Bytes() int {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.bytes
}

// key names a value by the hashes of what it was made from.
type key struct {
	kind          keyKind
	first, second git.Hash
}

type keyKind byte

const (
	listingKey keyKind = iota
	yamlFileKey
	jsonFileKey
	wholeFolderKey
	verdictKey
	momentKey
)

// cached is a value that never changes.
type cached interface {
	// bytes estimates the memory that it takes.
	bytes() int
}

// entryBytes is what a map takes for an entry, with its room to grow.
const entryBytes = 128

func lookUp[V cached](c *Cache, k key) (V, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	value, found := c.entries[k].(V)
	return value, found
}

// put makes room by dropping entries at random. Each page reads a fleet's files in the same order, so dropping the
// least recently used would leave no hits at all once they do not fit.
func (c *Cache) put(k key, value cached) {
	size := entryBytes + value.bytes()
	if size > c.maxBytes/2 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(k)
	for other := range c.entries {
		if c.bytes+size <= c.maxBytes {
			break
		}
		c.remove(other)
	}
	c.entries[k] = value
	c.bytes += size
}

func (c *Cache) remove(k key) {
	if value, found := c.entries[k]; found {
		c.bytes -= entryBytes + value.bytes()
		delete(c.entries, k)
	}
}

// remember returns the value of a key, and builds it if the cache lacks it.
func remember[V cached](c *Cache, k key, build func() (V, error)) (V, error) {
	value, found := lookUp[V](c, k)
	if found {
		return value, nil
	}
	value, err := build()
	if err == nil {
		c.put(k, value)
	}
	return value, err
}
