package watch

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// maxSelected allows so many selected objects, and remembers the last count.
type maxSelected struct {
	max  int
	last Count
}

func (m *maxSelected) Allows(count Count) bool {
	m.last = count
	return count.Selected <= m.max
}

// limitTo returns a subscription to the hot ConfigMaps of a cache, whose stream does not run.
func limitTo(t *testing.T, limit Limit, cache *namespaceCache) (*Subscription, *recordingSink, *stream) {
	inf := informerWith(map[string]*namespaceCache{"shop": cache})
	sub, sink := subscribeTo(inf, &selection{filters: selectHot(AnyOp), synced: true})
	sub.spec.Limit = limit
	st := inf.streams[clusterWide]
	st.source, st.ctx, st.cancel = sub.source, t.Context(), func() {}
	return sub, sink, st
}

func informerCount(s *Source) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.informers)
}

func TestASubscriptionEndsAtTheEventThatPassesItsLimit(t *testing.T) {
	g := NewWithT(t)
	limit := &maxSelected{max: 2}
	sub, sink, st := limitTo(t, limit, listedCache("5", configMap("a", "1", "hot"), configMap("b", "2", "cold")))
	st.withLock(sub.countSelections)
	g.Expect(limit.last).To(Equal(Count{Selected: 1, Unselected: 1}))

	for _, step := range []struct {
		obj     *manifest.Object
		deleted bool
		want    Count
	}{
		{configMap("b", "6", "hot"), false, Count{Selected: 2}},
		{configMap("never-cached", "7", "hot"), true, Count{Selected: 2}},
		{terminating(configMap("a", "8", "hot")), false, Count{Selected: 1, Unselected: 1}},
		{terminating(configMap("a", "9", "hot")), true, Count{Selected: 1}},
		{configMap("c", "10", "hot"), false, Count{Selected: 2}},
	} {
		st.withLock(func() { sub.source.applyEvent(st.informer, "shop", step.obj, step.deleted) })
		g.Expect(limit.last).To(Equal(step.want), step.obj.ResourceVersion)
	}
	g.Expect(sub.Active()).To(BeTrue())

	sink.calls = nil
	st.withLock(func() { sub.source.applyEvent(st.informer, "shop", configMap("d", "11", "hot"), false) })
	g.Expect(sub.Active()).To(BeFalse())
	g.Eventually(informerCount).WithArguments(sub.source).Should(BeZero())
	g.Expect(sink.calls).To(BeEmpty())
	g.Expect(sub.AwaitsInitialList()).To(BeTrue(), "what the sink has is not all")
}

func TestAListIsCountedAsItArrives(t *testing.T) {
	g := NewWithT(t)
	cached := listedCache("5")
	for i := range countInterval + 10 {
		cached.objects[fmt.Sprint(i)] = configMap(fmt.Sprint(i), "1", "hot")
	}
	sub, sink, st := limitTo(t, &maxSelected{max: countInterval + 10}, cached)
	st.withLock(sub.countSelections)
	listed := map[string]*namespaceCache{"shop": listedCache("")}
	counter := newListCounter(st, listed)
	readOn := func() {
		for range countInterval {
			counter.add(configMap("x", "9", "hot"))
		}
	}

	readOn()
	g.Expect(sub.Active()).To(BeTrue(), "a relist does not add to the cached objects")
	readOn()
	g.Expect(sub.Active()).To(BeFalse())
	g.Eventually(informerCount).WithArguments(sub.source).Should(BeZero())
	readOn()
	g.Expect(listed).To(BeEmpty(), "a list that goes on keeps nothing of the namespace")
	g.Expect(sink.calls).To(BeEmpty())
}

func TestWhenAllIsListed(t *testing.T) {
	for name, test := range map[string]struct {
		states []State
		want   bool
	}{
		"no type":                 {nil, true},
		"one still starts":        {[]State{Running, Starting}, false},
		"one is listed again":     {[]State{Running, Expired}, false},
		"one may not be read":     {[]State{Forbidden}, true},
		"one of two fails":        {[]State{Resuming, Failing}, true},
		"the cluster may be down": {[]State{Failing, Failing}, false},
	} {
		t.Run(name, func(t *testing.T) {
			status := Status{Resolved: true}
			for _, state := range test.states {
				status.Types = append(status.Types, TypeStatus{State: state})
			}
			NewWithT(t).Expect(status.Listed()).To(Equal(test.want))
		})
	}
}
