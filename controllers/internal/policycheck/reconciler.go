package policycheck

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/policycheck/notify"
	"github.com/backflow-hub/backflow/controllers/internal/policycheck/source"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
	"github.com/backflow-hub/backflow/controllers/internal/shared/reports"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/providers/lease"
)

const (
	// recheckInterval is how soon a PolicyCheck notices what nothing enqueues it for, such as a fetch that failed.
	recheckInterval = 10 * time.Second
	// joinDelay makes one reconcile of the news of many workers.
	joinDelay = 250 * time.Millisecond
	// restartGrace is how long the status stays as it is after a restart, while the folders are judged again.
	restartGrace = 2 * time.Minute
)

// Reconciler keeps the workers of each PolicyCheck running, and reports what they find.
type Reconciler struct {
	Client      client.Reader
	Secrets     *secrets.Reader
	Status      *status.Writer
	Queue       *queue.Queue
	Coordinator *lease.Coordinator
	Branches    *branches.Set
	Reports     *reports.Store
	Connect     source.Connector
	// HubNamespace holds what the sinks have been told.
	HubNamespace string
	// SinkHosts are the hosts that sinks may reach.
	SinkHosts sink.Hosts
	// Sensitive are the types, besides the well-known ones, whose values no check sees.
	Sensitive catalog.Names
	// UIURL is where people reach the page. Without it, messages have no link.
	UIURL string

	// states needs no lock, because the controller has one worker.
	states         map[types.NamespacedName]*checkState
	changedReports changedReports
	reportWriter   *reportWriter
	turns          turns
	namespaces     map[string]*namespaceTurns
	notify         notify.Options
	metrics        *metrics
}

// Reconcile makes the workers match a PolicyCheck, and passes their outcomes on.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	key := req.NamespacedName
	check := &fleetapi.PolicyCheck{}
	err := r.Client.Get(ctx, key, check)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	isGone := err != nil || check.DeletionTimestamp != nil
	if isGone || !r.Coordinator.Leads() {
		r.changedReports.take(key)
		if hasRun := r.forget(key); hasRun && err != nil {
			go r.deleteReports(ctx, key)
		}
		return ctrl.Result{}, nil
	}

	state := r.stateOf(ctx, check)
	problem, err := r.updateWorkers(ctx, check, state)
	if err != nil {
		return ctrl.Result{}, err
	}
	found := summarize(slices.Sorted(maps.Keys(state.specs)), state.progress())
	if problem.Reason == fleetapi.InvalidSelectorReason {
		// A typing error must not clear every finding.
		found.news.Verdicts = nil
	}
	next := job.Earliest(time.Now().Add(recheckInterval), state.notifier.Deliver(ctx, check.Spec.Sinks, found.news))
	next = job.Earliest(next, state.exceptions.NextExpiry(time.Now()))
	if err := r.writeStatus(ctx, check, state, found, problem); err != nil {
		return ctrl.Result{}, err
	}
	// A time that has just passed still needs its reconcile, and a delay of zero would ask for none.
	return ctrl.Result{RequeueAfter: max(time.Until(next), queue.Delay)}, nil
}

// updateWorkers returns the first problem of the spec, which is zero if it has none.
func (r *Reconciler) updateWorkers(
	ctx context.Context, check *fleetapi.PolicyCheck, state *checkState,
) (status.Finding, error) {
	around, aroundErr := r.readSurroundings(ctx, check.Namespace)
	specs, specsErr := r.readChecks(ctx, check)
	if err := errors.Join(aroundErr, specsErr); err != nil {
		return status.Finding{}, err
	}
	targets, selectorErr := decideSelection(check.Spec, around)
	exceptions, exceptionsErr := parseExceptions(check.Spec.Exceptions)
	problem, _ := errors.AsType[status.Finding](cmp.Or(selectorErr, exceptionsErr))

	state.setChecks(specs)
	state.setExceptions(exceptions)
	problem = cmp.Or(problem, state.turns.problem())
	state.setTargets(r.Branches, targets, problem.Message)
	return cmp.Or(problem, state.checks.firstProblem()), nil
}

func (r *Reconciler) writeStatus(
	ctx context.Context, check *fleetapi.PolicyCheck, state *checkState, found summary, problem status.Finding,
) error {
	key, now := client.ObjectKeyFromObject(check), time.Now()
	storeErr := r.tendReports(key, state)
	isStarting := found.pending > 0 || state.checks == nil || errors.Is(storeErr, reports.ErrNotListed)
	if isStarting && check.Status.ObservedGeneration == check.Generation && now.Before(state.quietUntil) {
		return nil
	}
	state.quietUntil = time.Time{}

	report := status.NewReport(check, "objects are checked as they change")
	reportSummary(check, report, found, problem)
	if state.checks == nil {
		report.Add(status.Pending(meta.ProgressingReason, "the checks are being compiled"))
	}
	if state.pruneErr != nil {
		found.reportErrs = append(found.reportErrs, state.pruneErr)
	}
	report.Set(fleetapi.ReportsWrittenCondition, reportsFinding(storeErr, found.reportErrs))
	check.Status.Sinks = state.notifier.Report(report)
	check.Status.ExpiredExceptions = countExpired(*state.exceptions, now)
	check.Status.NextExpiryTime = status.Time(state.exceptions.NextExpiry(now))
	r.metrics.set(key, found, problem != status.Finding{})
	return r.Status.Write(ctx, report)
}

func (r *Reconciler) stateOf(ctx context.Context, check *fleetapi.PolicyCheck) *checkState {
	key := client.ObjectKeyFromObject(check)
	if state := r.states[key]; state != nil && state.group.check.UID == check.UID {
		return state
	}
	r.forget(key)
	enqueue := func() { r.Queue.AddAfter(key, joinDelay) }
	identity := metav1.ObjectMeta{Namespace: check.Namespace, Name: check.Name, UID: check.UID}
	state := &checkState{
		group: &workerGroup{
			check: &fleetapi.PolicyCheck{ObjectMeta: identity}, enqueue: enqueue, turns: r.turnsOf(check.Namespace),
			connect: r.Connect, reports: r.reportWriter, sensitive: r.Sensitive,
		},
		notifier:   notify.NewNotifier(r.notify, check, func() { r.Queue.Add(key) }),
		quietUntil: time.Now().Add(restartGrace),
		branches:   map[branches.Key]*branch{},
	}
	state.ctx, state.stop = context.WithCancel(ctx)
	r.states[key] = state
	return state
}

// turnsOf never forgets a namespace, because a turn that overruns may outlast its PolicyCheck.
func (r *Reconciler) turnsOf(namespace string) *namespaceTurns {
	if r.namespaces[namespace] == nil {
		r.namespaces[namespace] = r.turns.forNamespace()
	}
	return r.namespaces[namespace]
}

// forget stops a PolicyCheck that does not run here, and reports whether it did.
func (r *Reconciler) forget(key types.NamespacedName) bool {
	state := r.states[key]
	if state != nil {
		state.close()
		r.metrics.forget(key)
		delete(r.states, key)
	}
	return state != nil
}
