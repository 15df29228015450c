package commit

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

var configMapType = &catalog.Type{Version: "v1", Resource: "configmaps", Kind: "ConfigMap", Namespaced: true}

func configMap(name, value string) *manifest.Object {
	return manifest.New(configMapType, manifest.Map{
		"metadata": manifest.Map{"namespace": "shop", "name": name},
		"data":     manifest.Map{"value": value},
	}, nil)
}

func configMapID(name string) manifest.ID {
	return manifest.ID{Kind: "ConfigMap", Namespace: "shop", Name: name}
}

func person(name string) Author {
	return Author{Person: git.Person{Name: name, Email: name + "@example.com"}, Username: name}
}

// idleWriter returns a writer that is never run, so its queue shows which windows have closed.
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
	metadata := manifest.Map{"namespace": "shop", "name": name}
	obj := manifest.New(configMapType, manifest.Map{"metadata": metadata}, nil)
	t.Change(watch.Change{Op: op, Object: obj}, Author{Username: user})
}

// expectQueue takes each batch as its user and its objects' names, as in "alice:ab bob:c".
func expectQueue(t *testing.T, w *Writer, want string) {
	t.Helper()
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	var batches []string
	for _, b := range w.queue.batches {
		text := b.author.Username + ":"
		for _, c := range b.changes {
			text += c.object.Name
		}
		batches = append(batches, text)
	}
	got := strings.Join(batches, " ")
	if got != want {
		t.Errorf("the queue is %q, want %q", got, want)
	}
}

// writtenAs returns the ConfigMap a as if a client had last written it in an apiVersion.
func writtenAs(apiVersion, value string) *manifest.Object {
	return manifest.New(configMapType, manifest.Map{
		"metadata": manifest.Map{"namespace": "shop", "name": "a", "managedFields": []any{manifest.Map{
			"manager": "helm", "apiVersion": apiVersion, "fieldsV1": manifest.Map{"f:data": manifest.Map{}},
		}}},
		"data": manifest.Map{"value": value},
	}, nil)
}
