package commit

import (
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/watch"
)

func TestWhenATargetIsTooSlow(t *testing.T) {
	for name, c := range map[string]struct {
		effort effort
		want   bool
	}{
		"nothing is measured yet":       {effort{0, 0, 10_000}, false},
		"a long queue of quick commits": {effort{3 * time.Second, 10_000, 20_000}, false},
		"a few slow commits":            {effort{3 * time.Second, 3, 5}, false},
		"many slow commits":             {effort{3 * time.Second, 3, 50}, true},
		"one hiccup":                    {effort{time.Second, 1, 50}, false},
	} {
		if got := c.effort.tooSlow(); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestCatchingUpKeepsTheLatestChangesAndTheirAuthors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := idleWriter(0, 1<<20)
		slow, other := openTarget(w, PruneOnEvent), openTarget(w, PruneOnEvent)
		for range 3 {
			touch(slow, watch.Update, "alice", "a")
		}
		touch(other, watch.Update, "carol", "x")
		touch(other, watch.Update, "carol", "x")
		touch(slow, watch.Update, "alice", "b")
		touch(slow, watch.Delete, "bob", "c")
		touch(slow, watch.Update, "alice", "d")
		w.catchUp(slow)
		expectQueue(t, w, "alice:ab carol:x carol:x bob:c alice:d")
		w.dequeue(everyBatch)
		NewWithT(t).Expect(w.backlog).To(BeZero())
	})
}

func TestATargetSaysWhenItIsAMinuteBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		var notified atomic.Int32
		w := idleWriter(time.Hour, 1<<20)
		target := w.Open(TargetOptions{Path: "live", Notify: func() { notified.Add(1) }})
		touch(target, watch.Update, "alice", "a")
		time.Sleep(time.Hour + 59*time.Second)
		g.Expect(target.Status().BehindSince).To(BeZero(), "an open window is not late")
		g.Expect(notified.Load()).To(BeZero())
		time.Sleep(2 * time.Second)
		g.Expect(time.Since(target.Status().BehindSince)).To(Equal(61 * time.Second))
		g.Expect(notified.Load()).To(BeEquivalentTo(1))
		target.Close()
	})
}

func firstSnapshotOf(kind string) watch.Snapshot {
	return watch.Snapshot{Type: &catalog.Type{Kind: kind}, Listed: []watch.Listing{{Namespace: "shop", First: true}}}
}

// commitsOf gives the kinds in each commit that the queue would make.
func commitsOf(w *Writer) string {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	var commits []string
	for _, group := range groupBatches(w.queue) {
		var kinds []string
		for _, b := range group {
			if b.snapshot == nil {
				kinds = append(kinds, "change")
			} else {
				kinds = append(kinds, b.snapshot.Type.Kind)
			}
		}
		commits = append(commits, strings.Join(kinds, "+"))
	}
	return strings.Join(commits, " ")
}

func TestAFirstSnapshotWaitsForItsOtherTypes(t *testing.T) {
	for name, end := range map[string]func(listing *atomic.Bool){
		"all arrive": func(listing *atomic.Bool) {
			listing.Store(false)
			time.Sleep(listingPoll)
		},
		"one hangs": func(*atomic.Bool) { time.Sleep(typeWait + listingPoll) },
	} {
		synctest.Test(t, func(t *testing.T) {
			g := NewWithT(t)
			var listing atomic.Bool
			listing.Store(true)
			w := idleWriter(0, 1<<20)
			target := w.Open(TargetOptions{Path: "live", Notify: func() {}, Listing: listing.Load})
			defer target.Close()
			target.Snapshot(firstSnapshotOf("ConfigMap"))
			touch(target, watch.Update, "alice", "a")
			time.Sleep(typeWait - time.Second)
			target.Snapshot(firstSnapshotOf("Service"))
			time.Sleep(time.Second)
			g.Expect(commitsOf(w)).To(BeEmpty(), name)
			end(&listing)
			g.Expect(commitsOf(w)).To(Equal("ConfigMap+Service change"), name)

			// Later ones wait for nothing, and do not overtake a change of their kind.
			listing.Store(true)
			target.Snapshot(firstSnapshotOf("ConfigMap"))
			g.Expect(commitsOf(w)).To(Equal("ConfigMap+Service change ConfigMap"), name)
		})
	}
}
