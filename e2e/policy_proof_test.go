package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/view"
)

const proofPolicies = "testdata/policy/policies.yaml"

// proof has a cluster that holds the objects of testdata/policy, and a mirror of it.
type proof struct {
	*scenario
	objects []*unstructured.Unstructured
	mirror  string
}

// The server is asked about the objects as people wrote them, and backflow check about the files of a mirror.
func TestAnAPIServerRefusesExactlyWhatIsReported(t *testing.T) {
	t.Parallel()
	// The policies apply to a whole cluster, so they get their own.
	cluster, err := world.StartCluster(t.Context(), fleet.ClusterOptions{
		Name: "enforcing", Flags: []string{"--allow-privileged", "--runtime-config=resource.k8s.io/v1beta2=true"},
	})
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(cluster.Stop)
	p := proof{scenario: &scenario{WithT: g, t: t, ctx: t.Context(), hub: cluster, source: cluster}}
	p.objects = p.readObjects("testdata/policy/objects.yaml")
	p.applyAll(p.objects)

	key, err := age.GenerateX25519Identity()
	g.Expect(err).NotTo(HaveOccurred())
	p.mirror = t.TempDir()
	p.cli("mirror", "--repo", p.mirror, "--resources", "*,pods,replicasets",
		"--age-recipient", key.Recipient().String(), "--fingerprint-key-file", filepath.Join(t.TempDir(), "key"))
	files := fmt.Sprint(readFilesBelow(g, p.mirror))
	for _, obj := range p.objects {
		pattern := `kind: ` + obj.GetKind() + `\nmetadata:\n(  .*\n)*  name: ` + obj.GetName() + `\n`
		g.Expect(regexp.MatchString(pattern, files)).To(BeTrue(), "%s is not mirrored", proofName(obj))
	}
	g.Expect(files).NotTo(MatchRegexp("imagePullPolicy: IfNotPresent|protocol: TCP|type: ClusterIP|schedulerName"))

	for name, step := range map[string]func(proof){
		"Pod Security": proof.comparePodSecurity, "policies": proof.comparePolicies, "upgrade": proof.compareUpgrade,
	} {
		t.Run(name, func(t *testing.T) {
			step(proof{&scenario{WithT: NewWithT(t), t: t, ctx: t.Context(), source: cluster}, p.objects, p.mirror})
		})
	}
}

func readFilesBelow(g Gomega, dir string) (texts []string) {
	g.Expect(filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".yaml") {
			return err
		}
		text, err := os.ReadFile(path)
		texts = append(texts, string(text))
		return err
	})).To(Succeed())
	return texts
}

func (p proof) readObjects(file string) []*unstructured.Unstructured {
	text, err := os.ReadFile(file)
	p.Expect(err).NotTo(HaveOccurred())
	objects, err := fleet.Objects(string(text))
	p.Expect(err).NotTo(HaveOccurred())
	return objects
}

func (p proof) applyAll(objects []*unstructured.Unstructured) {
	for _, obj := range objects {
		text, err := obj.MarshalJSON()
		p.Expect(err).NotTo(HaveOccurred())
		p.apply(p.source, string(text))
	}
}

// reported returns the messages of backflow check, by "rule: object". None may be unknown.
func (p proof) reported(flags ...string) map[string][]string {
	p.t.Helper()
	command := exec.Command(world.binary, append([]string{"check", "--repo", p.mirror, "-o", "json"}, flags...)...)
	var stderr strings.Builder
	command.Stderr = &stderr
	out, _ := command.Output()
	// The API server's libraries add no line to the summary. A run of over a second shows its progress first.
	p.Expect(stderr.String()).To(MatchRegexp(`^(Checking the folder \(\d+ s\)\n)*\d+ failed, .*\n$`))
	p.Expect(string(out)).NotTo(ContainSubstring(plaintext))
	var check view.Check
	p.Expect(json.Unmarshal(out, &check)).To(Succeed())
	p.Expect(command.ProcessState.ExitCode()).To(Equal(min(1, len(check.Findings))))
	messages := map[string][]string{}
	for _, f := range check.Findings {
		p.Expect(f.Result).To(Equal(report.Failed), "%s: %s", f.File, f.Message)
		key := fmt.Sprintf("%s: %s %s/%s", f.Rule, f.Object.Kind, f.Object.Namespace, f.Object.Name)
		messages[key] = append(messages[key], f.Message)
	}
	return messages
}

func proofName(obj *unstructured.Unstructured) string {
	return fmt.Sprintf("%s %s/%s", obj.GetKind(), obj.GetNamespace(), obj.GetName())
}

// comparePodSecurity creates the Pods that controllers would, because Pod Security only warns about a workload.
func (p proof) comparePodSecurity() {
	for i, standard := range []struct{ level, version string }{
		{"baseline", "latest"}, {"baseline", "v1.24"}, {"restricted", "latest"}, {"restricted", "v1.24"},
	} {
		namespace := fmt.Sprint("enforced-", i)
		p.namespace(p.source, namespace, fmt.Sprintf(
			"pod-security.kubernetes.io/enforce: %s, pod-security.kubernetes.io/enforce-version: %s",
			standard.level, standard.version))
		for _, account := range []string{"default", "runner"} {
			meta := metav1.ObjectMeta{Namespace: namespace, Name: account}
			p.upsert(p.source, &corev1.ServiceAccount{ObjectMeta: meta})
		}
		refused, admitted := map[string]bool{}, 0
		for _, obj := range p.objects {
			pod := podOfWorkload(obj)
			if pod == nil {
				continue
			}
			pod.SetNamespace(namespace)
			if err := p.source.Create(p.ctx, pod, client.DryRunAll); err == nil {
				admitted++
			} else {
				p.Expect(err).To(MatchError(ContainSubstring("violates PodSecurity")), proofName(obj))
				refused[proofName(obj)] = true
			}
		}
		reported := map[string]bool{}
		for key := range p.reported("--pod-security", standard.level, "--pod-security-version", standard.version) {
			_, object, _ := strings.Cut(key, ": ")
			reported[object] = true
		}
		p.Expect(reported).To(Equal(refused), "%v", standard)
		p.Expect(admitted).To(BeNumerically(">", 0))
		p.t.Logf("%v: %d refused, %d admitted", standard, len(refused), admitted)
	}
}

// podOfWorkload returns nil for an object that makes no Pods.
func podOfWorkload(obj *unstructured.Unstructured) *unstructured.Unstructured {
	if obj.GetKind() == "Pod" {
		return obj.DeepCopy()
	}
	for _, path := range [][]string{{"spec", "template"}, {"spec", "jobTemplate", "spec", "template"}} {
		if template, found, _ := unstructured.NestedMap(obj.Object, path...); found {
			pod := &unstructured.Unstructured{Object: template}
			pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
			pod.SetName("pod")
			return pod
		}
	}
	return nil
}

var policyDenial = regexp.MustCompile(`(?s)Policy '([^']+)' with binding '[^']+' denied request: (.*)`)

func (p proof) comparePolicies() {
	reported := p.reported("--policy", proofPolicies)

	// A server names only the first policy that refuses. So each one gets a condition, by which a request can turn it
	// off through its field manager.
	documents := p.readObjects(proofPolicies)
	var policies []string
	for _, policy := range documents {
		if policy.GetKind() != "ValidatingAdmissionPolicy" {
			continue
		}
		conditions, _, _ := unstructured.NestedSlice(policy.Object, "spec", "matchConditions")
		conditions = append(conditions, map[string]any{"name": "on", "expression": fmt.Sprintf(
			"request.options.?fieldManager.optMap(m, m.startsWith('off,') && !m.contains(',%d,')).orValue(false)",
			len(policies))})
		p.Expect(unstructured.SetNestedSlice(policy.Object, conditions, "spec", "matchConditions")).To(Succeed())
		policies = append(policies, policy.GetName())
	}
	p.applyAll(documents)

	// A server takes a moment to read new policies, bindings and params, each from a watch of its own.
	var refused map[string]string
	p.Eventually(func(g Gomega) {
		refused = p.refusals(policies)
		g.Expect(refused).NotTo(ContainElement(ContainSubstring("not yet synced")))
		g.Expect(slices.Sorted(maps.Keys(reported))).To(ConsistOf(slices.Sorted(maps.Keys(refused))))
	}).Should(Succeed())
	for _, policy := range policies {
		p.Expect(refused).To(HaveKey(HavePrefix(policy+":")), "a policy that refuses nothing proves little")
	}
	for key, message := range refused {
		// Backflow has its own words for a missing param, and adds to those for an error.
		if !strings.HasPrefix(message, "failed to configure binding") {
			p.Expect(reported[key]).To(ContainElement(HavePrefix(strings.Join(strings.Fields(message), " "))), key)
		}
	}
	p.t.Logf("%d policies, %d objects, %d refusals", len(policies), len(p.objects), len(refused))
}

// refusals asks to create each object, and to update it with no change. It turns off each policy that refuses, and asks
// again. It returns the server's messages by "policy: object".
func (p proof) refusals(policies []string) map[string]string {
	refusals := map[string]string{}
	for _, obj := range p.objects {
		stored := obj.DeepCopy()
		p.Expect(p.source.Get(p.ctx, client.ObjectKeyFromObject(obj), stored)).To(Succeed())
		for off := client.FieldOwner("off,"); ; {
			// The server finds that the name is taken only after it has admitted the object.
			err := client.IgnoreAlreadyExists(p.source.Create(p.ctx, obj.DeepCopy(), client.DryRunAll, off))
			if err == nil {
				err = p.source.Update(p.ctx, stored.DeepCopy(), client.DryRunAll, off)
			}
			// The server's own controllers may have changed the object since it was read.
			if apierrors.IsConflict(err) {
				p.Expect(p.source.Get(p.ctx, client.ObjectKeyFromObject(obj), stored)).To(Succeed())
				continue
			}
			if err == nil {
				break
			}
			denial := policyDenial.FindStringSubmatch(err.Error())
			p.Expect(denial).NotTo(BeNil(), "%s: %v", proofName(obj), err)
			key := denial[1] + ": " + proofName(obj)
			// A binding that lacks its params refuses before any condition is read.
			if refusals[key] != "" {
				break
			}
			refusals[key] = denial[2]
			off += client.FieldOwner(fmt.Sprintf("%d,", slices.Index(policies, denial[1])))
		}
	}
	return refusals
}

// compareUpgrade relies on the DeviceClass, which was written in a beta version and is mirrored in the stable one.
func (p proof) compareUpgrade() {
	p.Expect(p.reported("--upgrade-to", "1.38")).To(BeEmpty())
	p.Expect(p.reported("--upgrade-to", "1.39")).To(Equal(map[string][]string{"removedAPI: DeviceClass /gpu": {
		"it was last written as resource.k8s.io/v1beta2, which Kubernetes does not serve from 1.39; " +
			"use resource.k8s.io/v1",
	}}))
}
