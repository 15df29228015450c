package e2e

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

func TestMistakesFailAtApply(t *testing.T) {
	s := newScenario(t)
	valid := map[string]string{
		"ClusterProvider":  "kubeConfig: {secretRef: {name: a}}",
		"GitProvider":      s.providerDefaults(),
		"GitTarget":        "providerRef: {name: none}, branch: main, path: a",
		"WatchRule":        "targetRef: {name: none}, rules: [{resources: [a]}]",
		"ClusterWatchRule": "targetRef: {name: none, namespace: $ns}, rules: [{resources: [a]}]",
		"CommitRequest":    "targetRef: {name: none}",
		"ChangeAlert":      "sinks: [{name: a, type: teams, secretRef: {name: a}}], authors: [people, '!ci-*']",
		"PolicyCheck": "checks: [{podSecurity: {level: baseline}}, {policyRef: {name: a}}, {policyRef: {name: b}}], " +
			"exceptions: [{namespace: a, reason: b, expires: '2100-01-01'}]",
	}
	for kind, spec := range valid {
		s.put(kind, "$ns", spec, "")
	}
	for _, c := range []struct{ kind, name, spec, want string }{
		{"ClusterProvider", "new", `kubeConfig: {configMapRef: {name: ""}}`, "must not be empty"},
		{"ClusterProvider", "new", "kubeConfig: {configMapRef: {name: a}, secretRef: {name: a}}", "exactly one"},
		{"ClusterProvider", "new", `kubeConfig: {secretRef: {name: ""}}`, "must not be empty"},
		{"ClusterProvider", "new", `allowedNamespaces: {names: ["*"]}`, "names[0]"},
		{"ClusterProvider", "new", "qps: 0", "qps"},
		{"ClusterProvider", "new", "attribution: {auditRoute: Not/A/Name}", "auditRoute"},
		{"ClusterProvider", "$ns", "kubeConfig: null", "immutable"},
		{"ClusterProvider", "$ns", "kubeConfig: {secretRef: {name: b}}", "immutable"},
		{"GitProvider", "new", "allowedBranches: []", "allowedBranches"},
		{"GitProvider", "new", "push: {commitWindow: soon}", "commitWindow"},
		{"GitProvider", "new", "secretRef: {name: a, kind: ConfigMap}", "kind"},
		{"GitProvider", "new", "secretRef: {name: a, group: apps}", "group"},
		{"GitProvider", "new", "forge: {kind: bitbucket}", "forge.kind"},
		{"GitProvider", "new", "forge: {apiURL: example.com/api}", "must start with https://"},
		{"GitProvider", "new", "forge: {apiURL: 'https://bot:token@example.com/api'}", "no user, password"},
		{"GitProvider", "new", "forge: {apiURL: 'https://example.com/api?token=a'}", "no user, password"},
		{"GitProvider", "$ns", "url: https://example.com/other.git", "immutable"},
		{"GitTarget", "new", "path: a/../../b", "must not contain"},
		{"GitTarget", "new", "path: a/.GIT", "must not contain"},
		{"GitTarget", "new", "path: /a", "relative"},
		{"GitTarget", "new", "prune: {mode: Sometimes}", "mode"},
		{"GitTarget", "new", "appliedBy: flux", "appliedBy"},
		{"GitTarget", "new", "applierManagers: [ci]", "needs appliedBy"},
		{"GitTarget", "new", `appliedBy: Flux, applierManagers: [""]`, "applierManagers[0]"},
		{"GitTarget", "new", `pullRequest: {labels: [""]}`, "labels[0]"},
		{"GitTarget", "new", "pullRequest: {reviewers: [" + strings.Repeat("a", 256) + "]}", "reviewers[0]"},
		{
			"FleetMirror", "$ns", "clusters: [{clusterName: a}], namespace: a, rules: [{resources: [a]}], " +
				"target: {providerRef: {name: a}, branch: main, path: a, applierManagers: [ci]}", "needs appliedBy",
		},
		{"GitTarget", "$ns", "path: b", "immutable"},
		{"GitTarget", "$ns", "branch: other", "immutable"},
		{"GitTarget", "$ns", "clusterProviderRef: {name: other}", "immutable"},
		{"WatchRule", "new", "rules: []", "rules"},
		{"WatchRule", "new", "rules: [{resources: [pods/log]}]", "resources[0]"},
		{"WatchRule", "new", `rules: [{resources: ["config*"]}]`, "resources[0]"},
		{"WatchRule", "new", "rules: [{resources: [a], operations: [PATCH]}]", "operations[0]"},
		{"ClusterWatchRule", "new", "rules: [{resources: [a], scope: Namespaced}]", "scope"},
		{"ClusterWatchRule", "new", "targetRef: {name: a}", "namespace"},
		{"CommitRequest", "new", `message: "a\tb"`, "message"},
		{"CommitRequest", "new", "closeDelaySeconds: 301", "closeDelaySeconds"},
		{"CommitRequest", "$ns", "message: later", "immutable"},
		{"ChangeAlert", "new", "sinks: []", "sinks"},
		{"ChangeAlert", "new", "kinds: ['*']", "leave kinds out"},
		{"ChangeAlert", "new", "namespaces: [Shop]", "lower case"},
		{"ChangeAlert", "new", "operations: [PATCH]", "operations[0]"},
		{"ChangeAlert", "new", "authors: ['!']", "write an author"},
		{"ChangeAlert", "new", "digestInterval: 0s", "from 1s to 24h"},
		{"PolicyCheck", "new", "checks: []", "checks"},
		{"PolicyCheck", "new", "checks: [{}]", "write references as references: {}"},
		{"PolicyCheck", "new", "checks: [{references: {}, upgrade: {to: v1.37}}]", "exactly one"},
		{"PolicyCheck", "new", "checks: [{references: {}}, {references: {}}]", "only policyRef"},
		{"PolicyCheck", "new", "checks: [{podSecurity: {level: strict}}]", "level"},
		{"PolicyCheck", "new", "checks: [{podSecurity: {level: baseline, version: new}}]", "such as v1.34"},
		{"PolicyCheck", "new", "checks: [{images: {requireDigest: false}}]", "finds nothing"},
		{"PolicyCheck", "new", "checks: [{upgrade: {to: next}}]", "such as v1.37"},
		{"PolicyCheck", "new", "exceptions: [{name: a, reason: ' ', expires: '2100-01-01'}]", "give a reason"},
		{"PolicyCheck", "new", "exceptions: [{name: a, reason: b}]", "expires"},
		{"PolicyCheck", "new", "exceptions: [{name: a, reason: b, expires: never}]", "must be a date"},
		{"PolicyCheck", "new", "exceptions: [{reason: b, expires: '2100-01-01'}]", "every finding"},
	} {
		s.Expect(s.try(s.object(c.kind, c.name, valid[c.kind], c.spec))).
			To(MatchError(ContainSubstring(c.want)), c.spec)
	}
	s.awaitStalled("GitTarget", "$ns", "Validated=False/ProviderNotFound")
	s.awaitStalled("WatchRule", "$ns", "GitTargetReady=False/GitTargetNotFound")
	s.awaitStalled("CommitRequest", "$ns", "Ready=False/FinalizeFailed")
	s.awaitStalled("ChangeAlert", "$ns", "SinksReady=False/SinkFailed")
	s.awaitStalled("PolicyCheck", "$ns", "Ready=False/PolicyNotFound")
}

func TestBadGitCredentialsHeal(t *testing.T) {
	s := newScenario(t)
	s.put("GitProvider", "local", s.providerDefaults(), "url: 'file://"+s.repo.Dir+"'")
	s.awaitStalled("GitProvider", "local", "Ready=False/InvalidURL")

	s.set("deleted", "one")
	s.mirror("", "")
	s.provider("secretRef: {name: rotated}")
	s.awaitStalled("GitTarget", "live", "GitProviderReady=False/SecretNotFound")
	s.unset("deleted")
	s.secret("rotated", map[string]string{"username": fleet.GitUser, "password": ""})
	s.awaitStalled("GitProvider", "git", "Ready=False/SecretMalformed")
	s.secret("rotated", map[string]string{"password": plaintext})
	s.Expect(s.awaitStalled("GitProvider", "git", "Ready=False/ConnectionFailed")).
		To(And(ContainSubstring("401"), Not(ContainSubstring(plaintext))))
	s.set("made", "one")
	s.Expect(s.files()).To(HaveKey(s.path("deleted")))

	s.secret("rotated", map[string]string{"password": world.Git.Password + "\r\n"})
	s.awaitGitEqualsSource()
}

func TestBadTargets(t *testing.T) {
	s := newScenario(t)
	s.provider(`allowedBranches: [main, "team/*"]`)
	s.push(map[string]string{"blocked": "a file\n"})
	for name, c := range map[string]struct{ spec, want, message string }{
		"branch":   {"branch: other", "Validated=False/BranchNotAllowed", "allowedBranches"},
		"refname":  {"branch: team/a..b", "Validated=False/InvalidConfig", "spec.branch"},
		"path":     {`path: 'a\b'`, "Validated=False/InvalidConfig", "spec.path"},
		"variable": {`placement: {default: "{nope}.yaml"}`, "Validated=False/InvalidConfig", "{nope}"},
		"escape":   {`placement: {default: "../{name}.yaml"}`, "Validated=False/InvalidConfig", ".."},
		"bundle":   {`placement: {byType: {v1/secrets: all.yaml}}`, "Validated=False/InvalidConfig", "sensitive"},
		"selector": {
			"allowedSourceNamespaces: {selector: {matchLabels: {'a b': c}}}",
			"Validated=False/InvalidConfig",
			"allowedSourceNamespaces",
		},
		"file": {"path: blocked/below", "GitPathAccepted=False/WriteBoundaryRefused", "blocked"},
	} {
		s.target(name, c.spec)
		s.Expect(s.awaitStalled("GitTarget", name, c.want)).To(ContainSubstring(c.message))
	}
	s.rule("file", "{resources: [configmaps]}")
	s.mirror("", "")
	s.barrier()

	s.push(map[string]string{"blocked": ""})
	s.barrier()
	s.awaitFile("blocked/below/$ns/configmaps/barrier.yaml", "barrier-2")
	s.awaitReady("GitTarget", "file")
}

func TestAFolderHasOneOwner(t *testing.T) {
	s := newScenario(t)
	s.set("a", "one")
	// The oldest has no working credentials, so it owns no folder.
	s.secret("wrong", map[string]string{"password": "wrong"})
	s.put("GitProvider", "wrong", s.providerDefaults(), "secretRef: {name: wrong}")
	s.target("squatter", "providerRef: {name: wrong}, path: .")
	s.rule("squatter", "{resources: [configmaps]}")
	s.mirror("", "")

	s.put("GitProvider", "alias", s.providerDefaults(), "url: '"+strings.TrimSuffix(s.repo.URL, ".git")+".git/'")
	s.target("inside", "providerRef: {name: alias}, path: live/inside/")
	s.rule("inside", "{resources: [configmaps]}")
	s.target("beside", "path: live-too")
	s.Expect(s.awaitStalled("GitTarget", "inside", "Validated=False/TargetConflict")).
		To(ContainSubstring(s.ns + "/live"))
	s.awaitReady("GitTarget", "beside")
	s.Expect(s.files()).To(HaveLen(1))

	s.Expect(s.hub.Delete(s.ctx, s.named("GitTarget", "live"))).To(Succeed())
	s.awaitFile("live/inside/$ns/configmaps/a.yaml", "one")
}
