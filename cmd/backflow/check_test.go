package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
)

func runCheck(t *testing.T, repo string, args ...string) (string, error) {
	var stdout strings.Builder
	cmd := newCheckCommand()
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetOut(&stdout)
	cmd.SetArgs(append(args, "--repo", repo))
	err := cmd.ExecuteContext(t.Context())
	return stdout.String(), err
}

func checkAsJSON(t *testing.T, repo string, args ...string) (check view.Check, _ error) {
	t.Helper()
	printed, err := runCheck(t, repo, append(args, "-o", "json")...)
	NewWithT(t).Expect(json.Unmarshal([]byte(printed), &check)).To(Succeed(), "%v", err)
	return check, err
}

func fileWith(t *testing.T, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "file.yaml")
	NewWithT(t).Expect(os.WriteFile(name, []byte(text), 0o600)).To(Succeed())
	return name
}

// fleetWithLatest has two clusters. In the third commit bob gives east's Deployment the tag latest.
func fleetWithLatest(t *testing.T) (*historytest.Repo, []string) {
	repo := historytest.NewRepo(t)
	return repo, repo.CommitAll(
		historytest.Mirror("east", "alice", historytest.Deployment("shop", "api", "api:1", 1)),
		historytest.Mirror("west", "alice", historytest.Deployment("shop", "api", "api:1", 1),
			historytest.ConfigMap("pay", "flags", "on")),
		historytest.Mirror("east", "bob", historytest.Deployment("shop", "api", "api:latest", 1)),
		historytest.Mirror("east", "carol", historytest.Deployment("shop", "api", "api:latest", 5)),
	)
}

func TestCheckNamesWhoBroughtAFindingIn(t *testing.T) {
	g := NewWithT(t)
	repo, commits := fleetWithLatest(t)

	printed, err := runCheck(t, repo.Dir, "--forbid-latest")
	g.Expect(err).To(MatchError(errFindings))
	g.Expect(printed).To(MatchRegexp(`^east: Deployment shop/api \(clusters/east/shop/deployments/api.yaml\)\n` +
		`  FAIL images/forbidLatest: .*\n    field: spec.template.spec.containers\[name=api\].image\n` +
		`    since: ` + commits[2][:10] + `, 2026-01-0.*, bob <bob@example.com>\n$`))

	g.Expect(runCheck(t, repo.Dir, "--forbid-latest", "--at", commits[1])).To(BeEmpty())
	g.Expect(runCheck(t, repo.Dir, "--forbid-latest", "--at", "2026-01-05T09:01:30Z")).To(BeEmpty())
	g.Expect(runCheck(t, repo.Dir, "--forbid-latest", "--cluster", "WEST")).To(BeEmpty())
	g.Expect(runCheck(t, repo.Dir, "--forbid-latest", "--path", "clusters/west")).To(BeEmpty())
	g.Expect(runCheck(t, repo.Dir, "--forbid-latest", "-n", "pay")).To(BeEmpty())

	check, err := checkAsJSON(t, repo.Dir, "--forbid-latest", "--no-blame", "--path", "clusters/east")
	g.Expect(err).To(MatchError(errFindings))
	g.Expect(check.Findings).To(ConsistOf(And(HaveField("Cluster", "east"), HaveField("Origin", BeNil()))))
}

func TestCheckRunsAPolicyFile(t *testing.T) {
	g := NewWithT(t)
	repo, commits := fleetWithLatest(t)
	file := fileWith(t, `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}]
  validations: [{expression: object.spec.replicas < 3, message: too many}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: replicas}
spec: {policyName: replicas, validationActions: [Deny]}
`)
	check, err := checkAsJSON(t, repo.Dir, "--policy", file, "--pod-security", "baseline", "--upgrade-to", "1.37")
	g.Expect(err).To(MatchError(errFindings))
	g.Expect(check.Findings).To(ConsistOf(And(HaveField("Rule", "replicas"), HaveField("Message", "too many"),
		HaveField("Origin.Commit", commits[3]), HaveField("Origin.Author", "carol"))))
}

func TestCheckInAShallowCloneNamesNoAuthor(t *testing.T) {
	g := NewWithT(t)
	repo, commits := fleetWithLatest(t)
	shallow := filepath.Join(t.TempDir(), "clone")
	repo.Git("clone", "--quiet", "--depth=1", "file://"+repo.Dir, shallow)

	check, err := checkAsJSON(t, shallow, "--forbid-latest")
	g.Expect(err).To(MatchError(errFindings))
	g.Expect(check.Findings).To(ConsistOf(And(
		HaveField("Cluster", "clusters/east"), HaveField("Origin", BeNil()), HaveField("AtLeastSince", commits[3]))))
	g.Expect(check.Notes).To(ConsistOf(ContainSubstring("git fetch --unshallow")))
}

func TestCheckAtATimeThatNoCommitHas(t *testing.T) {
	g := NewWithT(t)
	at := func(minutes time.Duration, author, name string) historytest.Commit {
		commit := historytest.Mirror("east", author, historytest.Deployment("shop", name, "api:latest", 1))
		commit.Time = historytest.Start().Add(minutes * time.Minute)
		return commit
	}
	repo := historytest.NewRepo(t)
	repo.CommitAll(at(0, "alice", "first"), at(20, "bob", "later"), at(10, "carol", "delayed"))

	check, _ := checkAsJSON(t, repo.Dir, "--forbid-latest", "--at", "2026-01-05T09:15:00Z")
	g.Expect(check.Findings).To(HaveExactElements(
		And(HaveField("Object.Name", "delayed"), HaveField("Origin.Author", "carol")),
		And(HaveField("Object.Name", "first"), HaveField("Origin.Author", "alice"))))
}

func TestCheckAppliesExceptionsUntilTheyExpire(t *testing.T) {
	g := NewWithT(t)
	repo, _ := fleetWithLatest(t)
	until := func(date string) string {
		return fileWith(t, "- {cluster: east, name: api, reason: moving, expires: "+date+"}")
	}
	// Such a file may be committed beside the manifests.
	repo.Commit(historytest.Commit{Files: historytest.Files{"exceptions.yaml": "- name: api\n  reason: moving\n"}})
	g.Expect(runCheck(t, repo.Dir, "--forbid-latest", "--exceptions", until("2999-01-01"))).To(
		MatchRegexp(`EXCEPTED images/forbidLatest(.|\n)*until: 2999-01-01T00:00:00Z, moving\n$`))

	check, err := checkAsJSON(t, repo.Dir, "--forbid-latest", "--exceptions", until("2020-01-01"))
	g.Expect(err).To(MatchError(errFindings))
	g.Expect(check.Notes).To(ConsistOf(`The exception "moving" expired at 2020-01-01T00:00:00Z.`))
}

func TestCheckSaysWhichReferencesItCannotJudge(t *testing.T) {
	g := NewWithT(t)
	repo := historytest.NewRepo(t)
	settings := historytest.ConfigMap("shop", "settings", "a")
	pod := historytest.NewObject("v1", "Pod", "shop", "api",
		"spec: {volumes: [{name: v, configMap: {name: settings}}]}\n")
	repo.CommitAll(historytest.Mirror("east", "alice", pod, settings),
		historytest.Mirror("east", "bob", settings.Deleted()))

	check, err := checkAsJSON(t, repo.Dir, "--references")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(check.Notes).To(ConsistOf(HavePrefix("There is no ConfigMap in east, so references to one were not")))

	printed, err := runCheck(t, repo.Dir, "--references", "--mirrored", "cm")
	g.Expect(err).To(MatchError(errFindings))
	g.Expect(printed).To(HaveSuffix("bob <bob@example.com>, by a change of the ConfigMap shop/settings\n"))
}

func TestCheckNotesOnlyTheKindsThatReferencesName(t *testing.T) {
	repo := historytest.NewRepo(t)
	pod := historytest.NewObject("v1", "Pod", "shop", "api", "spec: {imagePullSecrets: [{name: gone}]}\n")
	repo.CommitAll(historytest.Mirror("east", "alice", pod))

	// The check also looks for a Certificate or the like that would make the Secret.
	check, _ := checkAsJSON(t, repo.Dir, "--references", "--mirrored", "secrets")
	NewWithT(t).Expect(check).To(And(HaveField("Failed", 1), HaveField("Notes", BeEmpty())))
}

const quotingPolicy = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: quoting}
spec:
  paramKind: {apiVersion: x.io/v1, kind: Vault}
  matchConstraints: {resourceRules: [{apiGroups: [x.io], apiVersions: [v1], operations: [CREATE], resources: ["*"]}]}
  validations: [{expression: "false", messageExpression: "'%s %s'.format([object.spec.key, params.spec.key])"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: quoting}
spec: {policyName: quoting, validationActions: [Deny], paramRef: {name: a, parameterNotFoundAction: Deny}}
---
{apiVersion: x.io/v1, kind: Vault, metadata: {name: a}, spec: {key: of-the-param}}
`

func TestCheckQuotesNoValueOfAnAdditionalSensitiveType(t *testing.T) {
	g := NewWithT(t)
	repo := historytest.NewRepo(t)
	index := historytest.NewObject("x.io/v1", "Index", "shop", "a", "spec: {key: of-the-object}\n")
	repo.CommitAll(historytest.Mirror("east", "alice", index))
	file := fileWith(t, quotingPolicy)

	for sensitive, want := range map[string]string{
		"others": "of-the-object of-the-param", "x.io/indices": "failed expression: false",
		"indices": "failed expression: false", "vaults": "failed expression: false",
	} {
		check, _ := checkAsJSON(t, repo.Dir, "--policy", file, "--additional-sensitive-resources", sensitive)
		g.Expect(check.Findings).To(ConsistOf(HaveField("Message", want)), sensitive)
	}
}

func TestCheckSaysThatAPolicyJudgedNothing(t *testing.T) {
	repo, _ := fleetWithLatest(t)
	check, _ := checkAsJSON(t, repo.Dir, "--policy", fileWith(t, quotingPolicy))
	NewWithT(t).Expect(check.Notes).To(ConsistOf(HavePrefix("The policy quoting judged nothing")))
}

func TestCheckDoesNotPassWhatItCannotRead(t *testing.T) {
	g := NewWithT(t)
	repo, _ := fleetWithLatest(t)
	repo.Commit(historytest.Commit{Files: historytest.Files{"clusters/west/\a.yaml": "kind: [\n"}})

	printed, err := runCheck(t, repo.Dir, "--forbid-latest", "--cluster", "west")
	g.Expect(err).To(MatchError("nothing fails, but not everything could be checked"))
	g.Expect(printed).To(And(ContainSubstring("UNKNOWN unreadable: clusters/west/"), Not(ContainSubstring("\a"))))
}

func TestCheckRefusesBadInput(t *testing.T) {
	repo, _ := fleetWithLatest(t)
	for want, args := range map[string][]string{
		"name a check":                              {},
		"--pod-security is empty":                   {"--pod-security="},
		"--policy is empty":                         {"--references", "--policy="},
		"--allowed-registries is empty":             {"--allowed-registries="},
		"--pod-security: ":                          {"--pod-security", "strict"},
		"--pod-security-version needs":              {"--references", "--pod-security-version", "v1.34"},
		"--policy: open ":                           {"--policy", filepath.Join(t.TempDir(), "none")},
		"--upgrade-to: ":                            {"--upgrade-to", "next"},
		"exceptions[0]: it has no reason":           {"--references", "--exceptions", fileWith(t, "- {name: a}")},
		"it is text, json or sarif":                 {"--references", "-o", "yaml"},
		`--at: "nowhere" is no commit`:              {"--references", "--at", "nowhere"},
		"no Kubernetes object in the folder absent": {"--references", "--path", "absent"},
		`nothing in the namespace "shpo"`:           {"--references", "-n", "shpo"},
		`"south"; the folder has east, west`:        {"--references", "--cluster", "south"},
	} {
		NewWithT(t).Expect(runCheck(t, repo.Dir, args...)).Error().To(MatchError(ContainSubstring(want)), "%v", args)
	}
}

func TestCheckPrintsSARIF(t *testing.T) {
	g := NewWithT(t)
	repo, _ := fleetWithLatest(t)
	g.Expect(runCheck(t, repo.Dir, "--references", "-o", "sarif")).To(
		And(ContainSubstring(`"version": "2.1.0"`), ContainSubstring(`"results": []`)))
	printed, err := runCheck(t, repo.Dir, "--forbid-latest", "-o", "SARIF")
	g.Expect(err).To(MatchError(errFindings))
	g.Expect(printed).To(ContainSubstring(`"ruleId": "images/forbidLatest"`))
}
