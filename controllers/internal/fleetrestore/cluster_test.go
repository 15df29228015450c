package fleetrestore

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/standby"
)

// runAt has a run with a result, and returns the snapshot that it started from.
func runAt(c *clusterState, now int, result standby.Result) *standby.Snapshot {
	since := c.startRun(&run{}, time.Minute, second(now))
	c.finishRun(outcome{Result: result}, time.Minute, second(now))
	return since
}

func TestWhenAClusterIsComparedWhole(t *testing.T) {
	g := NewWithT(t)
	first := &standby.Snapshot{}
	c := &clusterState{snapshot: first}
	g.Expect(runAt(c, 0, standby.Result{})).To(BeNil(), "at the start")
	g.Expect(c.needsRun(false, second(59))).To(BeFalse())

	c.snapshot = &standby.Snapshot{}
	g.Expect(c.needsRun(true, second(1))).To(BeFalse(), "a rehearsal waits for its interval")
	g.Expect(c.needsRun(false, second(1))).To(BeTrue())
	g.Expect(runAt(c, 1, standby.Result{})).To(BeIdenticalTo(first), "a commit costs only its changes")
	g.Expect(c.needsRun(false, second(60))).To(BeTrue(), "commits do not put the interval off")
	g.Expect(runAt(c, 60, standby.Result{NeedsWrite: true})).To(BeNil())
	g.Expect(c.needsRun(false, second(60))).To(BeTrue(), "drift is mended")

	failure := standby.Result{Failures: []error{errors.New("refused")}}
	g.Expect(runAt(c, 60, failure)).To(BeNil())
	g.Expect(runAt(c, 61, failure)).To(BeNil())
	g.Expect(c.nextComparison).To(Equal(second(63)), "failures back off")
	c.snapshot = &standby.Snapshot{}
	g.Expect(c.needsRun(false, second(61))).To(BeTrue(), "a new commit may mend it")
	g.Expect(runAt(c, 61, standby.Result{})).To(BeNil())
}

func TestACommitDoesNotWaitForARoutineComparison(t *testing.T) {
	g := NewWithT(t)
	first := &standby.Snapshot{}
	c := &clusterState{snapshot: first}
	runAt(c, 0, standby.Result{})
	interruptAt := func(now int, mayWrite bool) (released bool) {
		started := &run{mayWrite: mayWrite, stop: func() {}, release: func() { released = true }}
		g.Expect(c.startRun(started, time.Minute, second(now))).To(BeNil())
		c.snapshot = &standby.Snapshot{}
		c.yieldToCommit(time.Minute, second(now))
		if !released {
			c.finishRun(outcome{}, time.Minute, second(now))
		}
		return released
	}
	g.Expect(interruptAt(60, false)).To(BeTrue())
	g.Expect(runAt(c, 60, standby.Result{})).To(BeIdenticalTo(first))
	g.Expect(c.needsRun(false, second(60))).To(BeTrue(), "the comparison is still due")
	g.Expect(interruptAt(120, false)).To(BeFalse(), "it has waited for a whole interval")
	g.Expect(interruptAt(240, true)).To(BeFalse(), "it may be writing")
	c.compareSoon()
	g.Expect(interruptAt(241, false)).To(BeFalse(), "it was asked for")
}

func TestADeadClusterIsNotAskedForEachCommit(t *testing.T) {
	g := NewWithT(t)
	c := &clusterState{snapshot: &standby.Snapshot{}}
	for range 20 {
		c.finishConnect(connection{problem: new(status.Retrying("Down", ""))}, time.Hour, second(0))
	}
	g.Expect(c.needsRun(false, second(59))).To(BeFalse())
	g.Expect(c.needsRun(false, second(60))).To(BeTrue())
	c.setTrigger(trigger{provider: "ready again"})
	g.Expect(c.needsRun(false, second(0))).To(BeTrue())
}
