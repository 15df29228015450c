package restore

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// errGone does not wrap the server's "not found", which would be tried again.
var errGone = errors.New("it was deleted since the plan was made; restore it again")

// update makes a step's change in its live object.
func (w writer) update(ctx context.Context, t *task) error {
	return w.makeChange(ctx, t, t.Theirs.Raw, t.change, manager{})
}

// makeChange sends the whole object, because a server-side apply cannot remove another manager's field, and refuses a
// list with a repeated key. If the object has changed since it was read, the change is made in the new version. The
// fields go to defaultApplier if the object has no applier of its own.
func (w writer) makeChange(
	ctx context.Context, t *task, live *unstructured.Unstructured, c change, defaultApplier manager,
) error {
	var written *unstructured.Unstructured
	stale := false
	err := retryWhile(ctx, isTransient, func() (err error) {
		if stale {
			fresh, err := w.readAgain(ctx, t, live)
			if err != nil {
				return err
			}
			live = fresh
		}
		stale = true
		written, err = w.put(ctx, t, live, c)
		return err
	})
	if err != nil {
		return err
	}
	t.UID = written.GetUID()
	h := planHandover(live, c)
	if h.applier == (manager{}) {
		h.applier = defaultApplier
	}
	return w.handOver(ctx, t, written, h)
}

func (w writer) readAgain(
	ctx context.Context, t *task, old *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	live, err := w.client(t).Get(ctx, t.ID.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && (live.GetUID() != old.GetUID() || isDeleting(live)) {
		return nil, errGone
	}
	return live, err
}

func isDeleting(obj metav1.Object) bool { return obj.GetDeletionTimestamp() != nil }

func (w writer) put(
	ctx context.Context, t *task, live *unstructured.Unstructured, c change,
) (*unstructured.Unstructured, error) {
	request, err := updateRequest(live, c, t.isSensitive())
	if err != nil {
		return nil, err
	}
	return w.write(t, request, func(dryRun []string) (*unstructured.Unstructured, error) {
		return w.client(t).Update(ctx, request, metav1.UpdateOptions{
			DryRun: dryRun, FieldManager: manifest.RestoreManager, FieldValidation: metav1.FieldValidationStrict,
		})
	})
}
