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

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
)

func newTestTurns() turns { return turns{cores: semaphore.NewWeighted(1), busy: newMetrics().busy} }

func TestANamespaceGetsEveryOtherTurnHoweverManyWorkersAnotherHas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, all := NewWithT(t), newTestTurns()
		var order strings.Builder
		var workers sync.WaitGroup
		work := func(namespace *namespaceTurns, name string, steps int) {
			n := namespace.forChecks()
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
	synctest.Test(t, func(t *testing.T) {
		g, n := NewWithT(t), newTestTurns().forNamespace()
		c := n.forChecks()
		ctx, stop := context.WithCancel(t.Context())
		g.Expect(c.run(ctx, func() error {
			stop()
			time.Sleep(turnLength)
			return c.pause(ctx)
		})).To(MatchError(context.Canceled))
		g.Expect(n.cores.TryAcquire(1) && n.place.TryAcquire(1) && c.running.TryAcquire(1)).To(BeTrue())
	})
}

// stick starts a turn that cannot be interrupted, and returns the function that ends it.
func stick(t *testing.T, c *checkTurns) (end func()) {
	ended := make(chan struct{})
	go func() { _ = c.run(t.Context(), func() error { <-ended; return nil }) }()
	synctest.Wait()
	return func() { close(ended); synctest.Wait() }
}

func getsATurn(t *testing.T, c *checkTurns) bool {
	ctx, cancel := context.WithTimeout(t.Context(), 5*overrunAfter)
	defer cancel()
	return c.run(ctx, func() error { return nil }) == nil
}

func TestAStuckCheckStopsOnlyItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, all := NewWithT(t), newTestTurns()
		namespace := all.forNamespace()
		stuck, neighbour := namespace.forChecks(), namespace.forChecks()
		end := stick(t, stuck)
		g.Expect(getsATurn(t, all.forNamespace().forChecks())).To(BeTrue())
		g.Expect(getsATurn(t, neighbour)).To(BeTrue())
		g.Expect(getsATurn(t, stuck)).To(BeFalse(), "its other targets must not take a core each")
		g.Expect(stuck.problem()).To(BeZero())

		time.Sleep(stuckAfter)
		g.Expect(stuck.problem().Reason).To(Equal(fleetapi.CheckStuckReason))
		g.Expect(neighbour.problem()).To(BeZero())
		end()
		g.Expect(stuck.problem().Reason).To(Equal(fleetapi.CheckStuckReason))
		time.Sleep(stuckPause)
		g.Expect(stuck.problem()).To(BeZero())
		g.Expect(getsATurn(t, stuck)).To(BeTrue())
	})
}

func TestANamespaceWithTooManyStuckChecksIsToldSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, all := NewWithT(t), newTestTurns()
		namespace := all.forNamespace()
		var ends []func()
		for range maxOverruns + 1 {
			ends = append(ends, stick(t, namespace.forChecks()))
			time.Sleep(stuckAfter)
		}
		waiting := namespace.forChecks()
		g.Expect(getsATurn(t, waiting)).To(BeFalse())
		g.Expect(waiting.problem().Message).To(ContainSubstring("3 others in this namespace are stuck"))
		g.Expect(getsATurn(t, all.forNamespace().forChecks())).To(BeTrue())

		for _, end := range ends {
			end()
		}
		g.Expect(waiting.problem()).To(BeZero())
		g.Expect(getsATurn(t, waiting)).To(BeTrue())
		g.Expect(namespace.overruns.TryAcquire(maxOverruns)).To(BeTrue())
	})
}
