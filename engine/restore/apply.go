package restore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

const (
	fieldManager = "backflow-restore"
	// settleTime is how long a new CRD may take to be served, and a replaced object to go.
	settleTime = time.Minute
)

// Apply takes each step that has no Err, and sets that of one that fails. It calls
// done, from any goroutine, after each.
func (p *Plan) Apply(ctx context.Context, done func()) {
	for rest := p.Steps; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(s *Step) bool { return s.stage != rest[0].stage })
		if end < 0 {
			end = len(rest)
		}
		var stage errgroup.Group
		stage.SetLimit(concurrency)
		for _, s := range rest[:end] {
			stage.Go(func() error {
				defer done()
				if s.Err == nil {
					s.Err = s.explain(p.take(ctx, s))
				}
				return nil
			})
		}
		_ = stage.Wait()
		rest = rest[end:]
	}
}

func (p *Plan) take(ctx context.Context, s *Step) error {
	if s.Action != Delete && p.lacksPrerequisite(s) {
		return errors.New("its namespace or its CRD could not be made")
	}
	c := p.cluster
	switch s.Action {
	case Delete:
		return c.delete(ctx, s)
	case Update:
		return patiently(ctx, func() error { return c.update(ctx, s) })
	case Replace:
		if err := c.makeWay(ctx, s); err != nil {
			return err
		}
	}
	body, err := s.body().MarshalJSON()
	if err != nil {
		return err
	}
	err = patiently(ctx, func() error {
		// The server spends less on an answer that has only the metadata.
		_, err := c.metadata.Resource(gvrOf(s.typ)).Namespace(s.ID.Namespace).
			Patch(ctx, s.ID.Name, types.ApplyPatchType, body, metav1.PatchOptions{FieldManager: fieldManager, Force: new(true)})
		return err
	})
	if err == nil && isCRD(s.ID) {
		err = c.awaitEstablished(ctx, s.typ, s.ID.Name)
	}
	return err
}

// lacksPrerequisite spares a step the retries that cannot succeed. The first stage has ended by now.
func (p *Plan) lacksPrerequisite(s *Step) bool {
	for _, first := range p.Steps {
		if s.stage == 0 || first.stage > 0 {
			break
		}
		needed := isNamespace(first.ID) && first.ID.Name == s.ID.Namespace || isCRD(first.ID) && first.ID.Name == s.typ.Resource+"."+s.typ.Group
		if needed && first.Action == Create && first.Err != nil {
			return true
		}
	}
	return false
}

// patiently retries what a busy server, or one whose controllers have not caught up, refuses for a moment.
func patiently(ctx context.Context, try func() error) error {
	backoff := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 7}
	return retry.OnError(backoff, func(err error) bool {
		early := apierrors.IsForbidden(err) && (strings.Contains(err.Error(), "error looking up service account") || strings.Contains(err.Error(), "status unknown for quota"))
		return ctx.Err() == nil && (early || apierrors.IsNotFound(err) || apierrors.IsConflict(err) || apierrors.IsTooManyRequests(err) ||
			apierrors.IsServerTimeout(err) || apierrors.IsTimeout(err) || apierrors.IsServiceUnavailable(err) ||
			utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err))
	}, try)
}

func (c *Cluster) delete(ctx context.Context, s *Step) error {
	// The uid keeps this to the very object that the plan listed.
	err := c.resource(s.typ, s.ID.Namespace).Delete(ctx, s.ID.Name, metav1.DeleteOptions{
		Preconditions: metav1.NewUIDPreconditions(s.live.object.UID), PropagationPolicy: new(metav1.DeletePropagationBackground)})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// makeWay deletes an object that is to be replaced, unless its replacement would be refused.
func (c *Cluster) makeWay(ctx context.Context, s *Step) error {
	r := c.resource(s.typ, s.ID.Namespace)
	_, err := r.Create(ctx, s.body(), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict})
	// The old object still has its name, its addresses and its part of a quota.
	if err != nil && !apierrors.IsAlreadyExists(err) && !strings.Contains(err.Error(), "already allocated") && !strings.Contains(err.Error(), "exceeded quota") {
		return err
	}
	if err := c.delete(ctx, s); err != nil {
		return err
	}
	if wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, settleTime, true, func(ctx context.Context) (bool, error) {
		now, err := r.Get(ctx, s.ID.Name, metav1.GetOptions{})
		return apierrors.IsNotFound(err) || err == nil && now.GetUID() != s.live.raw.GetUID(), nil
	}) != nil {
		return errors.New("it was deleted, but its finalizers still hold it; restore it again once it is gone")
	}
	return nil
}

func (c *Cluster) awaitEstablished(ctx context.Context, t *catalog.Type, name string) error {
	if wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, settleTime, true, func(ctx context.Context) (bool, error) {
		crd, err := c.resource(t, "").Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, nil
		}
		status, _ := crd.Object["status"].(manifest.Map)
		conditions, _ := status["conditions"].([]any)
		return slices.ContainsFunc(conditions, func(item any) bool {
			condition, _ := item.(manifest.Map)
			return condition["type"] == "Established" && condition["status"] == "True"
		}), nil
	}) != nil {
		return errors.New("the cluster does not serve it; see its conditions")
	}
	return nil
}

// explain keeps a sensitive object's values, which the server may quote, out of an error.
func (s *Step) explain(err error) error {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !s.sensitive || apierrors.IsForbidden(err) && strings.Contains(err.Error(), " cannot ") {
		return err
	}
	var fields []string
	if details := status.ErrStatus.Details; details != nil {
		for _, cause := range details.Causes {
			fields = append(fields, fmt.Sprintf("%s: %s", cause.Field, cause.Type))
		}
	}
	return fmt.Errorf("the cluster answered %d %s %q; its words are left out, since they may quote a value", status.ErrStatus.Code, status.ErrStatus.Reason, fields)
}

// body is what is applied. Ignored fields keep their live values.
func (s *Step) body() *unstructured.Unstructured {
	content := s.object.content
	if s.Action != Create && len(s.live.ignored) > 0 {
		content = runtime.DeepCopyJSON(content)
		s.live.ignored.Restore(content, s.live.raw.DeepCopy().Object)
	}
	return &unstructured.Unstructured{Object: content}
}
