package local_test

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/local"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/repository"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

// checkedHistory is a repository that is followed with checks.
type checkedHistory struct {
	*WithT
	*local.History
	t *testing.T
}

func openChecked(t *testing.T, repo *historytest.Repo, exceptions ...policy.Exception) checkedHistory {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(time.Minute)
	opened, err := repository.Open(t.Context(), repository.Options{Repo: repo.Dir})
	g.Expect(err).NotTo(HaveOccurred())
	checks := &local.Checks{Checks: viewtest.Checks(t), Exceptions: exceptions, Mirrored: []string{"secrets"}}
	history, err := local.Open(t.Context(), opened, local.Options{CacheDir: t.TempDir(), Checks: checks})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(history.Close)
	g.Expect(history.WaitUntilIndexed(t.Context())).To(Succeed())
	return checkedHistory{WithT: g, History: history, t: t}
}

func (h checkedHistory) findings() view.Findings {
	findings, err := view.ReadFindings(h.t.Context(), h.Access(), view.FindingsQuery{})
	h.Expect(err).NotTo(HaveOccurred())
	return findings
}

func (h checkedHistory) lines() (lines []string) {
	for _, finding := range h.findings().Items {
		if origin := finding.Introduced; origin != nil {
			lines = append(lines, fmt.Sprint(finding.Cluster, " ", finding.Rule, " ", origin.Author))
		}
	}
	return lines
}

func (h checkedHistory) parameters(address string) url.Values {
	parsed, err := url.Parse(address)
	h.Expect(err).NotTo(HaveOccurred())
	return parsed.Query()
}

func TestFindingsFollowNewCommits(t *testing.T) {
	repo := historytest.NewRepo(t)
	repo.CommitAll(viewtest.BrokenRules()...)
	h := openChecked(t, repo)
	h.Expect(h.lines()).To(Equal([]string{"west hostNamespaces bob", "east Secret carol", "east forbidLatest bob"}))
	for _, finding := range h.findings().Items {
		object, err := view.ParseObjectQuery(h.parameters(finding.Link), time.Now())
		h.Expect(err).NotTo(HaveOccurred())
		h.Expect(view.ReadObjectHistory(t.Context(), h.Access(), object)).Error().NotTo(HaveOccurred())
		changes, err := view.ParseTimelineQuery(h.parameters(finding.Introduced.Link), time.Now())
		h.Expect(err).NotTo(HaveOccurred())
		h.Expect(view.ReadTimeline(t.Context(), h.Access(), changes)).
			To(HaveField("Items", HaveExactElements(HaveField("Findings", 1))))
	}

	// One commit changes the same object on two clusters, and breaks a rule on one.
	good := historytest.Deployment("shop", "api", "example.com/api:2", 1)
	bad := historytest.Deployment("shop", "api", "example.com/api", 1)
	commit := repo.Commit(historytest.Commit{Author: "erin", Message: "Roll out", Files: historytest.Files{
		good.File("east"): good.YAML, bad.File("north"): bad.YAML,
	}})
	h.Eventually(h.lines).Should(ConsistOf("north forbidLatest erin", "west hostNamespaces bob", "east Secret carol"))
	viewtest.Sync(t, h.Access())
	h.Expect(view.ReadTimeline(t.Context(), h.Access(), view.TimelineQuery{Filter: view.Filter{Commit: commit}})).
		To(HaveField("Items", ConsistOf(HaveField("Findings", 0), HaveField("Findings", 1))))
}

func TestAFindingReturnsWhenItsExceptionExpires(t *testing.T) {
	repo := historytest.NewRepo(t)
	repo.CommitAll(viewtest.BrokenRules()...)
	h := openChecked(t, repo,
		policy.Exception{Cluster: "east", Reason: "for long", Expires: time.Now().Add(time.Hour)},
		policy.Exception{Cluster: "west", Reason: "for a moment", Expires: time.Now().Add(time.Second)})
	h.Eventually(h.lines).Should(Equal([]string{"west hostNamespaces bob"}))
}

func TestAnEmptyRepositoryHasNotPassed(t *testing.T) {
	repo := historytest.NewRepo(t)
	h := openChecked(t, repo)
	h.Expect(h.findings()).To(And(
		HaveField("Checked", false), HaveField("Warnings", ConsistOf(ContainSubstring("has no commit")))))
	repo.CommitAll(viewtest.BrokenRules()...)
	h.Eventually(h.lines).Should(HaveLen(3))
	h.Expect(h.findings().Warnings).To(BeEmpty())
}
