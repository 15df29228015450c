package view_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	ht "github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func peerStates(object view.ObjectHistory) (states []string) {
	for _, peer := range object.Elsewhere {
		states = append(states, fmt.Sprint(peer.Latest.Cluster, peer.File, " ", peer.State))
	}
	return states
}

func inGit(author string, files ht.Files) ht.Commit { return ht.Commit{Author: author, Files: files} }

func TestAnObjectsHistory(t *testing.T) {
	t.Parallel()
	fleet := ht.NewFleet(t)
	r := newReader(t, viewtest.Local(t, fleet.Repo))
	const api = "cluster=east&kind=deploy&name=api"
	restore := func(object, cluster, at string) string {
		return fmt.Sprintf("backflow restore %s -n shop --repo %s --path clusters/%s --at %s",
			object, fleet.Dir, cluster, at)
	}

	latest := r.object(api + "&limit=2")
	r.Expect(briefly(latest.Versions...)).To(
		Equal([]string{"east " + ht.Controller + " changed api", "east bob changed api"}))
	r.Expect(briefly(r.object(api + "&cursor=" + url.QueryEscape(latest.Next)).Versions...)).To(
		Equal([]string{"east alice created api"}))
	r.Expect([]view.Change{latest.To, *latest.From}).To(Equal(latest.Versions))
	r.Expect(latest.Diff.Unified).To(And(ContainSubstring("+  replicas: 5"), Not(ContainSubstring("api:1.0"))))
	r.Expect(blamed(latest)).To(ContainElements(
		"alice kind: Deployment", ht.Controller+" replicas: 5", MatchRegexp("^bob .*image: example.com/api:1.1")))
	r.Expect(latest.LinesNote).To(BeEmpty())
	r.Expect(peerStates(latest)).To(Equal([]string{"north differs", "west differs"}))
	r.Expect(latest.Elsewhere[0].Diff.Unified).To(ContainSubstring("-  replicas: 5\n+  replicas: 2\n"))

	first := r.object(api + "&to=" + fleet.Commits[0])
	r.Expect(first.From).To(BeNil())
	r.Expect(first.Latest).To(Equal(latest.To))
	r.Expect(blamed(first)).To(HaveEach(HavePrefix("alice ")))
	r.Expect(peerStates(first)).To(Equal([]string{"north same", "west same"}))
	r.Expect(first.Restore).To(Equal(restore("deployment.apps/api", "east", fleet.Commits[0])))

	r.Expect(r.object(api + "&from=" + fleet.Commits[0]).Diff.Unified).To(
		And(ContainSubstring("+  replicas: 5"), ContainSubstring("api:1.0")))
	r.Expect(r.object(api + "&from=" + fleet.Commits[4]).Diff.Note).To(Equal("The two versions are the same."))

	deleted := r.object("cluster=west&kind=cm&name=flags")
	r.Expect(blamed(deleted)).To(And(ContainElement(`alice value: "off"`), HaveEach(HavePrefix("alice "))))
	r.Expect(deleted.Restore).To(Equal(restore("configmap/flags", "west", "'"+fleet.Commits[7]+"^1'")))
	r.Expect(peerStates(r.object("cluster=north&kind=cm&name=flags"))).To(
		Equal([]string{"east differs", "west deleted"}))

	r.Expect(r.object("kind=clusterroles&name=reader").Latest.Cluster).To(Equal("east"))
	r.Expect(r.tryObject("kind=deploy&name=api")).Error().To(MatchError(HaveSuffix("give one of east, north, west")))
	r.Expect(r.tryObject(api + "&to=" + fleet.Commits[1])).Error().To(MatchError(view.ErrNotFound))
	r.Expect(r.tryObject(api + "&cursor=nonsense")).Error().To(MatchError(HavePrefix("cursor: ")))
}

func TestWhoSetALine(t *testing.T) {
	t.Parallel()
	pod := func(name, spec string) string { return ht.NewObject("v1", "Pod", "a", name, "spec: "+spec+"\n").YAML }
	histories := map[string]struct{ specs, want []string }{
		"set-back": {[]string{"{a: 1}", "{a: 2}", "{a: 1}"}, []string{"2 a: 1"}},
		"swapped-values": {
			[]string{"{env: [{name: a, v: 1}, {name: b, v: 2}]}", "{env: [{name: a, v: 2}, {name: b, v: 1}]}"},
			[]string{"0 env:", "0 - name: a", "1 v: 2", "0 - name: b", "1 v: 1"},
		},
		"swapped-items": {
			[]string{"{env: [{name: a, v: 1}, {name: b, v: 2}]}", "{env: [{name: b, v: 2}, {name: a, v: 1}]}"},
			[]string{"0 env:", "0 - name: b", "0 v: 2", "0 - name: a", "0 v: 1"},
		},
		"another-field": {[]string{"{a: {v: 1}}", "{b: {v: 1}}"}, []string{"1 b:", "1 v: 1"}},
		"new-first-field": {
			[]string{"{l: [{b: 1}]}", "{l: [{a: 1, b: 1}]}"}, []string{"0 l:", "1 - a: 1", "0 b: 1"},
		},
		"text": {
			[]string{`{a: "x\nx\n"}`, `{a: "x\nz\nx\n"}`, `{a: "x\nz\nx\nx\n"}`},
			[]string{"0 a: |", "0 x", "1 z", "0 x", "2 x"},
		},
		"repaired":      {[]string{"{a: 1, b: 1}", "{a: 1, b", "{a: 1, b: 2}"}, []string{"0 a: 1", "2 b: 2"}},
		"created-again": {[]string{"{a: 1}", "", "{a: 1}"}, []string{"2 a: 1"}},
	}
	commits := []ht.Commit{inGit("0", ht.Files{}), inGit("1", ht.Files{}), inGit("2", ht.Files{})}
	for name, history := range histories {
		for i, spec := range history.specs {
			commits[i].Files[name+".yaml"] = ""
			if spec != "" {
				commits[i].Files[name+".yaml"] = pod(name, spec)
			}
		}
	}
	repo := ht.NewRepo(t)
	repo.CommitAll(commits...)
	r := newReader(t, viewtest.Local(t, repo))
	for name, history := range histories {
		const linesBeforeSpec = 6
		r.Expect(blamed(r.object("kind=pod&name=" + name))[linesBeforeSpec:]).To(Equal(history.want), name)
	}
}

func TestObjectsThatNoClusterTellsApart(t *testing.T) {
	t.Parallel()
	flags := func(value string) string { return ht.ConfigMap("shop", "flags", value).YAML }
	repo := ht.NewRepo(t)
	commits := repo.CommitAll(
		inGit("alice", ht.Files{"a/old.yaml": flags("one"), "b/flags.yaml": flags("other")}),
		inGit("bob", ht.Files{"a/old.yaml": "", "a/new.yaml": flags("one")}),
		inGit("carol", ht.Files{"a/new.yaml": flags("one") + "  more: x\n"}),
	)
	r := newReader(t, viewtest.Local(t, repo))

	for _, file := range []string{"a/old.yaml", "a/new.yaml"} {
		object := r.object("kind=cm&name=flags&file=" + file)
		r.Expect(briefly(object.Versions...)).To(
			Equal([]string{"carol changed flags", "bob moved flags", "alice created flags"}))
		r.Expect(blamed(object)).To(ContainElements("alice value: one", "carol more: x"))
		r.Expect(peerStates(object)).To(Equal([]string{"b/flags.yaml differs"}))
		r.Expect(object.Restore).To(HaveSuffix("--path a --at " + commits[2]))
	}
	r.Expect(peerStates(r.object("kind=cm&name=flags&file=b/flags.yaml"))).To(Equal([]string{"a/new.yaml differs"}))
	r.Expect(r.tryObject("kind=cm&name=flags")).Error().To(MatchError(HavePrefix("file: several objects")))
	for _, change := range r.timeline("").Items {
		r.Expect(r.change(change.Links.Change).Change).To(Equal(change))
	}
}

func TestNamesakesInOneCluster(t *testing.T) {
	t.Parallel()
	core := ht.NewObject("v1", "Service", "shop", "api", "")
	knative := ht.NewObject("serving.knative.dev/v1", "Service", "shop", "api", "")
	commit := ht.Mirror("east", "alice", core, ht.ClusterRole("admin"), ht.ClusterRole("Admin"))
	commit.Files["clusters/east/knative.yaml"] = knative.YAML
	repo := ht.NewRepo(t)
	repo.Commit(commit)
	r := newReader(t, viewtest.Hub(t, repo, "east"))

	for _, change := range r.timeline("").Items {
		r.Expect(r.object(change.Links.Object).Versions).To(Equal([]view.Change{change}))
	}
	r.Expect(r.object("kind=svc&name=api").Restore).To(HavePrefix("backflow restore service./api "))
	r.Expect(r.tryObject("kind=clusterrole&name=ADMIN")).Error().To(MatchError(HaveSuffix("one of Admin, admin")))
}

func TestAnObjectThatKustomizeBuilds(t *testing.T) {
	t.Parallel()
	const overlay = "resources: [../../base]\nreplicas: [{name: api, count: %d}]\n"
	repo := ht.NewRepo(t)
	commits := repo.CommitAll(
		inGit("alice", ht.Files{
			"base/kustomization.yaml":          "resources: [api.yaml]\n",
			"base/api.yaml":                    ht.Deployment("shop", "api", "api:1", 1).YAML,
			"clusters/east/kustomization.yaml": fmt.Sprintf(overlay, 2),
		}),
		inGit("bob", ht.Files{"clusters/east/kustomization.yaml": fmt.Sprintf(overlay, 3)}),
		inGit("carol", ht.Files{"base/api.yaml": ht.Deployment("shop", "api", "api:2", 1).YAML}),
	)
	for _, access := range []view.Access{viewtest.Local(t, repo), viewtest.Hub(t, repo, "east")} {
		r := newReader(t, access)
		object := r.object("kind=deploy&name=api")
		r.Expect(blamed(object)).To(ContainElements("bob replicas: 3", MatchRegexp("^carol .*image: api:2")))
		r.Expect(object.Restore).To(HaveSuffix("--path clusters/east --at " + commits[2]))
	}
}

func TestUndoingAMergeThatDiscardedAChange(t *testing.T) {
	t.Parallel()
	repo := ht.NewRepo(t)
	commits := repo.CommitAll(
		inGit("alice", ht.Files{"a.yaml": ht.ConfigMap("shop", "flags", "one").YAML}),
		inGit("bob", ht.Files{"a.yaml": ht.ConfigMap("shop", "flags", "two").YAML}),
	)
	merge := repo.Git("commit-tree", "-m", "Merge", "-p", commits[0], "-p", commits[1], commits[0]+"^{tree}")
	repo.Reset(merge)
	r := newReader(t, viewtest.Local(t, repo))

	change := r.change("kind=cm&name=flags&commit=" + merge)
	r.Expect(change.Diff.Unified).To(ContainSubstring("-  value: two\n+  value: one\n"))
	r.Expect(change.Undo).To(HaveSuffix("--at '" + merge + "^2'"))
	r.Expect(change.UndoFields).To(BeEmpty())
}

func TestLargeObjectsAreCutAndSaySo(t *testing.T) {
	t.Parallel()
	repo := ht.NewRepo(t)
	repo.Commit(ht.Mirror("east", "alice", ht.ConfigMap("shop", "long", strings.Repeat("line\n", 6000))))
	r := newReader(t, viewtest.Local(t, repo))

	object := r.object("kind=cm&name=long")
	r.Expect(object.Lines).To(HaveLen(5000))
	r.Expect(object.LinesNote).To(HavePrefix("Only the first 5000 of 6007 lines are shown."))
	r.Expect(strings.Count(object.Diff.Unified, "\n")).To(Equal(5000))
	r.Expect(object.Diff.Note).To(HavePrefix("The diff is cut after 5000 of its 6010 lines."))
}

func TestTheSearchForAuthorsEndsAndSaysSo(t *testing.T) {
	t.Parallel()
	var commits []ht.Commit
	for i := range 1003 {
		commits = append(commits, inGit("alice", ht.Files{"a.yaml": ht.ConfigMap("shop", "a", fmt.Sprint(i)).YAML}))
	}
	repo := ht.NewRepo(t)
	hashes := repo.CommitAll(commits...)
	r := newReader(t, viewtest.Local(t, repo))

	object := r.object("kind=cm&name=a")
	r.Expect(blamed(object)).To(ContainElements("? kind: ConfigMap", `alice value: "1002"`))
	r.Expect(object.LinesNote).To(HavePrefix("Only 1000 change(s) were searched."))
	oldest := r.object("kind=cm&name=a&to=" + hashes[1])
	r.Expect(oldest.From.Commit).To(Equal(hashes[0]))
	r.Expect(blamed(oldest)).To(HaveEach(HavePrefix("alice ")))
}
