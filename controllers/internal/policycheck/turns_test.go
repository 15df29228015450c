package policycheck

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/semaphore"
)

func newTestTurns() turns { return turns{core: semaphore.NewWeighted(1), busy: newMetrics().busy} }

func TestANamespaceGetsEveryOtherTurnHoweverManyWorkersAnotherHas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, all := NewWithT(t), newTestTurns()
		var order strings.Builder
		var workers sync.WaitGroup
		work := func(n *namespaceTurns, name string, steps int) {
			workers.Go(func() {
				g.Expect(n.run(t.Context(), func() (err error) {
					for i := 0; i < steps && err == nil; i++ {
						order.WriteString(name)
						time.Sleep(turnLength)
						err = n.pause(t.Context())
					}
					return err
				})).To(Succeed())
			})
			synctest.Wait()
		}
		started, busy := time.Now(), all.forNamespace()
		for range 20 {
			work(busy, "a", 5)
		}
		work(all.forNamespace(), "b", 3)
		workers.Wait()
		g.Expect(order.String()).To(HavePrefix("abababa"))
		g.Expect(time.Since(started)).To(Equal(103*turnLength), "no two turns overlap")
	})
}

func TestAWorkerThatIsStoppedGivesItsTurnBack(t *testing.T) {
	g, n := NewWithT(t), newTestTurns().forNamespace()
	ctx, stop := context.WithCancel(t.Context())
	g.Expect(n.run(ctx, func() error {
		stop()
		n.started = time.Time{}
		return n.pause(ctx)
	})).To(MatchError(context.Canceled))
	g.Expect(n.core.TryAcquire(1) && n.place.TryAcquire(1)).To(BeTrue())
}
