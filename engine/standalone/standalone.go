// Package standalone mirrors one cluster into one folder, with no hub.
//
// It drives the same engine as the hub, but keeps no checkpoint: each run starts
// from a snapshot. What it must remember, which cluster a folder mirrors, is
// recorded in its commits, and so holds on any machine.
package standalone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/internal/wake"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

const maxBacklog = 64 << 20

// Options say what to mirror, and where to.
type Options struct {
	Config *rest.Config
	// Cluster is the cluster's name in commit messages.
	Cluster string
	// Without Namespaces all are mirrored, and without Resources all that "*" means.
	Namespaces []string
	// These name types as kubectl does, or as group/resource.
	Resources, Exclude, Sensitive []string
	Selector                      labels.Selector
	// HubSensitive are the types that a hub encrypts. Unlike those in Sensitive, the cluster need not serve them.
	HubSensitive catalog.Names

	Settings     commit.Settings
	Branch, Path string
	Layout       folder.Layout
	Ignore       []manifest.Ignore
	// Without a Sealer, sensitive types are left out.
	Sealer *seal.Sealer
	Prune  commit.Prune
	// Owner is the identity of the folder's cluster, if that is known from elsewhere.
	Owner string
	// Adopt makes the folder this cluster's, whoever wrote it.
	Adopt bool

	// Waiting, if set, is told of the first passing failure of the host that holds up the first snapshot.
	Waiting func(error)
	// Progress, if set, keeps the mirror running. It is called once the first
	// snapshot has been pushed, and then whenever there may be news.
	Progress func(Result)
}

// Result is what a run has done so far.
type Result struct {
	commit.Status
	Objects int
	// LeftOut are the sensitive types that "*" would have selected with a Sealer.
	LeftOut []string
	// Unproven is true where absent objects were kept, though Prune would remove
	// them, because nothing shows that the folder is this cluster's.
	Unproven bool
	// Unidentified is true if the cluster's identity cannot be read, so that nothing was held against the folder's.
	Unidentified bool
	// Unread are the types and API groups that could not be read, with the causes.
	Unread map[string]error
}

// run is one mirror, and the engine that it has to itself.
type run struct {
	Options
	engine *engine.Engine
	key    types.NamespacedName
	spec   engine.Spec
	mirror *engine.Mirror
	wake   wake.Signal

	selection selection
	// seen holds when each watched namespace was last known to exist.
	seen map[string]time.Time
}

// Run mirrors once, or with Progress until ctx ends. What could be read is
// written even if the rest could not, so a caller must look at the Result too.
func Run(ctx context.Context, o Options) (Result, error) {
	r := &run{Options: o, wake: wake.New(), seen: map[string]time.Time{}, key: types.NamespacedName{Namespace: "mirror", Name: o.Path}}
	if o.Path == "." {
		r.key.Name = o.Cluster
	}
	config := rest.CopyConfig(o.Config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	h, err := rest.HTTPClientFor(config)
	if err != nil {
		return Result{}, err
	}
	if r.selection, err = selectTypes(ctx, config, h, o); err != nil {
		return Result{}, err
	}
	r.engine = engine.New(engine.Options{
		Commit:    commit.Options{PushInterval: time.Second, MaxBacklog: maxBacklog},
		Sensitive: r.selection.sensitive, Checkpoints: noCheckpoints{},
		MirrorChanged: func(types.NamespacedName) { r.wake.Send() }, ClusterChanged: func(string) { r.wake.Send() },
	})
	// The connection ends first, so that a busy cluster cannot keep the last push waiting.
	connected, disconnect := context.WithCancel(ctx)
	finish := func() {
		disconnect()
		r.engine.Run(connected)
	}
	if err = r.engine.Connect(connected, o.Cluster, config, h); err == nil {
		err = r.start(ctx, config, h)
	}
	if err == nil {
		err = r.snapshot(ctx)
	}
	if err == nil && o.Progress != nil {
		err = r.follow(ctx)
	}
	if err != nil {
		r.engine.Remove(r.key)
		finish()
		return Result{}, err
	}
	unread := r.result().Unread
	finish()
	result := r.result()
	if result.Unread = unread; result.Waited > 0 {
		return result, fmt.Errorf("the last changes were not pushed: %w", cmp.Or(result.Err, context.DeadlineExceeded))
	}
	return result, nil
}

func (r *run) result() Result {
	status := r.mirror.Status()
	unread, _ := r.unread(status.Watch)
	return Result{Status: status.Commit, Objects: r.mirror.Objects(), LeftOut: r.selection.leftOut, Unread: unread,
		Unidentified: !isIdentity(r.spec.ClusterID),
		Unproven:     r.Prune == commit.PruneAlways && status.Commit.Unproven && status.Commit.Retained > 0}
}

func (r *run) apply(ctx context.Context) (err error) {
	r.mirror, err = r.engine.Apply(ctx, r.key, r.spec)
	return err
}

// await asks done after each piece of news, until it is true or fails.
func (r *run) await(ctx context.Context, done func() (bool, error)) error {
	for {
		if r.mirror != nil && r.engine.Identity(r.Cluster).UID != r.spec.ClusterID {
			return errors.New("another cluster now answers at the cluster's address; nothing of it was written")
		}
		if finished, err := done(); finished || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-r.wake:
			// News comes in bursts, and a status costs as much as there are streams.
			time.Sleep(20 * time.Millisecond)
		case <-time.After(time.Second):
		}
	}
}

type noCheckpoints struct{}

func (noCheckpoints) Load(context.Context, string) (map[string]*engine.Checkpoint, error) {
	return nil, nil
}

func (noCheckpoints) Save(context.Context, string, map[string]*engine.Checkpoint) error { return nil }
