package providers

import (
	"bytes"
	"context"
	"crypto/sha256"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	placeInterval = 500 * time.Millisecond
	// handoverRetry spares the windows of a cluster whose remote is down.
	handoverRetry = 20 * time.Second
	leaseWrites   = 8
	// byRole indexes the Leases by their LeaseLabel.
	byRole = "role"
)

// placer takes and gives up claims. It belongs to one goroutine.
type placer struct {
	*Coordinator
	// heard is when each version of a heartbeat was first seen.
	heard map[string]time.Time
	// settled is true if the last round left nothing to do, or to look at again.
	settled bool
}

func (c *Coordinator) place(ctx context.Context) {
	p := &placer{Coordinator: c}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := p.round(ctx); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "cannot share out the clusters")
		}
	}, placeInterval)
}

func holder(lease *coordinationv1.Lease) string { return ptr.Deref(lease.Spec.HolderIdentity, "") }

// round listens for heartbeats that have gone silent. It looks at the claims and
// the clusters only after a change, and then until all is as it should be.
func (p *placer) round(ctx context.Context) error {
	// Before any read, so that a change which the read misses brings another look.
	idle := !p.changed.Swap(false) && p.settled
	p.settled = false
	options := []client.ListOption{client.UnsafeDisableDeepCopy}
	// Before the Leases, so that whatever is held is no newer than they are.
	p.mu.Lock()
	heartbeat, since := p.heartbeat, p.validSince
	var held map[string]*claim
	if idle {
		options = append(options, client.MatchingFields{byRole: replicaRole})
	} else {
		held = maps.Clone(p.held)
	}
	p.mu.Unlock()
	var leases coordinationv1.LeaseList
	if err := p.leases.List(ctx, &leases, options...); err != nil || heartbeat == nil || p.Fence() != nil {
		return err
	}

	self := holder(heartbeat)
	replicas, claims, stale := p.survey(leases.Items, since)
	var missing []string
	// Without its own heartbeat, the cache is behind, or this replica is about to learn that it is gone.
	settled := slices.Contains(replicas, self)
	if settled && !idle {
		wanted, err := p.wanted(ctx, replicas, self, held[leadership] != nil)
		if err != nil {
			return err
		}
		missing, settled = p.review(ctx, wanted, held, claims, self)
		for _, lease := range claims {
			// This was made though its reply was lost, or could not be deleted.
			if holder(lease) == self {
				stale = append(stale, lease)
			}
		}
	}
	p.settled = p.watching && settled && len(stale) == 0

	var writes errgroup.Group
	writes.SetLimit(leaseWrites)
	for _, lease := range stale {
		writes.Go(func() error { return p.remove(ctx, lease) })
	}
	for _, name := range missing {
		writes.Go(func() error { return p.claim(ctx, name, self) })
	}
	return writes.Wait()
}

// wanted returns what this replica should hold.
func (p *placer) wanted(ctx context.Context, replicas []string, self string, leads bool) (map[string]bool, error) {
	clusters, err := p.work.Clusters(ctx)
	wanted := map[string]bool{leadership: true}
	for _, name := range clusters {
		if p.replica.Sharding && preferred(replicas, name) == self || !p.replica.Sharding && leads {
			wanted[name] = true
		}
	}
	return wanted, err
}

// review lets go of what is held and should not be, and returns what to claim. It
// takes what is held out of claims. Settled is false while time alone may bring more to do.
func (p *placer) review(ctx context.Context, wanted map[string]bool, held map[string]*claim, claims map[string]*coordinationv1.Lease, self string) (missing []string, settled bool) {
	settled = true
	for name := range wanted {
		if claims[claimName(name)] != nil {
			continue
		}
		settled = false
		if held[name] == nil || held[name].lease.CreationTimestamp.Add(leaseDuration).Before(time.Now()) {
			missing = append(missing, name)
		}
	}
	for name, claim := range held {
		seen := claims[claim.lease.Name]
		delete(claims, claim.lease.Name)
		settled = settled && wanted[name]
		if seen != nil && holder(seen) != self {
			// Someone deleted the claim by hand.
			p.drop(ctx, name, claim)
		} else if !wanted[name] && p.leave(claim) {
			go p.handOver(ctx, name, claim)
		}
	}
	return missing, settled
}

// survey returns the replicas, their claims by Lease name, and the Leases that have run out.
func (p *placer) survey(leases []coordinationv1.Lease, since time.Time) (replicas []string, _ map[string]*coordinationv1.Lease, expired []*coordinationv1.Lease) {
	claims, heard := map[string]*coordinationv1.Lease{}, map[string]time.Time{}
	for i := range leases {
		lease := &leases[i]
		if lease.Labels[LeaseLabel] != replicaRole {
			claims[lease.Name] = lease
			continue
		}
		// While this replica could not renew, perhaps nobody could.
		version := lease.ResourceVersion
		if heard[version] = p.heard[version]; heard[version].Before(since) {
			heard[version] = time.Now()
		}
		if replicas = append(replicas, holder(lease)); time.Since(heard[version]) > leaseDuration {
			expired = append(expired, lease)
		}
	}
	// One watch brings both kinds, so a claim is never seen before its heartbeat.
	for _, lease := range claims {
		if !slices.Contains(replicas, holder(lease)) {
			expired = append(expired, lease)
		}
	}
	p.heard = heard
	return replicas, claims, expired
}

// preferred is rendezvous hashing: a replica that comes or goes moves only its own share.
// multicluster-runtime's uses FNV, which spreads similar names badly.
func preferred(replicas []string, cluster string) string {
	return slices.MaxFunc(replicas, func(a, b string) int {
		scoreA, scoreB := sha256.Sum256([]byte(a+"/"+cluster)), sha256.Sum256([]byte(b+"/"+cluster))
		return bytes.Compare(scoreA[:], scoreB[:])
	})
}
