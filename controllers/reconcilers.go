package controllers

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/backflow-hub/backflow/controllers/internal/changealert"
	"github.com/backflow-hub/backflow/controllers/internal/clustergroup"
	"github.com/backflow-hub/backflow/controllers/internal/clusterimport"
	"github.com/backflow-hub/backflow/controllers/internal/clusterprovider"
	"github.com/backflow-hub/backflow/controllers/internal/commitrequest"
	"github.com/backflow-hub/backflow/controllers/internal/driftcheck"
	"github.com/backflow-hub/backflow/controllers/internal/fleetmirror"
	"github.com/backflow-hub/backflow/controllers/internal/fleetrestore"
	"github.com/backflow-hub/backflow/controllers/internal/gitprovider"
	"github.com/backflow-hub/backflow/controllers/internal/gitrestriction"
	"github.com/backflow-hub/backflow/controllers/internal/gittarget"
	"github.com/backflow-hub/backflow/controllers/internal/gittarget/encryption"
	"github.com/backflow-hub/backflow/controllers/internal/policycheck"
	"github.com/backflow-hub/backflow/controllers/internal/registrationtoken"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/reports"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restrictions"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/internal/watchrule"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/author"
	"github.com/backflow-hub/backflow/internal/facts"
	"github.com/backflow-hub/backflow/internal/tunnel"
	"github.com/backflow-hub/backflow/providers"
	"github.com/backflow-hub/backflow/providers/lease"
)

// reconciler is what each kind's package provides.
type reconciler interface {
	SetupWithManager(context.Context, manager.Manager) error
}

// dependencies are the arguments of addReconcilers, which gives each reconciler only those that it needs.
type dependencies struct {
	config   *rest.Config
	queues   *queues
	provider *providers.Provider
	engine   *engine.Engine
	// repositories has each GitProvider's credentials, and branches fetches with them.
	repositories *gitprovider.Repositories
	branches     *branches.Set
	cacheDir     *branches.CacheDir
	reports      *reports.Store
	// Each of these is nil if its feature is off.
	coordinator   *lease.Coordinator
	authors       *author.Resolver
	tunnels       *tunnel.Hub
	facts         *facts.Store
	authorWebhook *clusterprovider.AuthorWebhookReconciler
	submitters    *commitrequest.Submitters
}

// addReconcilers registers the reconciler of every kind.
func addReconcilers(ctx context.Context, mgr manager.Manager, options Options, deps dependencies) error {
	client := mgr.GetClient()
	events := mgr.GetEventRecorder("backflow")
	statusWriter := status.NewWriter(client, events)
	secretReader := secrets.NewReader(client, mgr.GetAPIReader())
	repositories := deps.repositories
	restrictionFinder := &restrictions.Finder{
		Cache:     client,
		APIReader: mgr.GetAPIReader(),
		Required:  options.RequireGitRestriction,
		Queues:    deps.queues.ofRestricted(),
	}
	targetStates := &gittarget.States{}
	sealers := encryption.NewLoader(ctx, encryption.Options{
		Secrets:      secretReader,
		HubNamespace: options.Namespace,
		AllowedKeys:  options.KMSAllowedKeys,
		Wake:         deps.queues.gitTargets.Add,
	})
	if err := ctrlmetrics.Registry.Register(sealers.Collector()); err != nil {
		return err
	}

	clusterProviders := &clusterprovider.Reconciler{
		Client:       client,
		Secrets:      secretReader,
		Status:       statusWriter,
		Queue:        &deps.queues.clusterProviders,
		Coordinator:  deps.coordinator,
		Provider:     deps.provider,
		Tunnels:      deps.tunnels,
		Authors:      auditResolver(options, deps),
		Facts:        deps.facts,
		Webhook:      deps.authorWebhook,
		HubConfig:    deps.config,
		HubNamespace: options.Namespace,
		Kubeconfig:   options.Kubeconfig,
		AllowRestore: options.AllowRestore,
		DefaultQPS:   options.QPS,
		DefaultBurst: options.Burst,
	}
	reconcilers := []reconciler{
		&gitrestriction.Reconciler{
			Client:       client,
			Status:       statusWriter,
			Queue:        &deps.queues.gitRestrictions,
			Coordinator:  deps.coordinator,
			Restrictions: restrictionFinder,
		},
		restrictionFinder,
		clusterProviders,
		&clusterprovider.TokenReconciler{
			Client:       client,
			APIReader:    mgr.GetAPIReader(),
			Events:       events,
			Queue:        &deps.queues.tokens,
			Coordinator:  deps.coordinator,
			HubNamespace: options.Namespace,
			Kubeconfig:   options.Kubeconfig,
			UserAgent:    deps.config.UserAgent,
			AllowRestore: options.AllowRestore,
		},
		&gitprovider.Reconciler{
			Client:           client,
			Secrets:          secretReader,
			Status:           statusWriter,
			Queue:            &deps.queues.gitProviders,
			Coordinator:      deps.coordinator,
			Repositories:     repositories,
			Restrictions:     restrictionFinder,
			TargetQueue:      &deps.queues.gitTargets,
			DefaultCommitter: options.DefaultCommitter,
			DefaultKnownHosts: types.NamespacedName{
				Namespace: options.Namespace,
				Name:      options.KnownHostsConfigMap,
			},
			AllowMissingKnownHosts: options.AllowMissingKnownHosts,
			AzureDevOpsURLs:        options.AzureDevOpsURLs,
		},
		&gittarget.Reconciler{
			Client:          client,
			Status:          statusWriter,
			Events:          events,
			Queue:           &deps.queues.gitTargets,
			Coordinator:     deps.coordinator,
			Engine:          deps.engine,
			Repositories:    repositories,
			Encryption:      sealers,
			Restrictions:    restrictionFinder,
			States:          targetStates,
			DependentQueues: deps.queues.ofTargetDependents(),
			Sharding:        options.Replica != nil && options.Replica.Sharding,
		},
		&watchrule.Reconciler{
			Client:      client,
			Status:      statusWriter,
			Queue:       &deps.queues.watchRules,
			Coordinator: deps.coordinator,
			Targets:     targetStates,
		},
		&watchrule.Reconciler{
			Client:        client,
			Status:        statusWriter,
			Queue:         &deps.queues.clusterWatchRules,
			Coordinator:   deps.coordinator,
			Targets:       targetStates,
			ClusterScoped: true,
		},
		&commitrequest.Reconciler{
			Client:      client,
			Status:      statusWriter,
			Queue:       &deps.queues.commitRequests,
			Coordinator: deps.coordinator,
			Engine:      deps.engine,
			Targets:     targetStates,
			Submitters:  deps.submitters,
			Attribution: deps.authors != nil,
		},
		&clustergroup.Reconciler{
			Client:      client,
			Status:      statusWriter,
			Queue:       &deps.queues.clusterGroups,
			Coordinator: deps.coordinator,
		},
		optionalKind{"ClusterRegistrationToken", &registrationtoken.Reconciler{
			Client:      client,
			Status:      statusWriter,
			Queue:       &deps.queues.registrationTokens,
			Coordinator: deps.coordinator,
		}},
		optionalKind{"ClusterImport", &clusterimport.Reconciler{
			Client:       client,
			APIReader:    mgr.GetAPIReader(),
			Secrets:      secretReader,
			Status:       statusWriter,
			Queue:        &deps.queues.clusterImports,
			Coordinator:  deps.coordinator,
			HubNamespace: options.Namespace,
		}},
		&fleetmirror.Reconciler{
			Client:      client,
			Status:      statusWriter,
			Queue:       &deps.queues.fleetMirrors,
			Coordinator: deps.coordinator,
		},
		optionalKind{"FleetRestore", &fleetrestore.Reconciler{
			Client:       client,
			APIReader:    mgr.GetAPIReader(),
			Secrets:      secretReader,
			Status:       statusWriter,
			Events:       events,
			Queue:        &deps.queues.fleetRestores,
			Coordinator:  deps.coordinator,
			Branches:     deps.branches,
			Connector:    clusterProviders.RestoreConnector(),
			AllowRestore: options.AllowRestore,
			HubNamespace: options.Namespace,
			SinkHosts:    options.SinkHosts,
			Sensitive:    options.Sensitive,
		}},
		&driftcheck.Reconciler{
			Client:       client,
			Secrets:      secretReader,
			Status:       statusWriter,
			Events:       events,
			Queue:        &deps.queues.driftChecks,
			Coordinator:  deps.coordinator,
			Engine:       deps.engine,
			Targets:      targetStates,
			Restrictions: restrictionFinder,
			SinkHosts:    options.SinkHosts,
		},
		optionalKind{"ChangeAlert", &changealert.Reconciler{
			Client:      client,
			Secrets:     secretReader,
			Status:      statusWriter,
			Events:      events,
			Queue:       &deps.queues.changeAlerts,
			Coordinator: deps.coordinator,
			Branches:    deps.branches,
			SinkHosts:   options.SinkHosts,
			Sensitive:   options.Sensitive,
			UIURL:       options.UIURL,
			Attribution: options.Attribution != nil,
		}},
		optionalKind{"PolicyCheck", &policycheck.Reconciler{
			Client:       client,
			Secrets:      secretReader,
			Status:       statusWriter,
			Queue:        &deps.queues.policyChecks,
			Coordinator:  deps.coordinator,
			Branches:     deps.branches,
			Reports:      deps.reports,
			Connect:      clusterProviders.Reader,
			HubNamespace: options.Namespace,
			SinkHosts:    options.SinkHosts,
			Sensitive:    options.Sensitive,
			UIURL:        options.UIURL,
		}},
	}
	if options.UI != nil {
		server, err := newPage(mgr, options, deps, secretReader)
		if err != nil {
			return err
		}
		reconcilers = append(reconcilers, server)
	}
	for _, kind := range reconcilers {
		if err := kind.SetupWithManager(ctx, mgr); err != nil {
			return err
		}
	}
	return nil
}
