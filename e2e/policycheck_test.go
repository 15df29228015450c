package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
)

func TestAFindingIsSentWhenItAppearsAndWhenItClears(t *testing.T) {
	s := newScenario(t)
	hook := s.startReceiver("hook", verifySignature)
	others := []*receiver{s.startSlack(), s.startReceiver("teams", acceptAll), s.startReceiver("alerts", acceptAll)}
	receivers := sinks("hook:webhook", "slack:slack", "teams:teams", "alerts:alertmanager")
	s.runImage("api", "shop/api:1.0", "")
	s.mirror("", "{resources: [deployments]}")
	s.runImage("api", "shop/api:latest", "")
	s.awaitFile(deploymentFile("api"), "api:latest")
	origin, author := s.git("rev-parse", "main"), s.git("log", "-1", "--format=%an", "main")
	s.runImage("api", "shop/api:latest", "args: [later]")
	s.awaitFile(deploymentFile("api"), "later")

	s.putRules(receivers)
	s.awaitReady("PolicyCheck", "rules")
	s.awaitCondition("PolicyCheck", "rules", "Passed=False/Findings")
	s.Eventually(s.rulesCheck).Should(HaveField("Status.Sample", ConsistOf(And(
		HaveField("Cluster", "east"), HaveField("Name", "api"), HaveField("Rule", "forbidLatest"),
		HaveField("Field", HaveSuffix(".image")), HaveField("Commit", origin), HaveField("Author", author)))))
	s.Eventually(s.rulesReport).WithArguments("live").
		Should(HaveField("Entries", ConsistOf(HaveField("Origin", HaveValue(HaveField("Commit", origin))))))
	s.Eventually(hook.findingNews).Should(Equal([]string{"api appeared"}))
	for _, other := range others {
		s.Eventually(other.accepted).Should(ContainElement(And(
			ContainSubstring("Deployment %s/api on east", s.ns), ContainSubstring("Since commit "+origin[:7]))))
	}

	// Another edit of the object is no news, and neither is a Report that has to be written again.
	s.runImage("api", "shop/api:latest", "args: [again]")
	s.Expect(s.hub.Delete(s.ctx, s.emptyRulesReport("live"))).To(Succeed())
	s.runImage("web", "shop/web", "")
	s.Eventually(hook.findingNews).Should(Equal([]string{"api appeared", "web appeared"}))
	s.Eventually(s.rulesReport).WithArguments("live").Should(HaveField("Entries", HaveLen(2)))

	exception := receivers + ", exceptions: [{name: 'a*', reason: a vendor's image, expires: %q}]"
	s.putRules(fmt.Sprintf(exception, "2100-01-01"))
	s.runImage("web", "shop/web:1.0", "")
	s.Expect(s.awaitResults(fleetapi.ResultCounts{Excepted: 1}).NextExpiryTime.UTC().Year()).To(Equal(2100))
	s.awaitCondition("PolicyCheck", "rules", "Passed=True/NoFindings")
	news := []string{"api appeared", "web appeared", "api cleared excepted", "web cleared fixed"}
	s.Eventually(hook.findingNews).Should(ConsistOf(news))

	s.putRules(fmt.Sprintf(exception, time.Now().Add(3*time.Second).Format(time.RFC3339)))
	s.Expect(s.awaitResults(fleetapi.ResultCounts{Findings: 1}).ExpiredExceptions).To(BeEquivalentTo(1))
	news = append(news, "api appeared")
	s.Eventually(hook.findingNews).Should(ConsistOf(news))

	s.Eventually(s.sinkRecords).Should(HaveLen(1))
	s.Expect(s.hub.Delete(s.ctx, s.named("PolicyCheck", "rules"))).To(Succeed())
	s.Eventually(s.sinkRecords).Should(BeEmpty())
	s.Eventually(func() error {
		_, err := s.rulesReport("live")
		return err
	}).Should(Satisfy(apierrors.IsNotFound))
}

const minimumReplicasPolicy = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]
  validations: [{expression: "%s"}]
`

func TestACheckThatCannotRunClearsNothing(t *testing.T) {
	s := newScenario(t)
	hook := s.startReceiver("hook", verifySignature)
	setPolicy := func(expression string) {
		data := map[string]string{"replicas.yaml": fmt.Sprintf(minimumReplicasPolicy, expression)}
		s.upsert(s.hub, &corev1.ConfigMap{ObjectMeta: s.meta("policies"), Data: data})
	}
	s.runImage("api", "shop/api:1.0", "")
	spec := "checks: [{policyRef: {name: policies}}, {images: {forbidLatest: true}}], " + sinks("hook:webhook")
	s.putRules(spec)
	s.mirror("", "{resources: [deployments]}")
	s.Expect(s.awaitStalled("PolicyCheck", "rules", "Ready=False/PolicyNotFound")).To(ContainSubstring("policies"))
	s.awaitCondition("PolicyCheck", "rules", "Passed=Unknown/NotChecked")

	setPolicy("object.spec.replicas >= 2")
	s.Eventually(hook.findingNews).Should(Equal([]string{"api appeared"}))
	setPolicy("object.spec.replicas >=")
	s.awaitStalled("PolicyCheck", "rules", "Ready=False/InvalidCheck")
	s.runImage("web", "shop/web", "")
	s.awaitResults(fleetapi.ResultCounts{Findings: 1, Unknown: 1})
	s.Eventually(hook.findingNews).Should(Equal([]string{"api appeared", "web appeared"}))

	s.putRules(spec + ", targetSelector: {matchExpressions: [{key: env, operator: In}]}")
	s.awaitStalled("PolicyCheck", "rules", "Ready=False/InvalidSelector")
	setPolicy("object.spec.replicas >= 0")
	s.putRules(spec)
	news := []string{"api appeared", "web appeared", "api cleared fixed"}
	s.Eventually(hook.findingNews).Should(Equal(news))

	s.putRules(spec + ", targetSelector: {matchLabels: {env: prod}}")
	s.awaitCondition("PolicyCheck", "rules", "Passed=Unknown/NoMatchingTargets")
	s.Eventually(hook.findingNews).Should(Equal(append(news, "web cleared unselected")))
	s.Eventually(func() error {
		_, err := s.rulesReport("live")
		return err
	}).Should(Satisfy(apierrors.IsNotFound))
}

func TestAReferenceIsAFindingOnlyIfTheClusterLacksIt(t *testing.T) {
	s := newScenario(t)
	s.set("mirrored", "one")
	// A mirror of * leaves out what a controller owns.
	owner := s.configMap("owner", "one")
	s.upsert(s.source, owner)
	makeOwned := func(name string) {
		owned := s.configMap(name, plaintext)
		owned.OwnerReferences = []metav1.OwnerReference{
			{APIVersion: "v1", Kind: "ConfigMap", Name: owner.Name, UID: owner.UID, Controller: new(true)},
		}
		s.upsert(s.source, owned)
	}
	makeOwned("owned")
	s.runImage("api", "shop/api:1.0", `
      env: [{name: A, valueFrom: {configMapKeyRef: {name: owned, key: value}}}],
      envFrom: [{configMapRef: {name: mirrored}}, {configMapRef: {name: late}}, {secretRef: {name: not-mirrored}}]`)
	s.mirror("", "{resources: ['*']}")
	s.Expect(s.files()).NotTo(HaveKey(s.path("owned")))

	s.putRules("checks: [{references: {}}]")
	s.Expect(s.awaitResults(fleetapi.ResultCounts{Findings: 1}).Sample).
		To(ConsistOf(HaveField("Message", ContainSubstring("/late does not exist"))))
	makeOwned("late")
	s.awaitResults(fleetapi.ResultCounts{})

	s.unset("mirrored")
	s.awaitGone(s.path("mirrored"))
	s.Eventually(s.rulesCheck).Should(HaveField("Status.Sample", ConsistOf(And(
		HaveField("Name", "api"),
		HaveField("Commit", s.git("log", "-1", "--format=%H", "main", "--", s.path("mirrored")))))))
}

func TestAPolicyCheckReadsOnlyFoldersThatItsTargetsOwn(t *testing.T) {
	s := newScenario(t)
	s.runImage("api", "shop/api", "")
	s.mirror("", "{resources: [deployments]}")
	s.target("rival", "path: live")
	s.awaitStalled("GitTarget", "rival", "Validated=False/TargetConflict")
	s.patch(s.hub, s.named("GitTarget", "rival"), "metadata: {labels: {env: prod}}")

	s.putRules("targetSelector: {matchLabels: {env: prod}}")
	s.awaitMessage("PolicyCheck", "rules", "TargetsReadable=False/TargetUnreadable", ContainSubstring("TargetConflict"))
	s.awaitCondition("PolicyCheck", "rules", "Passed=Unknown/NotChecked")
	s.Eventually(s.rulesReport).WithArguments("rival").
		Should(And(HaveField("Problem", ContainSubstring("TargetConflict")), HaveField("Entries", BeEmpty())))
}

func TestAPolicyCheckAndAChangeAlertReachOnlyAllowedHosts(t *testing.T) {
	s := newScenario(t)
	hook := s.startReceiver("hook", acceptAll)
	// The hub allows the receiver only by its address.
	s.secret("other", map[string]string{"address": strings.Replace(hook.address, "127.0.0.1", "localhost", 1)})
	allowed := s.startReceiver("allowed", acceptAll)
	s.runImage("api", "shop/api", "")
	s.mirror("", "{resources: [deployments]}")
	s.putRules(sinks("other:webhook", "allowed:webhook"))
	s.put("ChangeAlert", "all", "digestInterval: 1s", sinks("other:webhook"))

	refusal := ContainSubstring("--sink-allowed-hosts")
	s.awaitMessage("PolicyCheck", "rules", "SinksReady=False/SinkFailed", refusal)
	s.awaitMessage("ChangeAlert", "all", "SinksReady=False/SinkFailed", refusal)
	s.Eventually(allowed.findingNews).Should(Equal([]string{"api appeared"}))
	s.Expect(hook.accepted()).To(BeEmpty())
}

func TestTheAPIServerTakesAFullReport(t *testing.T) {
	const findings = 1200
	s := newScenario(t)
	s.set("a", "one")
	s.mirror("", "")
	var pods strings.Builder
	long := strings.Repeat("a", 230)
	for i := range findings {
		fmt.Fprintf(&pods, "---\napiVersion: v1\nkind: Pod\nmetadata: {name: %[1]s-%[2]d, namespace: $ns}\n"+
			"spec: {containers: [{name: main, image: shop/%[1]s}]}\n", long, i)
	}
	s.push(map[string]string{"live/pods.yaml": pods.String()})
	s.putRules("")
	s.awaitResults(fleetapi.ResultCounts{Findings: findings})

	s.Eventually(func(g Gomega) {
		found, err := s.rulesReport("live")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(len(found.Entries)).To(BeNumerically("~", 750, 240), "it is full by its size, and not by its count")
		g.Expect(found.Omitted).To(ConsistOf(HaveField("Count", findings-len(found.Entries))))
	}).Should(Succeed())
	s.awaitCondition("PolicyCheck", "rules", "ReportsWritten=True")
}
