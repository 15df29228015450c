package watch

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	kwatch "k8s.io/apimachinery/pkg/watch"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch/internal/apiclient"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

// releaseRecorder describes each call in a few words.
type releaseRecorder struct{ calls, managers []string }

func (r *releaseRecorder) Change(c Change) {
	kind := strings.TrimPrefix(c.Object.Type.Kind, "HelmRelease")
	_, number, _ := helm.ParseSecretName(c.Cause.Object.Name)
	r.calls = append(r.calls, fmt.Sprintf("%s%s by v%d", c.Op, kind, number))
	r.managers = append(r.managers, c.Manager)
}

func (r *releaseRecorder) Snapshot(s Snapshot) {
	for _, l := range s.Listed {
		r.calls = append(r.calls, fmt.Sprintf("%s: %d selected, others %v", s.Type.Kind, len(l.Selected), l.Others))
	}
}

func (r *releaseRecorder) Release(s ReleaseState) {
	r.calls = append(r.calls, strings.TrimSpace(fmt.Sprintf("v%d %s", s.Revision, s.Status)))
}

// releaseWatch gives the events of the release shop/api to a stream that does not run.
type releaseWatch struct {
	*releaseRecorder
	t       *testing.T
	stream  *stream
	sub     *Subscription
	exists  map[int]bool
	version int
}

func newReleaseWatch(t *testing.T, fs filters) *releaseWatch {
	inf := newInformer(catalog.HelmRelease())
	inf.caches["shop"] = newCache(inf.typ)
	inf.caches["shop"].resourceVersion = "1"
	w := &releaseWatch{releaseRecorder: &releaseRecorder{}, t: t, exists: map[int]bool{}, version: 1}
	w.sub, _ = subscribeTo(inf, &selection{filters: fs, synced: true})
	w.sub.sink = w.releaseRecorder
	w.stream = &stream{source: w.sub.source, informer: inf, ctx: t.Context()}
	return w
}

// write takes steps such as "2=deployed" and "1=gone", and returns the calls that they made.
func (w *releaseWatch) write(steps string) string {
	w.calls = nil
	for _, step := range strings.Fields(steps) {
		revision, status, _ := strings.Cut(step, "=")
		number, _ := strconv.Atoi(revision)
		event := apiclient.Event{Type: kwatch.Added}
		if status == "gone" {
			event.Type = kwatch.Deleted
		} else if w.exists[number] {
			event.Type = kwatch.Modified
		}
		w.exists[number] = status != "gone"
		w.version++
		release := helmtest.Release{Spec: helm.Spec{Revision: number, Status: helm.Status(status)}}
		// Helm encodes the record anew with each write, so its bytes may change.
		release.Manifest = strconv.Itoa(w.version)
		event.Object = release.Secret(w.t)
		(&unstructured.Unstructured{Object: event.Object}).SetResourceVersion(strconv.Itoa(w.version))
		if err := w.stream.handleReleaseEvent(event); err != nil {
			w.t.Fatal(err)
		}
	}
	return strings.Join(w.calls, ", ")
}

func TestWhatASinkSeesOfHelmsOperations(t *testing.T) {
	const installed = "1=pending-install 1=deployed "
	for name, c := range map[string]struct{ before, steps, want string }{
		"install": {"", installed, "v1 pending-install, CREATERecord by v1, CREATE by v1, v1 deployed"},
		"upgrade": {
			installed, "2=pending-upgrade 1=superseded 2=deployed",
			"v2 pending-upgrade, UPDATERecord by v2, UPDATE by v2, v2 deployed",
		},
		"a failed upgrade": {
			installed, "2=pending-upgrade 1=deployed 2=failed",
			"v2 pending-upgrade, UPDATERecord by v2, UPDATE by v2, v2 failed",
		},
		"a failed rollback": {
			installed + "2=failed", "3=pending-rollback 2=superseded 3=failed",
			"v3 pending-rollback, UPDATERecord by v3, UPDATE by v3, v3 failed",
		},
		"helm test":          {installed, "1=deployed", "UPDATERecord by v1"},
		"the history is cut": {installed + "1=superseded 2=deployed", "1=gone", ""},
		"uninstall": {
			installed + "2=failed", "2=uninstalling 1=gone 2=gone",
			"v2 uninstalling, DELETERecord by v2, DELETE by v2, v0",
		},
		"uninstall, keeping the history": {
			installed, "1=uninstalling 1=uninstalled 1=gone",
			"v1 uninstalling, DELETERecord by v1, DELETE by v1, v1 uninstalled, v0",
		},
		"install --replace": {
			installed + "1=uninstalled", "1=superseded 2=pending-install 2=deployed",
			"v1 superseded, v2 pending-install, CREATERecord by v2, CREATE by v2, v2 deployed",
		},
		"a damaged record is reported once": {installed, "2=strange", "UPDATE by v2, v2 strange"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newReleaseWatch(t, selectAll(AnyOp))
			w.write(c.before)
			NewWithT(t).Expect(w.write(c.steps)).To(Equal(c.want))
		})
	}
}

func TestHelmHasOneNameAsAFieldManager(t *testing.T) {
	for manager, want := range map[string]string{"Helm": "helm", "helm-controller": "helm-controller"} {
		w := newReleaseWatch(t, selectAll(AnyOp))
		secret := helm.ReadSecret(helmtest.Release{}.Secret(t))
		cause := &Change{Op: Update, Object: secret.Metadata, Manager: manager}
		w.sub.sendDerived(withValues, Change{Op: Update, Object: withoutContent(secret)}, nil, cause)
		NewWithT(t).Expect(w.managers).To(Equal([]string{want}))
	}
}

func TestASinkIsToldNothingOfAReleaseThatItDoesNotSelect(t *testing.T) {
	w := newReleaseWatch(t, selectHot(AnyOp))
	NewWithT(t).Expect(w.write("1=pending-install 1=deployed 1=uninstalling 1=gone")).To(BeEmpty())
}

func TestASnapshotLeavesAPendingReleaseAlone(t *testing.T) {
	g := NewWithT(t)
	w := newReleaseWatch(t, selectAll(AnyOp))
	w.write("1=pending-install")
	w.calls = nil
	w.sub.Resnapshot(nil)
	g.Expect(w.calls).To(Equal([]string{
		"HelmReleaseRecord: 0 selected, others [api]", "HelmRelease: 0 selected, others [api]", "v1 pending-install",
	}))

	w.sub.resolution.valuesWithheld = true
	g.Expect(w.write("1=deployed")).To(Equal("CREATE by v1, v1 deployed"))
}

func TestTheCacheKeepsNoRecordOfAnOlderRevision(t *testing.T) {
	g := NewWithT(t)
	w := newReleaseWatch(t, selectAll(AnyOp))
	w.write("1=deployed 2=pending-upgrade 1=superseded 2=deployed 3=pending-upgrade")
	cache := w.stream.informer.caches["shop"]
	g.Expect(cache.objects).To(HaveLen(1))
	kept := cache.releases["api"]
	g.Expect([]int{kept.Count, kept.Decisive.Number, kept.Latest.Number}).To(Equal([]int{3, 2, 3}))
	for _, secret := range []*helm.Secret{kept.Decisive, kept.Latest} {
		g.Expect(secret.Metadata.YAML()).To(BeEmpty())
		g.Expect(secret.Decode()).Error().To(MatchError(ContainSubstring("missing")))
	}
}

func TestHelmsSecretsAreCachedOnlyWhileSomeSubscriberWantsThem(t *testing.T) {
	g := NewWithT(t)
	secrets := catalog.Secret()
	registry := new(catalog.Discovery).With(catalog.Resource{Type: secrets, Watchable: true}).Registry()
	rule := func(resource string) Rule {
		query := catalog.Query{Resources: []string{resource}, Namespaced: true}
		return Rule{Query: query, Namespaces: []string{"shop"}, Selector: labels.Everything(), Operations: AnyOp}
	}
	withReleases := Spec{Rules: []Rule{rule("*"), rule("helmreleases.backflow.dev")}}
	secret := manifest.New(&secrets, helmtest.Release{}.Secret(t), nil)
	g.Expect(NewSelector(withReleases, registry).Operations(secret)).To(BeZero())

	source := NewSource(nil, func() {})
	source.registry = registry
	source.Subscribe("", &recordingSink{}, nil, func() {}).Update(withReleases)
	inf := source.informers[secrets]
	inf.caches["shop"].objects, inf.caches["shop"].stale = map[string]*manifest.Object{}, false
	source.applyEvent(inf, "shop", secret, false)
	g.Expect(inf.caches["shop"].objects).To(BeEmpty())

	other := source.Subscribe("", &recordingSink{}, nil, func() {})
	other.Update(Spec{Rules: []Rule{rule("*")}})
	g.Expect(inf.caches["shop"].stale).To(BeTrue())
	source.applyEvent(inf, "shop", secret, false)
	g.Expect(inf.caches["shop"].objects).To(HaveLen(1))
	other.Close()
	g.Expect(inf.caches["shop"].objects).To(BeEmpty())
}
