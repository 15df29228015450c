package commit

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/engine/watch"
)

// refuseIf installs a pre-receive hook that gives an answer, which may use $new, if the commits' log has a pattern.
func (b *sharedBranch) refuseIf(pattern, answer string) {
	script := "#!/bin/sh\nread -r old new _\n" +
		"if git log -p \"$old..$new\" | grep -q '" + pattern + "'; then echo \"" + answer + "\"; exit 1; fi\n"
	b.Expect(os.WriteFile(filepath.Join(b.repo.Dir, "hooks", "pre-receive"), []byte(script), 0o700)).To(Succeed())
}

func (b *sharedBranch) lift() {
	b.Expect(os.Remove(filepath.Join(b.repo.Dir, "hooks", "pre-receive"))).To(Succeed())
}

// drain pushes until the queue is empty, with no pause before a retest.
func (b *sharedBranch) drain() {
	b.t.Helper()
	w := b.target.writer
	b.Eventually(func() bool {
		_ = b.sync()
		w.mu.Lock()
		defer w.mu.Unlock()
		if timer := b.target.refusals.retest; timer != nil && timer.Stop() {
			timer.Reset(0)
		}
		return len(w.queue) == 0 && b.target.untested() == nil
	}, "2m", "1ms").Should(BeTrue())
}

func (b *sharedBranch) setAside() (names []string) {
	for id := range b.target.Status().Skipped {
		names = append(names, id.Name)
	}
	return names
}

func person(name string) Author {
	return Author{Person: remote.Person{Name: name, Email: name + "@example.com"}, Username: name}
}

func TestAnObjectThatKeepsBeingRefusedHoldsUpNoOther(t *testing.T) {
	for answer, wantEmpty := range map[string]int{"a token": maxProbed, "a token in $(echo $new | cut -c1-7)": 5} {
		b := newSharedBranch(t)
		b.refuseIf("^+.*TOKEN", answer)
		for i := range 5 {
			b.target.Change(b.set("a", fmt.Sprint("TOKEN-", i), "2"), person("alice"))
			b.target.Change(b.set("b", fmt.Sprint("fine-", i), "2"), person("bob"))
			b.drain()
			b.expectValues(map[string]string{"a": "live", "b": fmt.Sprint("fine-", i)})
		}
		b.Expect(strings.Count(b.git("log", "--format=%s", "main"), "check that")).To(Equal(wantEmpty))
		b.lift()
		b.target.Change(b.set("a", "mended", "3"), person("bob"))
		b.drain()
		b.Expect(b.git("log", "-1", "--format=%an", "main")).To(Equal(Unresolved().Name), "it may hold alice's changes too")
		b.Expect(b.git("log", "--patch", "main")).To(And(ContainSubstring("mended"), Not(ContainSubstring("TOKEN"))))
	}
}

func TestAMendDuringAFreezeIsNotBlamed(t *testing.T) {
	b := newSharedBranch(t)
	b.refuseIf("^+.*TOKEN", "no")
	b.target.Change(b.set("a", "TOKEN", "2"), Author{})
	b.drain()
	b.target.Change(b.set("a", "mended", "3"), Author{})
	b.refuseIf("^commit", "no")
	b.Eventually(b.sync, "1m").Should(MatchError(remote.ErrRejected))
	b.lift()
	b.drain()
	b.expectValues(map[string]string{"a": "mended"})
}

func TestARequestSavesTheMendOfARefusedObject(t *testing.T) {
	b := newSharedBranch(t)
	b.refuseIf("^+.*TOKEN", "no")
	b.target.Change(b.set("a", "TOKEN", "2"), Author{})
	b.drain()
	save := func() Outcome {
		return b.target.Save("id", Request{Message: "Mend it", Notify: func() {}}, func(func()) {})
	}
	save()
	b.target.Change(b.set("a", "mended", "3"), Author{})
	b.drain()
	b.Expect(save().State).To(Equal(Committed))
	b.Expect(b.git("log", "-1", "--format=%s", "main")).To(Equal("Mend it"))
}

func TestARequestedSnapshotTriesARefusedDeleteAgain(t *testing.T) {
	b := newSharedBranch(t)
	b.refuseIf("^deleted file", "no deletes")
	b.target.Change(b.set("c", "live", "2"), Author{})
	b.target.Change(watch.Change{Op: watch.Delete, Object: b.objects["c"], Gone: true}, Author{})
	b.drain()
	b.snapshot(watch.Listing{Forced: true})
	b.drain()
	b.Expect(b.setAside()).To(ConsistOf("c"))
	b.lift()
	b.snapshot(watch.Listing{Forced: true})
	b.drain()
	b.Expect(b.setAside()).To(BeEmpty())
	b.Expect(b.repo.Files("main")).To(HaveLen(2))
}

func TestARefusedSOPSConfigIsLeftOut(t *testing.T) {
	b := newSharedBranch(t)
	b.refuseIf("^+++ .*sops.yaml", "no hidden files")
	_, recipient, err := seal.GenerateKey()
	b.Expect(err).NotTo(HaveOccurred())
	sealer, err := seal.New([]string{recipient}, []byte("key"))
	b.Expect(err).NotTo(HaveOccurred())
	b.target.Configure(folder.Config{Sealer: sealer}, PruneAlways)
	b.snapshot(watch.Listing{})
	b.target.Change(b.set("a", "fine", "2"), Author{})
	b.drain()
	b.expectValues(map[string]string{"a": "fine"})
	b.Expect(b.setAside()).To(ConsistOf(".sops.yaml"))
}

func TestACRDStaysWithAnObjectWhoseDeleteIsRefused(t *testing.T) {
	b := newSharedBranch(t)
	crdType := &catalog.Type{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions",
		Kind: "CustomResourceDefinition"}
	partType := &catalog.Type{Group: "example.com", Version: "v1", Resource: "parts", Kind: "Part", Namespaced: true}
	crd := manifest.New(crdType, manifest.Map{"metadata": manifest.Map{"name": "parts.example.com"},
		"spec": manifest.Map{"group": "example.com", "scope": "Namespaced", "versions": []any{manifest.Map{"name": "v1"}},
			"names": manifest.Map{"plural": "parts", "kind": "Part"}}}, nil)
	part := manifest.New(partType, manifest.Map{"metadata": manifest.Map{"namespace": "shop", "name": "bolt"}}, nil)
	b.target.Change(watch.Change{Op: watch.Create, Object: crd}, Author{})
	b.target.Change(watch.Change{Op: watch.Create, Object: part}, Author{})
	b.drain()

	b.restart()
	b.target.SetRules([]watch.Rule{{Query: catalog.Query{Resources: []string{"*"}, Namespaced: true},
		Namespaces: []string{"shop"}, Operations: watch.AnyOp}})
	b.refuseIf("^-  name: bolt", "not that one")
	b.target.Change(watch.Change{Op: watch.Delete, Object: crd, Gone: true}, Author{})
	b.drain()
	b.Expect(b.setAside()).To(ConsistOf("bolt"))
	b.Expect(b.repo.Files("main")).To(HaveLen(4))
}

func TestAPushThatIsTooLargeGoesInParts(t *testing.T) {
	b := newSharedBranch(t)
	b.repo.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.ContentLength > 2000 {
			http.Error(w, "too large", http.StatusRequestEntityTooLarge)
			return
		}
		next.ServeHTTP(w, r)
	})
	for i := range 10 {
		b.target.Change(b.set("a", fmt.Sprint("version-", i), "2"), Author{})
	}
	b.drain()
	b.expectValues(map[string]string{"a": "version-9"})
	b.Expect(b.setAside()).To(BeEmpty())
}
