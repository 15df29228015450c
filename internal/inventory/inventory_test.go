package inventory

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/historytest"
)

func open(t *testing.T, repo *historytest.Repo, cache *Cache) *Reader {
	t.Helper()
	clone, err := git.OpenClone(repo.Dir, historytest.Branch)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(clone.Close)
	return cache.NewReader(clone)
}

// expectSame checks a folder against what engine/objects reads of a tree, down to each document.
func expectSame(t *testing.T, r *Reader, got Folder, tree *git.Tree, dir string) {
	t.Helper()
	g := NewWithT(t)
	read := objects.Read(tree, dir)
	var want, have []string
	for _, o := range read.Objects {
		want = append(want, fmt.Sprint(o.ID, o.Place(), o.Text))
	}
	for _, item := range got.Items {
		text, err := r.cache.NewComparer().documentOf(Located{item.Object, r.clone})
		g.Expect(err).NotTo(HaveOccurred())
		have = append(have, fmt.Sprint(item.ID, item.Place, text))
	}
	g.Expect(have).To(ConsistOf(want), dir)
	g.Expect(got.Unreadable).To(HaveLen(len(read.Broken)+len(read.Unread)), dir)
}

func expectSameAtTip(t *testing.T, r *Reader, dir string) Folder {
	t.Helper()
	g := NewWithT(t)
	tip, err := r.clone.Revision(r.clone.Tip)
	g.Expect(err).NotTo(HaveOccurred())
	tree, err := r.clone.Tree(tip.Tree, nil)
	g.Expect(err).NotTo(HaveOccurred())
	got, err := r.Read(t.Context(), tip.Hash, dir)
	g.Expect(err).NotTo(HaveOccurred())
	expectSame(t, r, got, tree, dir)
	return got
}

func configMap(name, value string) string { return historytest.ConfigMap("shop", name, value).YAML }

func TestAFolderHoldsWhatTheEngineReads(t *testing.T) {
	const asJSON = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "json"}}`
	repo := historytest.NewRepo(t)
	repo.Commit(historytest.Commit{Files: historytest.Files{
		"plain/a.yaml":        configMap("a", "1"),
		"plain/in/bundle.YML": configMap("b", "1") + "---\n" + configMap("c", "1"),
		"plain/crlf.yaml":     "\ufeff" + strings.ReplaceAll(configMap("d", "1"), "\n", "\r\n"),
		"plain/e.json":        asJSON,
		"plain/list.yaml":     "apiVersion: v1\nkind: List\nitems:\n- " + asJSON + "\n",
		"plain/broken.yaml":   "a: [",
		"plain/README.md":     configMap("no", "1"),

		"hiding/.gittargetignore": "b.yaml\n",
		"hiding/a.yaml":           configMap("a", "1") + "---\n" + configMap("c", "1"),
		"hiding/b.yaml":           configMap("b", "1"),

		"base/kustomization.yaml":    "resources: [a.yaml]\n",
		"base/a.yaml":                configMap("a", "1"),
		"base/unused.yaml":           configMap("unused", "1"),
		"overlay/kustomization.yaml": "resources: [../base]\nnamePrefix: east-\n",
	}})
	counts := map[string]int{"plain": 6, "hiding": 2, "base": 1, "overlay": 1, "missing": 0, "plain/a.yaml": 0, ".": 11}
	// The second cache is too small to keep anything.
	for _, cache := range []*Cache{NewCache(DefaultCacheBytes), NewCache(0)} {
		r := open(t, repo, cache)
		for dir, count := range counts {
			NewWithT(t).Expect(expectSameAtTip(t, r, dir).Items).To(HaveLen(count), dir)
			expectSameAtTip(t, r, dir)
		}
	}
}

func TestAnOverlayIsBuiltAgainOnlyWhenItsInputsChange(t *testing.T) {
	g := NewWithT(t)
	repo, cache := historytest.NewRepo(t), NewCache(DefaultCacheBytes)
	after := func(files historytest.Files) *Object {
		repo.Commit(historytest.Commit{Files: files})
		return expectSameAtTip(t, open(t, repo, cache), "overlay").Items[0].Object
	}
	first := after(historytest.Files{
		"base/kustomization.yaml":    "resources: [a.yaml]\n",
		"base/a.yaml":                configMap("a", "1"),
		"overlay/kustomization.yaml": "resources: [../base]\n",
	})
	g.Expect(after(historytest.Files{"other/b.yaml": configMap("b", "1")})).To(BeIdenticalTo(first))
	g.Expect(after(historytest.Files{"base/a.yaml": configMap("a", "2")}).Digest).NotTo(Equal(first.Digest))
}

func TestATimeGivesWhatTheCommandsGive(t *testing.T) {
	g := NewWithT(t)
	minute := func(n int) time.Time { return historytest.Start().Add(time.Duration(n) * time.Minute) }
	change := func(cluster, name string, at int) historytest.Commit {
		commit := historytest.Mirror(cluster, "alice", historytest.ConfigMap("shop", name, fmt.Sprint(at)))
		commit.Time = minute(at)
		return commit
	}
	repo := historytest.NewRepo(t)
	// Changes are pushed out of order, between the clusters and within east.
	repo.CommitAll(change("east", "a", 1), change("west", "a", 2), change("east", "a", 6), change("west", "a", 3),
		change("east", "b", 4), change("west", "b", 7))
	r := open(t, repo, NewCache(DefaultCacheBytes))

	g.Expect(r.ReadAt(t.Context(), minute(0), "clusters/east")).To(HaveField("Items", BeEmpty()))
	for at := 1; at <= 8; at++ {
		moment, err := history.MomentAt(r.clone, minute(at).Format(time.RFC3339), time.Now())
		g.Expect(err).NotTo(HaveOccurred())
		for _, dir := range []string{"clusters/east", "clusters/west"} {
			want, _, err := moment.Read(r.clone, dir)
			g.Expect(err).NotTo(HaveOccurred())
			got, err := r.ReadAt(t.Context(), minute(at), dir)
			g.Expect(err).NotTo(HaveOccurred())
			expectSame(t, r, got, want.Tree, dir)
		}
	}
}

func TestOnlyWhatWouldDifferInAClusterCounts(t *testing.T) {
	g := NewWithT(t)
	quota := func(memory string) string {
		return historytest.NewObject("v1", "ResourceQuota", "shop", "a", "spec: {hard: {memory: "+memory+"}}").YAML
	}
	repo := historytest.NewRepo(t)
	repo.Commit(historytest.Commit{Files: historytest.Files{
		"1.yaml": quota("1Gi"), "2.yaml": "# The same.\n" + quota("1024Mi"), "3.yaml": quota("2Gi"),
	}})
	cache := NewCache(DefaultCacheBytes)
	r := open(t, repo, cache)
	items := expectSameAtTip(t, r, ".").Items
	at := func(i int) Located { return Located{items[i].Object, r.clone} }
	for range 2 {
		g.Expect(cache.NewComparer().State(at(0), at(1))).To(Equal(compare.Unchanged))
		g.Expect(cache.NewComparer().State(at(0), at(2))).To(Equal(compare.Changed))
	}
}

func TestTheCacheStaysWithinItsSize(t *testing.T) {
	g := NewWithT(t)
	cache := NewCache(10_000)
	for i := range 1000 {
		k := key{kind: verdictKey, first: digestOf(fmt.Sprint(i % 500))}
		cache.put(k, verdict(compare.Changed))
		_, found := lookUp[verdict](cache, k)
		g.Expect(found).To(BeTrue())
	}
	g.Expect(cache.Bytes()).To(BeNumerically("<=", 10_000))
	g.Expect(cache.Bytes()).To(Equal(len(cache.entries) * (entryBytes + verdict("").bytes())))
}

func TestContainers(t *testing.T) {
	const pod = "{containers: [{name: a, image: a:1}, {name: none}], initContainers: [{name: b, image: b:1}]}"
	both := []Container{{Name: "a", Image: "a:1"}, {Name: "b", Image: "b:1", Init: true}}
	for spec, want := range map[string][]Container{
		pod:                               both,
		"{template: {spec: " + pod + "}}": both,
		"{jobTemplate: {spec: {template: {spec: " + pod + "}}}}": both,
		"{template: {spec: {containers: [{image: a}]}}}":         {{Name: "#1", Image: "a"}},
		"{template: 3, containers: [3, {image: 3}]}":             nil,
	} {
		o := &objects.Object{}
		o.Text = "spec: " + spec
		NewWithT(t).Expect(containersOf(o)).To(Equal(want), spec)
	}
}
