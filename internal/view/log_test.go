package view

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/repository"
)

func searchLog(t *testing.T, repo *repository.Repository, query LogQuery) ([]LogEntry, LogSummary) {
	g := NewWithT(t)
	commits, err := repo.ReadHistory(t.Context(), repository.HistoryOptions{CacheDir: repository.NoCache})
	g.Expect(err).NotTo(HaveOccurred())
	defer commits.Close()

	search := NewLogSearch(repo, commits, nil, query)
	var entries []LogEntry
	g.Expect(search.Run(t.Context(), func(entry LogEntry) { entries = append(entries, entry) })).To(Succeed())
	return entries, search.Summary(t.Context())
}

func TestLogListsCommits(t *testing.T) {
	repo := openFixture(t)
	future := time.Now().Add(time.Hour)
	for name, test := range map[string]struct {
		query    LogQuery
		subjects []string
		summary  LogSummary
	}{
		"everything": {subjects: []string{"Move", "Edit", "Add west", "Add east"}},
		"a limit":    {query: LogQuery{Limit: 2}, subjects: []string{"Move", "Edit"}},
		"an object":  {query: LogQuery{Scope: named("cm", "app")}, subjects: []string{"Move", "Edit", "Add east"}},
		"an author":  {query: LogQuery{Author: "BOB"}, subjects: []string{"Move", "Add west"}},
		"a cluster": {
			LogQuery{Cluster: "west"}, []string{"Add west"},
			LogSummary{WithoutCluster: 1, OtherClusters: []string{"east"}},
		},
		"nothing since": {query: LogQuery{Since: future}, summary: LogSummary{Outcome: LogFilteredOut}},
		"a misspelt name": {
			query: LogQuery{Scope: named("cm", "ap"), Since: future}, summary: LogSummary{Outcome: LogNeverChanged},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			entries, summary := searchLog(t, repo, test.query)
			var subjects []string
			for _, entry := range entries {
				subjects = append(subjects, entry.Subject())
			}
			g.Expect(subjects).To(Equal(test.subjects))
			g.Expect(summary).To(Equal(test.summary))
		})
	}
}

func TestLogDescribesEachChange(t *testing.T) {
	g := NewWithT(t)
	entries, _ := searchLog(t, openFixture(t), LogQuery{WithDiffs: true})
	move, edit, add := entries[0], entries[1], entries[3]

	g.Expect(move.Changes).To(ConsistOf(And(
		HaveField("Action", history.Moved), HaveField("MovedFrom", "east/app.yaml"),
		HaveField("File", "east/moved.yaml"), HaveField("Diff", ""),
	)))
	g.Expect(edit).To(And(HaveField("Author", "ann"), HaveField("Cluster", "east")))
	g.Expect(edit.Changes[0].Diff).To(ContainSubstring("-  a: one\n+  a: two\n"))
	g.Expect(edit.Changes[1].Kind).To(Equal("Secret"))
	g.Expect(edit.Changes[1].Diff).NotTo(Or(BeEmpty(), ContainSubstring(oldPassword), ContainSubstring(newPassword)))
	g.Expect(add.Changes[0].Diff).To(HavePrefix("--- /dev/null\n+++ east/app.yaml\n"))
}

func TestLogOutcome(t *testing.T) {
	for name, test := range map[string]struct {
		query                LogQuery
		listed               int
		shallow, everChanged bool
		want                 LogOutcome
	}{
		"some commits":                     {listed: 1, want: LogComplete},
		"a shallow clone":                  {listed: 1, shallow: true, want: LogShallow},
		"a shallow clone with nothing":     {shallow: true, want: LogShallow},
		"a shallow clone, below the limit": {query: LogQuery{Limit: 2}, listed: 1, shallow: true, want: LogShallow},
		"a shallow clone, at the limit":    {query: LogQuery{Limit: 2}, listed: 2, shallow: true, want: LogComplete},
		"nothing by that author":           {query: LogQuery{Author: "a"}, everChanged: true, want: LogFilteredOut},
		"nothing by anyone":                {query: LogQuery{Author: "a"}, want: LogNeverChanged},
		"no filter needs no second search": {everChanged: true, want: LogNeverChanged},
	} {
		t.Run(name, func(t *testing.T) {
			got := test.query.outcome(test.listed, test.shallow, func() bool { return test.everChanged })
			NewWithT(t).Expect(got).To(Equal(test.want))
		})
	}
}
