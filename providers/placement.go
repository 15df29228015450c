package providers

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
)

// placer takes and gives up claims. It belongs to one goroutine.
type placer struct {
	*Coordinator
	// heard is when each version of a heartbeat was first seen.
	heard map[string]time.Time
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

func (p *placer) round(ctx context.Context) error {
	// Before the Leases, so that whatever is held is no newer than they are.
	p.mu.Lock()
	heartbeat, since, held := p.heartbeat, p.validSince, maps.Clone(p.held)
	p.mu.Unlock()
	var leases coordinationv1.LeaseList
	if err := p.leases.List(ctx, &leases, client.UnsafeDisableDeepCopy); err != nil || heartbeat == nil || p.Fence() != nil {
		return err
	}
	clusters, err := p.work.Clusters(ctx)
	if err != nil {
		return err
	}
	var writes errgroup.Group
	writes.SetLimit(leaseWrites)
	self := holder(heartbeat)
	replicas, claims := p.survey(leases.Items, since, func(dead *coordinationv1.Lease) { writes.Go(func() error { return p.remove(ctx, dead) }) })
	if !slices.Contains(replicas, self) {
		// The cache is behind, or the heartbeat is about to learn that it is gone.
		return writes.Wait()
	}

	wanted := map[string]bool{leadership: true}
	for _, name := range clusters {
		wanted[name] = p.replica.Sharding && preferred(replicas, name) == self || !p.replica.Sharding && held[leadership] != nil
	}
	for name, want := range wanted {
		if want && claims[claimName(name)] == nil && (held[name] == nil || held[name].lease.CreationTimestamp.Add(leaseDuration).Before(time.Now())) {
			writes.Go(func() error { return p.claim(ctx, name, self) })
		}
	}
	for name, claim := range held {
		seen := claims[claim.lease.Name]
		delete(claims, claim.lease.Name)
		if seen != nil && holder(seen) != self {
			// Someone deleted the claim by hand.
			p.drop(ctx, name, claim)
		} else if !wanted[name] && p.leave(claim) {
			go p.handOver(ctx, name, claim)
		}
	}
	for _, lease := range claims {
		// This was made though its reply was lost, or could not be deleted.
		if holder(lease) == self {
			writes.Go(func() error { return p.remove(ctx, lease) })
		}
	}
	return writes.Wait()
}

// survey returns the replicas, and their claims by Lease name. It passes what has run out to expired.
func (p *placer) survey(leases []coordinationv1.Lease, since time.Time, expired func(*coordinationv1.Lease)) ([]string, map[string]*coordinationv1.Lease) {
	var replicas []string
	claims, heard := map[string]*coordinationv1.Lease{}, map[string]time.Time{}
	for i := range leases {
		lease := &leases[i]
		if lease.Labels[LeaseLabel] != "replica" {
			claims[lease.Name] = lease
			continue
		}
		// While this replica could not renew, perhaps nobody could.
		version := lease.ResourceVersion
		if heard[version] = p.heard[version]; heard[version].Before(since) {
			heard[version] = time.Now()
		}
		if replicas = append(replicas, holder(lease)); time.Since(heard[version]) > leaseDuration {
			expired(lease)
		}
	}
	// One watch brings both kinds, so a claim is never seen before its heartbeat.
	for _, lease := range claims {
		if !slices.Contains(replicas, holder(lease)) {
			expired(lease)
		}
	}
	p.heard = heard
	return replicas, claims
}

// preferred is rendezvous hashing: a replica that comes or goes moves only its own share.
// multicluster-runtime's uses FNV, which spreads similar names badly.
func preferred(replicas []string, cluster string) string {
	return slices.MaxFunc(replicas, func(a, b string) int {
		scoreA, scoreB := sha256.Sum256([]byte(a+"/"+cluster)), sha256.Sum256([]byte(b+"/"+cluster))
		return bytes.Compare(scoreA[:], scoreB[:])
	})
}

func claimName(cluster string) string {
	if cluster == leadership {
		return "backflow-leader"
	}
	sum := sha256.Sum256([]byte(cluster))
	return fmt.Sprintf("backflow-cluster-%s-%x", strings.TrimRight(cluster[:min(len(cluster), 100)], ".-"), sum[:4])
}

func (p *placer) claim(ctx context.Context, name, self string) error {
	ctx, cancel := context.WithTimeout(ctx, renewDeadline)
	defer cancel()
	lease := p.newLease(claimName(name), "claim", self)
	if err := p.leases.Create(ctx, lease); err != nil {
		return client.IgnoreAlreadyExists(err)
	}
	p.mu.Lock()
	current := p.heartbeat != nil && holder(p.heartbeat) == self
	if current {
		p.held[name] = &claim{lease: lease}
	}
	p.mu.Unlock()
	if current {
		p.announce(ctx, name)
	}
	return nil
}

// remove deletes a Lease unless it has changed.
func (p *placer) remove(ctx context.Context, lease *coordinationv1.Lease) error {
	ctx, cancel := context.WithTimeout(ctx, renewDeadline)
	defer cancel()
	if err := p.leases.Delete(ctx, lease, client.Preconditions{ResourceVersion: &lease.ResourceVersion}); !apierrors.IsConflict(err) {
		return client.IgnoreNotFound(err)
	}
	return nil
}

// leave reports whether a handover may start.
func (p *placer) leave(held *claim) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	may := !held.leaving
	held.leaving = true
	return may
}

func (p *placer) handOver(ctx context.Context, name string, held *claim) {
	if err := p.work.Flush(ctx, name); err != nil {
		if ctx.Err() != nil {
			// The replica is stopping, and its last pushes take the place of the handover.
			return
		}
		log.FromContext(ctx).Info("keeping a cluster until its changes are on the remote", "cluster", name)
		time.AfterFunc(handoverRetry, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			held.leaving = false
		})
		return
	}
	p.drop(ctx, name, held)
	// If this fails, the next round tries again.
	_ = p.remove(ctx, held.lease)
}
