package engine

import (
	"reflect"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// Counter reads the objects that a mirror would, and only gives their count to Spec.Limit. So it shows whether a
// mirror that its limit has stopped would fit again. Calls of its methods must not overlap.
type Counter struct {
	engine       *Engine
	cluster      *cluster
	subscription *watch.Subscription
	// spec is nil until the first Update.
	spec *Spec
}

// NewCounter returns a counter that reads nothing until its first Update. It calls Options.MirrorChanged with the key
// whenever it may be done.
func (e *Engine) NewCounter(key types.NamespacedName, clusterName string) (*Counter, error) {
	c := e.cluster(clusterName)
	if c == nil {
		return nil, ErrNotConnected
	}
	notify := func() { e.options.MirrorChanged(key) }
	subscription := c.source.Subscribe(c.source.Identity().UID, discardingSink{}, nil, notify)
	if subscription == nil {
		return nil, ErrNotConnected
	}
	return &Counter{engine: e, cluster: c, subscription: subscription}, nil
}

// Update changes what is counted. Of a later spec than the first, only a change of the rules has an effect.
func (c *Counter) Update(spec Spec) {
	if c.spec != nil && c.spec.NamespaceLabels == spec.NamespaceLabels && reflect.DeepEqual(c.spec.Rules, spec.Rules) {
		return
	}
	c.spec = &spec
	wanted := spec.watchSpec(c.engine.Sensitive())
	// A new manager would make the caches that other mirrors share be listed again.
	wanted.Managers = nil
	c.subscription.Update(wanted)
}

// Namespaces is as Mirror.Namespaces. The counter may be nil.
func (c *Counter) Namespaces() (map[string]manifest.Labels, error) {
	if c == nil {
		return nil, watch.ErrNotListed
	}
	return c.subscription.Namespaces()
}

// Active is false once the limit has refused the count, or the cluster was replaced or dropped.
func (c *Counter) Active() bool {
	return c.subscription.Active() && c.engine.cluster(c.cluster.name) == c.cluster
}

// Done reports whether all objects have been counted, and the limit allows them.
func (c *Counter) Done() bool {
	return c.spec != nil && !c.subscription.AwaitsInitialList() && c.subscription.Status().Listed()
}

// Close frees the objects that only the counter needed.
func (c *Counter) Close() { c.subscription.Close() }

type discardingSink struct{}

func (discardingSink) Change(watch.Change)     {}
func (discardingSink) Snapshot(watch.Snapshot) {}
