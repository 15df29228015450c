package changealert

import (
	"context"
	"errors"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/providers/lease"
)

// +kubebuilder:rbac:groups=backflow.dev,resources=changealerts,verbs=get;list;watch
// +kubebuilder:rbac:groups=backflow.dev,resources=changealerts/status,verbs=update
// +kubebuilder:rbac:groups=configbutler.ai,resources=gittargets;gitproviders;clusterproviders,verbs=get;list;watch

const (
	// recheckInterval is how soon an alert notices what nothing enqueues it for, such as a fetch that failed.
	recheckInterval = 10 * time.Second
	// maxReads is how many branches are read at once, so that alerts leave processor time to the mirrors.
	maxReads = 2
)

// Reconciler schedules the reads and the deliveries of each ChangeAlert. Both run as background jobs.
type Reconciler struct {
	Client      client.Reader
	Secrets     *secrets.Reader
	Status      *status.Writer
	Events      events.EventRecorder
	Queue       *queue.Queue
	Coordinator *lease.Coordinator
	Branches    *branches.Set
	// SinkHosts are the hosts that sinks may reach.
	SinkHosts sink.Hosts
	// Sensitive are the types, besides the well-known ones, whose content is never put into words.
	Sensitive catalog.Names
	// UIURL is where people reach the page. Without it, messages link only to the Git host.
	UIURL string
	// Attribution is true if commits name the users who made the changes.
	Attribution bool

	// states needs no lock, because the controller has one worker.
	states map[types.NamespacedName]*alertState
	// reads has an element for each read that is under way.
	reads   chan struct{}
	metrics *metrics
}

// SetupWithManager registers the controller, its index and its metrics.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	r.states = map[types.NamespacedName]*alertState{}
	r.reads = make(chan struct{}, maxReads)
	r.metrics = newMetrics()
	indexErr := index.Add(ctx, mgr.GetFieldIndexer(), &fleetapi.ChangeAlert{}, index.Secret, secretsOf)
	if err := errors.Join(indexErr, r.metrics.register()); err != nil {
		return err
	}
	all := &fleetapi.ChangeAlertList{}
	inNamespace := handler.EnqueueRequestsFromMapFunc(r.enqueueNamespace)
	return ctrl.NewControllerManagedBy(mgr).
		For(&fleetapi.ChangeAlert{}).
		Watches(&api.GitTarget{}, inNamespace).
		Watches(&api.GitProvider{}, inNamespace).
		Watches(&api.ClusterProvider{}, inNamespace).
		Watches(index.Metadata("Secret"), index.EnqueueReferrers(r.Client, all, index.Secret)).
		WatchesRawSource(r.Queue.Source(r.Client, all)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 1}).
		Complete(queue.IgnoreShutdown(r))
}

func secretsOf(alert *fleetapi.ChangeAlert) []string {
	return sinks.SecretKeys(alert.Namespace, alert.Spec.Sinks)
}

// enqueueNamespace enqueues the alerts in an object's namespace, or all if it has none. It goes through the queue,
// whose delay joins the updates of many targets.
func (r *Reconciler) enqueueNamespace(ctx context.Context, changed client.Object) []ctrl.Request {
	inNamespace := client.InNamespace(changed.GetNamespace())
	for _, request := range index.Requests(ctx, r.Client, &fleetapi.ChangeAlertList{}, inNamespace) {
		r.Queue.Add(request.NamespacedName)
	}
	return nil
}

// Reconcile collects the results of an alert's finished jobs, and starts the jobs that are due.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	key := req.NamespacedName
	alert := &fleetapi.ChangeAlert{}
	err := r.Client.Get(ctx, key, alert)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	if err != nil || alert.DeletionTimestamp != nil || !r.Coordinator.Leads() {
		r.forget(key)
		return ctrl.Result{}, nil
	}

	report := status.NewReport(alert, readyMessage(alert.Spec.Authors, r.Attribution))
	if alert.Spec.Suspend {
		r.forget(key)
		alert.Status.Targets, alert.Status.Position, alert.Status.Sinks = 0, "", nil
		report.SetDefaultReady(status.False(meta.SuspendedReason, "spec.suspend is set, so nothing is sent"))
		return ctrl.Result{}, r.Status.Write(ctx, report)
	}
	selected, err := r.selectTargets(ctx, alert)
	if problem, isInvalid := errors.AsType[status.Finding](err); isInvalid {
		// The position stays, so what changes until the spec is corrected is sent then.
		r.forget(key)
		alert.Status.Targets = 0
		report.Add(problem)
		return ctrl.Result{}, r.Status.Write(ctx, report)
	}
	if err != nil {
		return ctrl.Result{}, err
	}

	state := r.stateOf(alert)
	state.update(alert, selected, time.Now())
	r.follow(ctx, alert, state, selected)
	next := r.deliver(ctx, alert, state, time.Now().Add(recheckInterval))
	reportState(alert, report, state, selected, time.Now())
	r.metrics.setWaiting(key, state.sinks)
	if err := r.Status.Write(ctx, report); err != nil {
		return ctrl.Result{}, err
	}
	// A time that has just passed still needs its reconcile, and a delay of zero would ask for none.
	return ctrl.Result{RequeueAfter: max(time.Until(next), queue.Delay)}, nil
}

func (r *Reconciler) stateOf(alert *fleetapi.ChangeAlert) *alertState {
	key := client.ObjectKeyFromObject(alert)
	if state := r.states[key]; state == nil || state.uid != alert.UID {
		r.forget(key)
		r.states[key] = newAlertState(alert, func(after time.Duration) {
			r.Queue.AddAfter(key, max(after, queue.Delay))
		})
	}
	return r.states[key]
}

// forget cancels the jobs of an alert that does not run here, and lets go of its branches.
func (r *Reconciler) forget(key types.NamespacedName) {
	if state := r.states[key]; state != nil {
		state.close()
		r.metrics.setWaiting(key, nil)
		delete(r.states, key)
	}
}
