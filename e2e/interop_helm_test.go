//go:build interop

package e2e

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/internal/view"
)

const withDefaultProvider = "defaultClusterProvider: {enabled: true, allowedNamespaces: {names: [$ns]}}\n"

// TestInteropHelm installs, upgrades and uninstalls one release, on a cluster that starts with no CRDs.
func TestInteropHelm(t *testing.T) {
	t.Parallel()
	cluster, err := world.StartCluster(t.Context(), fleet.ClusterOptions{Name: "helm"})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(cluster.Stop)
	r := hubRelease(&scenario{WithT: NewWithT(t), t: t, ctx: t.Context(), hub: cluster})
	r.namespace(cluster, releaseNamespace, "pod-security.kubernetes.io/enforce: restricted")
	r.Expect(r.mustHelm("", "install", "backflow", chartDir)).
		To(ContainSubstring("backflow join NAME --hub-namespace " + releaseNamespace))

	r = hubRelease(startScenario(t, cluster, cluster))
	r.withNoValues()
	r.withTheDefaultProvider()
	r.withListeners()
	r.withThePage()
	r.withReplicas()
	r.uninstall()
	r.overAnotherToolsCRDs()
}

func (r chartRelease) withNoValues() {
	r.Expect(r.deployment().Strategy.Type).To(Equal(appsv1.RecreateDeploymentStrategyType))
	r.Expect(r.deployment().Template.Spec.Containers[0].Args).
		NotTo(ContainElement(BeElementOf("--leader-elect", "--sharding")))
	r.expectRestricted()
	kubeconfig := r.hub.Kubeconfig(r.hub.Token(fleet.Admin))
	r.secretIn(r.hub, releaseNamespace, "helm", map[string]string{"value": string(kubeconfig)})
	r.put("ClusterProvider", "helm", "kubeConfig: {secretRef: {name: helm}}, allowedNamespaces: {names: [$ns]}", "")
	pod := r.startPod()
	r.mirror("", "")
	r.barrier()
	r.stopPod(pod)
	var stored corev1.ConfigMapList
	r.Expect(r.hub.List(r.ctx, &stored, client.InNamespace(releaseNamespace))).To(Succeed())
	r.Expect(stored.Items).To(ContainElement(HaveField("Name", HavePrefix("backflow-checkpoint-"))))
}

func (r chartRelease) expectRestricted() {
	r.t.Helper()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.installedIn, Name: "trial"},
		Spec:       r.deployment().Template.Spec,
	}
	r.Expect(r.hub.Create(r.ctx, pod.DeepCopy(), client.DryRunAll)).To(Succeed())
	pod.Spec.SecurityContext = nil
	r.Expect(r.hub.Create(r.ctx, pod, client.DryRunAll)).To(MatchError(ContainSubstring("violates PodSecurity")))
}

func (r chartRelease) withTheDefaultProvider() {
	r.Expect(r.upgrade(withDefaultProvider)).To(ContainSubstring("backflow crds | kubectl apply"))
	pod := r.startPod()
	// The hub's own role has no rule for this type.
	r.apply(r.hub, `
apiVersion: v1
kind: LimitRange
metadata: {name: small, namespace: $ns}
spec: {limits: [{type: Pod, max: {cpu: 1}}]}`)
	r.target("own", "clusterProviderRef: null")
	r.rule("own", "{resources: [limitranges]}")
	r.awaitFile("own/$ns/limitranges/small.yaml", "kind: LimitRange")
	r.stopPod(pod)
}

// withThePage has a user of the chart's viewer role read the page, over TLS and through its Service.
func (r chartRelease) withThePage() {
	values, trust := r.listenerValues()
	r.Expect(r.upgrade(values + "ui: {enabled: true, secretName: serving}")).
		To(ContainSubstring("port-forward service/backflow-ui 8090:8090"))
	r.expectRestricted()
	pod := r.startPod()
	token, err := r.hub.ServiceAccountToken(r.ctx, r.ns, "reader")
	r.Expect(err).NotTo(HaveOccurred())
	r.apply(r.hub, `
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader, namespace: $ns}
roleRef: {kind: ClusterRole, name: backflow-viewer}
subjects: [{kind: ServiceAccount, name: reader, namespace: $ns}]`)
	transport := &http.Transport{TLSClientConfig: trust, ForceAttemptHTTP2: true}
	defer transport.CloseIdleConnections()
	page := fleet.Page{
		URL: "https://" + r.addressBehind("backflow-ui", pod), Token: token, Client: &http.Client{Transport: transport},
	}
	r.Eventually(fleet.ReadJSON[view.Timeline]).WithArguments(r.ctx, page, "/api/v1/changes?kind=LimitRange").
		Should(HaveField("Items", ContainElement(HaveField("Name", "small"))))
	r.Expect(pod.files + "/var/cache/backflow/hub/hub-index").To(BeADirectory())
	r.stopPod(pod)
}

// uninstall leaves the hub running meanwhile, as a pod that is being stopped would be.
func (r chartRelease) uninstall() {
	pod := r.startPod()
	r.barrier()
	r.awaitReady("GitTarget", "own")
	r.Expect(r.mustHelm("", "get", "manifest", "backflow")).To(ContainSubstring("name: reports.openreports.io"))
	head := r.git("rev-parse", "main")
	r.mustHelm("", "uninstall", "backflow")
	pod.Terminate()
	r.Expect(r.git("rev-parse", "main")).To(Equal(head))
	removed := map[string]client.Object{
		"backflow":        &appsv1.Deployment{},
		"backflow-mirror": &rbacv1.ClusterRoleBinding{},
		"default":         &api.ClusterProvider{},
	}
	for name, obj := range removed {
		r.Expect(r.get(name, obj)).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
	}
	kept := []*unstructured.Unstructured{
		r.named("ClusterProvider", "helm"),
		r.named("GitProvider", "git"),
		r.named("GitTarget", "own"),
		r.named("WatchRule", "live"),
		r.reportCRD(),
	}
	for _, obj := range kept {
		r.Expect(r.hub.Get(r.ctx, client.ObjectKeyFromObject(obj), obj)).To(Succeed())
		r.Expect(obj.GetDeletionTimestamp()).To(BeNil())
	}
	r.Expect(r.secretData("helm")).To(HaveKey("value"))
}

func (r chartRelease) overAnotherToolsCRDs() {
	kubectl := func(input string, args ...string) {
		r.t.Helper()
		r.run(input, []string{"KUBECONFIG=" + r.hub.KubeconfigPath, "HOME=" + r.t.TempDir()}, "kubectl", args...)
	}
	crds := r.run("", nil, world.binary, "crds")
	trySuspend := func() error {
		const spec = "providerRef: {name: git}, branch: main, path: trial, suspend: true"
		target := r.object("GitTarget", "trial", spec, "")
		return r.hub.Create(r.ctx, target, client.DryRunAll, client.FieldValidation("Strict"))
	}
	// An older schema lacks a field, and another manager owns it.
	makeOlder := func(flags ...string) {
		olderCRDs := strings.ReplaceAll(crds, " suspend:\n", " paused:\n")
		kubectl(olderCRDs, append([]string{"apply", "-f", "-"}, flags...)...)
		r.Eventually(trySuspend).Should(MatchError(ContainSubstring(`unknown field "spec.suspend"`)))
	}
	upgradeCRDs := func() {
		kubectl(crds, "apply", "--server-side", "--force-conflicts", "-f", "-")
		r.Eventually(trySuspend).Should(Succeed())
	}
	makeOlder("--server-side", "--force-conflicts", "--field-manager=kustomize-controller")
	upgradeCRDs()
	kubectl("", "annotate", "--overwrite", "crd", "reports.openreports.io", "meta.helm.sh/release-name=kyverno")
	r.mustHelm(withDefaultProvider, "install", "backflow", chartDir)
	r.Expect(r.mustHelm("", "get", "manifest", "backflow")).To(And(
		ContainSubstring("name: clusterreports.openreports.io"), Not(ContainSubstring("name: reports.openreports.io"))))

	makeOlder()
	r.upgrade(withDefaultProvider)
	r.Expect(trySuspend()).NotTo(Succeed(), "Helm now upgrades CRDs, so the manual's step is needless")
	upgradeCRDs()
	pod := r.startPod()
	r.barrier()
	r.stopPod(pod)
}
