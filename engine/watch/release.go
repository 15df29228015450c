package watch

import (
	"cmp"

	kwatch "k8s.io/apimachinery/pkg/watch"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
)

func isReleaseType(t *catalog.Type) bool { return *t == catalog.HelmRelease() }

// release is what a cache keeps of a Helm release. It has nothing of the older revisions but their count, and it
// never changes once made.
type release struct {
	// The history's Secrets are without their records.
	helm.History
	object *manifest.Object
	// parts are those of the latest revision, or nil.
	parts *helm.Parts
}

// newRelease decodes the records that matter. Old is the release before, or nil.
func newRelease(history helm.History, old *release) *release {
	r := &release{History: history.WithoutRecords()}
	if old != nil && history.Latest == old.Latest {
		r.parts = old.parts
	} else if record, err := history.Latest.Decode(); err == nil {
		r.parts = helm.PartsOf(record)
	}
	// While an operation is under way, Helm writes to the revision before it too.
	if old != nil && (history.Latest.InProgress() || history.Decisive == old.Decisive) {
		r.object = old.object
		return r
	}
	r.object = history.Object()
	if old != nil && r.object.IsUndecided() {
		r.object = old.object
	}
	return r
}

// historyAfter returns a release's history after an event of one of its Secrets. Known is false if the event brings
// an older revision to the fore, so that the Secrets have to be listed. The release is nil if it had no Secret.
func (r *release) historyAfter(event kwatch.EventType, s *helm.Secret) (history helm.History, known bool) {
	if r == nil {
		if event != kwatch.Deleted {
			history.Add(s)
		}
		return history, true
	}
	history = r.History
	isDecisive := history.Decisive != nil && history.Decisive.Number == s.Number
	switch {
	case event == kwatch.Deleted && history.Count == 1:
		return helm.History{}, true
	case event == kwatch.Deleted:
		history.Count--
		return history, r.lastStateOf(s) == nil
	case isDecisive && s.Status.IsPending():
		return history, false
	}
	history.Add(s)
	if event == kwatch.Modified {
		history.Count--
	}
	return history, true
}

// lastStateOf returns the metadata that a Secret had before, if the release keeps that. The release may be nil.
func (r *release) lastStateOf(s *helm.Secret) *manifest.Object {
	if r == nil {
		return nil
	}
	for _, kept := range []*helm.Secret{r.Latest, r.Decisive} {
		if kept != nil && kept.Number == s.Number {
			return kept.Metadata
		}
	}
	return nil
}

// sameSecrets reports whether two releases were made from the same Secrets, as far as they keep them.
func (r *release) sameSecrets(other *release) bool {
	version := func(s *helm.Secret) string { return s.Metadata.ResourceVersion }
	return r.Count == other.Count && version(r.Latest) == version(other.Latest) &&
		version(cmp.Or(r.Decisive, r.Latest)) == version(cmp.Or(other.Decisive, other.Latest))
}

// withoutContent returns a HelmRelease that has only the metadata of one of its Secrets.
func withoutContent(s *helm.Secret) *manifest.Object {
	return manifest.NewDerived(new(catalog.HelmRelease()), s.Name, nil, manifest.Derived{Secret: s.Metadata})
}
