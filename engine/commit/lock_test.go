package commit

import (
	"runtime"
	"strconv"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/watch"
)

// While a writer's lock is held, an event for one of its targets makes all events of that cluster wait. These tests
// keep costly work out from under the lock.

func TestCompactingABacklogTakesLinearWork(t *testing.T) {
	bytesToCompact := func(batches int) (allocated uint64) {
		synctest.Test(t, func(t *testing.T) {
			w := idleWriter(0, 1<<30)
			target := openTarget(w, PruneOnEvent)
			for i := range batches {
				touch(target, watch.Update, "alice", strconv.Itoa(i))
			}
			first := w.queue.batches[0]
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			w.queue.compact(target)
			runtime.ReadMemStats(&after)
			allocated = after.TotalAlloc - before.TotalAlloc

			g := NewWithT(t)
			g.Expect(w.queue.batches).To(HaveLen(1))
			g.Expect(w.queue.batches[0].changes).To(HaveLen(batches))
			g.Expect(first.changes).To(HaveLen(1), "a lost push may still refer to this batch")
		})
		return allocated
	}
	// Quadratic work would take 100 times as much.
	NewWithT(t).Expect(bytesToCompact(3000)).To(BeNumerically("<", 30*bytesToCompact(300)))
}

func TestACheckpointsDigestsAreMadeWithoutTheLock(t *testing.T) {
	w := idleWriter(0, 1<<20)
	target := openTarget(w, PruneOnEvent)
	target.initialized = true
	target.records.set(configMapID("a"), record{object: configMap("a", "1"), edited: true})
	var wasFree bool
	target.isSensitive = func(catalog.Type) bool {
		if wasFree = w.mu.TryLock(); wasFree {
			w.mu.Unlock()
		}
		return false
	}

	state, reached := target.ResumeState(0, false)
	g := NewWithT(t)
	g.Expect(reached).To(BeTrue())
	g.Expect(state.Held).To(HaveKey(hashID(configMapID("a"))))
	g.Expect(wasFree).To(BeTrue())
}
