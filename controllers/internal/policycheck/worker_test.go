package policycheck

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/reports"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/credentials"
)

// fixture runs the workers of one PolicyCheck on a real repository. It has no hub cluster, and so writes no Report.
type fixture struct {
	*WithT
	repo    *fleet.Repo
	url     remote.URL
	set     *branches.Set
	isDown  atomic.Bool
	state   *checkState
	targets []selected
	specs   checkSpecs
}

func newFixture(t testing.TB, targets int) *fixture {
	f := &fixture{WithT: NewWithT(t)}
	f.specs = decideChecks([]fleetapi.Check{{Images: &fleetapi.ImagesCheck{ForbidLatest: true}}}, nil)
	f.SetDefaultEventuallyTimeout(2 * time.Minute)
	f.SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	host, err := fleet.StartGit(t.TempDir())
	f.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(host.Close)
	f.repo, err = host.NewRepo("fleet")
	f.Expect(err).NotTo(HaveOccurred())
	f.url, err = remote.ParseURL(f.repo.URL)
	f.Expect(err).NotTo(HaveOccurred())
	f.set = branches.NewSet(branches.Options{
		Cache: branches.NewCacheDir(t.TempDir()),
		Remote: func(branches.Key) (*remote.Remote, error) {
			if f.isDown.Load() {
				return nil, errors.New("the credentials have expired")
			}
			return remote.New(f.url, remote.Credentials{Username: fleet.GitUser, Password: host.Password})
		},
	})
	// A store that is never started makes no request.
	store, err := reports.NewStore(&rest.Config{})
	f.Expect(err).NotTo(HaveOccurred())
	f.state = &checkState{branches: map[branches.Key]*branch{}, group: &workerGroup{
		enqueue: func() {}, turns: newTestTurns().forNamespace(), reports: &reportWriter{store: store},
	}}
	f.state.ctx, f.state.stop = context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- f.set.Start(f.state.ctx) }()
	t.Cleanup(func() {
		f.state.stop()
		f.Expect(<-stopped).To(Succeed())
	})
	for i := range targets {
		name := fmt.Sprint("c", i)
		chosen := target{name: name, cluster: name, path: name, branch: branches.Key{Branch: "main"}}
		f.targets = append(f.targets, selected{target: chosen})
	}
	return f
}

func podWith(name, image string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: %s, namespace: shop}\n"+
		"spec: {containers: [{name: main, image: '%s'}]}\n", name, image)
}

func (f *fixture) push(files map[string]string) (commit string) {
	f.Expect(f.repo.Commit("main", files)).To(Succeed())
	f.set.Pushed(f.url.Repository(), "main")
	return f.repo.Head("main")
}

// pushEach makes a commit of each set of files, which is much quicker than a push for each.
func (f *fixture) pushEach(commits []map[string]string) {
	var stream strings.Builder
	for i, files := range commits {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter a <a@example.com> %d +0000\n", time.Now().Unix())
		stream.WriteString("data 0\n")
		if i == 0 {
			stream.WriteString("from " + f.repo.Head("main") + "\n")
		}
		for name, text := range files {
			fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", name, len(text), text)
		}
	}
	importer := exec.Command("git", "-C", f.repo.Dir, "fast-import", "--quiet")
	importer.Stdin = strings.NewReader(stream.String())
	f.Expect(importer.CombinedOutput()).To(BeEmpty())
	f.set.Pushed(f.url.Repository(), "main")
}

// reconcile does what the reconciler does with the workers.
func (f *fixture) reconcile() summary {
	f.state.setChecks(f.specs)
	f.state.setExceptions(nil)
	f.state.setTargets(f.set, f.targets, "")
	return summarize([]string{"images"}, f.state.progress())
}

// await waits until every target has a verdict for the sinks, and there are so many findings.
func (f *fixture) await(findings int) (s summary) {
	f.EventuallyWithOffset(1, func() string {
		s = f.reconcile()
		return fmt.Sprint(s.news.IsStarting, s.failures, s.counts.Findings)
	}).Should(Equal(fmt.Sprint(false, []string{}, findings)))
	return s
}

func TestAWorkerFetchesHistoryUntilItFindsAnOrigin(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 1)
	f.push(map[string]string{"c0/api.yaml": podWith("api", "api:1")})
	origin := f.push(map[string]string{"c0/api.yaml": podWith("api", "api")})
	f.pushEach(make([]map[string]string, 300))

	f.Expect(f.await(1).sample).To(ConsistOf(HaveField("Commit", origin)))
}

func TestADocumentWithNoNamespaceIsInTheOneThatTheRulesName(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 1)
	f.push(map[string]string{"c0/api.yaml": strings.Replace(podWith("api", "api"), ", namespace: shop", "", 1)})
	f.Expect(f.await(1).sample).To(ConsistOf(HaveField("Namespace", "")))

	var rule api.WatchRule
	f.Expect(yaml.Unmarshal([]byte("{metadata: {namespace: shop}, spec: {rules: [{resources: [pods]}]}}"), &rule)).
		To(Succeed())
	f.targets[0].mirrored.Namespace, f.targets[0].mirrored.WatchRules = "shop", []api.WatchRule{rule}
	f.targets[0].version = "with a rule"
	f.Eventually(func() []fleetapi.PolicyFinding { return f.reconcile().sample }).
		Should(ConsistOf(HaveField("Namespace", "shop")))

	f.targets[0].mirrored.ClusterRules, f.targets[0].version = make([]api.ClusterWatchRule, 1), "with a cluster rule"
	f.Eventually(func() []fleetapi.PolicyFinding { return f.reconcile().sample }).
		Should(ConsistOf(HaveField("Namespace", "")), "backflow check gives no namespace either")
}

// policyFor returns a policy that is named after its resource. More has further entries of its spec.
func policyFor(resource, more string) string {
	return fmt.Sprintf(`---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [%[1]s], operations: ["*"]}]}
  %[2]s
`, resource, more)
}

func (f *fixture) setPolicies(text string) {
	f.specs = decideChecks([]fleetapi.Check{{PolicyRef: &fleetapi.PolicyReference{Name: "all"}}},
		map[string]credentials.Values{"all": {"all.yaml": []byte(text)}})
}

func TestAPassNamesThePoliciesThatJudgeNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 2)
	f.push(map[string]string{
		"c0/api.yaml": podWith("api", "api"),
		"c1/api.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: api, namespace: shop}\n",
	})
	const passes = "validations: [{expression: 'true'}]"
	f.setPolicies(policyFor("pods", passes) + policyFor("services", passes) + policyFor("servces", passes))

	f.Expect(f.await(0).passedFinding(status.Finding{}).Message).
		To(And(ContainSubstring("servces"), Not(MatchRegexp("pods|services"))))
}

func TestAParamOfASensitiveTypeIsNotQuoted(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 1)
	f.state.group.sensitive = catalog.Sensitive("configmaps")
	f.push(map[string]string{"c0/api.yaml": podWith("api", "api")})
	f.setPolicies(policyFor("pods", `paramKind: {apiVersion: v1, kind: ConfigMap}
  validations: [{expression: "false", messageExpression: "string(params.data.password)"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pods}
spec:
  policyName: pods
  validationActions: [Deny]
  paramRef: {name: login, namespace: shop, parameterNotFoundAction: Deny}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: login, namespace: shop}, data: {password: hunter2}}`))

	f.Expect(f.await(1).sample).To(ConsistOf(HaveField("Message", "failed expression: false")))
}

func TestAnOutageLeavesATargetUncheckedUntilItEnds(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 2)
	f.push(map[string]string{"c0/api.yaml": podWith("api", "api"), "c1/api.yaml": podWith("api", "api:1")})
	f.await(1)

	f.isDown.Store(true)
	f.Expect(f.state.branches[f.targets[0].branch].Update(t.Context())).NotTo(Succeed())
	f.Eventually(func() []string { return f.reconcile().failures }).
		Should(And(HaveLen(2), HaveEach(ContainSubstring("the credentials have expired"))))
	f.Expect(f.reconcile().news.Verdicts).To(And(HaveLen(2), HaveEach(BeNil())), "the sinks must hear nothing")
	f.Expect(f.state.targets["c0"].outcome.report.Entries).To(HaveLen(1), "the Report keeps what was found")

	f.isDown.Store(false)
	origin := f.push(map[string]string{"c1/api.yaml": podWith("api", "api")})
	f.Expect(f.await(2).sample).To(ContainElement(And(HaveField("Cluster", "c1"), HaveField("Commit", origin))))

	f.targets = nil
	f.reconcile()
	f.Expect(f.state.branches).To(BeEmpty())
}

// BenchmarkAPushAmongAThousandTargets has them all on one branch, with 20 objects each. A push has 100 commits.
func BenchmarkAPushAmongAThousandTargets(b *testing.B) {
	const targets = 1000
	f, files := newFixture(b, targets), map[string]string{}
	for i := range targets {
		for j := range 20 {
			name := fmt.Sprint("app-", i, "-", j)
			files[fmt.Sprintf("c%d/all.yaml", i)] += "---\n" + podWith(name, "api"+strings.Repeat(":1", min(j, 1)))
		}
	}
	f.push(files)
	f.await(targets)
	busy := func() float64 { return testutil.ToFloat64(f.state.group.turns.busy) }
	first, added := busy(), 0
	for b.Loop() {
		var commits []map[string]string
		for range 100 {
			added++
			name := fmt.Sprint("new-", added)
			file := fmt.Sprintf("c%d/%s.yaml", added*7%targets, name)
			commits = append(commits, map[string]string{file: podWith(name, "api")})
		}
		f.pushEach(commits)
		f.await(targets + added)
	}
	b.ReportMetric(first, "first-busy-s")
	b.ReportMetric((busy()-first)/float64(added)*1000, "busy-ms/commit")
}
