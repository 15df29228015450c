package commit

import (
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/internal/hotfix"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

func TestAHotfixNeverHasTheNoteOfTheVersionLastWritten(t *testing.T) {
	noted := writtenAs("apps/v1beta1", "1")
	listing := watch.Listing{Namespace: "shop", Selected: []*manifest.Object{noted}, First: true}
	snapshot := watch.Snapshot{Type: noted.Type, Listed: []watch.Listing{listing}}
	options := TargetOptions{Path: "live", Applier: hotfix.Flux, Notify: func() {}}
	for name, deliver := range map[string]func(*Target){
		"a change":   func(t *Target) { t.Change(watch.Change{Op: watch.Create, Object: noted}, person("alice")) },
		"a snapshot": func(t *Target) { t.Snapshot(snapshot) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				target := idleWriter(0, 1<<20).Open(options)
				defer target.Close()
				deliver(target)

				g := NewWithT(t)
				g.Expect(target.hotfixes.live.Get(hotfix.IDOf(noted)).YAML()).To(Equal(configMap("a", "1").YAML()))
				g.Expect(snapshot.Listed[0].Selected[0].YAML()).To(ContainSubstring(manifest.WrittenAsNote))
			})
		})
	}
}
