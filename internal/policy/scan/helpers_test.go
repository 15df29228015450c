package scan

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/policy"
)

type (
	files  = historytest.Files
	commit = historytest.Commit
)

// pod returns one in the namespace shop that mounts some ConfigMaps.
func pod(name, image string, configMaps ...string) string {
	body := fmt.Sprintf("spec:\n  containers:\n  - image: %s\n    name: main\n", image)
	if len(configMaps) > 0 {
		body += "  volumes:\n"
	}
	for _, configMap := range configMaps {
		body += fmt.Sprintf("  - configMap:\n      name: %[1]s\n    name: %[1]s\n", configMap)
	}
	return historytest.NewObject("v1", "Pod", "shop", name, body).YAML
}

func configMap(name string) string { return historytest.ConfigMap("shop", name, "a").YAML }

func idOf(kind, name string) manifest.ID {
	return manifest.ID{Kind: kind, Namespace: "shop", Name: name}
}

// testChecks find the tag latest and dangling references.
func testChecks(t testing.TB) policy.Checks {
	checks, err := policy.New(policy.Options{References: true, Images: &policy.ImageOptions{ForbidLatest: true}})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return checks
}

// funcCheck applies to all objects.
type funcCheck func(*policy.Object, policy.Folder) []policy.Finding

func (funcCheck) Name() string { return "test" }

func (funcCheck) AppliesTo(manifest.ID) bool { return true }

func (c funcCheck) Judge(_ context.Context, o *policy.Object, folder policy.Folder) []policy.Finding {
	return c(o, folder)
}

// counting adds a check that counts how often an object is judged.
func counting(checks policy.Checks, count *atomic.Int64) policy.Checks {
	return append(checks, funcCheck(func(*policy.Object, policy.Folder) []policy.Finding {
		count.Add(1)
		return nil
	}))
}

// testSource mirrors every type.
type testSource struct {
	found  map[manifest.ID]*policy.Object
	others policy.Presence
}

func (*testSource) Mirrors(schema.GroupKind, string) bool { return true }

func (s *testSource) Answer(id manifest.ID) (*policy.Object, policy.Presence) {
	if o := s.found[id]; o != nil {
		return o, policy.Found
	}
	return nil, s.others
}

func east() Options { return Options{Path: "east", Source: &testSource{others: policy.NotInFolder}} }

func cloneOf(t testing.TB, dir string) *git.Clone {
	t.Helper()
	clone, err := git.OpenClone(dir, "")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(clone.Close)
	return clone
}

// historyOf returns a clone with some commits, and their hashes.
func historyOf(t testing.TB, commits ...commit) (*git.Clone, []git.Hash) {
	repo := historytest.NewRepo(t)
	var hashes []git.Hash
	for _, hash := range repo.CommitAll(commits...) {
		hashes = append(hashes, plumbing.NewHash(hash))
	}
	return cloneOf(t, repo.Dir), hashes
}

// scanAndBlame returns the result once no origin is searched for.
func scanAndBlame(t testing.TB, f *Folder, clone *git.Clone, at git.Hash) Result {
	t.Helper()
	g := NewWithT(t)
	g.Expect(f.Scan(t.Context(), clone, at)).To(Succeed())
	g.Expect(f.Blame(t.Context(), clone, 0)).To(Equal(Done))
	return f.Result()
}

// summarize gives a line for each finding, such as "Fail api forbidLatest bob".
func summarize(result Result) (lines []string) {
	for _, f := range result.Findings {
		line := fmt.Sprintf("%s %s %s", f.Result, f.Object.Name, f.Rule)
		if f.Object.Name == "" {
			line = "Unreadable " + f.File
		}
		if f.Origin.State == Found {
			line += " " + f.Origin.Author.Name
		}
		lines = append(lines, line)
	}
	return lines
}
