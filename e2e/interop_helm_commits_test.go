//go:build interop

package e2e

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// The names of the files that each operation on the release api changes, besides those of the release itself.
// The Deployment, the Service and the Trinket are all named api.
const (
	installedFiles   = "api api api api-cache api-db api-hook api-legacy api-settings"
	upgradedFiles    = "api api api-hook api-legacy api-search api-settings"
	uninstalledFiles = "api api api api-cache api-db api-farewell api-legacy api-settings"
)

// commitsAfter has a line for each commit, as in "alice|upgrade shop/api: chart 1.2.0 → 1.3.0|2|api-db api-hook".
// The number counts the release's own files, and the other files follow by name. Its namespace reads as shop.
func (s *scenario) commitsAfter(start, namespace string) (commits []string) {
	log := s.git("log", "--reverse", "--no-renames", "--name-only", "--format=%x00%an|%s", start+"..main")
	for _, commit := range strings.Split(strings.ReplaceAll(log, namespace, "shop"), "\x00")[1:] {
		head, files, _ := strings.Cut(commit, "\n")
		author, subject, _ := strings.Cut(head, "|")
		_, subject, _ = strings.Cut(subject, ": ")
		own, others := 0, []string{}
		for file := range strings.FieldsSeq(files) {
			name, _, _ := strings.Cut(path.Base(file), ".")
			if strings.Contains(file, "/backflow.dev/") {
				own++
			} else if name != "" {
				others = append(others, name)
			}
		}
		slices.Sort(others)
		commits = append(commits, author+"|"+subject+"|"+strconv.Itoa(own)+"|"+strings.Join(others, " "))
	}
	return commits
}

// expectCommits waits for as many commits as are wanted, and then compares them.
func (s *scenario) expectCommits(start, namespace string, want ...string) {
	s.t.Helper()
	s.Eventually(func() int { return len(s.commitsAfter(start, namespace)) }).Should(BeNumerically(">=", len(want)))
	s.Expect(s.commitsAfter(start, namespace)).To(Equal(want))
}

// Each operation is one commit by its user, with a window of 0s. The cluster is new, so the install also makes the
// CRD and the Namespace, whose objects the hub finds late and in lists.
func TestInteropHelmCommitsHaveAuthors(t *testing.T) {
	t.Parallel()
	withHelm3And4(t, func(t *testing.T, program string) {
		t.Parallel()
		start := map[string]func(*testing.T) *auditedCluster{"helm3": startAudited, "helm": startAdmitted}[program]
		cluster := start(t).Cluster
		s := startScenario(t, cluster, cluster)
		s.namespace(cluster, s.ns, "name: $ns")
		s.set("first", "one")
		s.target("live", encryptedTo(s.ageKey())+
			", allowedSourceNamespaces: {selector: {matchExpressions: [{key: name, operator: Exists}]}}")
		s.rule("live", `{resources: ["*"], sourceNamespace: "*"}, `+
			`{resources: [helmreleases.backflow.dev], sourceNamespace: "*"}`)
		s.clusterRule("live", "{resources: [namespaces, customresourcedefinitions]}")
		s.awaitReady("WatchRule", "live")
		s.awaitReady("ClusterWatchRule", s.ns)
		s.awaitReady("GitTarget", "live")
		before := s.git("rev-parse", "main")

		alice := s.helmAs(program, cluster, fleet.Alice).in("shop")
		bob := s.helmAs(program, cluster, fleet.Bob).in("shop")
		alice.run("install", "api", store12, "--create-namespace", "--set", "db.password="+plaintext)
		want := []string{"alice|install shop/api: chart store 1.2.0|2|" + installedFiles + " shop trinkets"}
		s.expectCommits(before, "shop", want...)

		bob.run("upgrade", "api", store13, "--reuse-values")
		alice.run("rollback", "api")
		want = append(want,
			"bob|upgrade shop/api: chart 1.2.0 → 1.3.0|2|"+upgradedFiles,
			"alice|rollback shop/api: chart 1.3.0 → 1.2.0, back to revision 1|2|"+upgradedFiles)
		s.expectCommits(before, "shop", want...)

		bob.run("uninstall", "api")
		s.expectCommits(before, "shop", append(want, "bob|uninstall shop/api|2|"+uninstalledFiles)...)
		s.expectNoPlaintext()
	})
}

// No kubelet runs the Deployment, so an upgrade that needs a replica waits until it times out, and is rolled back.
func TestInteropHelmCommitsOfAFailedUpgrade(t *testing.T) {
	t.Parallel()
	withHelm3And4(t, func(t *testing.T, program string) {
		t.Parallel()
		s := startScenario(t, world.home, world.east)
		// A subject has no room for the scenario's own namespace.
		namespace := "fail-" + program
		s.namespace(s.source, namespace, "")
		helm := s.helmAs(program, s.source, fleet.Alice).in(namespace)
		helm.run("install", "api", store12, "--set", "replicas=0")

		u := &mirrorUser{scenario: s, home: t.TempDir()}
		env, args := u.command([]string{
			"--repo", s.repo.URL, "-n", namespace, "--resources=cm,deploy,trinkets", "--helm-releases",
			"--watch", "--commit-window=0s",
		})
		mirror, err := world.Run(s.ns, env, world.binary, args...)
		s.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(mirror.Kill)
		s.Eventually(mirror.Log).Should(ContainSubstring("Mirrored"))
		before, committer := s.git("rev-parse", "main"), s.git("log", "-1", "--format=%cn", "main")

		rollBack := map[string]string{"helm3": "--atomic", "helm": "--rollback-on-failure"}[program]
		_, err = helm.try("upgrade", "api", store13, "--set", "replicas=1", rollBack, "--timeout=10s")
		s.Expect(err).To(MatchError(ContainSubstring("has been rolled back")))
		s.expectCommits(before, namespace,
			committer+"|upgrade shop/api failed: chart 1.2.0 → 1.3.0|1|"+upgradedFiles,
			committer+"|rollback shop/api: chart 1.3.0 → 1.2.0, back to revision 1|1|"+upgradedFiles)
	})
}
