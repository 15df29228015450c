package controllers

import (
	"context"
	"errors"

	"golang.org/x/time/rate"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/author"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/providers"
)

// Options configure the hub.
type Options struct {
	// Namespace is the hub's own. It holds kubeconfigs and checkpoints.
	Namespace string
	// QPS and Burst are the defaults for remote sources.
	QPS        float32
	Burst      int
	Kubeconfig providers.Policy
	// KnownHostsConfigMap is in Namespace.
	KnownHostsConfigMap    string
	AllowMissingKnownHosts bool
	Sensitive              catalog.Names
	Commit                 commit.Options
	// DefaultCommitter is for GitProviders that name none. The zero value keeps the built-in one.
	DefaultCommitter remote.Person
	// SinkHosts are those that the sinks of DriftChecks may reach.
	SinkHosts sink.Hosts
	// Attribution is nil where the committer is every author.
	Attribution *Attribution
	// Replica is nil for a hub that runs alone, and Valkey where facts stay in memory.
	Replica *providers.Replica
	Valkey  *author.Valkey
}

// hub is what the reconcilers share.
type hub struct {
	Options
	client.Client
	config   *rest.Config
	events   events.EventRecorder
	data     *dataReader
	engine   *engine.Engine
	provider *providers.Provider
	progress *rate.Limiter
	// These are nil where they are off.
	replicas   *providers.Coordinator
	authors    *author.Book
	submitters *submitters

	repositories store[types.NamespacedName, *repository]
	// views are what each GitTarget's last reconcile found, for its rules to report.
	views store[types.NamespacedName, *targetView]
	queue struct{ clusters, tokens, repositories, targets, rules, clusterRules, requests, groups, fleets, checks waker }
}

// NewManager returns a manager that runs the whole hub. It sets the scheme and
// the cache of the options it is given. With a WebhookServer there, it notes who
// creates each CommitRequest.
func NewManager(ctx context.Context, config *rest.Config, base manager.Options, options Options) (mcmanager.Manager, error) {
	base.Scheme = runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(base.Scheme), api.AddToScheme(base.Scheme), fleetapi.AddToScheme(base.Scheme)); err != nil {
		return nil, err
	}
	base.Cache = cache.Options{DefaultTransform: trimForCache}

	h := &hub{Options: options, config: config, progress: rate.NewLimiter(progressRate, progressBurst)}
	h.provider = providers.New(h.queue.clusters.wakeName)
	var coordinated []mcmanager.Option
	if options.Replica != nil {
		ours, _ := labels.Parse(providers.LeaseLabel)
		base.Cache.ByObject = map[client.Object]cache.ByObject{&coordinationv1.Lease{}: {Label: ours, Namespaces: map[string]cache.Config{options.Namespace: {}}}}
		h.replicas = providers.NewCoordinator(*options.Replica, workload{h})
		coordinated = append(coordinated, mcmanager.WithCoordinator(h.replicas))
	}
	mgr, err := mcmanager.New(config, h.provider, base, coordinated...)
	if err != nil {
		return nil, err
	}
	local := mgr.GetLocalManager()
	h.Client, h.events = local.GetClient(), local.GetEventRecorder("backflow")
	h.data = &dataReader{local.GetClient(), local.GetAPIReader(), utilcache.NewExpiring()}
	if h.replicas != nil {
		h.replicas.SetUp(local.GetClient())
		if err := h.replicas.Watch(ctx, local.GetCache()); err != nil {
			return nil, err
		}
	}
	if base.WebhookServer != nil {
		h.submitters = newSubmitters(options.Valkey)
		local.GetWebhookServer().Register("/", &admission.Webhook{Handler: h.submitters})
	}
	if err := h.setUpAudit(local); err != nil {
		return nil, err
	}
	meter := newHubMetrics(h)
	options.Commit.Meter, options.Commit.Fence = meter, h.replicas.Fence
	h.engine = engine.New(engine.Options{
		Authors:       h.authors,
		Commit:        options.Commit,
		Sensitive:     options.Sensitive,
		Checkpoints:   &checkpointStore{hub: h},
		MirrorChanged: h.queue.targets.wake,
		// It is called under the engine's locks, and a list may wait for the cache.
		ClusterChanged: func(name string) { go h.wakeTargets(ctx, byCluster, name) },
		Log:            local.GetLogger().WithName("engine"),
	})
	return mgr, errors.Join(
		metrics.Registry.Register(meter),
		mgr.AddReadyzCheck("lease", h.replicas.Ready),
		mgr.Add(engineRunnable{h}),
		addIndexes(ctx, local.GetFieldIndexer(), options),
		h.setUpClusterProviders(local),
		h.setUpTokens(local),
		h.setUpGitProviders(local),
		h.setUpGitTargets(local),
		h.setUpRules(local),
		h.setUpCommitRequests(local),
		h.setUpClusterGroups(local),
		h.setUpFleetMirrors(local),
		h.setUpDriftChecks(local),
	)
}

// engineRunnable hands engaged clusters to the engine. A controller would wait
// for each one's cache under a lock that all clusters need.
type engineRunnable struct{ *hub }

func (r engineRunnable) Start(ctx context.Context) error {
	r.engine.Run(ctx)
	r.replicas.Resign()
	return nil
}

func (r engineRunnable) Engage(ctx context.Context, name multicluster.ClusterName, cl cluster.Cluster) error {
	return r.engine.Connect(ctx, name.String(), cl.GetConfig(), cl.GetHTTPClient())
}

// workers overlaps the waits for status writes, which is all that reconcilers wait for.
const workers = 4

// newController starts to build a kind's controller, which the hub's own state wakes through a queue.
func newController(mgr manager.Manager, kind client.Object, queue *waker, workers int, options ...builder.ForOption) *builder.Builder {
	return builder.ControllerManagedBy(mgr).For(kind, options...).WatchesRawSource(queue).WithOptions(controller.Options{MaxConcurrentReconciles: workers})
}

// quietOnStop keeps a reconcile that the hub's shutdown cut short out of the error log.
func quietOnStop(fn reconcile.Func) reconcile.Func {
	return func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
		result, err := fn(ctx, req)
		if ctx.Err() != nil {
			return reconcile.Result{}, nil
		}
		return result, err
	}
}
