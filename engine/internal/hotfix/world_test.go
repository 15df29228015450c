package hotfix_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/managedfields/managedfieldstest"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/gittest"
	"github.com/backflow-hub/backflow/engine/internal/hotfix"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

const (
	flux   = "kustomize-controller"
	window = 5 * time.Second
)

// world is a writer with one target, a remote in memory, and objects whose managedFields come from the API server's
// own field manager. Its clock is synctest's.
type world struct {
	*WithT
	t      *testing.T
	remote *gittest.Server
	writer *commit.Writer
	// target is nil while no hub runs.
	target  *commit.Target
	options commit.TargetOptions
	config  folder.Config
	prune   commit.Prune
	// user is who audit events name.
	user string
	// listing is true while a snapshot has more types to come.
	listing atomic.Bool

	types   map[string]*catalog.Type
	objects map[manifest.ID]*unstructured.Unstructured
	version int
}

func inWorld(t *testing.T, files gittest.Files, test func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{
			WithT:   NewWithT(t),
			t:       t,
			remote:  gittest.NewServer(t),
			writer:  commit.NewWriter("main", commit.Options{MaxBacklog: 1 << 20}),
			options: commit.TargetOptions{Name: "live", Path: "app", Applier: hotfix.Flux, Notify: func() {}},
			config:  folder.Config{Sensitive: catalog.Sensitive()},
			prune:   commit.PruneOnEvent,
			types:   map[string]*catalog.Type{},
			objects: map[manifest.ID]*unstructured.Unstructured{},
		}
		w.options.Listing = w.listing.Load
		committer := git.Person{Name: "Backflow", Email: "backflow@example.com"}
		w.writer.Configure(commit.Settings{Remote: w.remote.Connect(), Committer: committer, Window: window})
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go w.writer.Run(ctx, nil)
		w.commit(files)
		test(w)
		if w.target != nil {
			w.target.Close()
		}
	})
}

// wait lets some time pass, and the writer finish what is due by then.
func (w *world) wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// settle waits until open windows have become commits.
func (w *world) settle() { w.wait(window + time.Second) }

// commit is a person's.
func (w *world) commit(files gittest.Files) {
	w.wait(2 * time.Second)
	w.remote.Commit("main", files)
	w.wait(2 * time.Second)
}

// start opens the target, and gives it a snapshot.
func (w *world) start() {
	w.target = w.writer.Open(w.options)
	w.target.Configure(w.config, w.prune)
	w.snapshot()
}

func (w *world) snapshot() {
	listings := map[*catalog.Type]map[string]*watch.Listing{}
	for _, live := range w.objects {
		obj := w.clean(live)
		if listings[obj.Type] == nil {
			listings[obj.Type] = map[string]*watch.Listing{}
		}
		first := &watch.Listing{Namespace: obj.Namespace, First: w.options.Resume == nil, Operations: watch.Delete}
		listing := cmp.Or(listings[obj.Type][obj.Namespace], first)
		listing.Selected = append(listing.Selected, obj)
		listings[obj.Type][obj.Namespace] = listing
	}
	// Each type has a list of its own, and the writer runs between them. Deployments come before ConfigMaps, so that
	// an edited Deployment arrives before the objects that it is compared with.
	w.listing.Store(true)
	lastKindFirst := func(a, b *catalog.Type) int { return cmp.Compare(b.Kind, a.Kind) }
	for _, t := range slices.SortedFunc(maps.Keys(listings), lastKindFirst) {
		snapshot := watch.Snapshot{Type: t}
		for _, listing := range listings[t] {
			snapshot.Listed = append(snapshot.Listed, *listing)
		}
		w.target.Snapshot(snapshot)
		synctest.Wait()
	}
	w.listing.Store(false)
	w.settle()
}

// stop closes the target, and keeps its checkpoint for the next start.
func (w *world) stop() {
	w.t.Helper()
	w.settle()
	state, reached := w.target.ResumeState(w.target.Mark(), false)
	w.Expect(reached).To(BeTrue())
	stored, err := json.Marshal(state)
	w.Expect(err).NotTo(HaveOccurred())
	w.options.Resume = &commit.ResumeState{}
	w.Expect(json.Unmarshal(stored, w.options.Resume)).To(Succeed())
	w.target.Close()
	w.target = nil
}

func (w *world) clean(live *unstructured.Unstructured) *manifest.Object {
	if live == nil {
		return nil
	}
	gvk := live.GroupVersionKind()
	if w.types[gvk.Kind] == nil {
		w.types[gvk.Kind] = &catalog.Type{
			Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind, Resource: strings.ToLower(gvk.Kind) + "s",
			Namespaced: live.GetNamespace() != "",
		}
	}
	return manifest.New(w.types[gvk.Kind], live.DeepCopy().Object, []string{manifest.AllManagers})
}

func (w *world) decode(text string) (*unstructured.Unstructured, manifest.ID) {
	w.t.Helper()
	doc, err := manifest.Decode(text)
	w.Expect(err).NotTo(HaveOccurred())
	id, _ := manifest.Identify(doc)
	id.Version = ""
	return &unstructured.Unstructured{Object: doc}, id
}

type fieldManagerCall func(*managedfields.FieldManager, runtime.Object) (runtime.Object, error)

func (w *world) write(id manifest.ID, wanted *unstructured.Unstructured, call fieldManagerCall) {
	w.t.Helper()
	gvk := wanted.GroupVersionKind()
	old := w.objects[id]
	current := &unstructured.Unstructured{}
	current.SetGroupVersionKind(gvk)
	if old != nil {
		current = old.DeepCopy()
	}
	converter := applyconfigurations.NewTypeConverter(scheme.Scheme)
	result, err := call(managedfieldstest.NewFakeFieldManager(converter, gvk), current)
	w.Expect(err).NotTo(HaveOccurred())
	w.store(id, result.(*unstructured.Unstructured))
}

func (w *world) store(id manifest.ID, live *unstructured.Unstructured) {
	old := w.objects[id]
	w.version++
	live.SetResourceVersion(strconv.Itoa(w.version))
	op := watch.Update
	if old == nil {
		op = watch.Create
		live.SetUID(types.UID(fmt.Sprint("uid-", w.version)))
		live.SetCreationTimestamp(metav1.Now())
	} else {
		live.SetUID(old.GetUID())
		live.SetCreationTimestamp(old.GetCreationTimestamp())
	}
	w.objects[id] = live
	before, after := w.clean(old), w.clean(live)
	if before == nil || !before.Same(after) {
		w.deliver(watch.Change{Op: op, Old: before, Object: after, Write: after.WriteSince(before)})
	}
}

func (w *world) deliver(change watch.Change) {
	if w.target != nil {
		change.Manager = change.Write.Manager
		w.target.Change(change, commit.Author{Person: git.Person{Name: w.user}, Username: w.user})
	}
}

// apply is a forced server-side apply.
func (w *world) apply(manager, text string) {
	w.t.Helper()
	wanted, id := w.decode(text)
	w.write(id, wanted, func(m *managedfields.FieldManager, current runtime.Object) (runtime.Object, error) {
		return m.Apply(current, wanted, manager, true)
	})
}

// update replaces an object, or creates it.
func (w *world) update(manager, text string) {
	w.t.Helper()
	wanted, id := w.decode(text)
	w.write(id, wanted, func(m *managedfields.FieldManager, current runtime.Object) (runtime.Object, error) {
		if old := w.objects[id]; old != nil {
			wanted.SetUID(old.GetUID())
		} else {
			// The field manager tracks a new object only if it has no UID yet.
			wanted.SetUID("")
		}
		return m.Update(current, wanted, manager)
	})
}

// edit is kubectl edit on the object that a text names. It takes pairs of an old and a new text in its clean YAML.
func (w *world) edit(named string, pairs ...string) {
	w.t.Helper()
	w.editAs("kubectl-edit", named, pairs...)
}

func (w *world) editAs(manager, named string, pairs ...string) {
	w.t.Helper()
	_, id := w.decode(named)
	live := w.objects[id].DeepCopy()
	live.SetManagedFields(nil)
	w.update(manager, w.replaced(manifest.Encode(live.Object), pairs...))
}

func (w *world) replaced(text string, pairs ...string) string {
	w.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		w.Expect(text).To(ContainSubstring(pairs[i]))
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

// takeOver gives Flux the fields of kubectl, as it does before it applies.
func (w *world) takeOver(named string) {
	w.t.Helper()
	_, id := w.decode(named)
	w.apply(flux, w.clean(w.objects[id]).YAML())
	var entries []metav1.ManagedFieldsEntry
	for _, entry := range w.objects[id].GetManagedFields() {
		if entry.Manager == flux {
			entries = append(entries, entry)
		}
	}
	w.objects[id].SetManagedFields(entries)
}

func (w *world) delete(named string) {
	_, id := w.decode(named)
	last := w.clean(w.objects[id])
	delete(w.objects, id)
	w.deliver(watch.Change{Op: watch.Delete, Old: last, Object: last, Gone: true})
}

// expectGit waits, and then expects the branch to have exactly these files.
func (w *world) expectGit(files gittest.Files) {
	w.t.Helper()
	w.settle()
	w.Expect(w.target.Status().Err).NotTo(HaveOccurred())
	w.Expect(w.target.Status().Skipped).To(BeEmpty())
	w.Expect(w.remote.Files("main")).To(Equal(files), "unrecorded: %v", w.target.Status().Unrecorded)
}

// expectReports takes each as its reason, the object's name and the field.
func (w *world) expectReports(want ...string) {
	w.t.Helper()
	w.settle()
	var got []string
	for _, r := range w.target.Status().Unrecorded {
		got = append(got, strings.TrimSpace(fmt.Sprint(r.Reason, " ", r.ID.Name, " ", r.Field)))
	}
	w.Expect(got).To(ConsistOf(want), "%v", w.target.Status().Unrecorded)
}

// proposer records what a target proposes.
type proposer struct {
	// edits has a text such as "api spec.replicas=5" for each.
	edits []string
	// held has the proposals that are not done, if holding is true.
	held    []commit.Proposal
	holding bool
}

func (*proposer) Fetched(git.Head, *hotfix.Live) {}
func (*proposer) ObjectChanged(manifest.ID)      {}

func (p *proposer) Propose(proposal commit.Proposal) {
	for _, fix := range proposal.Fixes {
		for _, edit := range fix.Edits {
			value, _ := json.Marshal(edit.After)
			p.edits = append(p.edits, fmt.Sprintf("%s %s=%s", fix.Object.Name, edit.Field, value))
		}
		if fix.Whole {
			p.edits = append(p.edits, fix.Object.Name+" whole")
		}
		if fix.Deleted {
			p.edits = append(p.edits, fix.Object.Name+" deleted")
		}
	}
	if p.holding {
		p.held = append(p.held, proposal)
	} else {
		go proposal.Done("backflow/fix", git.Hash{1}, nil)
	}
}

func (w *world) proposing() *proposer {
	p := &proposer{}
	w.options.Proposer = p
	return p
}

// expectProposed waits, and then takes the edits that were proposed since its last call.
func (w *world) expectProposed(p *proposer, want ...string) {
	w.t.Helper()
	w.settle()
	w.Expect(w.target.Status().Err).NotTo(HaveOccurred())
	w.Expect(p.edits).To(ConsistOf(want), "unrecorded: %v", w.target.Status().Unrecorded)
	p.edits = nil
}

const api = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: shop
spec:
  replicas: 2 # Two are enough.
  selector:
    matchLabels:
      app: api
  template:
    metadata:
      labels:
        app: api
    spec:
      containers:
      - name: api
        image: shop/api:1.0
        env:
        - name: MODE
          value: fast
        - name: REGION
          value: east
`

const settings = `apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
data:
  color: blue
`

func apiFile(text string) gittest.Files { return gittest.Files{"app/api.yaml": text} }

// withAPI runs a test on a folder that has the Deployment, which Flux has applied.
func withAPI(t *testing.T, test func(*world)) {
	t.Helper()
	inWorld(t, apiFile(api), func(w *world) {
		w.apply(flux, api)
		w.wait(time.Minute)
		test(w)
	})
}
