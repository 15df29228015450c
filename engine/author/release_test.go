package author

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

func (r *fixture) Release(s watch.ReleaseState, a commit.Author) { r.note(s.Status + ":" + a.Username) }

func TestAReleaseTakesTheAuthorsOfItsSecretsInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFixture(t)
		// The fixture's events are for ConfigMaps, which here stand for the Secrets.
		first := auditJSON("alice", "patch", "v1", 0, response("2"))
		second := auditJSON("bob", "patch", "v2", 0, response("3"))
		start, end := update("v1", "2"), update("v2", "3")
		state := func(status string, cause *watch.Change) watch.ReleaseState {
			return watch.ReleaseState{Namespace: "shop", Name: "api", Status: status, Cause: cause}
		}
		r.queue.Release(state("pending-upgrade", &start))
		for _, derived := range []catalog.Type{catalog.HelmReleaseRecord(), catalog.HelmRelease()} {
			obj := manifest.NewDerived(&derived, "api", nil, manifest.Derived{Secret: end.Object})
			r.queue.Change(watch.Change{Op: watch.Update, Object: obj, Cause: &end})
		}
		r.queue.Release(state("deployed", &end))
		r.queue.Release(state("listed", nil))
		r.queue.After(func() { r.note("after") })

		r.post("/east", second)
		time.Sleep(time.Second)
		r.expect(t, "")
		r.post("/east", first)
		synctest.Wait()
		r.expect(t, "pending-upgrade:alice api:bob api:bob deployed:bob listed: after")
	})
}
