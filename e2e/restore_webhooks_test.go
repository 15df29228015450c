package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"math"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

const caInjector = client.FieldOwner("cert-manager-cainjector")

// startWidgets serves the webhooks of a group that is named after the scenario. It uninstalls them afterwards.
func (s *scenario) startWidgets() *fleet.Operator {
	s.t.Helper()
	widgets, err := fleet.StartOperator(s.t.TempDir(), s.ns+".example.com")
	s.Expect(err).NotTo(HaveOccurred())
	s.t.Cleanup(func() {
		installed, _ := fleet.Objects(widgets.Webhooks() + "---\n" + widgets.CRD())
		for _, obj := range installed {
			_ = s.source.Delete(context.Background(), obj)
		}
		widgets.Close()
	})
	return widgets
}

func widgetDocument(name, spec string) string {
	return fmt.Sprintf("{apiVersion: $ns.example.com/v1, kind: Widget, "+
		"metadata: {name: %s, namespace: $ns}, spec: {%s}}", name, spec)
}

// parse returns the first object of some YAML.
func (s *scenario) parse(manifests string) *unstructured.Unstructured {
	s.t.Helper()
	found, err := fleet.Objects(s.expand(manifests))
	s.Expect(err).NotTo(HaveOccurred())
	return found[0]
}

// meanwhile is expect for a command that cannot end until the test has done something.
func (o operator) meanwhile(code int, line string, do func()) (output string) {
	o.t.Helper()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		output = o.expect(code, line)
	}()
	// The command ends by its own timeout if the test fails first.
	defer func() { <-ended }()
	do()
	<-ended
	return output
}

func TestCustomResourcesWaitForTheirWebhooks(t *testing.T) {
	t.Parallel()
	s := startScenario(t, world.home, world.home)
	o, widgets := operator{s, s.source, nil, ""}, s.startWidgets()
	// No API server says when it starts to use a webhook. So these are in force already, and the restore adds a label.
	s.apply(s.source, widgets.CRD()+"---\n"+widgets.Webhooks())
	tryWidget := func(spec string) (*unstructured.Unstructured, error) {
		widget := s.parse(widgetDocument("probe", spec))
		return widget, s.source.Create(s.ctx, widget, client.DryRunAll)
	}
	s.Eventually(tryWidget).WithArguments("").Should(HaveField("Object", HaveKeyWithValue("spec", HaveKey("size"))))
	s.Eventually(func() error {
		_, err := tryWidget("size: -1")
		return err
	}).Should(MatchError(ContainSubstring("the size is negative")))
	s.push(map[string]string{
		"live/operator.yaml": widgets.CRD() + "---\n" +
			strings.ReplaceAll(widgets.Webhooks(), "metadata: {", "metadata: {labels: {a: b}, "),
		"live/a.yaml":        widgetDocument("a", "size: 2"),
		"live/b.yaml":        widgetDocument("b", "size: 3"),
		"live/negative.yaml": widgetDocument("negative", "size: -1"),
	})

	// If the refusal were tried again too, this would take an hour.
	widgets.StartLate(8)
	s.Expect(o.expect(1, "restore --yes --wait --timeout 1h")).To(MatchRegexp(
		`(?s)WebhookConfiguration.*create +Widget.*` +
			`Failed to create Widget \S+/negative: admission webhook "validate\S+ ` +
			`denied the request: the size is negative\n` +
			`Restored 4 of 5\.`))
	s.Expect(widgets.Admitted()).To(ConsistOf("a", "b"))

	s.push(map[string]string{
		"live/negative.yaml": s.document("settings", "one"),
		"live/c.yaml":        widgetDocument("c", "size: 4"),
	})
	widgets.StartLate(math.MaxInt)
	s.Expect(o.expect(1, "restore --check")).
		To(MatchRegexp(`admission: the webhook mutate\S+ does not answer.*\n +Widget`))
	s.Expect(o.expect(1, "restore --yes --timeout 500ms")).To(MatchRegexp(
		`Failed to create Widget \S+/c: the webhook mutate\S+ did not answer within 500ms.*\nRestored 1 of 2\.`))
}

func TestWithoutWaitCustomResourcesNeedNoOperator(t *testing.T) {
	t.Parallel()
	s := startScenario(t, world.home, world.home)
	o, widgets := operator{s, s.source, nil, ""}, s.startWidgets()
	widgets.StartLate(math.MaxInt)
	s.push(map[string]string{
		"live/operator.yaml": widgets.CRD() + "---\n" + widgets.Webhooks(),
		"live/a.yaml":        widgetDocument("a", "size: 2"),
	})
	s.Expect(o.expect(0, "restore --yes")).To(ContainSubstring("Restored 4 of 4."))
	s.Expect(s.exists(s.source, s.parse(widgetDocument("a", "")))).To(BeTrue())
}

func TestCustomResourcesWaitForAnInjectedCA(t *testing.T) {
	for name, c := range map[string]struct{ annotations, caBundle string }{
		"requested":   {"cert-manager.io/inject-ca-from: a/b", ""},
		"placeholder": {"", "Cg=="},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Home has no garbage collector, which a conversion that fails would stall for every scenario.
			s := startScenario(t, world.home, world.home)
			o, widgets := operator{s, s.source, nil, ""}, s.startWidgets()
			crd := strings.Replace(widgets.CRD(), "metadata: {", "metadata: {annotations: {"+c.annotations+"}, ", 1) +
				fmt.Sprintf(`  - name: v2
    served: true
    storage: false
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig: {url: "%s/convert", caBundle: "%s"}`, widgets.URL, c.caBundle)
			later := s.document("later", "one")
			s.push(map[string]string{
				"live/crd.yaml":    crd,
				"live/later.yaml":  later,
				"live/widget.yaml": strings.Replace(widgetDocument("a", "size: 2"), "/v1", "/v2", 1),
			})

			o.meanwhile(0, "restore --yes --wait --timeout 1m", func() {
				s.Eventually(s.exists).WithArguments(s.source, s.parse(later)).Should(BeTrue())
				patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil,
					`{"spec": {"conversion": {"webhook": {"clientConfig": {"caBundle": %q}}}}}`, widgets.CABundle))
				s.Expect(s.source.Patch(s.ctx, s.parse(crd), patch, caInjector)).To(Succeed())
			})
			s.Expect(s.exists(s.source, s.parse(widgetDocument("a", "")))).To(BeTrue())
		})
	}
}

func TestAWebhookThatFailsOpenIsAwaitedToo(t *testing.T) {
	t.Parallel()
	s := startScenario(t, world.home, world.home)
	o, widgets := operator{s, s.source, nil, ""}, s.startWidgets()
	_, validating, _ := strings.Cut(widgets.Webhooks(), "---\n")
	validating = strings.NewReplacer("Fail", "Ignore", widgets.CABundle, "Cg==",
		"metadata: {", "metadata: {annotations: {cert-manager.io/inject-ca-from: a/b}, ").Replace(validating)
	s.push(map[string]string{
		"live/operator.yaml": widgets.CRD() + "---\n" + validating, "live/a.yaml": widgetDocument("a", "size: 2"),
		// This is never ready, so the exit code does not depend on what is read within the short timeout.
		"live/claim.yaml": "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: $ns}, " +
			`spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`,
	})

	s.Expect(o.expect(3, "restore --yes --wait --timeout 200ms")).
		To(MatchRegexp(`Warning: Widget \S+/a is written, but the webhook validate\S+ was not ready within 200ms`))

	configuration := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: widgets.Group}}
	widget := s.parse(widgetDocument("a", ""))
	s.Expect(s.source.Delete(s.ctx, configuration)).To(Succeed())
	s.Expect(s.source.Delete(s.ctx, widget)).To(Succeed())
	s.push(map[string]string{"live/claim.yaml": s.document("settings", "one")})
	output := o.meanwhile(0, "restore --yes --wait --timeout 1m", func() {
		s.Eventually(func() error {
			if err := s.source.Get(s.ctx, client.ObjectKeyFromObject(configuration), configuration); err != nil {
				return err
			}
			configuration.Webhooks[0].ClientConfig.CABundle, _ = base64.StdEncoding.DecodeString(widgets.CABundle)
			return s.source.Update(s.ctx, configuration, caInjector)
		}).Should(Succeed())
	})
	s.Expect(output).NotTo(ContainSubstring("was not ready"))
	// Whether the webhook saw it is up to the API server's speed. The order of the writes is up to the restore.
	s.Expect(s.exists(s.source, widget)).To(BeTrue())
	s.Expect(resourceversion.CompareResourceVersion(widget.GetResourceVersion(), configuration.ResourceVersion)).
		To(BeNumerically(">", 0))
}

// selfBlocking has a webhook for the Pods that are to answer it. They lack their ServiceAccount.
const selfBlocking = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: operator, namespace: $ns}
spec:
  selector: {matchLabels: {app: operator}}
  template:
    metadata: {labels: {app: operator}}
    spec: {serviceAccountName: operator, containers: [{name: operator, image: "operator:1"}]}
---
{apiVersion: v1, kind: Service, metadata: {name: hook, namespace: $ns},
  spec: {selector: {app: operator}, ports: [{port: 443}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: $ns}
webhooks:
- name: pods.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: $ns, name: hook}}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $ns}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
`

func TestAWebhookDoesNotBlockItsOwnPods(t *testing.T) {
	s := newScenario(t)
	o := operator{s, s.source, nil, ""}
	defer s.uninstall(s.source, selfBlocking)
	s.push(map[string]string{"live/operator.yaml": selfBlocking})
	s.Eventually(s.exists).WithArguments(s.source, &corev1.ServiceAccount{ObjectMeta: s.meta("default")}).
		Should(BeTrue())

	o.meanwhile(0, "restore --yes", func() {
		deployment := s.parse(selfBlocking)
		s.Eventually(func() string {
			s.exists(s.source, deployment)
			return fmt.Sprint(deployment.Object["status"])
		}).Should(ContainSubstring("error looking up service account"))
		configuration := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: s.ns}}
		s.Expect(s.exists(s.source, configuration)).To(BeFalse())
		s.upsert(s.source, &corev1.ServiceAccount{ObjectMeta: s.meta("operator")})
	})
	var pods corev1.PodList
	s.Expect(s.source.List(s.ctx, &pods, client.InNamespace(s.ns))).To(Succeed())
	s.Expect(pods.Items).To(HaveLen(1))
}
