package gittarget

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/internal/restriction"
)

// objectCounts shares each namespace's maxObjects among its targets. A target that this replica runs is counted as
// its objects arrive. Any other counts with its status.objects. The zero value needs only changed.
type objectCounts struct {
	// changed says that a target's count has changed, or was refused. It must not block.
	changed func(key types.NamespacedName, refused bool)

	// mu is taken under the engine's locks, so the engine is never called with it.
	mu         sync.Mutex
	namespaces map[string]*namespaceCounts
}

type namespaceCounts struct {
	maxObjects int
	targets    map[types.UID]*targetCount
}

// targetCount lives as long as the cache has its target, or it has a limit.
type targetCount struct {
	age    age
	cached bool
	// inStatus is the target's status.objects.
	inStatus int
	// limit is nil unless this replica counts the target's objects.
	limit *objectLimit
}

// observe records the state of a target that the cache has.
func (c *objectCounts) observe(key types.NamespacedName, targetAge age, inStatus int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	target := c.targetOf(key.Namespace, targetAge)
	grew := inStatus > target.inStatus
	target.age, target.cached, target.inStatus = targetAge, true, inStatus
	if grew {
		c.namespaces[key.Namespace].refuseExcess()
	}
}

// observeDelete records that the cache no longer has a target.
func (c *objectCounts) observeDelete(namespace string, uid types.UID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	target := c.targetOf(namespace, age{uid: uid})
	target.cached, target.inStatus = false, 0
	c.removeIfUnused(namespace, uid)
}

// newLimit starts to count a target's objects, in the place of any earlier limit.
func (c *objectCounts) newLimit(limit objectLimit, targetAge age, maxObjects int) *objectLimit {
	c.mu.Lock()
	defer c.mu.Unlock()
	limit.counts, limit.uid = c, targetAge.uid
	c.targetOf(limit.key.Namespace, targetAge).limit = &limit
	c.namespaces[limit.key.Namespace].maxObjects = maxObjects
	return &limit
}

// refusedIn counts the targets of a namespace that this replica has stopped.
func (c *objectCounts) refusedIn(namespace string) (count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.namespaces[namespace] == nil {
		return 0
	}
	for _, target := range c.namespaces[namespace].targets {
		if target.isStopped() || target.limit != nil && target.limit.excess != restriction.NoExcess {
			count++
		}
	}
	return count
}

func (c *objectCounts) targetOf(namespace string, targetAge age) *targetCount {
	if c.namespaces == nil {
		c.namespaces = map[string]*namespaceCounts{}
	}
	if c.namespaces[namespace] == nil {
		c.namespaces[namespace] = &namespaceCounts{targets: map[types.UID]*targetCount{}}
	}
	targets := c.namespaces[namespace].targets
	if targets[targetAge.uid] == nil {
		targets[targetAge.uid] = &targetCount{age: targetAge}
	}
	return targets[targetAge.uid]
}

func (c *objectCounts) removeIfUnused(namespace string, uid types.UID) {
	targets := c.namespaces[namespace].targets
	if target := targets[uid]; !target.cached && target.limit == nil {
		delete(targets, uid)
	}
	if len(targets) == 0 {
		delete(c.namespaces, namespace)
	}
}

// objects is what the target takes of maxObjects.
func (t *targetCount) objects() int {
	switch {
	case t.limit == nil:
		return t.inStatus
	case t.limit.excess != restriction.NoExcess:
		return 0
	}
	return max(t.limit.count.Selected, t.limit.expected)
}

func (t *targetCount) isStopped() bool { return t.limit != nil && t.limit.stopped }

// refuseExcess refuses the limits of the targets that do not fit.
func (n *namespaceCounts) refuseExcess() {
	total := 0
	for _, target := range n.targets {
		total += target.objects()
	}
	if total <= n.maxObjects {
		return
	}
	var all []*targetCount
	for _, target := range n.targets {
		if target.objects() > 0 {
			all = append(all, target)
		}
	}
	slices.SortFunc(all, func(a, b *targetCount) int { return a.age.compare(b.age) })
	// The mirrors are judged without the stopped targets, whose counts may yet turn out to be too high.
	n.refuseAmong(slices.DeleteFunc(slices.Clone(all), (*targetCount).isStopped), false)
	n.refuseAmong(all, true)
}

// refuseAmong takes targets from the oldest to the newest. It refuses either the stopped ones or the mirrors.
func (n *namespaceCounts) refuseAmong(targets []*targetCount, stopped bool) {
	counts := make([]int, len(targets))
	for i, target := range targets {
		counts[i] = target.objects()
	}
	for i, fits := range restriction.Allocate(n.maxObjects, counts) {
		if limit := targets[i].limit; !fits && limit != nil && limit.stopped == stopped {
			limit.refuse(restriction.SelectedObjects)
		}
	}
}
