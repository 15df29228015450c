package providers

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/multicluster-runtime/pkg/manager/coordinator/basic"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// leadership is claimed like a cluster, under a name that none can have.
const leadership = ""

// ErrFenced means that another replica may have taken this one's clusters.
var ErrFenced = errors.New("this replica cannot renew its Lease on the hub cluster, so it must not write")

// Workload is what the replicas share out.
type Workload interface {
	Clusters(context.Context) ([]string, error)
	Elected(context.Context)
	Gained(ctx context.Context, cluster string)
	// Flush readies a cluster for another replica. After an error, it stays here for now.
	Flush(ctx context.Context, cluster string) error
	// Lost must have dropped the cluster's pending changes by the time it returns.
	Lost(ctx context.Context, cluster string)
}

// Replica configures a Coordinator.
type Replica struct {
	Namespace, Name string
	// Sharding spreads the clusters over all replicas. Without it, the leader has them all.
	Sharding bool
}

// Coordinator is the multicluster manager's, and gives each cluster to one
// replica. A nil one stands for a hub that runs alone.
//
// Each replica renews one Lease, its heartbeat. A cluster, and the leadership, is
// claimed with a Lease that names a heartbeat and is never renewed, so a large
// fleet costs no more writes than a small one. A claim holds for as long as that
// heartbeat exists. The others delete one that has gone silent, and so a replica
// whose renewal succeeds knows that it has lost nothing.
type Coordinator struct {
	basic.Coordinator
	replica Replica
	work    Workload
	// leases reads from a cache of just those with LeaseLabel.
	leases   client.Client
	resigned chan struct{}
	// changed is set when a replica, a claim or a cluster comes or goes. It says all only while watching.
	changed  atomic.Bool
	watching bool

	mu sync.Mutex
	// heartbeat is nil while this replica has none. Each has a new identity.
	heartbeat  *coordinationv1.Lease
	validUntil time.Time
	// validSince is when the current run of renewals began.
	validSince time.Time
	held       map[string]*claim
}

// NewCoordinator returns a coordinator that needs SetUp before it runs.
func NewCoordinator(replica Replica, work Workload) *Coordinator {
	return &Coordinator{replica: replica, work: work, resigned: make(chan struct{}), held: map[string]*claim{}}
}

// SetUp gives the coordinator the client of the manager that was made with it.
func (c *Coordinator) SetUp(leases client.Client) { c.leases = leases }

// Watch tells the coordinator of changes in the cache, which spares it reading every
// claim and cluster twice a second. It must be called before the manager starts.
func (c *Coordinator) Watch(ctx context.Context, informers cache.Informers) error {
	for _, kind := range []client.Object{&coordinationv1.Lease{}, &api.ClusterProvider{}} {
		informer, err := informers.GetInformer(ctx, kind)
		if err != nil {
			return err
		}
		if _, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc: func(any) { c.changed.Store(true) }, DeleteFunc: func(any) { c.changed.Store(true) }, UpdateFunc: c.noteUpdate,
		}); err != nil {
			return err
		}
	}
	c.watching = true
	return informers.IndexField(ctx, &coordinationv1.Lease{}, byRole, func(lease client.Object) []string { return []string{lease.GetLabels()[LeaseLabel]} })
}

// noteUpdate passes over a renewal, and any edit of a ClusterProvider, which keeps its name.
func (c *Coordinator) noteUpdate(before, after any) {
	old, _ := before.(*coordinationv1.Lease)
	if lease, ok := after.(*coordinationv1.Lease); ok && (holder(old) != holder(lease) || old.Labels[LeaseLabel] != lease.Labels[LeaseLabel]) {
		c.changed.Store(true)
	}
}

// Engage implements the manager's Coordinator. The workload disconnects what it loses.
func (c *Coordinator) Engage(ctx context.Context, name multicluster.ClusterName, cl cluster.Cluster) error {
	if !c.Holds(name.String()) {
		return errors.New("another replica has the cluster")
	}
	return c.Coordinator.Engage(ctx, name, cl)
}

// Runnable implements the manager's Coordinator. It runs until Resign, so that
// the clusters stay this replica's through its last pushes.
func (c *Coordinator) Runnable() manager.Runnable {
	return manager.RunnableFunc(func(ctx context.Context) error {
		var placing sync.WaitGroup
		placing.Go(func() { c.place(ctx) })
		c.beat(context.WithoutCancel(ctx))
		placing.Wait()
		return nil
	})
}

// Resign lets the others take over at once.
func (c *Coordinator) Resign() {
	if c != nil {
		close(c.resigned)
	}
}

// Holds reports whether this replica has claimed a cluster. Unlike Owns, it stays
// true while the hub cluster is down, so that changes go on being gathered.
func (c *Coordinator) Holds(cluster string) bool {
	if c == nil {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.held[cluster] != nil
}

// Owns reports whether this replica may speak for a cluster now.
func (c *Coordinator) Owns(cluster string) bool { return c.Fence() == nil && c.Holds(cluster) }

// Leads reports whether this is the one replica that runs what belongs to no cluster.
func (c *Coordinator) Leads() bool { return c.Owns(leadership) }

// Fence returns ErrFenced unless all that this replica holds is sure to be its own.
func (c *Coordinator) Fence() error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lapsed() {
		return ErrFenced
	}
	return nil
}

// lapsed asks both clocks: the monotonic one stands still while a machine is suspended.
func (c *Coordinator) lapsed() bool {
	now := time.Now()
	return now.After(c.validUntil) || now.Round(0).After(c.validUntil.Round(0))
}

// Ready fails until this replica has a Lease, so that one which never gets it replaces no other.
// A lapse does not count: audit events are still wanted while the hub cluster is down.
func (c *Coordinator) Ready(*http.Request) error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.heartbeat == nil {
		return ErrFenced
	}
	return nil
}

// announce tells the workload of something that this replica may now act on.
func (c *Coordinator) announce(ctx context.Context, name string) {
	if name == leadership {
		c.work.Elected(ctx)
	} else {
		c.work.Gained(ctx, name)
	}
}
