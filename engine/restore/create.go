package restore

import (
	"context"
	"errors"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// maxHandedOverCreates is the most creates in a plan that each get a handover. That doubles their time, so a larger
// plan creates objects under the name of kubectl apply where it can. That name then owns the defaults too, as after a
// real kubectl apply, and a mirror takes it for the writer.
const maxHandedOverCreates = 500

// create makes an object that the plan found missing.
func (w writer) create(ctx context.Context, t *task) error {
	request := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(t.wanted)}
	h := handover{applier: prepareApplier(request, t.wanted, w.fieldManager, t.isSensitive()), stated: t.wanted}
	fieldManager := manifest.RestoreManager
	// The binding that a claim or a volume is created with must not be the applier's, who would remove it.
	if w.createsAsApplier && h.applier == clientSideKubectl() && !strings.HasPrefix(t.ID.Kind, "PersistentVolume") {
		fieldManager = h.applier.name
	}
	return w.createAndHandOver(ctx, t, request, fieldManager, h)
}

func (w writer) createAndHandOver(
	ctx context.Context, t *task, request *unstructured.Unstructured, fieldManager string, h handover,
) error {
	if err := bindVolume(ctx, w.cluster, t.Step, request); err != nil {
		return err
	}
	var created *unstructured.Unstructured
	err := retryWhile(ctx, isTransient, func() (err error) {
		created, err = w.post(ctx, t, request, fieldManager)
		return err
	})
	switch {
	case apierrors.IsAlreadyExists(err):
		err = w.writeOverExisting(ctx, t, h.applier)
	case err == nil:
		t.UID = created.GetUID()
		err = w.handOver(ctx, t, created, h)
	}
	if !isWritten(err) || !objects.IsCRD(t.ID) {
		return err
	}
	if notServed := w.awaitEstablished(ctx, t); notServed != nil {
		return notServed
	}
	return err
}

// post is no server-side apply, which refuses a list with a repeated key.
func (w writer) post(
	ctx context.Context, t *task, request *unstructured.Unstructured, fieldManager string,
) (*unstructured.Unstructured, error) {
	return w.write(t, request, func(dryRun []string) (*unstructured.Unstructured, error) {
		options := metav1.CreateOptions{
			DryRun: dryRun, FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict,
		}
		if dryRun == nil && fieldManager != manifest.RestoreManager {
			// No handover follows, so nothing else is read of the answer.
			uid, err := w.cluster.CreateForUID(ctx, t.typ, request, options)
			created := &unstructured.Unstructured{}
			created.SetUID(uid)
			return created, err
		}
		return w.client(t).Create(ctx, request, options)
	})
}

// writeOverExisting is for an object that appeared since the plan, as a new namespace's default ServiceAccount does.
// It sets the fields that the plan showed, and leaves the others.
func (w writer) writeOverExisting(ctx context.Context, t *task, applier manager) error {
	live, err := w.client(t).Get(ctx, t.ID.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if isDeleting(live) {
		return errors.New("it is being deleted; restore it once it is gone")
	}
	clean := contentOf(objects.FromRaw(t.typ, live, nil, nil))
	return w.makeChange(ctx, t, live, change{from: restrictTo(clean, t.wanted), to: t.wanted}, applier)
}

func (w writer) awaitEstablished(ctx context.Context, t *task) error {
	isServed := func(ctx context.Context) (bool, error) {
		crd, err := w.client(t).Get(ctx, t.ID.Name, metav1.GetOptions{})
		if err != nil {
			return false, nil
		}
		// The controller that would set the CA may be among the later steps.
		t.awaitsCA = hasInvalidCA(crd.Object)
		return t.awaitsCA || isEstablished(crd.Object), nil
	}
	if err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, waitTimeout, true, isServed); err != nil {
		return errors.New("the cluster does not serve it; see its conditions")
	}
	return nil
}

func isEstablished(crd manifest.Map) bool { return conditionOf(crd, "Established")["status"] == "True" }

func hasInvalidCA(crd manifest.Map) bool {
	return conditionOf(crd, "Established")["reason"] == "InvalidCABundle"
}
