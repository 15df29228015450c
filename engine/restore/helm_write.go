package restore

import (
	"context"
	"fmt"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// helmStorage is the manager of Helm's Secrets. Helm 4 writes them without server-side apply too.
func helmStorage() manager { return manager{helm.FieldManager, metav1.ManagedFieldsOperationUpdate} }

// secretTask returns a task for one of the Secrets of a release's task.
func secretTask(release *task, name string) *task {
	t := new(catalog.Secret())
	id := manifest.ID{Version: t.Version, Kind: t.Kind, Namespace: release.ID.Namespace, Name: name}
	return &task{Step: &Step{Difference: &compare.Difference{ID: id, Sensitive: true}, Action: release.Action, typ: t}}
}

// takeRelease writes a release's Secrets. The new revision comes first, so that a refusal leaves the release as it was.
func (w writer) takeRelease(ctx context.Context, t *task) error {
	if t.release.added != nil {
		if err := w.addRevision(ctx, t); err != nil {
			return err
		}
		// Two revisions are deployed until the rest is done.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
	}
	for _, revision := range t.release.marked {
		if err := w.markRevision(ctx, secretTask(t, revision.name), revision.status); err != nil {
			return fmt.Errorf("marking the Secret %s as %s: %w", revision.name, revision.status, err)
		}
	}
	// The oldest goes first, so that Helm never takes an earlier revision for the latest.
	for _, revision := range t.release.deleted {
		secret := secretTask(t, revision.Metadata.Name)
		secret.Theirs = &objects.Object{Live: revision.Metadata}
		if err := w.delete(ctx, secret); err != nil {
			return err
		}
	}
	return nil
}

func (w writer) addRevision(ctx context.Context, release *task) error {
	record := release.release.added
	content, err := helm.NewSecret(record)
	if err != nil {
		return err
	}
	request := &unstructured.Unstructured{Object: content}
	now := strconv.FormatInt(time.Now().Unix(), 10)
	_ = unstructured.SetNestedField(content, now, "metadata", "labels", "createdAt")
	annotate(request, live.RestoredAnnotation, strconv.Itoa(release.release.restoredNumber))

	t := secretTask(release, request.GetName())
	var created *unstructured.Unstructured
	err = retryWhile(ctx, isTransient, func() (err error) {
		created, err = w.post(ctx, t, request, manifest.RestoreManager)
		return err
	})
	if apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("revision %d was made since the plan; restore again once Helm is done", record.Version)
	}
	if err != nil {
		return err
	}
	release.UID = created.GetUID()
	// Helm replaces its Secrets whole, so an owner that is left on one is in nobody's way.
	_ = w.handOver(ctx, t, created, handover{applier: helmStorage(), stated: content})
	return nil
}

// markRevision sets a status in a Secret's label and in its record. Of a damaged Secret it sets only the label, as Helm
// cannot read that either.
func (w writer) markRevision(ctx context.Context, t *task, status helm.Status) error {
	current, err := w.client(t).Get(ctx, t.ID.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	marked := manifest.Map{"metadata": manifest.Map{"labels": manifest.Map{"status": status.String()}}}
	if secret := helm.ReadSecret(current.Object); secret != nil {
		if record, err := secret.Decode(); err == nil {
			record.Info.Status = status
			encoded, err := helm.NewSecret(record)
			if err != nil {
				return err
			}
			marked["data"] = encoded["data"]
		}
	}
	err = w.makeChange(ctx, t, current, change{from: restrictTo(current.Object, marked), to: marked}, helmStorage())
	if isWritten(err) {
		return nil
	}
	return err
}
