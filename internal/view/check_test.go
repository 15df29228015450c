package view

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/scan"
)

// checkedFolders follows each of some commits, and names the last one's folders as "cluster path objects".
func checkedFolders(t *testing.T, query CheckQuery, commits ...historytest.Commit) (folders []string) {
	g := NewWithT(t)
	repo := historytest.NewRepo(t)
	hashes := repo.CommitAll(commits...)
	clone, err := git.OpenClone(repo.Dir, "")
	g.Expect(err).NotTo(HaveOccurred())
	defer clone.Close()
	checker := NewChecker(scan.New(nil, scan.Limits{}), query)
	for _, hash := range hashes {
		g.Expect(checker.Update(t.Context(), clone, clone.Lookup(hash)[0])).To(Succeed())
	}
	for _, f := range checker.Folders() {
		folders = append(folders, fmt.Sprintf("%s %s %d", f.Cluster, f.Path, f.Objects))
	}
	return folders
}

func TestACheckerTellsClustersApart(t *testing.T) {
	type commits = []historytest.Commit
	api, flags := historytest.Deployment("shop", "api", "a:1", 1), historytest.ConfigMap("pay", "flags", "on")
	mirror := func(cluster string, objects ...historytest.Object) historytest.Commit {
		return historytest.Mirror(cluster, "alice", objects...)
	}
	byHand := func(files historytest.Files) historytest.Commit { return historytest.Commit{Files: files} }
	recorded := func(cluster, dir string, files historytest.Files) historytest.Commit {
		message := fmt.Sprintf("Update\n\nCluster: %[1]s\nMirror-Source: uid-%[1]s %[2]s", cluster, dir)
		return historytest.Commit{Message: message, Files: files}
	}
	renamed := mirror("east", historytest.Deployment("shop", "api", "a:2", 1))
	renamed.Cluster = "east-1"

	for name, test := range map[string]struct {
		path    string
		commits commits
		want    []string
	}{
		"by records, also one within another": {".", commits{
			recorded("east", "a", historytest.Files{"a/shop/api.yaml": api.YAML}),
			recorded("west", "a/b", historytest.Files{"a/b/api.yaml": api.YAML}),
			byHand(historytest.Files{"a/flags.yaml": flags.YAML, "other/flags.yaml": flags.YAML}),
		}, []string{" . 1", "east a 2", "west a/b 1"}},
		"a part of a recorded folder": {"a/shop", commits{
			recorded("east", "a", historytest.Files{"a/shop/api.yaml": api.YAML, "a/flags.yaml": flags.YAML}),
		}, []string{"east a/shop 1"}},
		"by trailers": {".", commits{mirror("west", api), mirror("east", api), mirror("east", flags)},
			[]string{"east clusters/east 2", "west clusters/west 1"}},
		"renamed": {".", commits{mirror("west", api), mirror("east", api, flags), renamed},
			[]string{"east-1 clusters/east 2", "west clusters/west 1"}},
		"by repeated objects": {".", commits{
			byHand(historytest.Files{
				"envs/a/api.yaml": api.YAML, "envs/b/api.yaml": api.YAML, "flags.yaml": flags.YAML,
			}),
		}, []string{" . 1", "envs/a envs/a 1", "envs/b envs/b 1"}},
		"overlays of one base": {".", commits{byHand(historytest.Files{
			"base/api.yaml": api.YAML, "base/kustomization.yaml": "resources: [api.yaml]",
			"a/kustomization.yaml": "resources: [../base]", "b/kustomization.yaml": "resources: [../base]",
		})}, []string{"a a 1", "b b 1"}},
		"one cluster by hand": {".", commits{
			byHand(historytest.Files{"shop/api.yaml": api.YAML, "pay/flags.yaml": flags.YAML}),
		}, []string{" . 2"}},
	} {
		folders := checkedFolders(t, CheckQuery{Path: test.path}, test.commits...)
		NewWithT(t).Expect(folders).To(ConsistOf(test.want), name)
	}
}

func TestSARIFKeepsTextAsText(t *testing.T) {
	g := NewWithT(t)
	id := manifest.ID{Version: "v1", Kind: "Pod", Namespace: "shop", Name: "api"}
	failed := scan.Finding{
		Finding: policy.Finding{
			Check: "policyRef", Rule: "a", Field: "spec", Message: "see {0} [here](x)", Result: policy.Fail,
		},
		Object: id, File: "a: b/#c.yaml", Line: 7,
		Origin: scan.Origin{State: scan.Found, Commit: git.Hash{0xab}, Author: git.Person{Name: "bob"}},
	}
	excepted := failed
	excepted.Object.Name = "web"
	unreadable := scan.Finding{Finding: policy.Finding{Message: "broken", Result: policy.Unknown}, File: "d.yaml"}
	folder := CheckedFolder{Cluster: "east"}
	folder.Findings = []scan.Finding{unreadable, failed, excepted}
	exception := policy.Exception{Name: "web", Reason: "moving", Expires: time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)}
	check := NewCheck(git.Hash{}, []CheckedFolder{folder}, CheckOptions{Exceptions: policy.Exceptions{exception}})
	g.Expect(check.CheckCounts).To(Equal(CheckCounts{Failed: 1, Unknown: 1, Excepted: 1}))

	run := check.SARIF("v1").Runs[0]
	g.Expect(run.Tool.Driver.Rules).To(HaveExactElements(HaveField("ID", "unreadable"), HaveField("ID", "policyRef/a")))
	g.Expect(run.Results).To(HaveExactElements(
		And(HaveField("Level", "warning"), HaveField("Message.Text", "Could not be checked: east: broken.")),
		And(HaveField("Level", "error"), HaveField("RuleIndex", 1),
			HaveField("Message.Text", "east: Pod shop/api: spec: see {{0}} [here] (x). Since ab00000000 by bob.")),
		HaveField("Suppressions", ConsistOf(sarifSuppression{"external", "moving (until 2027-03-01T00:00:00Z)"}))))
	g.Expect(json.Marshal(run.Results[1].Locations)).To(MatchJSON(
		`[{"physicalLocation": {"artifactLocation": {"uri": "./a:%20b/%23c.yaml"}, "region": {"startLine": 7}}}]`))
	g.Expect(run.Results[1].PartialFingerprints).NotTo(Equal(run.Results[2].PartialFingerprints))
}
