package controllers

import (
	"context"
	"errors"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/commitrequest"
	"github.com/backflow-hub/backflow/controllers/internal/gitprovider"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/replicas"
	"github.com/backflow-hub/backflow/controllers/internal/shared/reports"
	"github.com/backflow-hub/backflow/providers"
	"github.com/backflow-hub/backflow/providers/lease"
)

// NewManager returns a manager that runs the whole hub. It replaces the scheme and the cache options of base.
// If base has a WebhookServer, the hub records there who creates each CommitRequest.
func NewManager(
	ctx context.Context,
	config *rest.Config,
	base manager.Options,
	options Options,
) (mcmanager.Manager, error) {
	base.Scheme = runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, api.AddToScheme, fleetapi.AddToScheme)
	if err := kinds.AddToScheme(base.Scheme); err != nil {
		return nil, err
	}
	base.Cache = cacheOptions(options)

	deps := dependencies{config: config, queues: &queues{}, repositories: &gitprovider.Repositories{}}
	deps.provider = providers.New(deps.queues.clusterProviders.AddName)
	// The manager needs the coordinator, and so its workload. The workload gets its cache and its engine below.
	workload := &replicas.Workload{
		Provider:      deps.provider,
		ClusterQueues: deps.queues.ofClusters(),
		TargetQueue:   &deps.queues.gitTargets,
		LeaderQueues:  deps.queues.ofLeader(),
	}
	var multiclusterOptions []mcmanager.Option
	if options.Replica != nil {
		deps.coordinator = lease.NewCoordinator(*options.Replica, workload)
		multiclusterOptions = append(multiclusterOptions, mcmanager.WithCoordinator(deps.coordinator))
	}
	mgr, err := mcmanager.New(config, deps.provider, base, multiclusterOptions...)
	if err != nil {
		return nil, err
	}
	local := mgr.GetLocalManager()

	if deps.coordinator != nil {
		deps.coordinator.SetUp(local.GetClient())
		if err := deps.coordinator.Watch(ctx, local.GetCache()); err != nil {
			return nil, err
		}
	}
	if options.Agents != nil {
		deps.tunnels, err = addAgentListener(local, options, deps)
		if err != nil {
			return nil, err
		}
	}
	if base.WebhookServer != nil {
		deps.submitters = commitrequest.NewSubmitters(options.Valkey)
		local.GetWebhookServer().Register("/", &admission.Webhook{Handler: deps.submitters})
	}
	if options.Attribution != nil {
		if err := addAuthors(ctx, local, options, &deps); err != nil {
			return nil, err
		}
	}
	if options.AuthorWebhook != nil {
		deps.authorWebhook, err = addAuthorWebhook(ctx, local, options, deps)
		if err != nil {
			return nil, err
		}
	}
	deps.cacheDir = branches.NewCacheDir(options.CacheDir)
	deps.branches = newBranches(local, deps.cacheDir, deps.repositories)
	options.Commit.Pushed = deps.branches.Pushed
	deps.engine, err = addEngine(ctx, mgr, options, deps.coordinator, deps.authors, &deps.queues.gitTargets)
	if err != nil {
		return nil, err
	}
	if deps.reports, err = reports.NewStore(config); err != nil {
		return nil, err
	}
	workload.Cache = local.GetClient()
	workload.Engine = deps.engine

	return mgr, errors.Join(
		mgr.AddReadyzCheck("lease", deps.coordinator.Ready),
		deps.branches.SetupWithManager(ctx, local),
		local.Add(deps.reports),
		addReconcilers(ctx, local, options, deps),
	)
}

func cacheOptions(options Options) cache.Options {
	result := cache.Options{DefaultTransform: trimForCache}
	if options.Replica != nil {
		// The hub may read Leases only in its own namespace, and needs only those of its replicas.
		hasLabel, _ := labels.Parse(lease.Label)
		result.ByObject = map[client.Object]cache.ByObject{
			&coordinationv1.Lease{}: {Label: hasLabel, Namespaces: map[string]cache.Config{options.Namespace: {}}},
		}
	}
	return result
}

// trimForCache drops managedFields, which are large. From an object of which only the metadata is cached, it drops
// the annotations too, because a Secret's last-applied-configuration holds its data.
func trimForCache(obj any) (any, error) {
	if partial, ok := obj.(*metav1.PartialObjectMetadata); ok {
		partial.Annotations = nil
	}
	if object, ok := obj.(metav1.Object); ok {
		object.SetManagedFields(nil)
	}
	return obj, nil
}
