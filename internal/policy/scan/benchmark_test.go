package scan

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/policy"
)

// largeHistory has 20,000 Deployments that all break the restricted standard, and then changes one in each commit.
func largeHistory(b *testing.B, changes int) (*git.Clone, []git.Hash, policy.Checks) {
	deployment := func(i, replicas int) historytest.Object {
		return historytest.Deployment(fmt.Sprint("team-", i%100), fmt.Sprint("app-", i), "example.com/app:1", replicas)
	}
	commits := []commit{{Files: files{}}}
	for i := range 20_000 {
		commits[0].Files[deployment(i, 1).File("east")] = deployment(i, 1).YAML
	}
	for i := range changes {
		commits = append(commits, historytest.Mirror("east", "bob", deployment(i, 2)))
	}
	clone, hashes := historyOf(b, commits...)
	checks, err := policy.New(policy.Options{
		PodSecurity: &policy.PodSecurityOptions{Level: "restricted"}, References: true,
		Images: &policy.ImageOptions{ForbidLatest: true}, UpgradeTo: "1.37",
	})
	NewWithT(b).Expect(err).NotTo(HaveOccurred())
	return clone, hashes, checks
}

func BenchmarkFirstScan(b *testing.B) {
	clone, hashes, checks := largeHistory(b, 0)
	for b.Loop() {
		scanAndBlame(b, New(checks, Limits{}).Folder(Options{Path: "clusters/east"}), clone, hashes[0])
	}
}

func BenchmarkFollow1000Commits(b *testing.B) {
	clone, hashes, checks := largeHistory(b, 1000)
	g := NewWithT(b)
	for b.Loop() {
		b.StopTimer()
		f := New(checks, Limits{}).Folder(Options{Path: "clusters/east"})
		scanAndBlame(b, f, clone, hashes[0])
		b.StartTimer()
		for _, hash := range hashes[1:] {
			g.Expect(f.Scan(b.Context(), clone, hash)).To(Succeed())
		}
	}
}

func BenchmarkBlame1000Commits(b *testing.B) {
	clone, _, checks := largeHistory(b, 1000)
	g := NewWithT(b)
	for b.Loop() {
		b.StopTimer()
		f := New(checks, Limits{}).Folder(Options{Path: "clusters/east"})
		g.Expect(f.Scan(b.Context(), clone, clone.Tip)).To(Succeed())
		b.StartTimer()
		g.Expect(f.Blame(b.Context(), clone, 0)).To(Equal(Done))
	}
}
