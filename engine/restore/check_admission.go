package restore

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// admissionCheck sends each step as a dry run.
type admissionCheck struct {
	writer
	types   live.Types
	earlier earlierSteps
}

func (f *findings) checkAdmission(ctx context.Context, p *Plan, steps []*Step) {
	check := admissionCheck{newWriter(p.cluster, p.options).asDryRun(), p.comparison.Types, newEarlierSteps(steps)}
	type checked struct {
		*Step
		verdict
	}
	var all []*checked
	for _, s := range steps {
		all = append(all, &checked{Step: s})
	}
	forEach(all, func(c *checked) { c.verdict = check.step(ctx, newTask(c.Step)) })

	hooks := webhooksOf(steps...)
	for _, c := range all {
		f.add(c.verdict, c.ID)
		at := slices.IndexFunc(hooks, func(hook webhook) bool { return hook.isOperatorOf(c.Step) })
		if at >= 0 && c.verdict == (verdict{}) {
			message := fmt.Sprintf("the webhook %s must admit it, and is not restored yet", hooks[at].Name)
			f.add(unchecked(CauseAdmission, message), c.ID)
		}
	}
}

func (a admissionCheck) step(ctx context.Context, t *task) verdict {
	switch {
	case a.types.PendingCRD(t.ID) != nil:
		return unchecked(CauseType, fmt.Sprintf("its CRD %s is not restored yet, so the cluster cannot judge it",
			t.typ.QualifiedName()))
	case a.earlier.creates(manifest.ID{Kind: "Namespace", Name: t.ID.Namespace}):
		return a.stepInNewNamespace(ctx, t)
	}
	return a.earlier.judgeAnswer(t, a.send(ctx, t))
}

// stepInNewNamespace tries an object in namespaces that every cluster has, since the API server looks at nothing in
// one that does not exist. A policy's refusal counts only if both give it, because many forbid the namespace default.
func (a admissionCheck) stepInNewNamespace(ctx context.Context, t *task) verdict {
	isNew := fmt.Sprintf("its namespace %s does not exist yet", t.ID.Namespace)
	// Another namespace's webhooks and audit rules must not see a sensitive object.
	if t.isSensitive() {
		return unchecked(CauseNamespace, isNew+", and a sensitive object is tried in no other")
	}
	err := a.send(ctx, inNamespace(t, metav1.NamespaceDefault))
	switch {
	case err == nil || apierrors.IsAlreadyExists(err):
		return unchecked(CauseNamespace, isNew+"; it passes in default, but its own namespace's policies are not known")
	case isDenied(err) && isDenied(a.send(ctx, inNamespace(t, metav1.NamespacePublic))):
		return problem(CauseAdmission, fmt.Sprintf("%s, but default and kube-public both refuse it: %v", isNew, err))
	case !isDenied(err) && (apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)):
		return a.earlier.judgeAnswer(t, err)
	}
	return unchecked(CauseNamespace, fmt.Sprintf("%s; in default, the cluster answers: %v", isNew, err))
}

func inNamespace(t *task, namespace string) *task {
	difference, step, moved := *t.Difference, *t.Step, *t
	difference.ID.Namespace, step.Difference, moved.Step = namespace, &difference, &step
	moved.wanted = runtime.DeepCopyJSON(t.wanted)
	(&unstructured.Unstructured{Object: moved.wanted}).SetNamespace(namespace)
	return &moved
}

// send returns the API server's answer to a step's dry run.
func (a admissionCheck) send(ctx context.Context, t *task) error {
	switch {
	case t.release != nil && t.release.added != nil:
		return a.addRevision(ctx, t)
	case t.release != nil:
		for _, revision := range t.release.deleted {
			if err := a.sendDelete(ctx, secretTask(t, revision.Metadata.Name)); err != nil {
				return err
			}
		}
		return nil
	case t.Action == Update:
		return a.update(ctx, t)
	case t.Action == Create:
		request := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(t.wanted)}
		prepareApplier(request, t.wanted, a.fieldManager, t.isSensitive())
		return a.sendCreate(ctx, t, request)
	case t.Action == Replace:
		if err := a.sendCreate(ctx, t, replacementOf(t, t.Theirs.Raw)); err != nil && !isBlockedByOriginal(err) {
			return err
		}
	}
	return a.sendDelete(ctx, t)
}

func (a admissionCheck) sendDelete(ctx context.Context, t *task) error {
	return retryWhile(ctx, isBusy, func() error {
		return a.client(t).Delete(ctx, t.ID.Name, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
	})
}

func (a admissionCheck) sendCreate(ctx context.Context, t *task, request *unstructured.Unstructured) error {
	return retryWhile(ctx, isBusy, func() error {
		_, err := a.post(ctx, t, request, manifest.RestoreManager)
		return err
	})
}
