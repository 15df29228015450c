package commit

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// These run on synctest's clock, with a writer that is never run, so its queue shows what closed.

var configMapType = &catalog.Type{Version: "v1", Resource: "configmaps", Kind: "ConfigMap", Namespaced: true}

func idleWriter(window time.Duration, backlog int64) *Writer {
	w := NewWriter("main", Options{MaxBacklog: backlog})
	w.Configure(Settings{Window: window})
	return w
}

func openTarget(w *Writer, prune Prune) *Target {
	t := w.Open(TargetOptions{Path: "live", Notify: func() {}})
	t.Configure(folder.Config{}, prune)
	return t
}

func touch(t *Target, op watch.Op, user, name string) {
	obj := manifest.New(configMapType, manifest.Map{"metadata": manifest.Map{"namespace": "shop", "name": name}}, nil)
	t.Change(watch.Change{Op: op, Object: obj}, Author{Username: user})
}

func expectQueue(t *testing.T, w *Writer, want string) {
	t.Helper()
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	var batches []string
	for _, b := range w.queue {
		text := b.author.Username + ":"
		for _, c := range b.changes {
			text += c.object.Name
		}
		batches = append(batches, text)
	}
	if got := strings.Join(batches, " "); got != want {
		t.Errorf("the queue is %q, want %q", got, want)
	}
}

func TestAWindowThatNeverFallsSilent(t *testing.T) {
	for window, longest := range map[time.Duration]time.Duration{5 * time.Second: time.Minute, time.Minute: 4 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			w := idleWriter(window, 1<<20)
			target := openTarget(w, PruneOnEvent)
			for range longest / time.Second {
				expectQueue(t, w, "")
				touch(target, watch.Update, "alice", "a")
				time.Sleep(time.Second)
			}
			expectQueue(t, w, "alice:a")
		})
	}
}

func TestWindowsAreByTargetAndAuthor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := idleWriter(5*time.Second, 1<<20)
		east, west := openTarget(w, PruneOnEvent), openTarget(w, PruneOnEvent)
		touch(east, watch.Update, "alice", "a")
		touch(east, watch.Update, "bob", "b")
		touch(west, watch.Update, "carol", "a")
		expectQueue(t, w, "")
		time.Sleep(time.Second)
		touch(east, watch.Update, "bob", "a")
		expectQueue(t, w, "alice:a")
		time.Sleep(5 * time.Second)
		expectQueue(t, w, "alice:a carol:a bob:ba")
	})
}

func TestAFullBacklogCreditsNobodyWithAnothersChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := idleWriter(0, 3000)
		target := openTarget(w, PruneNever)
		touch(target, watch.Update, "alice", "a")
		touch(target, watch.Update, "bob", "a")
		touch(target, watch.Update, "alice", "b")
		touch(target, watch.Update, "alice", "b")
		// The file will stay, so the edit before the delete must too.
		touch(target, watch.Delete, "bob", "b")
		touch(target, watch.Update, "carol", "c")
		expectQueue(t, w, ":a alice:b bob:b carol:c")
		if got := fmt.Sprint(target.Status().Paused, w.queue[0].author == Unresolved()); got != "true true" {
			t.Errorf("paused and unresolved are %s", got)
		}
	})
}
