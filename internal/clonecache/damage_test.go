package clonecache

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote"
)

func (f *fixture) editFile(name string, edit func([]byte) []byte) {
	data, err := os.ReadFile(name)
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(os.WriteFile(name, edit(data), 0o600)).To(Succeed())
}

func TestWhatACrashOrACleanerLeavesIsFetchedAgain(t *testing.T) {
	half := func(data []byte) []byte { return data[:len(data)/2] }
	zeros := func(data []byte) []byte { return make([]byte, len(data)) }
	for name, damage := range map[string]func(f *fixture){
		"no folder":    func(f *fixture) { f.Expect(os.RemoveAll(f.options.Dir)).To(Succeed()) },
		"no pack":      func(f *fixture) { f.Expect(os.Remove(f.packFiles(".pack")[0])).To(Succeed()) },
		"half a pack":  func(f *fixture) { f.editFile(f.packFiles(".pack")[0], half) },
		"zeroed pack":  func(f *fixture) { f.editFile(f.packFiles(".pack")[0], zeros) },
		"zeroed index": func(f *fixture) { f.editFile(f.packFiles(".idx")[0], zeros) },
		"half a state": func(f *fixture) { f.editFile(filepath.Join(f.options.Dir, "state.json"), half) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.commit(10)
			running := f.openUpdated()
			damage(f)
			f.expectAll(f.openUpdated())
			f.commit(1)
			f.Expect(running.Update(f.Context())).To(Succeed())
			f.expectAll(running)
		})
	}
}

func TestDamageThatOnlyAReadFindsIsMendedByTheNextUpdate(t *testing.T) {
	f := newFixture(t)
	f.commit(30)
	f.openUpdated()
	f.editFile(f.packFiles(".pack")[0], func(data []byte) []byte {
		clear(data[len(data)/2:][:200])
		return data
	})
	_, _, err := readAll(f.openUpdated())
	f.Expect(err).To(MatchError(git.ErrDamaged))
	f.expectAll(f.openUpdated())
}

func TestAskingForWhatNeverWasCostsNoFetch(t *testing.T) {
	f := newFixture(t)
	f.commit(3)
	branch := f.openUpdated()
	clone, release, err := branch.Clone()
	f.Expect(err).NotTo(HaveOccurred())
	defer release()
	_, err = clone.File(plumbing.Hash{1})
	f.Expect(err).To(HaveOccurred())
	f.Expect(branch.Update(f.Context())).To(Succeed())
	f.Expect(f.downloads.Load()).To(BeEquivalentTo(1))
}

func TestADownloadThatBreaksOffLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.commit(30)
	f.hosted.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodPost {
			next.ServeHTTP(w, r)
			return
		}
		whole := httptest.NewRecorder()
		next.ServeHTTP(whole, r)
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	})
	branch := f.open()
	f.Expect(branch.Update(f.Context())).To(MatchError(remote.ErrTemporary))
	f.Expect(f.packFiles("")).To(BeEmpty())
	f.serveNormally()
	f.Expect(branch.Update(f.Context())).To(Succeed())
	f.expectAll(branch)
}

func TestThePackOfAKilledProcessIsRemovedOnceItIsOld(t *testing.T) {
	f := newFixture(t)
	f.commit(1)
	branch := f.openUpdated()
	old, recent := filepath.Join(f.options.Dir, "packs", "A.pack"), filepath.Join(f.options.Dir, "packs", "B.pack")
	f.Expect(os.WriteFile(old, nil, 0o600)).To(Succeed())
	for _, name := range f.packFiles("") {
		f.Expect(os.Chtimes(name, time.Time{}, time.Now().Add(-2*abandonedAfter))).To(Succeed())
	}
	f.Expect(os.WriteFile(recent, nil, 0o600)).To(Succeed())
	f.commit(1)
	f.Expect(branch.Update(f.Context())).To(Succeed())
	f.Expect(f.packFiles(".pack")).To(And(HaveLen(3), ContainElement(recent), Not(ContainElement(old))))
}
