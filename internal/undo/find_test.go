package undo

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/repository"
)

type (
	commit = historytest.Commit
	files  = historytest.Files
)

func configMap(name, value string) string {
	const format = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: shop}\ndata: {value: %q}\n"
	return fmt.Sprintf(format, name, value)
}

// inEast is a mirror's commit that sets one ConfigMap.
func inEast(author, name, value string) commit {
	return commit{Author: author, Cluster: "east", Files: files{"east/" + name + ".yaml": configMap(name, value)}}
}

// snapshot is a commit whose author is the mirror itself.
func snapshot(subject, name string) commit {
	return commit{Author: "Backflow", Cluster: "east", Message: subject, Files: inEast("", name, "x").Files}
}

// withMirrorAsAuthor is needed because historytest gives each author an address at example.com.
func withMirrorAsAuthor(repo *historytest.Repo, c commit) string {
	hash := repo.Commit(c)
	args := []string{"commit-tree", hash + "^{tree}", "-m", repo.Git("log", "-1", "--format=%B", hash)}
	if parent := repo.Git("log", "-1", "--format=%P", hash); parent != "" {
		args = append(args, "-p", parent)
	}
	hash = repo.Git(args...)
	repo.Reset(hash)
	return hash
}

func find(t *testing.T, dir, path string, query Query) (*Changes, error) {
	repo, err := repository.Open(t.Context(), repository.Options{Repo: dir, Path: path})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	reader := repo.NewReader()
	defer reader.Close()
	return Find(t.Context(), reader, query)
}

// editsOf words each edit as NAME BEFORE>AFTER.
func editsOf(changes *Changes) (words []string) {
	for _, e := range changes.edits {
		before, _ := contentOf(e.before).Value["data"].(map[string]any)
		after, _ := contentOf(e.after).Value["data"].(map[string]any)
		words = append(words, fmt.Sprintf("%s %v>%v", e.latest().ID.Name, before["value"], after["value"]))
	}
	return words
}

func TestACommitIsFoundByAnyOfItsNames(t *testing.T) {
	t.Parallel()
	g, repo := NewWithT(t), historytest.NewRepo(t)
	hashes := repo.CommitAll(inEast("alice", "a", "1"), inEast("bob", "a", "2"), inEast("carol", "a", "3"))
	repo.Git("tag", "bad", hashes[1])
	for _, name := range []string{hashes[1], hashes[1][:7], strings.ToUpper(hashes[1][:9]), "HEAD~1", "main^", "bad"} {
		changes, err := find(t, repo.Dir, "east", Query{Commit: name})
		g.Expect(err).NotTo(HaveOccurred(), name)
		g.Expect(editsOf(changes)).To(Equal([]string{"a 1>2"}), name)
		g.Expect(changes.Notes).To(BeEmpty())
	}
}

func TestCommitsThatCannotBeUndone(t *testing.T) {
	t.Parallel()
	repo := historytest.NewRepo(t)
	const sealed = "apiVersion: v1\nkind: Secret\nmetadata: {name: s, namespace: shop}\n" +
		"data: {a: 'ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]'}\n"
	h := repo.CommitAll(
		commit{Files: files{"README.md": "text"}},
		commit{Files: files{"east/a.yaml": configMap("a", "1")}},
		commit{Cluster: "west", Files: files{"west/a.yaml": configMap("a", "1")}},
		commit{Files: files{"east/a.yaml": "", "east/moved.yaml": configMap("a", "1")}},
		commit{Files: files{"east/moved.yaml": configMap("a", "1") + "\tbroken: ["}},
		commit{Cluster: "east", Files: files{"east/s.yaml": sealed}},
		commit{},
		inEast("bob", "b", "1"),
		commit{Files: files{"east/h.yaml": strings.Replace(sealed, ": s,", ": sh.helm.release.v1.a.v1,", 1)}},
	)
	merge := repo.Git("commit-tree", "main^{tree}", "-p", h[8], "-p", h[1], "-m", "Merge")
	repo.Reset(merge)
	first := withMirrorAsAuthor(repo, snapshot("east: first snapshot, 1 object", "c"))
	shallow := filepath.Join(t.TempDir(), "clone")
	NewWithT(t).Expect(exec.Command("git", "clone", "--depth=1", "file://"+repo.Dir, shallow).Run()).To(Succeed())

	for want, query := range map[string]Query{
		"changes no object in the folder east; it changes README.md":   {Commit: h[0]},
		"is the folder's first snapshot: it recorded":                  {Commit: h[1]},
		"changes no object in the folder east; it changes west/a.yaml": {Commit: h[2]},
		"only moves documents":                          {Commit: h[3]},
		"ConfigMap shop/a: its document cannot be read": {Commit: h[4]},
		"Secret shop/s: it holds ciphertext":            {Commit: h[5]},
		"changes no file":                               {Commit: h[6]},
		"changes none of the selected objects":          {Commit: h[7], Scope: scope.Scope{Namespaces: []string{"x"}}},
		"--var: no document in these commits uses":      {Commit: h[7], Variables: map[string]string{"A": "b"}},
		"a part of Helm's own history":                  {Commit: h[8]},
		"is a merge":                                    {Commit: merge},
		"what the cluster already had":                  {Commit: first},
		`"2h" is a time`:                                {Commit: "2h"},
		`"0123456": the repository has no such commit`:  {Commit: "0123456"},
		"HEAD~99 does not exist":                        {Commit: "HEAD~99"},
		`"dave" changed no object in the folder east`:   {Author: "dave", Since: historytest.Start()},
		`"bob" changed no object in the folder east;`:   {Author: "bob", Since: time.Now().Add(time.Hour)},
	} {
		_, err := find(t, repo.Dir, "east", query)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
	_, err := find(t, shallow, "east", Query{Author: "bob", Since: historytest.Start()})
	NewWithT(t).Expect(err).To(MatchError(git.ErrShallow))
}

func TestOnePersonsCommitsInAPeriod(t *testing.T) {
	t.Parallel()
	g, repo := NewWithT(t), historytest.NewRepo(t)
	repo.CommitAll(
		inEast("alice", "a", "0"), inEast("alice", "a", "1"), inEast("malice", "a", "2"), inEast("alice", "b", "1"),
		commit{Cluster: "west", Files: files{"west/a.yaml": configMap("a", "1")}},
		inEast("alice", "a", "3"),
	)
	query := Query{Author: "ALICE", Since: historytest.Start().Add(time.Minute)}
	changes, err := find(t, repo.Dir, "east", query)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(editsOf(changes)).To(Equal([]string{"a 2>3", "b <nil>>1", "a 0>1"}))

	g.Expect(changes.Notes).To(BeEmpty())

	withMirrorAsAuthor(repo, snapshot("east: create ConfigMap shop/c", "c"))
	changes, err = find(t, repo.Dir, "east", query)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(changes.Notes).To(ConsistOf(HavePrefix("1 commit(s) of that period do not say who made them")))

	_, err = find(t, repo.Dir, ".", query)
	g.Expect(err).To(MatchError(ContainSubstring("several clusters (east, west)")))

	query.Until = historytest.Start().Add(2 * time.Minute)
	changes, err = find(t, repo.Dir, "east", query)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(editsOf(changes)).To(Equal([]string{"a 0>1"}))
}

func TestAnAuthorMeansOnePerson(t *testing.T) {
	people := []git.Person{
		{Name: "bob", Email: "bob@example.com"},
		{Name: "Bob", Email: "BOB@example.com"},
		{Name: "Bob Jones", Email: "bob.jones@example.com"},
		{Name: "Zoë Jones", Email: "zoe@example.com"},
		{Name: "carol", Email: "carol@example.com"},
		{Name: "carol", Email: "carol@example.org"},
	}
	for text, want := range map[string]string{
		"BOB":                       "bob <bob@example.com>",
		"bob.jones":                 "Bob Jones <bob.jones@example.com>",
		"ZOË":                       "Zoë Jones <zoe@example.com>",
		"carol@example.org":         "carol <carol@example.org>",
		"carol <carol@example.com>": "carol <carol@example.com>",
		"jones":                     "several people: Bob Jones <bob.jones@example.com>, Zoë Jones <zoe@example.com>;",
		"carol":                     "several people: carol <carol@example.com>, carol <carol@example.org>;",
		"zo":                        "only a part of a word",
		"b.b":                       "only a part of a word",
	} {
		person, err := choosePerson(text, people)
		if err != nil {
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), text)
			NewWithT(t).Expect(want).NotTo(HaveSuffix(">"), text)
		} else {
			NewWithT(t).Expect(describePerson(person)).To(Equal(want), text)
		}
	}
}

func TestAKustomizationGivesTheObjects(t *testing.T) {
	t.Parallel()
	g, repo := NewWithT(t), historytest.NewRepo(t)
	overlay := "resources: [../../base]\nnamePrefix: my-\n"
	h := repo.CommitAll(
		commit{Files: files{
			"base/kustomization.yaml": "resources: [a.yaml]\n", "base/a.yaml": configMap("a", "1"),
			"overlays/east/kustomization.yaml": overlay, "overlays/west/kustomization.yaml": overlay,
		}},
		commit{Files: files{"base/a.yaml": configMap("a", "2")}},
	)
	changes, err := find(t, repo.Dir, "overlays/east", Query{Commit: h[1]})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(editsOf(changes)).To(Equal([]string{"my-a 1>2"}))
	g.Expect(changes.Notes).To(ConsistOf(ContainSubstring("git revert"), ContainSubstring("1 file(s) outside")))

	changes, err = find(t, repo.Dir, "overlays", Query{Commit: h[1]})
	g.Expect(err).NotTo(HaveOccurred())
	_, err = changes.chains()
	g.Expect(err).To(MatchError(ContainSubstring("name the folder of one cluster")))
}

func TestAReleaseIsNamedWithItsRecordAndItsObjects(t *testing.T) {
	t.Parallel()
	g, repo := NewWithT(t), historytest.NewRepo(t)
	const derived = "{apiVersion: backflow.dev/v1alpha1, kind: %s, metadata: {name: api, namespace: shop}}"
	const owned = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s, namespace: elsewhere, annotations: " +
		"{meta.helm.sh/release-name: %[1]s, meta.helm.sh/release-namespace: shop}}}"
	hash := repo.Commit(commit{Cluster: "east", Files: files{
		"east/1.yaml": fmt.Sprintf(derived, "HelmRelease"), "east/2.yaml": fmt.Sprintf(derived, "HelmReleaseRecord"),
		"east/3.yaml": fmt.Sprintf(owned, "api"), "east/4.yaml": fmt.Sprintf(owned, "other"),
		"east/5.yaml": configMap("a", "1"),
	}})
	named := scope.Scope{Namespaces: []string{"shop"}, Refs: []scope.Ref{{Type: "helmrelease", Name: "api"}}}
	changes, err := find(t, repo.Dir, "east", Query{Commit: hash, Scope: named})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(changes.versions()).To(HaveExactElements(
		HaveField("File", "east/1.yaml"), HaveField("File", "east/2.yaml"), HaveField("File", "east/3.yaml"),
	))
}

func TestOnlyAPersonsTextIsAVariable(t *testing.T) {
	t.Parallel()
	g, repo := NewWithT(t), historytest.NewRepo(t)
	h := repo.CommitAll(
		commit{Files: files{"east/a.yaml": configMap("a", "${TAG}")}}, inEast("bob", "a", "1"),
		inEast("bob", "script", "${HOME}"), inEast("bob", "script", "2"),
	)
	variablesBefore := func(query Query) []string {
		changes, err := find(t, repo.Dir, "east", query)
		g.Expect(err).NotTo(HaveOccurred())
		return changes.edits[0].before.Variables()
	}
	g.Expect(variablesBefore(Query{Commit: h[1]})).To(ConsistOf("TAG"))
	g.Expect(variablesBefore(Query{Commit: h[1], NoVariables: true})).To(BeEmpty())
	g.Expect(variablesBefore(Query{Commit: h[1], Variables: map[string]string{"TAG": "0"}})).To(BeEmpty())
	g.Expect(variablesBefore(Query{Commit: h[3]})).To(BeEmpty())
}

func TestOnlyWhatACommitCreatedMayBeDeleted(t *testing.T) {
	t.Parallel()
	g, repo := NewWithT(t), historytest.NewRepo(t)
	limitOf := func(hash string) creationLimit {
		changes, err := find(t, repo.Dir, "east", Query{Commit: hash})
		g.Expect(err).NotTo(HaveOccurred())
		return changes.Commits[0].creations
	}
	// A person's file does not show what the cluster lacked, and a template may hide that a commit is a snapshot.
	repo.Commit(commit{Files: files{"east/by-hand.yaml": configMap("by-hand", "1")}})
	_, err := find(t, repo.Dir, "east", Query{Commit: withMirrorAsAuthor(repo, snapshot("Sync", "first"))})
	g.Expect(err).To(MatchError(ContainSubstring("first snapshot")))

	when := time.Now().Add(time.Hour).Truncate(time.Second)
	event := inEast("alice", "event", "1")
	event.Time = when
	limit := limitOf(repo.Commit(event))
	g.Expect(limit.whySpared(when.Add(-time.Minute))).To(BeEmpty())
	g.Expect(limit.whySpared(when.Add(-2 * time.Hour))).To(ContainSubstring("already had"))

	limit = limitOf(withMirrorAsAuthor(repo, snapshot("east: snapshot, create ConfigMap shop/later", "later")))
	g.Expect(limit.whySpared(when)).To(BeEmpty())
	g.Expect(limit.whySpared(when.Add(-time.Second))).To(ContainSubstring("already had"))
}

func TestAQueryMeansCertainCommits(t *testing.T) {
	now := time.Now()
	for want, c := range map[string]struct {
		query Query
		args  []string
	}{
		"name a commit, which":    {},
		"name a commit":           {args: []string{" "}},
		"--author needs --since":  {query: Query{Author: "bob"}},
		"need --author":           {query: Query{Since: now}, args: []string{"HEAD"}},
		"is a range":              {args: []string{"1a2b3c4..HEAD"}},
		"is a second commit":      {args: []string{"HEAD", "1A2B3C4"}},
		"either that or --author": {query: Query{Author: "bob", Since: now}, args: []string{"HEAD~1"}},
	} {
		_, err := c.query.TakeCommit(c.args)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
	var query Query
	NewWithT(t).Expect(query.TakeCommit([]string{"1a2b3c4\r", "cm/a"})).To(Equal([]string{"cm/a"}))
	NewWithT(t).Expect(query.Commit).To(Equal("1a2b3c4"))
}
