package fleetrestore

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/clustermatch"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restoreaccount"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/providers/lease"
)

// +kubebuilder:rbac:groups=backflow.dev,resources=fleetrestores;clustergroups,verbs=get;list;watch
// +kubebuilder:rbac:groups=backflow.dev,resources=fleetrestores/status,verbs=update
// +kubebuilder:rbac:groups=configbutler.ai,resources=clusterproviders;gitproviders;gittargets,verbs=get;list;watch

const (
	// pollInterval is how soon a reconcile sees what nothing announces: a failed fetch, a rival's new claims, and lag.
	pollInterval = 3 * time.Second
	// statusGap keeps a rollout over many clusters from writing the status for each.
	statusGap = 250 * time.Millisecond
)

// Reconciler keeps the clusters of each FleetRestore equal to their folders.
type Reconciler struct {
	Client client.Client
	// APIReader bypasses the cache, which lacks the data of ConfigMaps.
	APIReader    client.Reader
	Secrets      *secrets.Reader
	Status       *status.Writer
	Events       events.EventRecorder
	Queue        *queue.Queue
	Coordinator  *lease.Coordinator
	Branches     *branches.Set
	Connector    restoreaccount.Connector
	AllowRestore bool
	HubNamespace string
	// SinkHosts are the hosts that sinks may reach.
	SinkHosts sink.Hosts
	// Sensitive are the types, besides the well-known ones, whose values must not be shown.
	Sensitive catalog.Names

	// states and store need no lock, because the controller has one worker. Store is nil unless the replica leads.
	states  map[string]*restoreState
	store   *store
	turns   turns
	metrics *metrics
}

// SetupWithManager registers the controller, its index and its metrics.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	r.states, r.metrics = map[string]*restoreState{}, newMetrics()
	err := index.Add(ctx, mgr.GetFieldIndexer(), &fleetapi.FleetRestore{}, index.Secret, secretsOf)
	if err := errors.Join(err, r.metrics.register()); err != nil {
		return err
	}
	all := &fleetapi.FleetRestoreList{}
	everyOne := func(ctx context.Context, _ client.Object) []ctrl.Request { return index.Requests(ctx, r.Client, all) }
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return ctrl.NewControllerManagedBy(mgr).
		For(&fleetapi.FleetRestore{}).
		Watches(&fleetapi.FleetRestore{}, queue.Batched(everyOne), specChanged).
		Watches(&api.ClusterProvider{}, queue.Batched(everyOne)).
		Watches(&fleetapi.ClusterGroup{}, queue.Batched(everyOne), specChanged).
		Watches(&api.GitProvider{}, queue.Batched(everyOne)).
		Watches(&api.GitTarget{}, handler.EnqueueRequestsFromMapFunc(everyOne),
			builder.WithPredicates(predicate.Funcs{UpdateFunc: clusterIDChanged})).
		Watches(index.Metadata("Secret"), index.EnqueueReferrers(r.Client, all, index.Secret)).
		WatchesRawSource(r.Queue.Source(r.Client, all)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 1}).
		Complete(queue.IgnoreShutdown(r))
}

func secretsOf(restore *fleetapi.FleetRestore) []string {
	namespace := restore.Spec.Source.Namespace
	keys := sinks.SecretKeys(namespace, restore.Spec.Sinks)
	if decryption := restore.Spec.Decryption; decryption != nil {
		keys = append(keys, namespace+"/"+decryption.SecretRef.Name)
	}
	return keys
}

func clusterIDChanged(e event.UpdateEvent) bool {
	before, _ := e.ObjectOld.(*api.GitTarget)
	after, _ := e.ObjectNew.(*api.GitTarget)
	return before.Status.ClusterID != after.Status.ClusterID
}

// hubObjects share memory with the cache.
type hubObjects struct {
	restores []fleetapi.FleetRestore
	clusters []api.ClusterProvider
	groups   []fleetapi.ClusterGroup
}

func (r *Reconciler) readHub(ctx context.Context) (hubObjects, error) {
	var restores fleetapi.FleetRestoreList
	var clusters api.ClusterProviderList
	var groups fleetapi.ClusterGroupList
	for _, list := range []client.ObjectList{&restores, &clusters, &groups} {
		if err := r.Client.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return hubObjects{}, err
		}
	}
	return hubObjects{restores: restores.Items, clusters: clusters.Items, groups: groups.Items}, nil
}

// Reconcile collects the results of a FleetRestore's jobs, starts those that are due, and reports.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	if !r.Coordinator.Leads() {
		for name := range r.states {
			r.forget(name)
		}
		// The next leader changes the records.
		r.store = nil
		return ctrl.Result{}, nil
	}
	p, err := r.newPass(ctx, req.Name)
	if p == nil {
		return ctrl.Result{}, err
	}
	restore, state := p.restore, p.state
	report := status.NewReport(restore, "every cluster has its folder as it is due")
	if p.rehearses() {
		report = status.NewReport(restore, "a restore would work on every cluster")
	}
	var problems []status.Finding
	p.matched, problems = clustermatch.Match(restore.Spec.Clusters, p.hub.clusters, p.hub.groups)
	for _, problem := range problems {
		report.Add(problem)
	}
	if err := p.resolve(ctx); err != nil {
		return ctrl.Result{}, err
	}
	p.follow(ctx)
	p.roll(ctx)

	standings := p.standings()
	p.report(report, standings)
	r.metrics.setClusters(restore.Name, standings, p.now)
	to := sinks.Receivers{
		Specs: restore.Spec.Sinks, Namespace: restore.Spec.Source.Namespace, Secrets: r.Secrets, Hosts: r.SinkHosts,
	}
	next := job.Earliest(p.nextWake(), state.sinks.Deliver(ctx, to, newsOf(restore, standings)))
	restore.Status.Sinks = state.sinks.Report(report, restore.Spec.Sinks)

	if notBefore := state.statusTime.Add(statusGap); p.now.Before(notBefore) {
		next = job.Earliest(next, notBefore)
	} else {
		version := restore.ResourceVersion
		if err := r.Status.Write(ctx, report); err != nil {
			// The usual backoff could grow past the next commit's delay, or the next interval.
			r.Queue.AddAfter(req.NamespacedName, time.Until(next))
			return ctrl.Result{}, err
		}
		if restore.ResourceVersion != version {
			state.statusTime = time.Now()
		}
	}
	return ctrl.Result{RequeueAfter: max(time.Until(next), queue.Delay)}, nil
}

// newPass returns nil if the FleetRestore is gone. Its objects stay on the clusters.
func (r *Reconciler) newPass(ctx context.Context, name string) (*pass, error) {
	hub, err := r.readHub(ctx)
	if err != nil {
		return nil, err
	}
	if r.store == nil {
		records := &store{client: r.Client, coordinator: r.Coordinator, namespace: r.HubNamespace}
		if err := records.load(ctx, r.APIReader); err != nil {
			return nil, err
		}
		r.store = records
	}
	at := slices.IndexFunc(hub.restores, func(restore fleetapi.FleetRestore) bool { return restore.Name == name })
	if at < 0 || hub.restores[at].DeletionTimestamp != nil {
		r.forget(name)
		r.store.forget(name, "")
		return nil, nil
	}
	restore := hub.restores[at].DeepCopy()
	state := r.states[name]
	if state == nil || state.uid != restore.UID {
		r.forget(name)
		r.store.forget(name, restore.UID)
		state = newRestoreState(restore, r.store.all(), func() { r.Queue.AddName(name) })
		r.states[name] = state
	}
	state.setSpec(restore)
	return &pass{Reconciler: r, restore: restore, state: state, hub: hub, now: time.Now()}, nil
}

// forget stops the work of a FleetRestore that was deleted or replaced, or that another replica has.
func (r *Reconciler) forget(name string) {
	if state := r.states[name]; state != nil {
		state.stop()
		delete(r.states, name)
		r.metrics.forget(name)
	}
}
