// Package providers turns ClusterProviders into engaged clusters.
//
// Each cluster has one goroutine that connects, probes and disconnects, so a
// dead one delays no other. A cluster is engaged once it has answered, and stays
// engaged through outages: its streams retry by themselves.
package providers

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"

	"github.com/backflow-hub/backflow/internal/cause"
)

const (
	probeInterval = 10 * time.Second
	retryInterval = 2 * time.Second
	probeTimeout  = 5 * time.Second
)

// Provider is a multicluster.Provider of the clusters that it is told to connect.
type Provider struct {
	changed func(name string)
	started chan struct{}
	// Set before started is closed.
	ctx   context.Context
	aware multicluster.Aware

	mu          sync.Mutex
	connections map[string]*connection
}

type connection struct {
	revision string
	cancel   func()
	// cluster is nil until it is engaged.
	cluster cluster.Cluster
	health  Health
}

// Health is the result of a cluster's last probe.
type Health struct {
	Probed  bool
	Err     error
	Version string
}

// New returns a provider that calls changed, which must not block, when a
// cluster's health does.
func New(changed func(name string)) *Provider {
	return &Provider{changed: changed, started: make(chan struct{}), connections: map[string]*connection{}}
}

// Start implements multicluster.ProviderRunnable.
func (p *Provider) Start(ctx context.Context, aware multicluster.Aware) error {
	p.ctx, p.aware = ctx, aware
	close(p.started)
	<-ctx.Done()
	return nil
}

// Get implements multicluster.Provider.
func (p *Provider) Get(_ context.Context, name multicluster.ClusterName) (cluster.Cluster, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.connections[name.String()]; c != nil && c.cluster != nil {
		return c.cluster, nil
	}
	return nil, multicluster.ErrClusterNotFound
}

// IndexField implements multicluster.Provider. An index would start an informer
// on every source, beside the engine's own streams.
func (p *Provider) IndexField(context.Context, client.Object, string, client.IndexerFunc) error {
	return errors.New("source clusters have no informers to index")
}

// Connect makes sure that a cluster is connected with a configuration, for which
// revision stands. It returns the health so far, and never waits for the cluster.
func (p *Provider) Connect(name string, config *rest.Config, revision string) Health {
	<-p.started
	p.mu.Lock()
	defer p.mu.Unlock()
	if old := p.connections[name]; old != nil {
		if old.revision == revision {
			return old.health
		}
		old.cancel()
	}
	ctx, cancel := context.WithCancel(p.ctx)
	c := &connection{revision: revision, cancel: cancel}
	p.connections[name] = c
	go p.run(ctx, name, config, c)
	return Health{}
}

// Disconnect disengages a cluster.
func (p *Provider) Disconnect(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.connections[name]; c != nil {
		c.cancel()
		delete(p.connections, name)
	}
}

func (p *Provider) run(ctx context.Context, name string, config *rest.Config, c *connection) {
	cl, err := cluster.New(config)
	var probes *discovery.DiscoveryClient
	if err == nil {
		probes, err = discovery.NewDiscoveryClientForConfigAndClient(config, cl.GetHTTPClient())
	}
	if err != nil {
		p.report(name, c, Health{Probed: true, Err: err})
		return
	}
	go func() { _ = cl.Start(ctx) }()

	for engaged, failures := false, 0; ; {
		health := probe(ctx, probes.RESTClient())
		if ctx.Err() != nil {
			return
		}
		if health.Err == nil && !engaged {
			health.Err = p.aware.Engage(ctx, multicluster.ClusterName(name), cl)
			if engaged = health.Err == nil; engaged {
				p.mu.Lock()
				c.cluster = cl
				p.mu.Unlock()
			}
		}
		pause := probeInterval
		if failures++; health.Err == nil {
			failures = 0
		} else {
			pause = retryInterval
		}
		// One lost probe of a cluster that was fine is no news.
		if failures != 1 || !engaged {
			p.report(name, c, health)
		}
		select {
		case <-ctx.Done():
			return
		// On a whole second, so that an idle fleet wakes the process seldom.
		case <-time.After(time.Until(time.Now().Add(wait.Jitter(pause, 0.1)).Round(time.Second))):
		}
	}
}

func probe(ctx context.Context, c rest.Interface) Health {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var info version.Info
	data, err := c.Get().AbsPath("/version").MaxRetries(0).Do(ctx).Raw()
	if err == nil {
		err = json.Unmarshal(data, &info)
	}
	return Health{Probed: true, Err: err, Version: info.GitVersion}
}

func (p *Provider) report(name string, c *connection, health Health) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// An error's words may hold a port that differs each time, so the first ones stay until the cause changes.
	if old := c.health; !old.Probed || !cause.Same(old.Err, health.Err) || old.Version != health.Version {
		c.health = health
		p.changed(name)
	}
}
