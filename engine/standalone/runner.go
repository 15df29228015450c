package standalone

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/checkpoint"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/internal/wake"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/watch"
)

const (
	maxBacklog     = 64 << 20
	requestTimeout = 15 * time.Second
	// statusDebounce lets a burst of notifications end, since a status costs as much as there are streams.
	statusDebounce = 20 * time.Millisecond
	// progressInterval spaces out the calls of Options.Progress, because counting the objects holds up the writer.
	progressInterval = 200 * time.Millisecond
)

// runner drives one mirror in an engine of its own.
type runner struct {
	options    Options
	config     *rest.Config
	httpClient *http.Client
	types      typeSelection
	namespaces recentNamespaces
	// namespaceObjects is used only if types.namespaceObjects is true.
	namespaceObjects namespaceObjects

	engine        *engine.Engine
	statusChanged wake.Signal
	key           types.NamespacedName
	spec          engine.Spec
	// mirror is nil until the spec is first applied.
	mirror *engine.Mirror
}

// newRunner asks the cluster for its types, and makes an engine with no mirror yet.
func newRunner(ctx context.Context, options Options) (*runner, error) {
	config := rest.CopyConfig(options.Config)
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	served, err := discoverTypes(ctx, config, httpClient)
	if err != nil {
		return nil, err
	}
	selection, err := selectTypes(served, options)
	if err != nil {
		return nil, err
	}

	key := types.NamespacedName{Namespace: "mirror", Name: options.Path}
	if options.Path == "." {
		key.Name = options.Cluster
	}
	statusChanged := wake.New()
	return &runner{
		options:    options,
		config:     config,
		httpClient: httpClient,
		types:      selection,
		namespaces: recentNamespaces{},
		engine: engine.New(engine.Options{
			Commit:          commit.Options{PushInterval: time.Second, MaxBacklog: maxBacklog},
			Sensitive:       selection.sensitive,
			CheckpointStore: noCheckpoints{},
			MirrorChanged:   func(types.NamespacedName) { statusChanged.Send() },
			ClusterChanged:  func(string) { statusChanged.Send() },
		}),
		statusChanged: statusChanged,
		key:           key,
	}, nil
}

// run takes the steps of a mirror in order. The engine reads the cluster until connected ends.
func (r *runner) run(ctx, connected context.Context) error {
	if err := r.engine.Connect(connected, r.options.Cluster, r.config, r.httpClient); err != nil {
		return err
	}
	if err := r.startMirror(ctx); err != nil {
		return err
	}
	if err := r.awaitInitialLists(ctx); err != nil {
		return err
	}
	if err := r.mirrorNamespaceObjects(ctx); err != nil {
		return err
	}
	if err := r.pushSnapshot(ctx); err != nil {
		return err
	}
	if r.options.Progress == nil {
		return nil
	}
	return r.keepMirroring(ctx)
}

// keepMirroring goes on until ctx ends. The engine retries after a failure, so that is only reported.
func (r *runner) keepMirroring(ctx context.Context) error {
	err := r.await(ctx, func() (bool, error) {
		result := r.result()
		if err := checkOwnership(result.Status); err != nil {
			return false, err
		}
		r.options.Progress(result)
		// These are reported only once, because the engine takes up a group that comes back.
		r.types.failedGroups = nil
		time.Sleep(progressInterval)
		return false, errors.Join(r.mirrorNamespaceObjects(ctx), r.updateRules(ctx))
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (r *runner) applySpec(ctx context.Context) error {
	mirror, err := r.engine.Apply(ctx, r.key, r.spec)
	if err != nil {
		return err
	}
	r.mirror = mirror
	return nil
}

// await calls done whenever a status may have changed, and at least every second, until it is true or fails.
func (r *runner) await(ctx context.Context, done func() (bool, error)) error {
	for {
		if r.mirror != nil && r.engine.Identity(r.options.Cluster).UID != r.spec.ClusterID {
			return errors.New("another cluster now answers at the cluster's address; nothing of it was written")
		}
		finished, err := done()
		if finished || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-r.statusChanged:
			time.Sleep(statusDebounce)
		case <-time.After(time.Second):
		}
	}
}

// reportWaiting tells the user of the first temporary failure of the Git host. It ignores any other error.
func (r *runner) reportWaiting(err error) {
	if r.options.Waiting != nil && errors.Is(err, remote.ErrTemporary) {
		r.options.Waiting(err)
		r.options.Waiting = nil
	}
}

func (r *runner) result() Result {
	status := r.mirror.Status()
	unread := unreadTypes(status.Watch, r.types.failedGroups)
	if r.namespaceObjects.err != nil {
		unread["namespaces"] = r.namespaceObjects.err
	}
	return Result{
		Status:       status.Commit,
		Objects:      r.mirror.Objects(),
		LeftOut:      r.types.leftOut,
		Unproven:     r.options.Prune == commit.PruneAlways && status.Commit.Unproven && status.Commit.Retained > 0,
		Unidentified: !isClusterUID(r.spec.ClusterID),
		Unread:       unread,

		ValuesLeftOut:       r.types.helmReleases && r.options.Sealer == nil,
		ForbiddenNamespaces: r.namespaceObjects.forbidden,
	}
}

// unreadTypes returns the failed groups, and the first error of each type that cannot be read.
func unreadTypes(status watch.Status, failedGroups map[string]error) map[string]error {
	unread := map[string]error{}
	maps.Copy(unread, failedGroups)
	for _, owner := range slices.Sorted(maps.Keys(status.ByOwner)) {
		for _, t := range status.ByOwner[owner] {
			if t.Err != nil && unread[t.Type.QualifiedName()] == nil {
				unread[t.Type.QualifiedName()] = t.Err
			}
		}
	}
	return unread
}

// noCheckpoints is a store that keeps nothing.
type noCheckpoints struct{}

func (noCheckpoints) Load(context.Context, string) (map[string]*checkpoint.Checkpoint, error) {
	return nil, nil
}

func (noCheckpoints) Save(context.Context, string, map[string]*checkpoint.Checkpoint) error {
	return nil
}
