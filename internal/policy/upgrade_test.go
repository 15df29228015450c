package policy

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestUpgrade(t *testing.T) {
	for _, c := range []struct{ to, apiVersion, kind, note, want string }{
		{"1.25", "batch/v1", "CronJob", "", ""},
		{"1.24", "batch/v1beta1", "CronJob", "", ""},
		{"1.25", "batch/v1beta1", "CronJob", "", `Fail its file has batch/v1beta1, .* from 1.25; use batch/v1$`},
		{"v1.30.2-gke.1", "batch/v1", "CronJob", "batch/v1beta1", "Fail it was last written as batch/v1beta1"},
		{"1.22", "networking.k8s.io/v1", "Ingress", "extensions/v1beta1", "Fail .*use networking.k8s.io/v1$"},
		{"1.26", "autoscaling/v2beta2", "HorizontalPodAutoscaler", "", "Fail .*use autoscaling/v2$"},
		{"1.22", "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "", "Fail .*from 1.22"},
		{"1.20", "extensions/v1beta1", "PodSecurityPolicy", "", "Fail .*from 1.16; use policy/v1beta1$"},
		{"1.25", "extensions/v1beta1", "PodSecurityPolicy", "", "Fail .*from 1.16$"},
		{"1.32", "flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema", "", "Fail .*use flowcontrol.*/v1$"},
		{"1.20", "settings.k8s.io/v1alpha1", "PodPreset", "", "Fail"},
		{"1.38", "resource.k8s.io/v1", "DeviceClass", "resource.k8s.io/v1beta2", ""},
		{"1.39", "resource.k8s.io/v1", "DeviceClass", "resource.k8s.io/v1beta2", "Fail"},
		{"1.40", "gateway.networking.k8s.io/v1beta1", "Gateway", "", ""},
		{"1.40", "apps/v2alpha1", "Deployment", "", "Unknown .*not known whether"},
		{"1.40", "batch/v1", "CronJob", "***", "Unknown .*names no API version"},
	} {
		t.Run(c.to+" "+c.apiVersion+" "+c.note, func(t *testing.T) {
			o := objectOf(t, fmt.Sprintf(
				"{apiVersion: %s, kind: %s, metadata: {name: a, annotations: {backflow.dev/written-as: %q}}}",
				c.apiVersion, c.kind, c.note))
			var got []string
			for _, f := range checksOf(t, Options{UpgradeTo: c.to}).Judge(t.Context(), o, folderOf(t)) {
				got = append(got, string(f.Result)+" "+f.Message)
			}
			if c.want == "" {
				NewWithT(t).Expect(got).To(BeEmpty())
			} else {
				NewWithT(t).Expect(got).To(ConsistOf(MatchRegexp("^" + c.want)))
			}
		})
	}
}

// The rows are those of Kubernetes' Deprecated API Migration Guide.
func TestUpgradeKnowsEachRemovalOfABetaVersion(t *testing.T) {
	const flowControl = " FlowSchema PriorityLevelConfiguration"
	const roles = " Role RoleBinding ClusterRole ClusterRoleBinding"
	for minor, rows := range map[int][]string{
		16: {
			"extensions/v1beta1 NetworkPolicy DaemonSet Deployment ReplicaSet PodSecurityPolicy",
			"apps/v1beta1 Deployment StatefulSet", "apps/v1beta2 DaemonSet Deployment StatefulSet ReplicaSet",
		},
		22: {
			"admissionregistration.k8s.io/v1beta1 MutatingWebhookConfiguration ValidatingWebhookConfiguration",
			"apiextensions.k8s.io/v1beta1 CustomResourceDefinition", "apiregistration.k8s.io/v1beta1 APIService",
			"certificates.k8s.io/v1beta1 CertificateSigningRequest", "coordination.k8s.io/v1beta1 Lease",
			"extensions/v1beta1 Ingress", "networking.k8s.io/v1beta1 Ingress IngressClass",
			"rbac.authorization.k8s.io/v1beta1" + roles, "scheduling.k8s.io/v1beta1 PriorityClass",
			"storage.k8s.io/v1beta1 CSIDriver CSINode StorageClass VolumeAttachment",
		},
		25: {
			"batch/v1beta1 CronJob", "discovery.k8s.io/v1beta1 EndpointSlice", "events.k8s.io/v1beta1 Event",
			"autoscaling/v2beta1 HorizontalPodAutoscaler", "policy/v1beta1 PodDisruptionBudget PodSecurityPolicy",
			"node.k8s.io/v1beta1 RuntimeClass",
		},
		26: {"flowcontrol.apiserver.k8s.io/v1beta1" + flowControl, "autoscaling/v2beta2 HorizontalPodAutoscaler"},
		27: {"storage.k8s.io/v1beta1 CSIStorageCapacity"},
		29: {"flowcontrol.apiserver.k8s.io/v1beta2" + flowControl},
		32: {"flowcontrol.apiserver.k8s.io/v1beta3" + flowControl},
	} {
		checks := checksOf(t, Options{UpgradeTo: "1.37"})
		want := ConsistOf(HaveField("Message", ContainSubstring("does not serve from 1.%d", minor)))
		for _, row := range rows {
			apiVersion, kinds, _ := strings.Cut(row, " ")
			for kind := range strings.FieldsSeq(kinds) {
				o := objectOf(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a}}", apiVersion, kind))
				NewWithT(t).Expect(checks.Judge(t.Context(), o, folderOf(t))).To(want, "%s %s", apiVersion, kind)
			}
		}
	}
}

func TestUpgradeRefusesWhatIsNoRelease(t *testing.T) {
	for _, to := range []string{"latest", "1", "2.0", "1,30", "1.3", "1.30.x", " "} {
		_, err := New(Options{UpgradeTo: to})
		NewWithT(t).Expect(err).To(MatchError(HavePrefix(fmt.Sprintf("upgrade: %q is", to))))
	}
}

func TestTheNewestKnownReleaseIsThatOfTheLibrary(t *testing.T) {
	newest := 0
	for kind := range scheme.Scheme.AllKnownTypes() {
		typed, _ := scheme.Scheme.New(kind)
		if dated, ok := typed.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, minor := dated.APILifecycleIntroduced()
			newest = max(newest, minor)
		}
	}
	NewWithT(t).Expect(newest).To(Equal(newestKnownMinor))
}

func TestNoReplacementIsALoop(t *testing.T) {
	for kind := range scheme.Scheme.AllKnownTypes() {
		seen := map[schema.GroupVersionKind]bool{}
		for removed, ok := removalOf(kind); ok; removed, ok = removalOf(removed.replacement) {
			NewWithT(t).Expect(seen[removed.replacement]).To(BeFalse(), kind.String())
			seen[removed.replacement] = true
		}
	}
}
