package packreader

import "sync"

const (
	// A large folder has a new tree in each commit. Kept apart, those do not push out the small objects, whose next
	// version may be thousands of commits away.
	smallObjectSize = 1 << 10
	// entryOverhead is about what a map takes for an entry.
	entryOverhead = 96
)

// Cache keeps recently used objects, since each is likely to be the base of the next delta. Readers may share one.
type Cache struct{ small, large generations }

// NewCache returns a cache that takes about so many bytes at most.
func NewCache(size int) *Cache {
	return &Cache{small: generations{limit: size / 4}, large: generations{limit: size / 4}}
}

// place is where an object is. A pack is known by the start of its checksum, so it may be opened again.
type place struct {
	pack   uint64
	offset int64
}

func (c *Cache) get(at place) (Object, bool) {
	if object, ok := c.large.get(at); ok {
		return object, true
	}
	return c.small.get(at)
}

func (c *Cache) add(at place, object Object) {
	if len(object.Data) <= smallObjectSize {
		c.small.add(at, object)
	} else if len(object.Data) <= maxObjectSize {
		c.large.add(at, object)
	}
}

// generations holds objects in two maps. When the young one is full, it replaces the old one.
type generations struct {
	mu               sync.Mutex
	young, old       map[place]Object
	youngSize, limit int
}

func (g *generations) get(at place) (Object, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if object, ok := g.young[at]; ok {
		return object, true
	}
	object, ok := g.old[at]
	if ok {
		g.addLocked(at, object)
	}
	return object, ok
}

func (g *generations) add(at place, object Object) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.addLocked(at, object)
}

func (g *generations) addLocked(at place, object Object) {
	if g.young == nil || g.youngSize > g.limit {
		g.old = g.young
		g.young = make(map[place]Object, len(g.old))
		g.youngSize = 0
	}
	g.youngSize += cap(object.Data) + entryOverhead
	g.young[at] = object
}
