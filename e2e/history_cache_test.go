package e2e

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
)

func TestLogGivesOneAnswerWhateverItsCacheHolds(t *testing.T) {
	p := newPersonClone(t)
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app, namespace: shop}\ndata: {a: "
	p.commit("alice", "Add", map[string]string{"app.yaml": object + "one}\n"})
	p.commit("bob", "Edit", map[string]string{"app.yaml": object + "two}\n"})
	p.gitAs("alice", "push", p.repo.Dir, "main")
	want := p.prints("log", "-p", "--cache-dir=none")
	p.Expect(want).To(ContainSubstring("+  a: two"))

	for _, repo := range []string{p.dir, p.repo.URL} {
		cacheDir := t.TempDir()
		// The first runs fill the cache together, and the next ones read it.
		for range 2 {
			var runs sync.WaitGroup
			results := make([][]any, 3)
			for i := range results {
				runs.Go(func() {
					stdout, _, err := p.backflow("log", "-p", "--repo", repo, "--cache-dir", cacheDir)
					results[i] = []any{stdout, err}
				})
			}
			runs.Wait()
			p.Expect(results).To(HaveEach(Equal([]any{want, nil})))
		}
		p.Expect(filepath.Glob(filepath.Join(cacheDir, "branches", "*", "index", "*.db"))).To(HaveLen(1))

		notAFolder := filepath.Join(cacheDir, "file")
		p.Expect(os.WriteFile(notAFolder, nil, 0o600)).To(Succeed())
		stdout, stderr, err := p.backflow("log", "-p", "--repo", repo, "--cache-dir", notAFolder)
		p.Expect(stdout, err).To(Equal(want))
		p.Expect(stderr).To(ContainSubstring("Warning: the cache cannot be used"))
	}
}
