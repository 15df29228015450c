// Package gittarget reconciles GitTargets. It runs a mirror in the engine for each target that may write its
// folder, and reports how the mirror is doing.
//
// A reconcile takes these steps:
//
//  1. Admit the target: check its spec against its providers and GitRestrictions (admission.go, max_targets.go).
//  2. Decide whether it owns its folder (ownership.go), and whether the source is the same cluster (identity.go).
//  3. Check that its objects fit in its namespace's maxObjects (max_objects.go).
//  4. Load its encryption (package encryption), and compile its rules (package rules).
//  5. Apply the resulting engine.Spec (spec.go).
//  6. Turn the engine.Status into Events (events.go) and conditions (status.go).
package gittarget

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/gitprovider"
	"github.com/backflow-hub/backflow/controllers/internal/gittarget/encryption"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/queue"
	"github.com/backflow-hub/backflow/controllers/internal/shared/replicas"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restrictions"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/internal/shared/syncmap"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/restriction"
	"github.com/backflow-hub/backflow/internal/rules"
	"github.com/backflow-hub/backflow/providers/lease"
)

// retryInterval is how soon a target that a transient error has stopped is tried again.
const retryInterval = 3 * time.Second

// Reconciler starts, changes and stops the mirror of each GitTarget.
type Reconciler struct {
	Client       client.Reader
	Status       *status.Writer
	Events       events.EventRecorder
	Queue        *queue.Queue
	Coordinator  *lease.Coordinator
	Engine       *engine.Engine
	Repositories *gitprovider.Repositories
	Encryption   *encryption.Loader
	Restrictions *restrictions.Finder
	// States is where the reconciler publishes its results. It then enqueues what refers to the target in each of
	// DependentQueues, whose kinds must have the index index.GitTarget.
	States          *States
	DependentQueues []*queue.Queue
	// Sharding is true if other replicas reconcile targets too.
	Sharding bool

	arrivals     arrivalOrder
	announcers   syncmap.Map[types.NamespacedName, *announcer]
	counts       objectCounts
	objectQuotas syncmap.Map[types.NamespacedName, *objectQuota]
}

// Reconcile makes the engine match one target, and writes the target's status.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	key := req.NamespacedName
	defer r.enqueueDependents(ctx, key)

	target := &api.GitTarget{}
	err := r.Client.Get(ctx, key, target)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	if err != nil || target.DeletionTimestamp != nil {
		r.forget(key)
		return ctrl.Result{}, nil
	}
	if !replicas.OwnsTarget(ctx, r.Client, r.Coordinator, key) {
		// A replica that is only fenced keeps its mirrors, so that they go on collecting changes.
		if !r.Coordinator.Holds(target.Spec.ClusterProviderRef.Name) {
			r.forget(key)
		}
		return ctrl.Result{}, nil
	}

	report := status.NewReport(target, readyMessage(target.Spec))
	target.Status.SensitiveResources = slices.Clone(r.Engine.Sensitive())
	state := &State{}
	err = r.applyMirror(ctx, target, report, state)
	problem, mustStop := errors.AsType[status.Finding](err)
	switch {
	case mustStop:
		r.Engine.Remove(key)
		reportStopped(target, report, problem)
	case errors.Is(err, engine.ErrNotConnected):
		// The engine enqueues the target once it has identified the cluster.
		return ctrl.Result{}, nil
	case err != nil:
		return ctrl.Result{}, err
	}
	clearUnusedFields(target)
	state.Ready = report.Ready()
	r.States.Set(key, state)
	return ctrl.Result{}, r.Status.WriteThrottled(ctx, report, r.Queue)
}

// applyMirror starts or updates a target's mirror, and records what it finds in report and state.
// The error is a finding if the mirror must not run.
func (r *Reconciler) applyMirror(
	ctx context.Context,
	target *api.GitTarget,
	report *status.Report,
	state *State,
) error {
	key := client.ObjectKeyFromObject(target)
	// This comes first because it reads the last Validated condition, which reportValidation replaces.
	adopt := shouldAdoptFolder(target)
	admitted, identity, err := r.validate(ctx, target)
	var limit *objectLimit
	if err == nil {
		limit, err = r.checkMaxObjects(ctx, target, admitted)
	} else if errors.As(err, &status.Finding{}) {
		r.releaseObjects(target)
	}
	if err != nil {
		reportValidation(report, admitted, err)
		r.Encryption.Forget(key)
		return err
	}

	sealer, sealerErr := r.Encryption.Sealer(ctx, target, admitted.restrictions)
	if _, refused := errors.AsType[*restriction.Refusal](sealerErr); refused {
		err = restrictions.AsFinding(sealerErr)
		reportValidation(report, admitted, err)
		r.releaseObjects(target)
		return err
	}
	reportValidation(report, admitted, nil)
	// A finding about encryption does not stop the mirror. Without a sealer, only the sensitive types wait.
	problem, isFinding := errors.AsType[status.Finding](sealerErr)
	if isFinding {
		report.Set(api.EncryptionConfiguredCondition, problem)
	}
	running := r.Engine.Mirror(key)
	compiled, err := r.compileRules(ctx, target, admitted.policy, running.Namespaces)
	if err != nil {
		return err
	}
	state.Rules, state.restrictions = compiled.Results, admitted.restrictions
	if sealerErr != nil && !isFinding {
		return r.stopIfRulesChanged(key, state, sealerErr)
	}

	inputs := specInputs{
		target:     target,
		admitted:   admitted,
		identity:   identity,
		repository: r.Repositories.Get(index.GitProviderOf(target)),
		rules:      compiled,
		sealer:     sealer,
		limit:      limit,
		running:    running != nil,
		adopt:      adopt,
	}
	spec, err := buildSpec(inputs)
	if err == nil && running == nil {
		err = r.confirmRestrictions(ctx, target, admitted)
	}
	if err != nil {
		return err
	}
	mirror, err := r.Engine.Apply(ctx, key, spec)
	if err != nil {
		return err
	}

	current := mirror.Status()
	r.recordEvents(ctx, target, current)
	if spec.PullRequests && spec.Settings.NoForge != nil {
		// The mirror runs on, so that an edit is kept even if the applier reverts it before the forge is set.
		report.Set(api.PullRequestsSyncedCondition, noForgeFinding(spec.Settings.NoForge))
	}
	state.Running = true
	state.Watch = current.Watch
	target.Status.LastHandledReconcileAt = spec.Request
	recordIdentity(target, identity, current.Commit.Refusal)
	reportSealedFiles(report, admitted.restrictions, current)
	reportObjects(target, limit, current.Watch, compiled.Results)
	reportMirror(target, report, current, compiled.Results)
	return nil
}

// validate returns a finding if a target may not write its folder. Even then, the admission has the providers that
// passed their checks, so that their conditions can be reported.
func (r *Reconciler) validate(ctx context.Context, target *api.GitTarget) (admission, watch.Identity, error) {
	admitted, err := r.admit(ctx, target)
	if err != nil {
		return admitted, watch.Identity{}, err
	}
	if err := r.checkMaxTargets(ctx, target, admitted.restrictions.MaxTargets()); err != nil {
		return admitted, watch.Identity{}, err
	}
	if err := r.acquireFolder(ctx, target, admitted.provider); err != nil {
		return admitted, watch.Identity{}, err
	}
	identity := r.Engine.Identity(admitted.cluster.Name)
	return admitted, identity, checkIdentity(target, identity)
}

// compileRules lists and compiles the rules that refer to a target. Namespaces returns the labels of the source's
// Namespaces.
func (r *Reconciler) compileRules(
	ctx context.Context,
	target *api.GitTarget,
	policy rules.Policy,
	namespaces func() (map[string]manifest.Labels, error),
) (rules.Compiled, error) {
	key := client.ObjectKeyFromObject(target)
	ofTarget := client.MatchingFields{index.GitTarget: key.String()}
	var watchRules api.WatchRuleList
	if err := r.Client.List(ctx, &watchRules, ofTarget); err != nil {
		return rules.Compiled{}, err
	}
	var clusterRules api.ClusterWatchRuleList
	if err := r.Client.List(ctx, &clusterRules, ofTarget); err != nil {
		return rules.Compiled{}, err
	}
	subject := rules.Target{
		NamespacedName: key,
		Cluster:        target.Spec.ClusterProviderRef.Name,
		Policy:         policy,
		Namespaces:     namespaces,
	}
	return rules.Compile(subject, watchRules.Items, clusterRules.Items), nil
}

// stopIfRulesChanged handles a transient error that keeps newly compiled rules from being applied. If the mirror has
// the same rules and restrictions, it returns the error, and the mirror keeps running. Otherwise it returns a finding,
// which stops the mirror, so that a target whose reconciles keep failing cannot do what has since been forbidden.
func (r *Reconciler) stopIfRulesChanged(key types.NamespacedName, next *State, err error) error {
	if r.States.Get(key).mayStayAsItIs(next.Rules, next.restrictions) {
		return err
	}
	r.Queue.AddAfter(key, retryInterval)
	return status.Retrying(meta.ProgressingWithRetryReason,
		"cannot take up a change to the rules, their access or the GitRestrictions: %v", err)
}

// forget stops the mirror of a target that was deleted, or that another replica has.
func (r *Reconciler) forget(key types.NamespacedName) {
	r.Engine.Remove(key)
	r.Encryption.Forget(key)
	r.forgetObjectQuota(key)
	r.States.Delete(key)
	r.announcers.Delete(key)
}

func (r *Reconciler) enqueueDependents(ctx context.Context, key types.NamespacedName) {
	for _, dependents := range r.DependentQueues {
		dependents.AddReferrers(ctx, index.GitTarget, key.String())
	}
}
