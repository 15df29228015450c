package scan

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/policy"
)

func TestAChangeIsJudgedWithOnlyTheObjectsThatLookedItUp(t *testing.T) {
	g := NewWithT(t)
	first := files{"east/settings.yaml": configMap("settings"), "east/user.yaml": pod("user", "a:1", "settings")}
	for i := range 50 {
		first[fmt.Sprintf("east/pod%d.yaml", i)] = pod(fmt.Sprint("pod", i), "a:1")
	}
	clone, hashes := historyOf(t, commit{Files: first},
		commit{Files: files{"west/api.yaml": pod("api", "a:latest")}},
		commit{Author: "bob", Files: files{"east/pod7.yaml": pod("pod7", "a:latest")}},
		commit{Author: "carol", Files: files{"east/settings.yaml": ""}})
	var count atomic.Int64
	f := New(counting(testChecks(t), &count), Limits{}).Folder(east())
	judgedAt := func(i int) int64 {
		g.Expect(f.Scan(t.Context(), clone, hashes[i])).To(Succeed())
		return count.Swap(0)
	}

	g.Expect(judgedAt(0)).To(BeEquivalentTo(52))
	version := f.Version()
	g.Expect(judgedAt(1)).To(BeZero())
	g.Expect(f.Version()).To(Equal(version))
	g.Expect(judgedAt(2)).To(BeEquivalentTo(1))
	// The second time is at the commit before, for the origin.
	g.Expect(judgedAt(3)).To(BeEquivalentTo(2))

	result := f.Result()
	g.Expect(summarize(result)).To(Equal([]string{"Fail pod7 forbidLatest bob", "Fail user ConfigMap carol"}))
	g.Expect(result).To(And(HaveField("Objects", 51), HaveField("Judged", 51), HaveField("Passed", 49)))
}

func TestClustersShareAVerdictOnlyWhereItsLookupsAgree(t *testing.T) {
	g := NewWithT(t)
	api := pod("api", "a:1", "settings")
	clone, hashes := historyOf(t, commit{Files: files{
		"east/api.yaml": api, "east/settings.yaml": configMap("settings"),
		"west/api.yaml": api, "west/other-name.yaml": configMap("settings"),
		"north/api.yaml": api,
	}})
	var count atomic.Int64
	scanner := New(counting(testChecks(t), &count), Limits{})
	findingsIn := func(path string) []string {
		return summarize(scanAndBlame(t, scanner.Folder(Options{Path: path, Source: east().Source}), clone, hashes[0]))
	}
	g.Expect(findingsIn("east")).To(BeEmpty())
	g.Expect(findingsIn("west")).To(BeEmpty())
	g.Expect(count.Load()).To(BeEquivalentTo(2))
	g.Expect(findingsIn("north")).To(Equal([]string{"Fail api ConfigMap alice"}))
}

func TestTheSourceDecidesWhatGitLacks(t *testing.T) {
	g := NewWithT(t)
	clone, hashes := historyOf(t,
		commit{Author: "bob", Files: files{"east/api.yaml": pod("api", "a:1", "settings")}},
		commit{Author: "carol", Files: files{"east/api.yaml": pod("api", "a:2", "settings")}})
	source := &testSource{others: policy.Undecided}
	f := New(testChecks(t), Limits{}).Folder(Options{Path: "east", Source: source})
	findings := func() []string { return summarize(scanAndBlame(t, f, clone, hashes[1])) }

	g.Expect(findings()).To(Equal([]string{"Unknown api ConfigMap"}))
	settings := idOf("ConfigMap", "settings")
	g.Expect(f.Lacking()).To(Equal([]manifest.ID{settings}))
	source.others = policy.Absent
	g.Expect(findings()).To(Equal([]string{"Fail api ConfigMap bob"}))

	doc, _ := manifest.Decode(configMap("settings"))
	source.found = map[manifest.ID]*policy.Object{settings: policy.NewObject(settings, doc, false)}
	g.Expect(findings()).To(BeEmpty())
	g.Expect(f.Lacking()).To(Equal([]manifest.ID{settings}), "the cluster may lose it again")
}

func TestAFindingThatOnlyTheSourceShowsNamesNoAuthor(t *testing.T) {
	binding := historytest.NewObject("rbac.authorization.k8s.io/v1", "RoleBinding", "shop", "ops",
		`roleRef: {kind: ClusterRole, name: "system:misspelled"}`)
	clone, hashes := historyOf(t, commit{Files: files{"east/ops.yaml": binding.YAML}})
	f := New(testChecks(t), Limits{}).Folder(Options{Path: "east", Source: &testSource{others: policy.Absent}})
	NewWithT(t).Expect(scanAndBlame(t, f, clone, hashes[0]).Findings).To(
		ConsistOf(And(HaveField("Result", policy.Fail), HaveField("Origin", Origin{State: NoCommit}))))
}

func TestWithNoSourceTheFolderSaysWhatIsMirrored(t *testing.T) {
	g := NewWithT(t)
	clone, hashes := historyOf(t,
		commit{Author: "bob", Files: files{"east/api.yaml": pod("api", "a:1", "settings")}},
		commit{Author: "carol", Files: files{"east/other.yaml": configMap("other")}})
	f := New(testChecks(t), Limits{}).Folder(Options{Path: "east"})
	g.Expect(scanAndBlame(t, f, clone, hashes[0]).Findings).To(BeEmpty())
	g.Expect(f.Unmirrored()).To(Equal([]schema.GroupKind{{Kind: "ConfigMap"}}))
	g.Expect(summarize(scanAndBlame(t, f, clone, hashes[1]))).To(Equal([]string{"Fail api ConfigMap bob"}))
	g.Expect(f.Unmirrored()).To(BeEmpty())
}

func TestNoCheckSeesASensitiveValue(t *testing.T) {
	g := NewWithT(t)
	custom := func(kind, name, body string) string {
		return historytest.NewObject("example.com/v1", kind, "shop", name, body).YAML
	}
	clone, hashes := historyOf(t,
		commit{Files: files{
			"east/db.yaml": historytest.NewObject("v1", "Secret", "shop", "db", "stringData: {a: hunter2}\n").YAML,
			"east/a.yaml":  custom("Token", "named", "spec: {a: hunter2}\n"),
			"east/b.yaml":  custom("Login", "plain", "spec: {a: hunter2}\n"),
		}},
		commit{Files: files{
			"east/c.yaml": custom("Login", "sealed", "spec: {a: \"ENC[AES256_GCM,data:a]\"}\nsops: {mac: a}\n"),
		}})
	tells := funcCheck(func(o *policy.Object, _ policy.Folder) []policy.Finding {
		if text := manifest.Encode(o.Written()); strings.Contains(text, "hunter2") || strings.Contains(text, "ENC[") {
			return []policy.Finding{{Rule: "seen", Result: policy.Fail}}
		}
		return nil
	})
	options := Options{Path: "east", Sensitive: catalog.Names{"example.com/tokens"}}
	f := New(policy.Checks{tells}, Limits{}).Folder(options)
	g.Expect(summarize(scanAndBlame(t, f, clone, hashes[0]))).To(Equal([]string{"Fail plain seen alice"}))
	// One sealed object protects the others of its kind.
	g.Expect(scanAndBlame(t, f, clone, hashes[1]).Findings).To(BeEmpty())
}

func TestAChangedListOrDefinitionHasItsReadersJudgedAgain(t *testing.T) {
	g := NewWithT(t)
	widget := schema.GroupKind{Group: "example.com", Kind: "Widget"}
	crd := historytest.NewObject("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "widgets.example.com",
		"spec: {group: example.com, names: {kind: Widget}}\n")
	clone, hashes := historyOf(t, commit{Files: files{"east/api.yaml": pod("api", "a:1")}},
		commit{Author: "bob", Files: files{"east/crd.yaml": crd.YAML}},
		commit{Author: "carol", Files: files{"east/a.yaml": configMap("a")}})
	looks := funcCheck(func(o *policy.Object, folder policy.Folder) (findings []policy.Finding) {
		if o.ID.Kind == "Pod" && folder.CRD(widget) != nil {
			findings = append(findings, policy.Finding{Rule: "defined", Result: policy.Fail})
		}
		listed, _ := folder.List(schema.GroupKind{Kind: "ConfigMap"}, "shop")
		if o.ID.Kind == "Pod" && len(listed) > 0 {
			findings = append(findings, policy.Finding{Rule: "listed", Result: policy.Fail})
		}
		return findings
	})
	f := New(policy.Checks{looks}, Limits{}).Folder(east())
	g.Expect(scanAndBlame(t, f, clone, hashes[0]).Findings).To(BeEmpty())
	g.Expect(scanAndBlame(t, f, clone, hashes[1]).Findings).To(HaveLen(1))
	g.Expect(scanAndBlame(t, f, clone, hashes[2]).Findings).To(HaveExactElements(
		And(HaveField("Origin.Author.Name", "bob"), HaveField("Origin.Changed.Name", "widgets.example.com")),
		And(HaveField("Origin.Author.Name", "carol"), HaveField("Origin.Changed", idOf("ConfigMap", "a")))))
}

func TestDocumentsWithoutANamespaceGetTheFoldersOwn(t *testing.T) {
	bare := strings.Replace(configMap("settings"), "  namespace: \"shop\"\n", "", 1)
	clone, hashes := historyOf(t,
		commit{Files: files{"east/a.yaml": bare + "---\n" + pod("api", "a:latest", "settings")}})
	options := east()
	options.Namespace = "shop"
	NewWithT(t).Expect(scanAndBlame(t, New(testChecks(t), Limits{}).Folder(options), clone, hashes[0]).Findings).To(
		ConsistOf(And(HaveField("Rule", "forbidLatest"), HaveField("File", "east/a.yaml"), HaveField("Line", 8))))
}

func TestACrashCostsOnlyItsObject(t *testing.T) {
	clone, hashes := historyOf(t, commit{Files: files{"east/a.yaml": configMap("odd"), "east/b.yaml": configMap("b")}})
	crashes := funcCheck(func(o *policy.Object, _ policy.Folder) []policy.Finding {
		if o.ID.Name == "odd" {
			panic("hunter2")
		}
		return nil
	})
	result := scanAndBlame(t, New(policy.Checks{crashes}, Limits{Workers: 2}).Folder(east()), clone, hashes[0])
	NewWithT(t).Expect(result).To(And(HaveField("Passed", 1), HaveField("Findings", ConsistOf(
		And(HaveField("Result", policy.Unknown), HaveField("Message", "a check crashed on this object"))))))
}

func TestWorkThatIsStoppedAnywhereLeavesNoWrongResult(t *testing.T) {
	g := NewWithT(t)
	clone, hashes := historyOf(t,
		commit{Author: "bob", Files: files{
			"east/a.yaml": pod("api", "a:latest", "settings"), "east/b.yaml": configMap("settings"),
		}},
		commit{Files: files{"east/a.yaml": pod("api", "b:latest", "settings")}},
		commit{Author: "carol", Files: files{"east/b.yaml": ""}})
	errStop := errors.New("stop")
	for stopAt, stopped := 1, true; stopped; stopAt++ {
		calls := 0
		f := New(testChecks(t), Limits{Pause: func(context.Context) error {
			if calls++; calls == stopAt {
				return errStop
			}
			return nil
		}}).Folder(east())
		err := errors.Join(f.Scan(t.Context(), clone, hashes[1]), f.Scan(t.Context(), clone, hashes[2]))
		_, blameErr := f.Blame(t.Context(), clone, 0)
		stopped = calls >= stopAt
		g.Expect(errors.Is(errors.Join(err, blameErr), errStop)).To(Equal(stopped))
		g.Expect(summarize(scanAndBlame(t, f, clone, hashes[2]))).To(
			Equal([]string{"Fail api forbidLatest bob", "Fail api ConfigMap carol"}), "stopped at %d", stopAt)
	}
}
