package author

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

func TestWhoIsCredited(t *testing.T) {
	const ms = time.Millisecond
	type request struct {
		user, verb string
		offset     time.Duration
		more       string
	}
	based := func(version string) string {
		return `,"objectRef":{"resourceVersion":"` + version + `"}`
	}
	terminating := `,"responseObject":{"metadata":{"uid":"u","deletionTimestamp":"2030-01-01T00:00:00Z"}}`
	status := `,"responseStatus":{"details":{"uid":"u"}}`
	removed := status + `,"responseObject":{"kind":"Status"}`
	gone := func(c *watch.Change) {
		c.Op = watch.Delete
		c.Gone = true
	}
	startsToTerminate := func(c *watch.Change) {
		c.Op = watch.Delete
		c.Object.Deleting = true
	}
	// A case without want is unresolved.
	for name, c := range map[string]struct {
		requests []request
		change   func(*watch.Change)
		want     string
	}{
		"a later write that changed nothing, delivered first": {
			requests: []request{{"bob", "patch", -5 * ms, response("2")}, {"alice", "patch", -10 * ms, response("2")}},
			want:     "alice",
		},
		"two writes at once": {
			requests: []request{{"bob", "patch", -9 * ms, response("2")}, {"alice", "patch", -10 * ms, response("2")}},
		},
		"two at once, one with a precondition": {
			requests: []request{
				{"bob", "patch", -10 * ms, response("2")},
				{"alice", "update", -9 * ms, response("2") + based("1")},
			},
			want: "alice",
		},
		"an update that kept its version": {
			requests: []request{{"bob", "update", -5 * ms, response("2") + based("2")}},
		},
		"an unconditional update that changed nothing": {
			requests: []request{
				{"bob", "update", -5 * ms, response("2") + based("0")},
				{"alice", "patch", -10 * ms, response("2")},
			},
			want: "alice",
		},
		"a request after the change was seen": {
			requests: []request{{"bob", "patch", 5 * ms, response("2")}},
		},
		"another field manager": {
			requests: []request{{"bob", "patch", -5 * ms, response("2") + `,"userAgent":"helm/v3"`}},
			change:   func(c *watch.Change) { c.Write.Manager = "kubectl" },
		},
		"a request after the managed time": {
			requests: []request{{"bob", "patch", -5 * ms, response("2")}},
			change:   func(c *watch.Change) { c.Write = manifest.Write{Unix: time.Now().Unix() - 5} },
		},
		"another object of that name": {
			requests: []request{
				{"bob", "patch", -5 * ms, `,"responseObject":{"metadata":{"uid":"other","resourceVersion":"2"}}`},
			},
		},
		"a field named like the metadata": {
			requests: []request{{"bob", "patch", -5 * ms,
				`,"responseObject":{"metadata":{"resourceVersion":"1"},"Metadata":{"resourceVersion":"2"},"items":3}`}},
		},
		"a dry run": {
			requests: []request{{"bob", "patch", -5 * ms, response("2") + `,"requestURI":"/x?dryRun=All"`}},
		},
		"a refusal": {
			requests: []request{{"bob", "patch", -5 * ms, `,"responseStatus":{"code":409}`}},
		},
		"a status update": {
			requests: []request{{"bob", "patch", -5 * ms, response("2") + `,"objectRef":{"subresource":"status"}`}},
		},

		"no body, one writer": {
			requests: []request{{"alice", "patch", -5 * ms, ""}},
			want:     "alice",
		},
		"no body, two writers": {
			requests: []request{{"alice", "patch", -5 * ms, ""}, {"bob", "patch", -50 * ms, ""}},
		},
		"no body, long before": {
			requests: []request{{"bob", "patch", -20 * time.Second, ""}},
		},
		"no body, based on another": {
			requests: []request{{"bob", "update", -5 * ms, based("7")}},
		},
		"no body, a dry run and a delete": {
			requests: []request{{"bob", "delete", -50 * ms, status}, {"alice", "delete", -5 * ms, status}},
			change:   gone,
			want:     "alice",
		},
		"no body, an unrelated collection": {
			requests: []request{{"bob", "deletecollection", -5 * ms, `,"requestURI":"/x?labelSelector=a%3Db"`}},
			change:   gone,
		},

		"a dry run in the delete's body": {
			requests: []request{{"bob", "delete", -5 * ms, removed + `,"requestObject":{"dryRun":["All"]}`}},
			change:   gone,
		},
		"a delete that another forces": {
			requests: []request{{"bob", "delete", -5 * ms, removed}, {"alice", "delete", -10 * ms, terminating}},
			change:   startsToTerminate,
			want:     "alice",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newFixture(t)
				// An earlier match shows that the clocks agree.
				r.post("/east", auditJSON("carol", "create", "earlier", -ms, response("1")))
				r.queue.Change(update("earlier", "1"))
				synctest.Wait()

				change := update("a", "2")
				if c.change != nil {
					c.change(&change)
				}
				var events []string
				for _, q := range c.requests {
					events = append(events, auditJSON(q.user, q.verb, "a", q.offset, q.more))
				}
				r.queue.Change(change)
				code := r.post("/east", events...)
				if code != 200 {
					t.Fatalf("the endpoint answered %d", code)
				}
				time.Sleep(r.options.Grace)
				synctest.Wait()
				r.expect(t, "earlier:carol a:"+c.want)
			})
		})
	}
}

func TestTheFirstDeleteOfAnObjectWithAFinalizerMayArriveLast(t *testing.T) {
	const terminating = `,"responseObject":{"metadata":{"uid":"u","deletionTimestamp":"2030-01-01T00:00:00Z"}}`
	synctest.Test(t, func(t *testing.T) {
		r := newFixture(t)
		first := auditJSON("alice", "delete", "a", -10*time.Millisecond, terminating)
		r.post("/east", auditJSON("bob", "delete", "a", -5*time.Millisecond, terminating))
		change := update("a", "2")
		change.Op, change.Object.Deleting = watch.Delete, true
		r.queue.Change(change)
		synctest.Wait()

		r.post("/east", first)
		time.Sleep(r.options.Grace)
		synctest.Wait()
		r.expect(t, "a:alice")
	})
}

func TestASourceWhoseClockIsAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFixture(t)
		r.post("/east", auditJSON("alice", "patch", "a", time.Second, response("2")))
		r.queue.Change(update("a", "2"))
		synctest.Wait()
		r.expect(t, "a:alice")
	})
}

func TestFactsAreBoundedInTimeAndCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFixture(t)
		r.post("/east", auditJSON("alice", "create", "a", 0, response("2")))
		for route := range 5 {
			name := fmt.Sprint("flood-", route)
			r.SetRoute(name, name)
			facts := make([]*fact, maxRouteFacts+10)
			for i := range facts {
				facts[i] = &fact{factKey: factKey{name: fmt.Sprint(i)}}
			}
			r.record(factBatch{name: facts})
		}
		if r.routes.factCount > maxFacts || len(r.routes.byName["east"].byArrival) != 1 {
			t.Errorf("%d facts in all, %d of the quiet route",
				r.routes.factCount, len(r.routes.byName["east"].byArrival))
		}
		time.Sleep(r.options.TTL + time.Second)
		r.dropExpiredFacts()
		if r.routes.factCount != 0 || len(r.routes.byName["flood-0"].byKey) != 0 {
			t.Errorf("%d facts outlive the TTL", r.routes.factCount)
		}
	})
}
