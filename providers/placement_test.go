package providers

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// frozenHub has Leases that never change, and refuses every delete.
type frozenHub struct {
	client.Client
	Workload
	leases  []coordinationv1.Lease
	looks   int
	deletes chan string
}

func (h *frozenHub) Clusters(context.Context) ([]string, error) {
	h.looks++
	return []string{"east"}, nil
}

func (h *frozenHub) Lost(context.Context, string) {}

func (h *frozenHub) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	indexed := (&client.ListOptions{}).ApplyOptions(options).FieldSelector != nil
	into.(*coordinationv1.LeaseList).Items = slices.DeleteFunc(slices.Clone(h.leases), func(lease coordinationv1.Lease) bool {
		return indexed && lease.Labels[LeaseLabel] != replicaRole
	})
	return nil
}

func (h *frozenHub) Delete(_ context.Context, lease client.Object, _ ...client.DeleteOption) error {
	h.deletes <- lease.GetName()
	return errors.New("refused")
}

// newLeader holds all that there is to hold, beside one standby.
func newLeader() (*placer, *frozenHub) {
	h := &frozenHub{deletes: make(chan string, 10)}
	c := NewCoordinator(Replica{}, h)
	c.leases, c.watching = h, true
	c.heartbeat, c.validSince, c.validUntil = c.newLease("own", replicaRole, "self"), time.Now(), time.Now().Add(time.Hour)
	standby := c.newLease("standby", replicaRole, "other")
	standby.ResourceVersion = "silent"
	h.leases = []coordinationv1.Lease{*c.heartbeat, *standby}
	for _, name := range []string{leadership, "east"} {
		c.held[name] = &claim{lease: c.newLease(claimName(name), claimRole, "self")}
		h.leases = append(h.leases, *c.held[name].lease)
	}
	return &placer{Coordinator: c}, h
}

func TestAnIdleRoundOnlyListensForSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		p, h := newLeader()
		for range leaseDuration/placeInterval + 1 {
			before := h.leases[0].DeepCopy()
			h.leases[0].ResourceVersion += "1"
			p.noteUpdate(before, &h.leases[0])
			g.Expect(p.round(t.Context())).To(Succeed())
			time.Sleep(placeInterval)
		}
		g.Expect(p.round(t.Context())).To(MatchError("refused"))
		g.Expect(<-h.deletes).To(Equal("standby"))
		g.Expect(h.looks).To(Equal(1))
	})
}

func TestAClaimThatCouldNotBeDeletedIsTriedAgain(t *testing.T) {
	g := NewWithT(t)
	p, h := newLeader()
	g.Expect(p.round(t.Context())).To(Succeed())
	p.drop(t.Context(), "east", p.held["east"])
	for range 2 {
		g.Expect(p.round(t.Context())).To(MatchError("refused"))
		g.Expect(<-h.deletes).To(Equal(claimName("east")))
	}
}
