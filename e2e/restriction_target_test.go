package e2e

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/backflow-hub/backflow/internal/forge"
)

// restrictTargets applies a GitRestriction that is named like the namespace, and matches only that.
func (s *scenario) restrictTargets(spec string) {
	s.t.Helper()
	s.put("GitRestriction", "$ns", "namespaces: {names: [$ns]}", spec)
	s.t.Cleanup(func() { _ = s.hub.Delete(context.Background(), s.named("GitRestriction", "$ns")) })
}

// awaitRefusedTarget waits until a field of the scenario's restriction has stopped a target.
func (s *scenario) awaitRefusedTarget(name, field string) {
	s.t.Helper()
	refusal := ContainSubstring("GitRestriction %s, spec.%s:", s.ns, field)
	s.awaitMessage("GitTarget", name, "Validated=False/Restricted", refusal)
	s.awaitMessage("GitTarget", name, "Stalled=True/Restricted", refusal)
}

func TestARestrictionLimitsBranchesAndPaths(t *testing.T) {
	s := newScenario(t)
	s.set("a", "one")
	s.restrictTargets("allowedBranches: [main], allowedPaths: [live, 'teams/{namespace}/**']")
	for name, spec := range map[string]string{
		"own": "path: ./teams/$ns/eu/", "other": "path: teams/bank", "branch": "path: live, branch: prod",
	} {
		s.target(name, spec)
		s.rule(name, "{resources: [configmaps]}")
	}
	s.mirror("", "")
	s.awaitRefusedTarget("other", "allowedPaths")
	s.awaitRefusedTarget("branch", "allowedBranches")
	s.awaitStalled("WatchRule", "other", "GitTargetReady=False/Restricted")
	const own = "teams/$ns/eu/$ns/configmaps/a.yaml"
	s.awaitFile(own, "value: one")
	s.Expect(s.files()).To(HaveLen(2))
	s.Expect(s.git("for-each-ref", "--format=%(refname)")).To(Equal("refs/heads/main"))

	s.driftCheck("baseline: {branch: main, path: teams/bank}")
	s.awaitMessage("DriftCheck", "drift", "Stalled=True/Restricted", ContainSubstring("spec.allowedPaths"))

	// A label brings the running target under a restriction, and takes it out again.
	s.restrictTargets("namespaces: {selector: {matchLabels: {restricted: $ns}}}, allowedPaths: ['teams/**']")
	s.awaitReady("GitTarget", "other")
	s.namespace(s.hub, s.ns, "restricted: $ns")
	s.awaitRefusedTarget("live", "allowedPaths")
	s.set("a", "two")
	s.awaitFile(own, "value: two")
	s.Expect(s.files()).To(HaveKeyWithValue(s.path("a"), s.document("a", "one")))
	s.namespace(s.hub, s.ns, "")
	s.awaitValue("a", "two")
}

func TestARestrictionRequiresPullRequests(t *testing.T) {
	c := startReviewCase(newScenario(t), forge.GitHub, "")
	head := c.repo.Head("main")
	c.restrictTargets("requirePullRequest: true, allowedBranches: [main]")
	c.set("a", "one")
	c.target("live", "")
	c.rule("live", "{resources: [configmaps]}")
	c.awaitRefusedTarget("live", "requirePullRequest")

	c.target("live", "pullRequest: {}")
	c.awaitRequests(c.requestIn(forge.Open))
	c.Expect(c.repo.Head("main")).To(Equal(head))
}

func TestARestrictionRequiresARecipient(t *testing.T) {
	s := newScenario(t)
	team, platform := s.ageKey(), s.ageKey()
	required := platform.Recipient().String()
	s.push(map[string]string{"live/foreign.yaml": foreignSecret})
	s.setSecret("db", "")
	s.setSecret("gone", "")
	s.mirror("prune: {mode: Never}, "+encryptedTo(team), "{resources: [configmaps, secrets]}")
	s.Expect(s.source.Delete(s.ctx, &corev1.Secret{ObjectMeta: s.meta("gone")})).To(Succeed())
	s.target("plain", "")

	s.restrictTargets("requireEncryptionTo: [" + required + "]")
	s.awaitRefusedTarget("live", "requireEncryptionTo")
	s.awaitReady("GitTarget", "plain")

	// The mirror can seal anew only what the cluster still has.
	s.target("live", "prune: {mode: Never}, "+encryptedTo(team, platform))
	s.awaitFile(s.secretPath("db"), required)
	s.awaitMessage("GitTarget", "live", "Stalled=True/Restricted", And(
		ContainSubstring("2 sealed file(s) lack the recipient "+required),
		ContainSubstring("foreign.yaml"), ContainSubstring("gone.sops.yaml"),
	))
	s.barrier()

	s.push(map[string]string{"live/foreign.yaml": "", s.secretPath("gone"): ""})
	s.barrier()
	s.awaitReady("GitTarget", "live")
	s.expectNoPlaintext()
}

func TestMaxTargetsKeepsTheOldest(t *testing.T) {
	s := newScenario(t)
	s.set("a", "one")
	s.restrictTargets("maxTargets: 2, allowedBranches: [main]")
	s.target("elsewhere", "branch: prod")
	// Creation times are in seconds, and a tie would go to the target that is writing.
	nextSecond := time.Now().Truncate(time.Second).Add(time.Second)
	s.Eventually(time.Now).Should(BeTemporally(">", nextSecond))
	for _, name := range []string{"c", "b", "a"} {
		s.target(name, "")
		s.rule(name, "{resources: [configmaps]}")
	}
	s.awaitRefusedTarget("a", "maxTargets")
	s.awaitReady("WatchRule", "c")
	s.awaitReady("WatchRule", "b")
	s.Expect(s.files()).To(HaveLen(2))

	s.Expect(s.hub.Delete(s.ctx, s.named("GitTarget", "c"))).To(Succeed())
	s.awaitReady("WatchRule", "a")

	// The oldest target takes a place once it is allowed.
	s.restrictTargets("maxTargets: 2")
	s.awaitRefusedTarget("a", "maxTargets")
	s.awaitReady("GitTarget", "elsewhere")
	s.awaitReady("GitTarget", "b")
	s.Expect(s.files()).To(HaveLen(3))
}
