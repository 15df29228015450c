package view_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/scope"
	ht "github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func (r reader) tryComparison(query string) (view.Comparison, error) {
	return ask(r, query, view.ParseCompareQuery, view.ReadComparison)
}

func (r reader) comparison(query string) view.Comparison {
	r.t.Helper()
	comparison, err := r.tryComparison(query)
	r.Expect(err).NotTo(HaveOccurred(), query)
	return comparison
}

func compared(comparison view.Comparison) (lines []string) {
	for _, item := range comparison.Items {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(item.State, " ", item.ID, " ", item.Summary)))
	}
	return lines
}

func TestTheStateOfAFleet(t *testing.T) {
	t.Parallel()
	fleet := ht.NewFleet(t)
	hub := viewtest.Hub(t, fleet.Repo, "east", "west", "north")
	for name, access := range map[string]view.Access{"local": viewtest.Local(t, fleet.Repo), "hub": hub} {
		t.Run(name, func(t *testing.T) {
			checkTwoClusters(newReader(t, access), fleet)
			checkTwoTimes(newReader(t, access), fleet)
			checkOutliers(newReader(t, access))
			checkImages(newReader(t, access), fleet)
		})
	}
	t.Run("groups", func(t *testing.T) { checkGroups(newReader(t, hub)) })
	t.Run("a team", func(t *testing.T) { checkATeam(t, hub, fleet) })
}

func checkTwoClusters(r reader, fleet ht.Fleet) {
	all := []string{
		"different Deployment pay/ledger image 2.1 → 2.2",
		"different Deployment shop/api image 1.1 → 1.0, replicas 5 → 2",
		"different Secret shop/db",
		"only-here ClusterRole reader",
		"only-here ConfigMap shop/flags",
	}
	comparison := r.comparison("cluster=East&against=west")
	r.Expect(compared(comparison)).To(Equal(all))
	r.Expect(comparison.Counts).To(Equal(view.CompareCounts{Different: 3, OnlyHere: 2}))
	r.Expect(comparison.Notes).To(BeEmpty())
	r.Expect(comparison.Items[2].Diff.Masked).To(BeTrue())
	r.Expect(r.object(comparison.Items[0].There).Latest.Cluster).To(Equal("west"))
	r.Expect(comparison.Items[4].There).To(BeEmpty())

	var diffs []string
	for _, item := range comparison.Items {
		diffs = append(diffs, item.Diff.Unified)
	}
	r.Expect(diffs).To(ConsistOf(diffsOfTheCommand(r, fleet.Repo, "east", "west")))

	for query, want := range map[string][]string{
		"&state=only-here": all[3:], "&namespace=PAY": all[:1], "&kind=deploy,cm&q=A": {all[1], all[4]},
		"&name=DB": all[2:3], "&name=d": nil,
	} {
		r.Expect(compared(r.comparison("cluster=east&against=west"+query))).To(Equal(want), query)
	}
	first := r.comparison("cluster=east&against=west&limit=3")
	second := r.comparison("cluster=east&against=west&limit=3&cursor=" + first.Next)
	r.Expect(append(compared(first), compared(second)...)).To(Equal(all))
	r.Expect(second.Next).To(BeEmpty())
	r.Expect(r.tryComparison("cluster=east&against=west&cursor=abcd")).Error().To(MatchError(view.ErrInvalid))
	r.Expect(r.tryComparison("cluster=east&against=south")).Error().To(MatchError(view.ErrNotFound))
}

// diffsOfTheCommand are those of backflow diff --against.
func diffsOfTheCommand(r reader, repo *ht.Repo, here, there string) (diffs []string) {
	clone, err := git.OpenClone(repo.Dir, ht.Branch)
	r.Expect(err).NotTo(HaveOccurred())
	defer clone.Close()
	tip, err := clone.Revision(clone.Tip)
	r.Expect(err).NotTo(HaveOccurred())
	tree, err := clone.Tree(tip.Tree, nil)
	r.Expect(err).NotTo(HaveOccurred())
	ours, err := objects.Load(tree, ht.Folder(here), nil)
	r.Expect(err).NotTo(HaveOccurred())
	theirs, err := objects.Load(tree, ht.Folder(there), nil)
	r.Expect(err).NotTo(HaveOccurred())
	result, err := compare.Folders(ours, theirs, scope.Scope{})
	r.Expect(err).NotTo(HaveOccurred())
	for _, difference := range view.NewDiff(tip.Hash, result, view.DiffOptions{From: here, To: there}).Differences {
		diffs = append(diffs, difference.Diff)
	}
	return diffs
}

func checkTwoTimes(r reader, fleet ht.Fleet) {
	want := []string{"different Deployment shop/api image 1.0 → 1.1, replicas 2 → 5"}
	r.Expect(compared(r.comparison("cluster=east&at=2026-01-05T09:02:59Z&againstAt=56m"))).To(Equal(want))
	byCommit := r.comparison("cluster=east&at=" + fleet.Commits[0][:8] + "&againstAt=" + fleet.Commits[4])
	r.Expect(compared(byCommit)).To(Equal(want))
	r.Expect(byCommit.Here.Commit).To(Equal(fleet.Commits[0]))
	r.Expect(byCommit.Counts.Same).To(Equal(4))

	// One is before the first commit, and the other before the cluster's.
	for _, at := range []string{"2020-01-01", "2026-01-05T09:00:30Z"} {
		early := r.comparison("cluster=west&at=" + at)
		r.Expect(early.Counts).To(Equal(view.CompareCounts{OnlyThere: 3}))
		r.Expect(early.Notes).To(ConsistOf(ContainSubstring("may have started later")))
	}
	r.Expect(r.tryComparison("cluster=east&at=0123456789")).Error().To(MatchError(view.ErrNotFound))
}

// checkATeam has a reader who sees all of west, and only the namespace shop of east.
func checkATeam(t *testing.T, hub view.Access, fleet ht.Fleet) {
	access := viewtest.Only(hub, "east", "shop")
	access.Sources = append(access.Sources, viewtest.Only(hub, "west").Sources...)
	r := newReader(t, access)

	comparison := r.comparison("cluster=west&against=east")
	r.Expect(comparison.Counts).To(Equal(view.CompareCounts{Different: 2, OnlyThere: 1}))
	r.Expect(comparison.Notes).To(ConsistOf(
		"You may not see all of east, so the objects in pay are compared only where you see them."))
	outliers := r.outliers("")
	r.Expect(outliers.Counts).To(Equal(view.OutlierCounts{NoMajority: 3}))
	r.Expect(outliers.Notes).To(Equal(comparison.Notes))
	images := r.images("")
	r.Expect(imageLines(images)).To(Equal([]string{"ledger/ledger west=2.2", "api/api east=1.1 west=1.0"}))

	past := r.comparison("cluster=east&at=2020-01-01")
	r.Expect(past.Counts).To(Equal(view.CompareCounts{OnlyThere: 3}))
	for _, answer := range []any{comparison, outliers, images, past} {
		r.Expect(json.Marshal(answer)).NotTo(MatchRegexp(`north|reader|ledger:2\.[01]`))
	}

	// What is hidden is refused in the words for what does not exist.
	refusal := func(query, name string) string {
		_, err := r.tryComparison(query + name)
		r.Expect(err).To(MatchError(view.ErrNotFound))
		return strings.ReplaceAll(err.Error(), name, "")
	}
	r.Expect(refusal("cluster=east&against=", "north")).To(Equal(refusal("cluster=east&against=", "south")))
	r.Expect(refusal("cluster=east&at=", fleet.Commits[2])).To(Equal(refusal("cluster=east&at=", "0123456789")))
	r.Expect(view.ReadChoices(t.Context(), access)).To(Equal(view.Choices{Clusters: []string{"east", "west"}}))

	nobody := newReader(t, view.Access{})
	r.Expect(nobody.images("").Items).To(BeEmpty())
	r.Expect(nobody.outliers("").Items).To(BeEmpty())
	r.Expect(nobody.tryComparison("cluster=east&against=west")).Error().To(MatchError(view.ErrNotFound))
}

func TestWhatCannotBeComparedOrShown(t *testing.T) {
	t.Parallel()
	quota := func(memory string) ht.Object {
		return ht.NewObject("v1", "ResourceQuota", "shop", "quota", "spec: {hard: {memory: "+memory+"}}\n")
	}
	// The folders have an encrypted object of this kind, which makes this plain one sensitive too.
	plain := func(value string) ht.Object {
		return ht.NewObject("example.com/v1", "Other", "shop", "plain", "spec: {a: "+value+"}\n")
	}
	commit := func(cluster, memory string) ht.Commit {
		value := "hunter2-" + cluster
		return ht.Mirror(cluster, "alice", append(sensitiveObjects(value), plain(value), quota(memory),
			ht.ConfigMap("shop", "broken", "a"), ht.Deployment("shop", "twice", "a:1", 1))...)
	}
	repo := ht.NewRepo(t)
	repo.CommitAll(commit("east", "1Gi"), commit("west", "1024Mi"), commit("north", "1Gi"), ht.Commit{Files: ht.Files{
		ht.ConfigMap("shop", "broken", "").File("west"): ht.ConfigMap("shop", "broken", "a").YAML + "a: [",
		"clusters/west/copy.yaml":                       ht.Deployment("shop", "twice", "a:2", 1).YAML,
		"elsewhere/a.yaml":                              ht.ConfigMap("shop", "stray", "a").YAML,
	}})
	r := newReader(t, viewtest.Local(t, repo))

	// The same are the quota, and the Secret that differs only in an annotation that cleaning removes.
	comparison := r.comparison("cluster=east&against=west")
	r.Expect(comparison.Counts).To(Equal(view.CompareCounts{Different: 5, NotCompared: 3, Same: 2}))
	var notes []string
	for _, item := range comparison.Items[5:] {
		notes = append(notes, item.Name+": "+item.Diff.Note)
	}
	r.Expect(notes).To(Equal([]string{
		"broken: Some of west cannot be read, and may have this object.",
		"twice: Several files of west have this object, and they are not equal.",
		"sealed: Its encrypted values cannot be compared. Nothing else differs.",
	}))
	unreadable, encrypted := ContainSubstring("configmaps/broken.yaml"), HavePrefix("Encrypted values cannot be")
	stray := ContainSubstring("no commit tells their cluster: elsewhere/a.yaml")
	r.Expect(comparison.Notes).To(ConsistOf(unreadable, encrypted))

	outliers := r.outliers("")
	r.Expect(outliers.Counts).To(Equal(view.OutlierCounts{NoMajority: 5, NotCompared: 3, Same: 2}))
	r.Expect(outliers.Notes).To(ConsistOf(stray, unreadable, encrypted, ContainSubstring("Deployment shop/twice")))

	images := r.images("")
	r.Expect(imageLines(images)).To(Equal([]string{"twice/twice east=1 north=1"}))
	r.Expect(images.Notes).To(ConsistOf(stray, unreadable, ContainSubstring("sensitive, so their images are not shown"),
		ContainSubstring("Deployment shop/twice on west")))
	r.Expect(r.images("q=hunter2").Total).To(BeZero())

	// This prints the diffs' sides too, which JSON leaves out. The second text is the value in base64.
	shown := fmt.Sprint(comparison, outliers, images, r.comparison("cluster=east&at=2020-01-01"))
	r.Expect(shown).NotTo(MatchRegexp("hunter2|aHVudGVy"))
	isMasked := func(item view.ComparedObject) bool { return item.Name == "plain" && item.Diff.Masked }
	r.Expect(slices.ContainsFunc(comparison.Items, isMasked)).To(BeTrue())
}
