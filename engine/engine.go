// Package engine mirrors clusters into Git. It joins the packages below it, in
// the order that an object travels: catalog, watch, manifest, author, commit,
// folder and remote. It takes and returns plain values, and knows no custom resource.
package engine

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine/author"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/watch"
)

// drainTime leaves room for the last checkpoints in a Pod's default grace period.
const drainTime = 20 * time.Second

// ErrNotConnected means that the source has not answered yet, or is another cluster now.
var ErrNotConnected = errors.New("the source cluster is not connected")

// Options configure an Engine.
type Options struct {
	Commit commit.Options
	// Sensitive are the types, besides the well-known ones, that are encrypted or not written.
	Sensitive   catalog.Names
	Checkpoints Store
	// Authors is nil where the committer is every author.
	Authors *author.Book
	// MirrorChanged and ClusterChanged say that a status may have changed. They must not block.
	MirrorChanged  func(types.NamespacedName)
	ClusterChanged func(name string)
	Log            logr.Logger
}

// Engine runs mirrors. Calls about one mirror must not overlap, except Remove.
type Engine struct {
	options Options
	pool    catalog.Pool
	// ctx outlives Run's, so that the last pushes can finish.
	ctx     context.Context
	stop    func()
	drain   chan struct{}
	writing sync.WaitGroup
	// parsing bounds the folders that comparisons hold in memory. It is never held across the network.
	parsing slots

	mu       sync.Mutex
	stopping bool
	clusters map[string]*cluster
	branches map[branchKey]*branch
	mirrors  map[types.NamespacedName]*Mirror
}

// New returns an engine with no mirror.
func New(options Options) *Engine {
	options.Sensitive = catalog.Sensitive(options.Sensitive...)
	e := &Engine{options: options, drain: make(chan struct{}), parsing: make(slots, 2),
		clusters: map[string]*cluster{}, branches: map[branchKey]*branch{}, mirrors: map[types.NamespacedName]*Mirror{}}
	e.ctx, e.stop = context.WithCancel(logr.NewContext(context.Background(), options.Log))
	return e
}

// Sensitive lists the types that are encrypted or not written.
func (e *Engine) Sensitive() catalog.Names { return e.options.Sensitive }

// Run waits for ctx to end. Then it closes all windows, pushes, and stores checkpoints.
func (e *Engine) Run(ctx context.Context) {
	<-ctx.Done()
	e.mu.Lock()
	e.stopping = true
	for _, m := range e.mirrors {
		m.line.Flush()
	}
	e.mu.Unlock()
	close(e.drain)
	deadline := time.AfterFunc(drainTime, e.stop)
	defer deadline.Stop()
	e.writing.Wait()
	e.stop()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(e.ctx), 5*time.Second)
	defer cancel()
	var saving sync.WaitGroup
	e.mu.Lock()
	for _, c := range e.clusters {
		// An error is logged, and the next start replays more.
		saving.Go(func() { _ = c.checkpoint(ctx, true) })
	}
	e.mu.Unlock()
	saving.Wait()
}

// Connect reads a cluster through a connection until ctx ends. It does not block.
// A later connection under the same name goes on where this one stopped.
func (e *Engine) Connect(ctx context.Context, name string, config *rest.Config, h *http.Client) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	// A connection that has ended must not bring back a cluster that was dropped.
	if err := ctx.Err(); err != nil {
		return err
	}
	c := e.clusters[name]
	if c == nil {
		c = e.newCluster(name)
		e.clusters[name] = c
	}
	c.users++
	context.AfterFunc(ctx, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.release(c)
	})
	return c.source.Connect(ctx, config, h)
}

func (e *Engine) release(c *cluster) {
	if c.users--; c.users == 0 {
		if c.stop(); e.clusters[c.name] == c {
			delete(e.clusters, c.name)
		}
	}
}

func (e *Engine) cluster(name string) *cluster {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.clusters[name]
}

// Identity is watch.Source.Identity of the named cluster.
func (e *Engine) Identity(name string) watch.Identity {
	c := e.cluster(name)
	if c == nil {
		return watch.Identity{}
	}
	return c.source.Identity()
}

// Mirror returns a running mirror, or nil.
func (e *Engine) Mirror(key types.NamespacedName) *Mirror {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.mirrors[key]
}

// Apply starts a mirror, or changes it to fit the spec.
func (e *Engine) Apply(ctx context.Context, key types.NamespacedName, spec Spec) (*Mirror, error) {
	m := e.Mirror(key)
	if m != nil && (m.place != spec.Place || !m.subscription.Active()) {
		e.Remove(key)
		m = nil
	}
	if m == nil {
		var err error
		if m, err = e.start(ctx, key, spec); err != nil {
			return nil, err
		}
	}
	e.mu.Lock()
	if m.branch.settings != spec.Settings {
		m.branch.settings = spec.Settings
		m.branch.Configure(*spec.Settings)
	}
	e.mu.Unlock()
	m.update(spec)
	return m, nil
}

func (e *Engine) start(ctx context.Context, key types.NamespacedName, spec Spec) (*Mirror, error) {
	c := e.cluster(spec.Cluster)
	if c == nil {
		return nil, ErrNotConnected
	}
	resume, err := c.load(ctx, key)
	if err != nil {
		return nil, err
	}
	// A cluster that cannot be identified is the same one, unless a person has just said otherwise.
	if resume != nil && (resume.UID != spec.UID || resume.ClusterID != spec.ClusterID && (spec.ClusterID != "" || resume.Request != spec.Request)) {
		resume = nil
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stopping || e.clusters[spec.Cluster] != c {
		return nil, ErrNotConnected
	}
	m := &Mirror{key: key, place: spec.Place, cluster: c, sensitive: e.options.Sensitive, last: resume, changed: e.options.MirrorChanged}
	options := commit.TargetOptions{Namespace: key.Namespace, Name: key.Name, Cluster: spec.Cluster, Path: spec.Path, Trailer: spec.Trailer,
		Notify: m.notify, Resnapshot: func() { m.subscription.Resnapshot(nil) },
		Listing: func() bool { return m.subscription.Listing() }, Remember: func() { m.due.Add(1) },
		Source: &commit.Source{ID: spec.ClusterID, Standalone: spec.Standalone}}
	if spec.ClusterID == watch.NoSystemNamespace {
		options.Source.ID = ""
	}
	var positions watch.Positions
	if resume != nil {
		options.Resume, positions = &resume.Memory, resume.Positions.Clone()
	}
	if m.subscription = c.source.Subscribe(spec.ClusterID, (*intake)(m), positions, m.notify); m.subscription == nil {
		return nil, ErrNotConnected
	}
	m.branch = e.acquireBranch(spec)
	m.target = m.branch.Open(options)
	m.line = e.options.Authors.NewLine(spec.Cluster, m.target)
	e.mirrors[key] = m
	c.users++
	c.add(m)
	return m, nil
}

// Remove stops a mirror. Its pending changes are dropped, and its files stay.
func (e *Engine) Remove(key types.NamespacedName) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.remove(key)
}

func (e *Engine) remove(key types.NamespacedName) {
	m := e.mirrors[key]
	if m == nil {
		return
	}
	delete(e.mirrors, key)
	m.subscription.Close()
	m.target.Close()
	m.cluster.remove(m)
	e.release(m.cluster)
	e.releaseBranch(m)
}
