package engine

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/internal/wake"
	"github.com/backflow-hub/backflow/engine/watch"
)

const (
	// Checkpoints advance in memory more often than they are stored, so that what is stored is recent.
	advanceInterval = 5 * time.Second
	// An API server may keep only 75 s of events. A checkpoint and a dead replica's Lease must fit in that together.
	storeInterval = 30 * time.Second
	// A quiet cluster's few events stay longer.
	quietStoreInterval = time.Minute
)

// cluster is a source, with the checkpoints of its mirrors.
type cluster struct {
	name   string
	source *watch.Source
	store  Store
	wake   wake.Signal
	stop   func()
	// surveying bounds the lists of comparisons.
	surveying slots
	// saving lets one checkpoint be stored at a time, or an older one could overwrite a newer.
	saving slots
	// users counts connections and mirrors, under Engine.mu.
	users int
	// busy is true if an object has changed since the checkpoints were stored.
	busy atomic.Bool

	mu sync.Mutex
	// mirrors holds, for each, how many snapshots its latest checkpoint covers.
	mirrors map[*Mirror]uint64
	// latest is nil until the stored checkpoints have been read.
	latest, stored map[string]*Checkpoint
	storedAt       time.Time
	err            error
}

func (e *Engine) newCluster(name string) *cluster {
	ctx, stop := context.WithCancel(e.ctx)
	c := &cluster{name: name, store: e.options.Checkpoints, wake: wake.New(), stop: stop, surveying: make(slots, 2),
		saving:  make(slots, 1),
		mirrors: map[*Mirror]uint64{}, storedAt: time.Now(),
		source: watch.NewSource(&e.pool, func() { e.options.ClusterChanged(name) })}
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-c.wake:
			case <-wake.About(advanceInterval):
			}
			// An error shows in the mirrors' status, and the next round tries again.
			_ = c.checkpoint(ctx, false)
		}
	}()
	return c
}

// load returns a mirror's checkpoint, or nil.
func (c *cluster) load(ctx context.Context, key types.NamespacedName) (*Checkpoint, error) {
	c.mu.Lock()
	loaded := c.latest != nil
	c.mu.Unlock()
	var stored map[string]*Checkpoint
	if !loaded {
		var err error
		if stored, err = c.store.Load(ctx, c.name); err != nil {
			return nil, fmt.Errorf("reading the checkpoint: %w", err)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest == nil {
		c.latest, c.stored = map[string]*Checkpoint{}, stored
		maps.Copy(c.latest, stored)
	}
	return c.latest[key.String()], nil
}

func (c *cluster) add(m *Mirror) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mirrors[m] = 0
}

func (c *cluster) remove(m *Mirror) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.mirrors, m)
}

func (c *cluster) all() []*Mirror {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.mirrors))
}

func (c *cluster) hurry() { c.wake.Send() }

func (c *cluster) lastError() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// checkpoint advances the mirrors' checkpoints, and stores them if it is time.
func (c *cluster) checkpoint(ctx context.Context, final bool) error {
	return c.saving.do(ctx, func() error { return c.save(ctx, final) })
}

func (c *cluster) save(ctx context.Context, final bool) error {
	c.mu.Lock()
	urgent := false
	for m := range c.mirrors {
		if next, covered := m.advance(); next != nil {
			c.latest[m.key.String()], c.mirrors[m] = next, covered
		}
		urgent = urgent || c.mirrors[m] > m.stored.Load()
	}
	interval := quietStoreInterval
	if c.busy.Load() {
		interval = storeInterval
	}
	due := urgent || (final || c.err != nil || time.Since(c.storedAt) > interval) && len(c.latest) > 0 && !reflect.DeepEqual(c.latest, c.stored)
	if !due || c.err != nil && !final && time.Since(c.storedAt) < time.Second {
		c.mu.Unlock()
		return nil
	}
	c.busy.Store(false)
	checkpoints, covered := maps.Clone(c.latest), maps.Clone(c.mirrors)
	c.mu.Unlock()

	err := c.store.Save(ctx, c.name, checkpoints)

	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil && c.err == nil && ctx.Err() == nil {
		logr.FromContextOrDiscard(ctx).Error(err, "cannot store the checkpoint", "cluster", c.name)
	}
	if c.err, c.storedAt = err, time.Now(); err == nil {
		c.stored = checkpoints
	}
	for m, count := range covered {
		if count > m.stored.Load() {
			if err == nil {
				m.stored.Store(count)
			}
			m.changed(m.key)
		}
	}
	return err
}
