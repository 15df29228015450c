package providers

import (
	"context"
	"crypto/rand"
	"maps"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Each replica times these by its own clock. A push that starts at the end of
// renewDeadline has the rest of leaseDuration to land before anyone takes over.
const (
	renewInterval = 2 * time.Second
	renewDeadline = 10 * time.Second
	leaseDuration = 15 * time.Second
)

// LeaseLabel is on every Lease of the replicas. Its value is replica or claim.
const LeaseLabel = "backflow.dev/lease"

const replicaRole, claimRole = "replica", "claim"

// beat keeps a heartbeat until this replica resigns, and then deletes it.
func (c *Coordinator) beat(ctx context.Context) {
	for tick := time.Tick(renewInterval); ; {
		if err := c.renew(ctx); err != nil {
			log.FromContext(ctx).Error(err, "cannot renew this replica's Lease")
		}
		select {
		case <-tick:
		case <-c.resigned:
			if heartbeat := c.abandon(ctx); heartbeat != nil {
				ctx, cancel := context.WithTimeout(ctx, renewInterval)
				_ = c.leases.Delete(ctx, heartbeat)
				cancel()
			}
			return
		}
	}
}

func (c *Coordinator) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, renewDeadline-renewInterval)
	defer cancel()
	started := time.Now()
	c.mu.Lock()
	lease := c.heartbeat.DeepCopy()
	c.mu.Unlock()
	if lease == nil {
		suffix := strings.ToLower(rand.Text()[:10])
		lease = c.newLease("backflow-replica-"+suffix, replicaRole, c.replica.Name+"_"+suffix)
		lease.Spec.LeaseDurationSeconds, lease.Spec.RenewTime = new(int32(leaseDuration/time.Second)), lease.Spec.AcquireTime
		if err := c.leases.Create(ctx, lease); err != nil {
			return err
		}
	} else {
		// An update would make a Lease anew if it were gone, and a patch does not.
		before := lease.DeepCopy()
		lease.Spec.RenewTime = &metav1.MicroTime{Time: started}
		if err := c.leases.Patch(ctx, lease, client.MergeFrom(before)); apierrors.IsNotFound(err) {
			log.FromContext(ctx).Info("the other replicas took this one for dead; dropping its clusters")
			c.abandon(ctx)
			return c.renew(ctx)
		} else if err != nil {
			return err
		}
	}

	c.mu.Lock()
	var resumed map[string]*claim
	if c.lapsed() {
		c.validSince, resumed = time.Now(), maps.Clone(c.held)
	}
	c.heartbeat, c.validUntil = lease, started.Add(renewDeadline)
	c.mu.Unlock()
	for name := range resumed {
		c.announce(ctx, name)
	}
	return nil
}

// abandon drops the heartbeat, which it returns, and every claim.
func (c *Coordinator) abandon(ctx context.Context) *coordinationv1.Lease {
	c.mu.Lock()
	heartbeat, held := c.heartbeat, maps.Clone(c.held)
	c.heartbeat, c.validUntil = nil, time.Time{}
	c.mu.Unlock()
	for name, claim := range held {
		c.drop(ctx, name, claim)
	}
	return heartbeat
}

func (c *Coordinator) newLease(name, role, identity string) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.replica.Namespace, Name: name, Labels: map[string]string{LeaseLabel: role}},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &identity, AcquireTime: new(metav1.NowMicro())},
	}
}
