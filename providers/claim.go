package providers

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

type claim struct {
	lease *coordinationv1.Lease
	// leaving is true during a handover.
	leaving bool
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
	lease := p.newLease(claimName(name), claimRole, self)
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
		log.FromContext(ctx).Info("keeping a cluster until its changes are on the remote and its checkpoint is stored",
			"cluster", name, "cause", err.Error())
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

// drop stops all work on a claim. Its Lease stays.
func (c *Coordinator) drop(ctx context.Context, name string, held *claim) {
	c.mu.Lock()
	current := c.held[name] == held
	if current {
		delete(c.held, name)
		c.changed.Store(true)
	}
	c.mu.Unlock()
	if current && name != leadership {
		c.work.Lost(ctx, name)
	}
}
