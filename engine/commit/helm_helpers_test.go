package commit

import (
	"cmp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/helm"
)

// helmCluster plays the watches of a target that mirrors releases. Its methods number a write when they are called,
// and return the function that delivers it, so that a test can choose the order of arrival.
type helmCluster struct {
	t       *testing.T
	writer  *Writer
	target  *Target
	version int
	// attribution is false where the committer is every author. With it, the user "?" is unresolved.
	attribution bool
}

func helmRules() []watch.Rule {
	return []watch.Rule{{Query: catalog.Query{Resources: []string{"helmreleases.backflow.dev"}, Namespaced: true}}}
}

// withHelm runs a test with attribution, and with a window of 0s.
func withHelm(t *testing.T, test func(*helmCluster)) {
	synctest.Test(t, func(t *testing.T) {
		c := &helmCluster{t: t, writer: idleWriter(0, 1<<20), version: 100, attribution: true}
		c.target = openTarget(c.writer, PruneOnEvent)
		c.target.SetRules(helmRules())
		test(c)
	})
}

func deliver(writes ...func()) {
	for _, write := range writes {
		write()
	}
}

func (c *helmCluster) author(user string) Author {
	switch {
	case !c.attribution:
		return Author{}
	case user == "?":
		return Unresolved()
	}
	return person(user)
}

func (c *helmCluster) change(op watch.Op, t catalog.Type, name, manager string, annotations manifest.Map) watch.Change {
	c.version++
	metadata := manifest.Map{"name": name, "resourceVersion": c.lastVersion(), "annotations": annotations}
	if t.Namespaced {
		metadata["namespace"] = "shop"
	}
	change := watch.Change{Op: op, Object: manifest.New(&t, manifest.Map{"metadata": metadata}, nil)}
	if op == watch.Delete {
		change.Gone = true
	} else {
		change.Manager, change.Write.Manager = manager, manager
	}
	return change
}

func (c *helmCluster) lastVersion() string { return strconv.Itoa(c.version) }

func (c *helmCluster) send(change watch.Change, user string) func() {
	return func() { c.target.Change(change, c.author(user)) }
}

// edit writes a ConfigMap whose name starts with that of its release, as api-a does.
func (c *helmCluster) edit(op watch.Op, user, manager, name string) func() {
	release, _, _ := strings.Cut(name, "-")
	annotations := manifest.Map{"meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": "shop"}
	return c.send(c.change(op, *configMapType, name, manager, annotations), user)
}

func (c *helmCluster) write(op watch.Op, user, name string) func() {
	return c.edit(op, user, "helm", name)
}

func (c *helmCluster) hook(op watch.Op, user, name string) func() {
	return c.send(c.change(op, *configMapType, name, "helm", manifest.Map{"helm.sh/hook": "pre-install"}), user)
}

func (c *helmCluster) crd(user, name string) func() {
	crd := catalog.Type{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
	return c.send(c.change(watch.Create, crd, name, "helm", nil), user)
}

// store writes a release's Secret, and changes its documents with op unless that is zero. The status "" deletes the
// last Secret. Each release has the hook hook.NAME and the CRD crd.NAME.
func (c *helmCluster) store(user, release string, revision int, status helm.Status, op watch.Op) func() {
	secretOp := watch.Update
	if status == "" {
		secretOp = watch.Delete
	}
	cause := c.change(secretOp, catalog.Secret(), helm.SecretName(release, revision), "Helm", nil)
	return c.storeBy(cause, user, release, revision, status, op)
}

func (c *helmCluster) storeBy(
	cause watch.Change, user, release string, revision int, status helm.Status, op watch.Op,
) func() {
	return func() {
		for _, t := range []catalog.Type{catalog.HelmReleaseRecord(), catalog.HelmRelease()} {
			if op != 0 {
				obj := manifest.NewDerived(&t, release, nil, manifest.Derived{Secret: cause.Object})
				c.target.Change(watch.Change{Op: op, Object: obj, Gone: cause.Gone, Cause: &cause}, c.author(user))
			}
		}
		c.target.Release(watch.ReleaseState{
			Namespace: "shop", Name: release, Status: status.String(), Revision: revision, Cause: &cause,
			Parts: &helm.Parts{Hooks: []string{"ConfigMap/hook." + release}, CRDs: []string{"crd." + release}},
		}, c.author(user))
	}
}

func (c *helmCluster) startUpgrade(user, release string) func() {
	return c.store(user, release, 2, helm.PendingUpgrade, 0)
}

func (c *helmCluster) endUpgrade(user, release string) func() {
	return c.store(user, release, 2, helm.Deployed, watch.Update)
}

// expectAfter lets time pass, and takes each batch as in "alice upgrade: api-a api api", where api is a document.
func (c *helmCluster) expectAfter(wait time.Duration, want ...string) {
	c.t.Helper()
	time.Sleep(wait)
	synctest.Wait()
	c.writer.mu.Lock()
	defer c.writer.mu.Unlock()
	var got []string
	for _, b := range c.writer.queue.batches {
		words := []string{cmp.Or(b.author.Username, "?"), b.operation.Verb}
		if b.operation.Failed {
			words = append(words, "failed")
		}
		text := strings.TrimSpace(strings.Join(words, " ")) + ":"
		for _, change := range b.changes {
			text += " " + change.object.Name
		}
		got = append(got, text)
	}
	if strings.Join(got, "; ") != strings.Join(want, "; ") {
		c.t.Errorf("the queue is %q, want %q", got, want)
	}
}
