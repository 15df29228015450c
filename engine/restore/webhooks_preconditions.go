package restore

import (
	"context"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// admissionDelay is how long the API servers may take to use a new webhook, CA or endpoint that one of them has in its
// cache. They do not say when they do, and a request that passes does not say which webhooks saw it.
const admissionDelay = 2 * time.Second

// precondition is something that custom resources wait for, where a request would not tell that it is too early.
type precondition struct {
	// awaited completes "waiting for".
	awaited   string
	appliesTo func(*Step) bool
	isMet     func(context.Context) bool
}

func (r run) dropMetPreconditions(ctx context.Context) {
	before := len(r.retries.preconditions)
	r.retries.preconditions = slices.DeleteFunc(r.retries.preconditions, func(p precondition) bool {
		return p.isMet(ctx)
	})
	if len(r.retries.preconditions) < before {
		pause(ctx, admissionDelay)
	}
}

// addCAPreconditions is for the CRDs that are not served until a controller has replaced a placeholder for their CA.
func (r run) addCAPreconditions(definitions []*task) {
	for _, crd := range definitions {
		if !crd.awaitsCA {
			continue
		}
		r.retries.preconditions = append(r.retries.preconditions, precondition{
			awaited:   "the caBundle of the CRD " + crd.ID.Name,
			appliesTo: func(s *Step) bool { return dependsOn(s, crd.ID) },
			isMet: func(ctx context.Context) bool {
				current, err := r.client(crd).Get(ctx, crd.ID.Name, metav1.GetOptions{})
				return err == nil && isEstablished(current.Object)
			},
		})
	}
}

// awaitWebhooks gives the API servers time to use the webhooks that custom resources are about to meet. A webhook
// that fails open lets them pass until it runs, so it becomes a precondition.
func (r run) awaitWebhooks(ctx context.Context, configurations []*task) {
	admitted := slices.Concat(r.stepsIn(stageAdmitted), r.stepsIn(stageAdmittedLast))
	admitted = slices.DeleteFunc(admitted, func(s *Step) bool { return s.stage < configurations[0].stage })
	isUsed := false
	for _, t := range configurations {
		for _, hook := range webhooksOf(t.Step) {
			if !slices.ContainsFunc(admitted, hook.isOperatorOf) {
				continue
			}
			isUsed = true
			r.awaitCached(ctx, t)
			if !hook.failsClosed() {
				r.retries.preconditions = append(r.retries.preconditions, r.preconditionOf(t, hook))
			}
		}
	}
	if isUsed {
		pause(ctx, admissionDelay)
	}
}

// awaitCached waits until the API server's cache, from which it learns of webhooks, has a configuration as it is now.
// That is the step in which a busy server falls behind. If the server does not tell, only admissionDelay is left.
func (r run) awaitCached(ctx context.Context, configuration *task) {
	client, name := r.client(configuration), configuration.ID.Name
	_ = retryWhile(ctx, isBusy, func() error {
		stored, err := client.Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			// A request with a version is answered from the cache, once that has got so far.
			_, err = client.Get(ctx, name, metav1.GetOptions{ResourceVersion: stored.GetResourceVersion()})
		}
		return err
	})
}

func (r run) preconditionOf(configuration *task, hook webhook) precondition {
	b, start := r.backendOf(hook), time.Now()
	return precondition{
		awaited:   "the webhook " + hook.Name,
		appliesTo: hook.isOperatorOf,
		isMet: func(ctx context.Context) bool {
			if !r.hasRequestedCA(ctx, configuration, hook.Name) {
				return false
			}
			if b == nil {
				return true
			}
			pods, err := listPods(ctx, r.cluster, b.workload.Namespace, b.selector)
			return slices.ContainsFunc(pods, isPodReady) || r.cannotExpectPods(ctx, b, start, err)
		},
	}
}

// hasRequestedCA is true for a webhook that asks no injector for a CA.
func (r run) hasRequestedCA(ctx context.Context, configuration *task, name string) bool {
	if manifest.RequestedCAs(contentOf(configuration.Ours)).Manager == "" {
		return true
	}
	// The CA counts only once it is in the API server's cache.
	current, err := r.client(configuration).Get(ctx, configuration.ID.Name, metav1.GetOptions{ResourceVersion: "0"})
	lacksCA := func(hook admissionv1.ValidatingWebhook) bool {
		return hook.Name == name && len(hook.ClientConfig.CABundle) == 0
	}
	return err == nil && !slices.ContainsFunc(webhooksIn(current.Object), lacksCA)
}

// pause ends early if the context does.
func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
