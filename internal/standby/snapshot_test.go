package standby

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
)

func document(apiVersion, kind, namespace, name, value string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n  namespace: %s\ndata:\n  value: %s\n",
		apiVersion, kind, name, namespace, value)
}

func configMap(name, value string) string { return document("v1", "ConfigMap", "shop", name, value) }

// with returns the next commit. An empty file is removed.
func with(t *testing.T, commit git.Commit, files map[string]string) git.Commit {
	edits := map[string]*string{}
	for name, content := range files {
		if edits[name] = nil; content != "" {
			edits[name] = &content
		}
	}
	tree, err := commit.Tree.With(edits)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return git.Commit{Hash: git.Hash{commit.Hash[0] + 1}, Tree: tree}
}

func TestAFolderThatIsNotAllThereIsUnusable(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"does not exist":       {"other/a.yaml": configMap("a", "x")},
		"no Kubernetes object": {"live/README.md": "text"},
		"live/b.yaml":          {"live/a.yaml": configMap("a", "x"), "live/b.yaml": "kind: [broken"},
		"defined twice":        {"live/a.yaml": configMap("a", "x"), "live/b.yaml": configMap("a", "y")},
		"gone.yaml":            {"live/kustomization.yaml": "resources: [gone.yaml]"},
	} {
		snapshot := NewReader("live").Read(with(t, git.Commit{}, files))
		NewWithT(t).Expect(snapshot.Err).To(MatchError(ContainSubstring(want)))
	}
}

func TestASnapshotChangesOnlyWithItsFolder(t *testing.T) {
	g := NewWithT(t)
	commit := with(t, git.Commit{}, map[string]string{
		"live/kustomization.yaml": "resources: [../base]",
		"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": configMap("a", "one"),
	})
	reader := NewReader("live")
	first := reader.Read(commit)
	g.Expect(first.Err).NotTo(HaveOccurred())
	g.Expect(first.Inputs).To(ContainElement("base/a.yaml"))

	commit = with(t, commit, map[string]string{"other/b.yaml": configMap("b", "one")})
	g.Expect(reader.Read(commit)).To(BeIdenticalTo(first))
	g.Expect(NewReader("live").Read(commit).Version).To(Equal(first.Version), "after a restart")

	commit = with(t, commit, map[string]string{"base/a.yaml": configMap("a", "two")})
	g.Expect(reader.Read(commit)).To(And(HaveField("Commit", commit.Hash), Not(HaveField("Version", first.Version))))
}

func TestOnlyWhatChangedIsCompared(t *testing.T) {
	release := func(kind, value string) string { return document("backflow.dev/v1alpha1", kind, "shop", "api", value) }
	owned := func(name, value string) string {
		const annotated = "\n  annotations: {meta.helm.sh/release-name: api}\ndata"
		return strings.Replace(configMap(name, value), "\ndata", annotated, 1)
	}
	start := with(t, git.Commit{}, map[string]string{
		"a.yaml": configMap("a", "one"), "b.yaml": configMap("b", "one"), "c.yaml": configMap("c", "one"),
		"far.yaml":     document("v1", "ConfigMap", "far", "far", "one"),
		"release.yaml": release("HelmRelease", "one"), "record.yaml": release("HelmReleaseRecord", "one"),
		"owned.yaml": owned("owned", "one"), "sibling.yaml": owned("sibling", "one"),
		"volume.yaml": document("v1", "PersistentVolume", "shop", "disk", "one"),
	})
	for name, c := range map[string]struct {
		files, move       map[string]string
		compared, removed []string
	}{
		"an edit":  {files: map[string]string{"b.yaml": configMap("b", "two")}, compared: []string{"ConfigMap b"}},
		"a delete": {files: map[string]string{"c.yaml": ""}, compared: []string{"ConfigMap a"}, removed: []string{"c"}},
		"a file that moves": {
			files: map[string]string{"c.yaml": "", "d.yaml": configMap("c", "one")}, compared: []string{"ConfigMap a"},
		},
		"a namespace that moves": {
			files: map[string]string{"b.yaml": configMap("b", "two")}, move: map[string]string{"far": "near"},
			compared: []string{"ConfigMap b", "ConfigMap far"},
		},
		"a release": {
			files:    map[string]string{"record.yaml": release("HelmReleaseRecord", "two")},
			compared: []string{"HelmRelease api", "HelmReleaseRecord api", "ConfigMap owned", "ConfigMap sibling"},
		},
		"an object of a release": {
			files:    map[string]string{"owned.yaml": owned("owned", "two")},
			compared: []string{"HelmRelease api", "HelmReleaseRecord api", "ConfigMap owned"},
		},
		"a claim": {
			files:    map[string]string{"claim.yaml": document("v1", "PersistentVolumeClaim", "shop", "data", "one")},
			compared: []string{"PersistentVolume disk", "PersistentVolumeClaim data"},
		},
	} {
		reader := NewReader(".")
		before, next := reader.Read(start), reader.Read(with(t, start, c.files))
		changed := changesBetween(before.folder.Objects, next.folder.Objects, c.move)
		var compared, removed []string
		for key := range changed.compared {
			compared = append(compared, key.Kind+" "+key.Name)
		}
		for _, key := range changed.removed {
			removed = append(removed, key.Name)
		}
		NewWithT(t).Expect(compared).To(ConsistOf(c.compared), name)
		NewWithT(t).Expect(removed).To(Equal(c.removed), name)
	}
}
