package remote

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestALocalPushIsACompareAndSwap(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	r, err := NewLocal(dir)
	g.Expect(err).NotTo(HaveOccurred())
	push := func(head Head, name string) error {
		tree, err := head.Tree.With(map[string]*string{name: new("text")})
		g.Expect(err).NotTo(HaveOccurred())
		pack := NewPack(head.Commit)
		g.Expect(pack.Commit(tree, Header{Message: name})).To(Succeed())
		return r.Push(t.Context(), "main", head, pack)
	}
	g.Expect(push(Head{}, "a")).To(Succeed())
	g.Expect(push(Head{}, "b")).To(MatchError(ErrMoved))
	history, err := r.Fetch(t.Context(), "main", Commit{})
	g.Expect(err).NotTo(HaveOccurred())

	for _, name := range []string{"index.lock", "refs/heads/main.lock"} {
		held := filepath.Join(dir, ".git", name)
		g.Expect(os.WriteFile(held, nil, 0o600)).To(Succeed())
		g.Expect(push(history.Head, "b")).To(MatchError(ContainSubstring(".lock exists")))
		g.Expect(os.Remove(held)).To(Succeed())
	}
	elsewhere := t.TempDir()
	g.Expect(os.Symlink(elsewhere, filepath.Join(dir, "link"))).To(Succeed())
	g.Expect(push(history.Head, "link/b")).To(MatchError(ContainSubstring("uncommitted")))
	g.Expect(os.ReadDir(elsewhere)).To(BeEmpty())

	g.Expect(filepath.Join(dir, "b")).NotTo(BeAnExistingFile())
	g.Expect(push(history.Head, "b")).To(Succeed())
	g.Expect(push(history.Head, "c")).To(MatchError(ErrMoved))
}
