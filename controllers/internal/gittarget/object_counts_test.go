package gittarget

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/restriction"
)

// countsCase is the namespace shop, whose maxObjects is 10. Its targets are older the earlier their names sort.
type countsCase struct {
	*WithT
	counts  *objectCounts
	refused []string
}

func newCountsCase(t *testing.T) *countsCase {
	c := &countsCase{WithT: NewWithT(t)}
	c.counts = &objectCounts{changed: func(key types.NamespacedName, refused bool) {
		if refused {
			c.refused = append(c.refused, key.Name)
		}
	}}
	return c
}

func (c *countsCase) limit(name string, limit objectLimit) *objectLimit {
	limit.key = types.NamespacedName{Namespace: "shop", Name: name}
	return c.counts.newLimit(limit, age{uid: types.UID(name)}, 10)
}

func (c *countsCase) observe(name string, inStatus int) {
	c.counts.observe(types.NamespacedName{Namespace: "shop", Name: name}, age{uid: types.UID(name)}, inStatus)
}

func selected(count int) watch.Count { return watch.Count{Selected: count} }

func TestAnOlderTargetThatGrowsStopsANewerOne(t *testing.T) {
	c := newCountsCase(t)
	a, b := c.limit("a", objectLimit{}), c.limit("b", objectLimit{})
	c.Expect(b.Allows(selected(5))).To(BeTrue())
	c.Expect(a.Allows(selected(5))).To(BeTrue())
	c.Expect(a.Allows(selected(6))).To(BeTrue())
	c.Expect(c.refused).To(HaveExactElements("b"))
	c.Expect(b.Allows(selected(1))).To(BeFalse(), "a refusal stays until the target is counted anew")
	c.Expect(c.counts.refusedIn("shop")).To(Equal(1))
}

func TestATargetThatIsTooBigByItselfStopsNoOther(t *testing.T) {
	c := newCountsCase(t)
	a, b := c.limit("a", objectLimit{}), c.limit("b", objectLimit{})
	c.Expect(b.Allows(selected(10))).To(BeTrue())
	c.Expect(a.Allows(selected(11))).To(BeFalse())
	c.Expect(b.check(10)).To(Equal(restriction.NoExcess))
	c.Expect(b.check(9)).To(Equal(restriction.SelectedObjects))
}

func TestTheCountOfAStoppedTargetStopsNoMirror(t *testing.T) {
	c := newCountsCase(t)
	a, b := c.limit("a", objectLimit{stopped: true}), c.limit("b", objectLimit{})
	newer := c.limit("c", objectLimit{stopped: true})
	c.Expect(b.Allows(selected(2))).To(BeTrue())
	c.Expect(a.Allows(selected(9))).To(BeTrue())
	c.Expect(newer.Allows(selected(2))).To(BeFalse(), "the counts together are bounded too")
	c.Expect(c.refused).To(HaveExactElements("c"))

	c.Expect(c.limit("a", objectLimit{expected: a.finishListing()}).Allows(selected(0))).To(BeTrue())
	c.Expect(c.refused).To(HaveExactElements("c", "b"))
}

func TestAnotherReplicasTargetCountsWithItsStatus(t *testing.T) {
	c := newCountsCase(t)
	c.observe("a", 4)
	c.observe("c", 100)
	c.Expect(c.limit("b", objectLimit{}).Allows(selected(6))).To(BeTrue())
	c.observe("a", 5)
	c.Expect(c.refused).To(HaveExactElements("b"))

	c.counts.observeDelete("shop", "a")
	again := c.limit("b", objectLimit{})
	c.Expect(again.Allows(selected(10))).To(BeTrue())
	again.close()
	c.counts.observeDelete("shop", "c")
	c.Expect(c.counts.namespaces).To(BeEmpty())
}

func TestATargetKeepsItsShareWhileItIsListed(t *testing.T) {
	c := newCountsCase(t)
	a := c.limit("a", objectLimit{expected: 8})
	c.Expect(a.Allows(selected(1))).To(BeTrue())
	c.Expect(c.limit("b", objectLimit{}).Allows(selected(3))).To(BeFalse())
	c.Expect(a.finishListing()).To(Equal(1))
	c.Expect(c.limit("b", objectLimit{}).Allows(selected(9))).To(BeTrue())
}

func TestObjectsThatTheRulesLeaveOutAreBounded(t *testing.T) {
	c := newCountsCase(t)
	a := c.limit("a", objectLimit{})
	c.Expect(a.Allows(watch.Count{Selected: 10, Unselected: 10_000})).To(BeTrue())
	c.Expect(a.Allows(watch.Count{Unselected: 10_001})).To(BeFalse())
	c.Expect(a.check(10)).To(Equal(restriction.UnselectedObjects))
}

func TestWhenAStoppedTargetIsCounted(t *testing.T) {
	g := NewWithT(t)
	now := time.Now()
	var schedule countSchedule
	for _, want := range []time.Duration{3, 6, 12, 24, 48, 96, 192, 300, 300} {
		schedule.stop(now, 1)
		g.Expect(schedule.next.Sub(now)).To(Equal(want*time.Second), "it stops again soon after each start")
		schedule.resume(now)
	}
	now = now.Add(maxCountInterval)
	schedule.stop(now, 4)
	g.Expect(schedule.next.Sub(now)).To(Equal(12*time.Second), "four stopped targets share the interval")

	schedule.startCount(now.Add(-2 * time.Second))
	schedule.failCount(now, 1)
	g.Expect(schedule.next.Sub(now)).To(Equal(20*time.Second), "a count took 2 s")

	g.Expect(schedule.setInputs(countInputs{maxObjects: 5})).To(BeFalse())
	g.Expect(schedule.setInputs(countInputs{maxObjects: 5})).To(BeFalse())
	g.Expect(schedule.next).NotTo(BeZero())
	g.Expect(schedule.setInputs(countInputs{maxObjects: 6})).To(BeTrue())
	g.Expect(schedule.next).To(BeZero())
}
