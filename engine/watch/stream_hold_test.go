package watch

import (
	"errors"
	"strconv"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
	kwatch "k8s.io/apimachinery/pkg/watch"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch/internal/apiclient"
)

// listingStream is a cluster-wide stream at the resourceVersion 10. The namespace shop is current, and bank is being
// listed. It needs synctest.
type listingStream struct {
	*stream
	shop, bank *recordingSink
	events     chan apiclient.Event
	listed     chan error
	// returned is true once handleEventsUntil has returned ended and result.
	returned, ended bool
	result          error
}

func newListingStream(t *testing.T) *listingStream {
	inf := informerWith(map[string]*namespaceCache{"shop": listedCache("10"), "bank": {stale: true}})
	sub, shop := subscribeTo(inf, &selection{filters: selectAll(Create | Update | Delete), synced: true})
	s := &listingStream{
		stream: inf.streams[clusterWide], shop: shop, bank: &recordingSink{},
		events: make(chan apiclient.Event, 2*maxHeldEvents), listed: make(chan error),
	}
	s.source, s.ctx, s.resourceVersion = sub.source, t.Context(), "10"
	s.source.Subscribe("", s.bank, nil, func() {}).selections = map[catalog.Type]map[string]*selection{
		*inf.typ: {"bank": {filters: selectAll(Create | Update), snapshotDue: true}},
	}
	go func() {
		s.ended, s.result = s.handleEventsUntil(s.listed, s.events)
		s.returned = true
	}()
	return s
}

// send changes the object a in a namespace, and waits until the stream has done what it can.
func (s *listingStream) send(namespace string, resourceVersion int) {
	s.sendAs(kwatch.Modified, namespace, resourceVersion)
}

func (s *listingStream) sendAs(eventType kwatch.EventType, namespace string, resourceVersion int) {
	version := strconv.Itoa(resourceVersion)
	s.events <- apiclient.Event{Type: eventType, RawObject: apiclient.RawObject{Object: manifest.Map{
		"metadata": manifest.Map{"namespace": namespace, "name": "a", "resourceVersion": version},
		"data":     manifest.Map{"value": version},
	}}}
	synctest.Wait()
}

// fillBank does what the end of a list does, though the stream does not hear of it yet.
func (s *listingStream) fillBank(resourceVersion string) {
	s.withLock(func() {
		*s.informer.caches["bank"] = *listedCache(resourceVersion, configMap("a", resourceVersion, "hot"))
		s.source.deliverSnapshots(s.informer)
	})
}

func (s *listingStream) endList(err error) {
	s.listed <- err
	synctest.Wait()
}

func TestAListHoldsOnlyTheEventsOfItsNamespace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, s := NewWithT(t), newListingStream(t)
		s.send("shop", 11)
		s.send("bank", 12)
		s.send("bank", 13)
		s.send("shop", 14)
		g.Expect(s.shop.calls).To(Equal([]string{"CREATE a@11", "UPDATE a@14"}))
		g.Expect(s.bank.calls).To(BeEmpty())

		s.fillBank("12")
		s.send("bank", 15)
		s.send("shop", 16)
		// A checkpoint or a new stream that goes by these misses no held event.
		g.Expect(s.informer.resourceVersion("bank")).To(Equal("12"))
		g.Expect(s.informer.resourceVersion("shop")).To(Equal("16"))

		s.endList(nil)
		g.Expect(s.bank.calls).To(Equal([]string{"snapshot a@12", "UPDATE a@13", "UPDATE a@15"}))
		g.Expect(s.resourceVersion).To(Equal("16"))
		g.Expect(s.returned && !s.ended).To(BeTrue())
	})
}

func TestAfterAFailedListTheNextWatchRepeatsTheHeldEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, s := NewWithT(t), newListingStream(t)
		s.send("shop", 11)
		s.send("bank", 12)
		s.send("shop", 13)
		s.send("shop", 14)
		s.endList(errors.New("the server is busy"))
		g.Expect(s.ended).To(BeTrue())
		g.Expect(s.result).To(MatchError("the server is busy"))
		g.Expect(s.resourceVersion).To(Equal("11"))

		go func() { _ = s.handleEvents(s.events) }()
		for _, resourceVersion := range []int{13, 14, 15} {
			s.send("shop", resourceVersion)
		}
		close(s.events)
		g.Expect(s.shop.calls).To(Equal([]string{"CREATE a@11", "UPDATE a@13", "UPDATE a@14", "UPDATE a@15"}))
		g.Expect(s.resourceVersion).To(Equal("15"))
	})
}

func TestADeleteThatOvertookIsNotDeliveredAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, s := NewWithT(t), newListingStream(t)
		s.send("shop", 11)
		s.send("bank", 12)
		s.sendAs(kwatch.Deleted, "shop", 13)
		s.endList(errors.New("the server is busy"))

		go func() { _ = s.handleEvents(s.events) }()
		s.sendAs(kwatch.Deleted, "shop", 13)
		close(s.events)
		g.Expect(s.shop.calls).To(Equal([]string{"CREATE a@11", "DELETE a@13"}))
	})
}

func TestAWatchThatEndsDuringAListLosesNoHeldEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, s := NewWithT(t), newListingStream(t)
		s.send("bank", 12)
		s.events <- apiclient.Event{Err: errors.New("the connection was reset")}
		synctest.Wait()
		g.Expect(s.returned).To(BeFalse())

		s.fillBank("11")
		s.endList(nil)
		g.Expect(s.bank.calls).To(Equal([]string{"snapshot a@11", "UPDATE a@12"}))
		g.Expect(s.ended).To(BeTrue())
		g.Expect(s.result).To(MatchError("the connection was reset"))
		g.Expect(s.resourceVersion).To(Equal("12"))
	})
}

func TestTheHeldEventsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, s := NewWithT(t), newListingStream(t)
		for i := range maxHeldEvents + 5 {
			s.send("bank", 12+i)
		}
		g.Expect(s.events).To(HaveLen(5))

		s.fillBank("11")
		s.endList(nil)
		g.Expect(s.bank.calls).To(HaveLen(1 + maxHeldEvents))
		g.Expect(s.returned && !s.ended).To(BeTrue())
	})
}

func TestWhenEventsMayOvertakeAList(t *testing.T) {
	for name, c := range map[string]struct {
		resourceVersion  string
		shopIsStale, can bool
	}{
		"another namespace is current":   {"10", false, true},
		"no namespace is current":        {"10", true, false},
		"there is no resourceVersion":    {"", false, false},
		"resourceVersions have no order": {"opaque", false, false},
	} {
		inf := informerWith(map[string]*namespaceCache{"shop": {stale: c.shopIsStale}, "bank": {stale: true}})
		st := &stream{source: &Source{}, informer: inf, ctx: t.Context(), resourceVersion: c.resourceVersion}
		NewWithT(t).Expect(st.canWatchDuringList()).To(Equal(c.can), name)
	}
}
