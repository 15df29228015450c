package commit

import (
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/helm"
)

func pickOne[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// Whatever happens, each object's changes are queued in order, its last one is queued, none is credited to another
// user, and a batch is as old as its oldest change.
func TestHeldChangesAreNeverLostReorderedOrMiscredited(t *testing.T) {
	for seed := range uint64(150) {
		withHelm(t, func(c *helmCluster) {
			random := rand.New(rand.NewPCG(seed, 0))
			c.writer.Configure(Settings{Window: pickOne(random, 0, 5*time.Second)})
			users := map[string]string{}
			last := map[manifest.ID]string{}
			for range 60 {
				user, release := pickOne(random, "alice", "alice", "bob", "?"), pickOne(random, "api", "web")
				op := pickOne(random, watch.Create, watch.Update, watch.Update, watch.Delete)
				switch random.IntN(12) {
				case 0, 1, 2:
					status := pickOne(random, helm.PendingInstall, helm.PendingUpgrade, helm.Uninstalling)
					deliver(c.store(user, release, random.IntN(3), status, 0))
				case 3, 4:
					deliver(c.store(user, release, random.IntN(3), pickOne(random, helm.Deployed, helm.Failed, ""), op))
					users[c.lastVersion()] = user
				case 5:
					time.Sleep(pickOne(random, time.Second, 3*time.Second, time.Minute))
				case 6:
					if random.IntN(5) == 0 {
						c.target.Flush()
					}
				default:
					name := release + pickOne(random, "-a", "-b")
					manager := pickOne(random, "helm", "", "kubectl", "operator")
					deliver(c.edit(op, user, manager, name))
					users[c.lastVersion()], last[configMapID(name)] = user, c.lastVersion()
				}
			}
			time.Sleep(maxHold + time.Minute)
			synctest.Wait()
			c.writer.locked(func() { c.checkQueue(seed, users, last) })
		})
	}
}

// checkQueue takes the user of each resourceVersion, and the last resourceVersion of each ConfigMap.
func (c *helmCluster) checkQueue(seed uint64, users map[string]string, last map[manifest.ID]string) {
	queued := map[manifest.ID]string{}
	var size int64
	for _, b := range c.writer.queue.batches {
		for _, change := range b.changes {
			id, version := b.keyOf(change).id, change.object.ResourceVersion
			if watch.NotAfter(version, queued[id]) {
				c.t.Errorf("seed %d: %s has version %s after %s", seed, id, version, queued[id])
			}
			if user := users[version]; b.author.isProven() && user != "?" && user != b.author.Username {
				c.t.Errorf("seed %d: %s's change of %s is credited to %s", seed, user, id, b.author.Username)
			}
			if change.arrivedAt.Before(b.arrivedAt) {
				c.t.Errorf("seed %d: a batch is younger than its change of %s", seed, id)
			}
			queued[id] = version
			size += change.size()
		}
	}
	for id, version := range last {
		if queued[id] != version {
			c.t.Errorf("seed %d: %s is at version %q, want %s", seed, id, queued[id], version)
		}
	}
	if held := c.target.helm; len(held.held)+len(held.heldCount) > 0 || size != c.writer.queue.backlog {
		c.t.Errorf("seed %d: %d changes are held, and the backlog is %d, want %d",
			seed, len(held.held), c.writer.queue.backlog, size)
	}
}
