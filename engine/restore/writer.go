package restore

import (
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
)

const (
	// waitTimeout is how long a new CRD may take to be served, and a replaced object to go.
	waitTimeout = time.Minute
	// cleanupTimeout is how long a request may take that must follow another even if the restore is interrupted.
	cleanupTimeout = 15 * time.Second
)

// writer sends the requests of steps.
type writer struct {
	cluster *live.Cluster
	// reason has no Text if none was given.
	reason manifest.RestoreReason
	// fieldManager is Options.FieldManager.
	fieldManager string
	// createsAsApplier saves a create its second request. See maxHandedOverCreates.
	createsAsApplier bool
	dryRun           bool
}

func newWriter(cluster *live.Cluster, options Options) writer {
	now := time.Now().UTC().Format(time.RFC3339Nano)
	reason := manifest.RestoreReason{Text: strings.TrimSpace(options.Reason), Time: now}
	return writer{cluster: cluster, reason: reason, fieldManager: options.FieldManager}
}

func (w writer) asDryRun() writer {
	w.dryRun = true
	return w
}

func (w writer) client(t *task) dynamic.ResourceInterface {
	return w.cluster.Resource(t.typ, t.ID.Namespace)
}

// retryWhile repeats a request for about 8 s while its error is one that may pass.
func retryWhile(ctx context.Context, mayPass func(error) bool, request func() error) error {
	backoff := wait.Backoff{Duration: 15 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 10}
	return retry.OnError(backoff, func(err error) bool { return ctx.Err() == nil && mayPass(err) }, request)
}

// sendFunc sends one request, with the dryRun option that it is given.
type sendFunc func(dryRun []string) (*unstructured.Unstructured, error)

// write puts the reason on a request, and has it sent.
func (w writer) write(t *task, request *unstructured.Unstructured, send sendFunc) (*unstructured.Unstructured, error) {
	dryRun := []string{metav1.DryRunAll}
	reason := w.reason
	hasReason := reason.Text != "" && annotate(request, manifest.RestoreAnnotation, encodeReason(reason))
	if w.dryRun {
		return send(dryRun)
	}
	if hasReason && !t.isSensitive() {
		// Only the server knows what the object will be. If it does not say, the real request will tell why.
		if result, err := send(dryRun); err == nil {
			reason.Checksum = manifest.New(t.typ, result.Object, nil).Checksum()
			annotate(request, manifest.RestoreAnnotation, encodeReason(reason))
		}
	}
	return send(nil)
}

// handoverError says that an object was written, but that its fields still belong to the restore.
type handoverError struct{ cause error }

func (e handoverError) Error() string {
	return fmt.Sprintf("it is restored, but %s still owns fields of it, so the next apply may conflict: %v",
		manifest.RestoreManager, e.cause)
}

// handOver takes the fields of an object that was just written from the restore. A mirror makes no commit of that.
func (w writer) handOver(ctx context.Context, t *task, written *unstructured.Unstructured, h handover) error {
	if w.dryRun || !h.isNeeded(written.GetManagedFields()) {
		return nil
	}
	// A second restore would find no difference, and leave the owner there.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if h.applier == (manager{}) && needsOwner(t, written, h) {
		h.applier = serverSide("kubectl")
	}
	h = h.asRendered(t, written)
	var current metav1.Object = written
	err := retryWhile(ctx, isTransient, func() (err error) {
		if current == nil {
			current, err = w.cluster.Metadata(t.typ, t.ID.Namespace).Get(ctx, t.ID.Name, metav1.GetOptions{})
		}
		if err == nil && current.GetUID() == written.GetUID() {
			err = w.patchManagedFields(ctx, t, current, h)
		}
		current = nil
		if apierrors.IsNotFound(err) {
			return nil
		}
		return err
	})
	if err != nil {
		return handoverError{redact(err, t.isSensitive())}
	}
	return nil
}

// needsOwner reports whether the mirror would see another object if the written fields had no owner. It takes a
// nodePort that nobody owns for an allocated one, for example.
func needsOwner(t *task, written *unstructured.Unstructured, h handover) bool {
	unowned := written.DeepCopy()
	unowned.SetManagedFields(h.managedFields(written.GetManagedFields()))
	before, after := manifest.New(t.typ, written.DeepCopy().Object, nil), manifest.New(t.typ, unowned.Object, nil)
	return !before.WithoutWrittenAs().Same(after.WithoutWrittenAs()) || before.Origin != after.Origin
}

func (w writer) patchManagedFields(ctx context.Context, t *task, current metav1.Object, h handover) error {
	entries := current.GetManagedFields()
	if !h.isNeeded(entries) {
		return nil
	}
	patch, err := json.Marshal(manifest.Map{"metadata": manifest.Map{
		"resourceVersion": current.GetResourceVersion(),
		"managedFields":   h.managedFields(entries),
	}})
	if err != nil {
		return err
	}
	// The patch changes no field, so its manager gains none. The name lets attribution account for the applier's entry.
	options := metav1.PatchOptions{FieldManager: h.applier.name}
	_, err = w.cluster.Metadata(t.typ, t.ID.Namespace).Patch(ctx, t.ID.Name, types.MergePatchType, patch, options)
	return err
}
