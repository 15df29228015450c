package live

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// renderedField stands for a record's manifest and hooks in what is compared. It is masked like the values.
const renderedField = "rendered"

// compare returns the verdict on a release. Revision numbers do not count, because a restore adds a revision.
func (r *Release) compare() (compare.Difference, error) {
	var ours, theirs []*objects.Object
	if r.document != nil {
		doc, err := r.folderSide()
		if err != nil {
			return compare.Difference{}, err
		}
		o := objects.FromContent(doc)
		o.File, o.Position, o.Sensitive = r.document.File, r.document.Position, true
		ours = append(ours, o)
	}
	if r.isInstalled() {
		o, err := r.clusterSide()
		if err != nil {
			return compare.Difference{}, err
		}
		theirs = append(theirs, o)
	}
	verdict := compare.Difference{ID: r.ID, State: compare.Unchanged}
	for d := range compare.Sets(ours, theirs, compare.Options{}) {
		verdict = d
	}
	verdict.Sensitive = true
	verdict.HasCiphertext = len(ours) > 0 && len(theirs) > 0 && decryptErrOf(r.document) != nil
	if slices.Contains(r.Notes, editedValues) {
		verdict.Cause = editedValues
	}
	if verdict.State == compare.Unchanged && (verdict.HasCiphertext || verdict.Cause != "") {
		verdict.State = compare.Unverified
	}
	return verdict, nil
}

// isInstalled reports whether the cluster has something to compare. The history that an uninstall kept is nothing,
// unless the folder has that too.
func (r *Release) isInstalled() bool {
	switch {
	case r.Installed == nil:
		return false
	case r.Installed.Latest().Status == helm.Uninstalled:
		return r.Record != nil && r.Record.Info.Status == helm.Uninstalled
	}
	return r.document != nil || r.Installed.Record != nil || r.Installed.Err != nil
}

func (r *Release) folderSide() (manifest.Map, error) {
	if r.Record != nil {
		return comparedDocument(r.ID, r.Record, true)
	}
	doc := runtime.DeepCopyJSON(valueOf(r.document))
	delete(doc, helm.ValuesField)
	delete(doc, "sops")
	return withoutRevision(doc), nil
}

// clusterSide has the uid and the labels of the latest revision's Secret, and the creation time of the oldest.
func (r *Release) clusterSide() (*objects.Object, error) {
	installed := r.Installed
	if installed.Err != nil {
		return nil, installed.Err
	}
	doc := manifest.Map{"metadata": manifest.Map{"namespace": r.ID.Namespace, "name": r.ID.Name}}
	if installed.Record != nil {
		var err error
		if doc, err = comparedDocument(r.ID, installed.Record, r.Record != nil || r.document == nil); err != nil {
			return nil, err
		}
	}
	latest, created := installed.Latest(), installed.Revisions[0].Metadata.Created
	_ = unstructured.SetNestedField(doc, latest.Status.String(), "spec", "status")
	if deployed := len(installed.Deployed()); deployed > 1 {
		_ = unstructured.SetNestedField(doc, int64(deployed), "spec", "deployedRevisions")
	}
	raw, t := &unstructured.Unstructured{Object: doc}, new(catalog.HelmRelease())
	raw.SetGroupVersionKind(t.GroupVersionKind())
	raw.SetUID(types.UID(latest.Metadata.UID))
	raw.SetCreationTimestamp(metav1.NewTime(time.Unix(created, 0)))
	o := objects.FromRaw(t, raw, nil, nil)
	o.Live.Labels = latest.Metadata.Labels
	return o, nil
}

// comparedDocument returns what counts of a record. The values and what was rendered count only if it is whole.
func comparedDocument(id manifest.ID, record *helm.Record, whole bool) (manifest.Map, error) {
	doc := helm.DocumentWithoutValues(record)
	if whole {
		var err error
		if doc, err = helm.Document(record); err != nil {
			return nil, err
		}
		doc[renderedField] = renderedChecksum(record)
	}
	(&unstructured.Unstructured{Object: doc}).SetNamespace(id.Namespace)
	manifest.Clean(doc)
	return withoutRevision(doc), nil
}

func withoutRevision(doc manifest.Map) manifest.Map {
	unstructured.RemoveNestedField(doc, "spec", "revision")
	unstructured.RemoveNestedField(doc, "spec", "rollbackTo")
	return doc
}

// renderedChecksum tells two revisions apart that have the same chart version and values.
func renderedChecksum(record *helm.Record) string {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q", record.Manifest)
	for _, hook := range record.Hooks {
		if hook != nil {
			_, _ = fmt.Fprintf(sum, "%q%q", hook.Events, hook.Manifest)
		}
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}
