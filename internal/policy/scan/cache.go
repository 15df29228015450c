package scan

import "sync"

// cache holds values up to a total weight. It makes room by dropping entries at random, because a fleet's folders are
// read in the same order each time, and dropping the least recently used would then leave no hits.
type cache[K comparable, V any] struct {
	maxWeight int

	mu      sync.Mutex
	entries map[K]weighted[V]
	weight  int
}

type weighted[V any] struct {
	value  V
	weight int
}

func newCache[K comparable, V any](maxWeight int) *cache[K, V] {
	return &cache[K, V]{maxWeight: maxWeight, entries: map[K]weighted[V]{}}
}

// get returns the zero value for a key that the cache lacks.
func (c *cache[K, V]) get(key K) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[key].value
}

func (c *cache[K, V]) put(key K, value V, weight int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(key)
	for other := range c.entries {
		if c.weight+weight <= c.maxWeight {
			break
		}
		c.remove(other)
	}
	c.entries[key] = weighted[V]{value, weight}
	c.weight += weight
}

func (c *cache[K, V]) remove(key K) {
	c.weight -= c.entries[key].weight
	delete(c.entries, key)
}
