package view_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

const (
	onHost   = "west api hostNamespaces bob"
	dangling = "east ledger Secret carol"
	latest   = "east api forbidLatest bob"
)

func (r reader) findings(query string) view.Findings {
	r.t.Helper()
	findings, err := ask(r, query, view.ParseFindingsQuery, view.ReadFindings)
	r.Expect(err).NotTo(HaveOccurred())
	return findings
}

func findingLines(findings []view.PolicyFinding) (lines []string) {
	for _, f := range findings {
		author := f.NoOrigin
		if f.Introduced != nil {
			author = f.Introduced.Author
		}
		lines = append(lines, fmt.Sprint(f.Cluster, " ", f.Name, " ", f.Rule, " ", author))
	}
	return lines
}

func (r reader) markedChanges() (lines []string) {
	r.t.Helper()
	timeline, err := r.tryTimeline("")
	r.Expect(err).NotTo(HaveOccurred())
	for _, change := range timeline.Items {
		if change.Findings > 0 {
			lines = append(lines, fmt.Sprint(change.Author, " ", change.Action, " ", change.Name, " ", change.Findings))
		}
	}
	return lines
}

// withReport returns an Access whose first source has one more report.
func withReport(access view.Access, found report.Report) view.Access {
	access.Sources = slices.Clone(access.Sources)
	access.Sources[0].Reports = append(slices.Clone(access.Sources[0].Reports), found)
	return access
}

func TestFindingsOfAFleet(t *testing.T) {
	repo := historytest.NewRepo(t)
	commits := repo.CommitAll(viewtest.BrokenRules()...)
	unchecked := viewtest.Hub(t, repo, "east", "west", "north")
	hub := viewtest.Checked(t, unchecked)

	t.Run("where, since when and who", func(t *testing.T) {
		r := newReader(t, hub)
		all := r.findings("")
		r.Expect(findingLines(all.Items)).To(Equal([]string{onHost, dangling, latest}))
		r.Expect(all.Counts).To(Equal(view.FindingCounts{Fail: 3}))
		r.Expect(all.Clusters).To(Equal([]view.FindingsOfCluster{
			{Cluster: "east", Count: 2}, {Cluster: "west", Count: 1}, {Cluster: "north"},
		}))
		r.Expect(all.Authors).To(Equal([]view.FindingsOfAuthor{{Author: "bob", Count: 2}, {Author: "carol", Count: 1}}))
		r.Expect(all.Rules).To(HaveLen(3))
		r.Expect(all.Items[2].Introduced.Commit).To(Equal(commits[2]))
		for _, finding := range all.Items {
			r.Expect(r.tryObject(finding.Link)).Error().NotTo(HaveOccurred())
			change, err := r.tryChange(finding.Introduced.Link)
			r.Expect(err).NotTo(HaveOccurred())
			r.Expect(change.Caused).To(Equal([]view.PolicyFinding{finding}))
		}
	})
	t.Run("only the changes that caused one are marked", func(t *testing.T) {
		r := newReader(t, hub)
		r.Expect(r.markedChanges()).To(Equal([]string{"bob created api 1", "carol deleted db 1", "bob changed api 1"}))
		r.Expect(hub.MarksKey()).NotTo(BeElementOf(unchecked.MarksKey(), viewtest.Only(hub, "east").MarksKey()))
	})
	t.Run("filters", func(t *testing.T) {
		r := newReader(t, hub)
		since := r.findings("").Items[1].Introduced.Time.Format(time.RFC3339)
		for query, want := range map[string][]string{
			"cluster=EAST": {dangling, latest}, "label=env=prod": {onHost}, "namespace=pay": {dangling},
			"kind=deploy&name=api": {onHost, latest}, "kind=cm": nil, "q=HOSTNETWORK": {onHost},
			"check=IMAGES": {latest}, "rule=secret": {dangling}, "author=Carol": {dangling},
			"commit=" + commits[2][:7]: {latest}, "since=" + since: {onHost, dangling}, "state=unknown": nil,
		} {
			r.Expect(findingLines(r.findings(query).Items)).To(Equal(want), query)
		}
		r.Expect(ask(r, "cluster=south", view.ParseFindingsQuery, view.ReadFindings)).Error().
			To(MatchError(view.ErrNotFound))
		for _, name := range []string{"check", "state"} {
			_, err := view.ParseFindingsQuery(url.Values{name: {"bad"}}, time.Now())
			r.Expect(err).To(MatchError(HavePrefix(name + `: "bad" is not one of`)))
		}
	})
	t.Run("pages", func(t *testing.T) {
		r := newReader(t, hub)
		first := r.findings("limit=2")
		second := r.findings("limit=2&cursor=" + first.Next)
		r.Expect(findingLines(append(first.Items, second.Items...))).To(Equal([]string{onHost, dangling, latest}))
		r.Expect(second).To(And(HaveField("Next", ""), HaveField("Total", 3)))
	})
	t.Run("an exception", func(t *testing.T) {
		exception := policy.Exception{Rule: "forbidLatest", Reason: "ticket 7", Expires: time.Now().Add(time.Hour)}
		excepted := viewtest.Checked(t, unchecked, exception)
		r := newReader(t, excepted)
		r.Expect(findingLines(r.findings("").Items)).To(Equal([]string{onHost, dangling}))
		r.Expect(r.findings("").Counts).To(Equal(view.FindingCounts{Fail: 2, Excepted: 1}))
		r.Expect(r.findings("state=excepted").Items).To(HaveExactElements(HaveField("Exception.Reason", "ticket 7")))
		r.Expect(r.markedChanges()).To(HaveLen(2))
		r.Expect(newReader(t, viewtest.Only(excepted, "east", "shop")).findings("state=excepted").Items).
			To(HaveExactElements(HaveField("Exception.Reason", "")))
	})
	t.Run("what was not checked has not passed", func(t *testing.T) {
		r := newReader(t, unchecked)
		r.Expect(r.findings("").Checked).To(BeFalse())
		failed := withReport(unchecked, report.Report{PolicyCheck: "rules", Problem: "the policy is broken"})
		found := newReader(t, failed).findings("")
		r.Expect(found.Counts).To(Equal(view.FindingCounts{Unknown: 1}))
		r.Expect(found.Clusters).To(Equal([]view.FindingsOfCluster{{Cluster: "east", Incomplete: true}}))
		r.Expect(found.Warnings).To(ConsistOf("On east, the PolicyCheck rules could not run: the policy is broken"))
		r.Expect(found.Notes).To(ConsistOf(MatchRegexp("No PolicyCheck has a result .* north, west")))
		r.Expect(newReader(t, viewtest.Only(failed, "east", "pay")).findings("").Warnings).
			To(ConsistOf("On east, a check could not run"))
	})
	t.Run("a full report", func(t *testing.T) {
		group := report.Group{Check: policy.CheckImages, Rule: "forbidLatest", State: report.Failed}
		full := withReport(hub, report.Report{Omitted: []report.Count{{Group: group, Count: 40}}})
		r := newReader(t, full)
		found := r.findings("check=images")
		r.Expect(found).To(And(HaveField("Total", 1), HaveField("Counts.Fail", 41), HaveField("Notes", HaveLen(1))))
		r.Expect(found.Rules).To(HaveExactElements(HaveField("Count", 41)))
		r.Expect(r.findings("namespace=shop")).To(And(HaveField("Counts.Fail", 2), HaveField("Notes", HaveLen(1))))
		r.Expect(r.findings("check=references").Notes).To(BeEmpty())
		r.Expect(newReader(t, viewtest.Only(full, "east", "shop")).findings("").Counts.Fail).To(Equal(1))
	})
	t.Run("a grant shows only what its namespaces tell", func(t *testing.T) {
		entry := func(check, kind, namespace string, changed manifest.ID) report.Entry {
			return report.Entry{
				Finding: policy.Finding{Check: check, Rule: "own", Message: "hidden-message", Result: policy.Fail},
				Object:  manifest.ID{Kind: kind, Namespace: namespace, Name: "app"}, File: "hidden-file",
				Origin: &report.Origin{Commit: "abcd", Author: "hidden-author", Changed: changed},
			}
		}
		access := withReport(hub, report.Report{PolicyCheck: "hidden-check", Entries: []report.Entry{
			entry(policy.CheckPolicyRef, "Pod", "pay", manifest.ID{Kind: "ConfigMap", Namespace: "shop", Name: "max"}),
			entry(policy.CheckReferences, "RoleBinding", "pay", manifest.ID{}),
			entry(policy.CheckUpgrade, "ClusterRole", "", manifest.ID{}),
		}})
		r := newReader(t, viewtest.Only(access, "east", "pay"))
		found := r.findings("")
		r.Expect(findingLines(found.Items)).
			To(Equal([]string{dangling, "east app own a change that you may not see brought it in"}))
		r.Expect(json.Marshal(found)).NotTo(MatchRegexp("hidden|bob|west|fleet|clusters/"))
		for _, probe := range []string{"q=hidden", "author=hidden", "commit=abcd", "namespace=shop"} {
			r.Expect(r.findings(probe).Counts).To(BeZero(), probe)
		}
		r.Expect(r.markedChanges()).To(Equal([]string{"carol deleted db 1"}))
	})
}

func TestAFindingLeadsToADocumentThatStatesNoNamespace(t *testing.T) {
	repo := historytest.NewRepo(t)
	repo.Commit(historytest.Mirror("east", "bob", historytest.Deployment("", "api", "example.com/api:latest", 1)))
	r := newReader(t, viewtest.Checked(t, viewtest.Hub(t, repo, "east")))
	found := r.findings("namespace=shop").Items
	r.Expect(found).To(HaveLen(1))
	r.Expect(r.tryObject(found[0].Link)).Error().NotTo(HaveOccurred())
	r.Expect(r.tryChange(found[0].Introduced.Link)).To(HaveField("Caused", found))
}
