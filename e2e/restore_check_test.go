package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"filippo.io/age"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
	"github.com/backflow-hub/backflow/internal/view"
)

// refusing denies the scenario's ConfigMaps that are labelled, in all namespaces or only in default.
const refusing = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: $ns}
spec:
  matchConstraints:
    objectSelector: {matchExpressions: [{key: $ns, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
  validations:
  - {expression: "object.metadata.labels['$ns'] == 'default' && request.namespace != 'default'", message: not here}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: $ns}
spec: {policyName: $ns, validationActions: [Deny]}
`

const wouldFail = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: refused, namespace: $ns, labels: {$ns: all}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: refused-in-new, namespace: $ns-new, labels: {$ns: all}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: not-in-default, namespace: $ns-new, labels: {$ns: default}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: invalid, namespace: $ns-new}, data: {a b: c}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: in-new, namespace: $ns-new}}
---
{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: old, namespace: $ns}}
---
{apiVersion: absent.example.com/v1, kind: Gadget, metadata: {name: unserved, namespace: $ns}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: $ns},
  spec: {ingressClassName: $ns, rules: [{host: a.test}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: $ns}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {priorityClassName: $ns-absent, runtimeClassName: $ns, containers: [{name: db, image: "db:1"}]}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {storageClassName: $ns, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

const wouldPass = `
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: $ns}, value: 1}
---
{apiVersion: v1, kind: Pod, metadata: {name: urgent, namespace: $ns},
  spec: {priorityClassName: $ns, containers: [{name: a, image: "a:1"}]}}
`

func (s *scenario) sealTo(key *age.X25519Identity, doc manifest.Map) string {
	s.t.Helper()
	sealer, err := seal.New([]string{key.Recipient().String()}, []byte(s.ns))
	s.Expect(err).NotTo(HaveOccurred())
	text, err := sealer.Seal(doc)
	s.Expect(err).NotTo(HaveOccurred())
	return text
}

// causesByName returns what a check says of each object.
func causesByName(findings []view.Finding) map[string]string {
	causes := map[string]string{}
	for _, finding := range findings {
		for _, object := range finding.Objects {
			causes[object.Name] += fmt.Sprintf("%s: %s\n", finding.Cause, finding.Message)
		}
	}
	return causes
}

func TestCheckSaysAllThatWouldFailAndWritesNothing(t *testing.T) {
	t.Parallel()
	s := startScenario(t, world.home, world.home)
	key, lost := s.ageKey(), s.ageKey()
	o, widgets := operator{s, s.source, key, ""}, s.startWidgets()
	// Home has no controller that would make it.
	s.upsert(s.source, &corev1.ServiceAccount{ObjectMeta: s.meta("default")})
	s.apply(s.source, refusing)
	defer s.uninstall(s.source, refusing)
	s.Eventually(func() error { return s.source.Create(s.ctx, s.parse(wouldFail), client.DryRunAll) }).
		Should(MatchError(ContainSubstring("not here")))
	secret := func(name string, key *age.X25519Identity) string {
		return s.sealTo(key, s.parse("{apiVersion: v1, kind: Secret, metadata: {namespace: $ns, name: "+name+"}, "+
			"stringData: {password: "+plaintext+"}}").Object)
	}
	release := func(name string, key *age.X25519Identity) string {
		r := helmtest.Release{Name: name, Namespace: s.ns}
		return s.sealTo(key, r.Document(t)) + "---\n" + s.sealTo(key, r.RecordDocument(t))
	}
	s.push(map[string]string{
		"live/pass.yaml":    wouldPass + "---\n" + widgets.CRD() + "---\n" + widgetDocument("widget", "size: 1"),
		"live/open.yaml":    secret("open", key),
		"live/release.yaml": release("open-release", key),
	})
	s.Expect(o.expect(0, "restore --check")).To(And(
		MatchRegexp(`These could not be checked in full:\n.*urgent: .* once the PriorityClass \S+ is restored\n`+
			`.*widget: its CRD \S+ is not restored yet`),
		ContainSubstring("Check: 0 problem(s) in 0 object(s), 2 not checked in full; 6 to restore"),
	))

	s.push(map[string]string{
		"live/fail.yaml":         wouldFail,
		"live/lost-1.yaml":       secret("lost-1", lost),
		"live/lost-2.yaml":       secret("lost-2", lost),
		"live/lost-release.yaml": release("lost-release", lost),
		"live/damaged.yaml":      strings.Replace(secret("damaged", key), "password:", "renamed:", 1),
	})
	stdout, stderr := o.outputs(1, "restore --check -o json")
	var result view.RestoreCheck
	s.Expect(json.Unmarshal([]byte(stdout), &result)).To(Succeed())
	s.Expect(stdout + stderr).NotTo(ContainSubstring(plaintext))
	problems, unchecked := causesByName(result.Problems), causesByName(result.Unchecked)
	noKey := "key: .*no key fits; it takes the key of " + lost.Recipient().String()
	want := map[string]string{
		"old": "type: .*CronJob in batch/v1beta1, only in batch/v1", "unserved": "type: .*Gadget",
		"lost-1": noKey, "lost-2": noKey, "lost-release": noKey, "damaged": "key: .*do not pass their check",
		"web": "class: the IngressClass", "db": "class: the PriorityClass.*\n.*RuntimeClass.*\n.*StorageClass",
		"refused": "admission: .*not here", "refused-in-new": "admission: .*both refuse it.*not here",
		"invalid": "admission: .*a valid config key",
	}
	s.Expect(problems).To(HaveLen(len(want)))
	for name, pattern := range want {
		s.Expect(problems).To(HaveKeyWithValue(name, MatchRegexp(pattern)))
	}
	s.Expect(unchecked).To(And(
		HaveKeyWithValue("in-new", MatchRegexp("namespace: .* does not exist yet; it passes in default")),
		HaveKeyWithValue("not-in-default", MatchRegexp("namespace: .* in default, the cluster answers: .*not here")),
	))
	s.Expect(o.expect(1, "restore --check ingress")).
		To(MatchRegexp(`These would fail:\n  class: .*\n    Ingress \S+/web`))
	s.Expect(o.expect(2, "restore --check --at no-such-commit")).To(ContainSubstring("Error: "))

	var secrets corev1.SecretList
	s.Expect(s.source.List(s.ctx, &secrets, client.InNamespace(s.ns))).To(Succeed())
	s.Expect(secrets.Items).To(ConsistOf(HaveField("Name", "git")))
	s.Expect(s.exists(s.source, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.ns + "-new"}})).To(BeFalse())
	s.Expect(s.exists(s.source, s.parse(wouldPass)) || s.exists(s.source, s.parse(widgets.CRD()))).To(BeFalse())
	inDefault := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "in-new"}}
	s.Expect(s.exists(s.source, inDefault)).To(BeFalse())
}

func TestCheckJudgesPodsByTheLevelThatTheirNamespaceWillHave(t *testing.T) {
	t.Parallel()
	s := startScenario(t, world.home, world.home)
	o := operator{s, s.source, nil, ""}
	namespace := func(suffix, level string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: $ns-%s, "+
			"labels: {pod-security.kubernetes.io/enforce: %s}}}\n---\n", suffix, level)
	}
	const spec = `spec: {restartPolicy: Never, hostNetwork: %[3]t, containers: [{name: a, image: "a:1"}]}`
	const job = "{apiVersion: batch/v1, kind: Job, metadata: {name: %[1]s, namespace: $ns-%[2]s}, " +
		"spec: {template: {" + spec + "}}}\n---\n"
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: %[1]s, namespace: $ns-%[2]s}, " + spec + "}\n---\n"
	s.apply(s.source, namespace("strict", "baseline")+namespace("eased", "baseline")+
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: $ns-strict}}")
	s.push(map[string]string{"live/all.yaml": namespace("new", "baseline") + namespace("eased", "privileged") +
		fmt.Sprintf(job, "on-host", "strict", true) + fmt.Sprintf(job, "plain", "strict", false) +
		fmt.Sprintf(job, "eased", "eased", true) +
		fmt.Sprintf(pod, "on-host-in-new", "new", true) + fmt.Sprintf(pod, "plain-in-new", "new", false),
	})

	stdout, _ := o.outputs(1, "restore --check -o json")
	var result view.RestoreCheck
	s.Expect(json.Unmarshal([]byte(stdout), &result)).To(Succeed())
	const refusal = "admission: its Pods violate the Pod Security level baseline:latest of its namespace: " +
		"host namespaces\n"
	s.Expect(causesByName(result.Problems)).To(Equal(map[string]string{"on-host": refusal, "on-host-in-new": refusal}))
}
