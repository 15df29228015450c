package clusterown

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// objectOf takes a text such as "apps/Deployment kube-system/coredns", and more metadata in YAML's flow style.
func objectOf(t *testing.T, name, metadata, rest string) (manifest.ID, manifest.Map) {
	t.Helper()
	var id manifest.ID
	groupKind, path, _ := strings.Cut(name, " ")
	id.Group, id.Kind, _ = strings.Cut(groupKind, "/")
	id.Namespace, id.Name, _ = strings.Cut(path, "/")
	content, err := manifest.Decode(
		fmt.Sprintf("metadata: {name: %q, namespace: %q, %s}\n%s", id.Name, id.Namespace, metadata, rest))
	if err != nil {
		t.Fatal(err)
	}
	return id, content
}

func TestMadeBy(t *testing.T) {
	const (
		installer = "the cluster's installer"
		agent     = "the install of Backflow's agent"
		addons    = "the cloud provider's add-on manager"
		helm      = `annotations: {meta.helm.sh/release-name: mine}`
		joined    = `labels: {backflow.dev/joined: "true"}`
		addon     = `labels: {addonmanager.kubernetes.io/mode: EnsureExists}`
		defaults  = `labels: {kubernetes.io/bootstrapping: rbac-defaults}`
		inCluster = `labels: {cluster.x-k8s.io/cluster-name: east}`
		k3sAddon  = `annotations: {objectset.rio.cattle.io/owner-gvk: "k3s.cattle.io/v1, Kind=Addon", ` +
			`objectset.rio.cattle.io/owner-name: `
	)
	for _, test := range []struct{ object, metadata, rest, want string }{
		{"apps/Deployment edge/agent", "labels: {app.kubernetes.io/name: backflow-agent}", "", agent},
		{"/ServiceAccount edge/backflow-restore-a", `labels: {backflow.dev/restore-account: "true"}`, "", agent},
		{"backflow.dev/HelmRelease edge/agent", "", "spec: {chart: backflow-agent}", agent},
		{"backflow.dev/HelmReleaseRecord edge/backflow-agent", "", "", agent},
		{"/Secret edge/sh.helm.release.v1.backflow-agent.v1", "labels: {owner: helm, name: backflow-agent}", "", agent},
		{"/Secret shop/sh.helm.release.v1.api.v1", "labels: {owner: helm, name: api}", "", ""},
		{"backflow.dev/HelmRelease shop/api", "", "spec: {chart: api}", ""},
		{"/ConfigMap kube-system/kubeadm-config", "", "", "kubeadm"},
		{"/ConfigMap kube-system/kubelet-config", "", "", "kubeadm"},
		{"/ConfigMap kube-system/kubelet-config-1.23", "", "", "kubeadm"},
		{"/ConfigMap kube-public/cluster-info", "", "", "kubeadm"},
		{"/Secret kube-system/kubeadm-certs", "", "", "kubeadm"},
		{rbac + "/ClusterRoleBinding /kubeadm:cluster-admins", "", "", "kubeadm"},
		{rbac + "/Role kube-public/kubeadm:bootstrap-signer-clusterinfo", "", "", "kubeadm"},
		{"/ConfigMap kube-system/new-in-kubeadm", "managedFields: [{manager: kubeadm}]", "", "kubeadm"},
		{"/ConfigMap shop/kubeadm-config", "", "", ""},
		{"/Secret kube-system/kubeadm-config", "", "", ""},
		{rbac + "/Role shop/kubeadm:mine", "", "", ""},

		{"/ConfigMap kube-system/kube-proxy", "", "", installer},
		{"apps/Deployment kube-system/coredns", "", "", installer},
		{"/Service kube-system/kube-dns", "", "", installer},
		{rbac + "/ClusterRole /system:coredns", "", "", installer},
		{"/Secret kube-system/bootstrap-token-abcdef", "", "type: bootstrap.kubernetes.io/token", installer},
		{"apps/Deployment kube-system/coredns", helm, "", ""},
		{"apps/Deployment kube-system/aws-load-balancer-controller", helm, "", ""},
		{"/ConfigMap kube-system/mine", "managedFields: [{manager: kubectl}]", "", ""},
		{"/Namespace /kube-system", "", "", ""},

		{"/ConfigMap kube-system/aws-auth", "", "", "EKS"},
		{"/ConfigMap kube-system/coredns", "labels: {eks.amazonaws.com/component: coredns}", "", "EKS"},
		{"apps/DaemonSet kube-system/aws-node", "labels: {app.kubernetes.io/managed-by: Helm}", "", "EKS"},
		{"apps/DaemonSet kube-system/ebs-csi-node", "labels: {app.kubernetes.io/managed-by: EKS}", "", "EKS"},
		{rbac + "/ClusterRole /eks:node-manager", "", "", "EKS"},
		{"admissionregistration.k8s.io/MutatingWebhookConfiguration /pod-identity-webhook", "", "", "EKS"},
		{"apps/DaemonSet kube-system/aws-node", helm, "", ""},
		{"/ServiceAccount shop/api", "labels: {app.kubernetes.io/managed-by: eksctl}", "", ""},
		{"apps/Deployment shop/api", "labels: {eks.amazonaws.com/component: application}", "", ""},

		{"apps/Deployment kube-system/metrics-server", "labels: {kubernetes.azure.com/managedby: aks}", "", "AKS"},
		{"storage.k8s.io/StorageClass /standard-rwo", "annotations: {components.gke.io/component-name: a}", "", "GKE"},
		{"/Namespace /gke-managed-system", "", "", "GKE"},
		{"apps/StatefulSet gke-managed-cim/kube-state-metrics", "", "", "GKE"},
		{"/ConfigMap kube-system/ingress-uid", "", "", "GKE"},
		{"/ConfigMap kube-system/kube-dns", addon, "", addons},
		{"/ConfigMap kube-system/coredns-custom", addon, "", ""},
		{"apps/DaemonSet logging/fluentd", addon + ", " + helm, "", ""},

		{"/ConfigMap kube-system/coredns", k3sAddon + "coredns}", "", "k3s or RKE2"},
		{"/Secret kube-system/worker.node-password.rke2", "", "", "k3s or RKE2"},
		{"apps/DaemonSet kube-system/kube-vip", k3sAddon + "kube-vip}", "", ""},

		{"/Secret fleet/east-kubeconfig", inCluster, "", "Cluster API"},
		{"/Secret fleet/east-md-0-x7k2p", "", "type: cluster.x-k8s.io/secret", "Cluster API"},
		{"apps/Deployment capi-system/manager", `labels: {clusterctl.cluster.x-k8s.io: ""}`, "", "Cluster API"},
		{"cluster.x-k8s.io/MachineDeployment fleet/east-md-0", inCluster, "", ""},
		{"/Secret fleet/east-cloud-config", inCluster, "", ""},

		{"admissionregistration.k8s.io/ValidatingWebhookConfiguration /backflow-authors-hub.a.b", "", "",
			"Backflow's agent or hub"},
		{"/Namespace /backflow-access", "", "", "backflow join"},
		{"/ServiceAccount backflow-access/hub", joined, "", "backflow join"},
		{rbac + "/ClusterRoleBinding /hub", joined, "", "backflow join"},
		{"/ServiceAccount backflow-access/mine", "", "", ""},

		{"/ConfigMap kube-system/extension-apiserver-authentication", "", "", "Kubernetes"},
		{"/Service default/kubernetes", "", "", "Kubernetes"},
		{"/Node /worker", "", "", "Kubernetes"},
		{rbac + "/ClusterRole /system:node", defaults, "", "Kubernetes"},
		{rbac + "/ClusterRole /copy-of-view", defaults, "", ""},
		{
			rbac + "/ClusterRoleBinding /system:discovery",
			defaults + `, annotations: {rbac.authorization.kubernetes.io/autoupdate: "false"}`, "", "",
		},
		{"/Service shop/kubernetes", "", "", ""},
		{"/ConfigMap shop/odd", "labels: [a], annotations: 1, managedFields: [1]", "", ""},
	} {
		if got := MadeBy(objectOf(t, test.object, test.metadata, test.rest)); got != test.want {
			t.Errorf("%s {%s}: got %q, want %q", test.object, test.metadata, got, test.want)
		}
	}
}

func TestHadFinished(t *testing.T) {
	const noted = "annotations: {" + manifest.FinishedNote + ": Failed}"
	for _, test := range []struct {
		name, object, metadata, rest string
		want                         bool
	}{
		{"a noted Job", "batch/Job a/b", noted, "", true},
		{"a noted Pod", "/Pod a/b", noted, "", true},
		{"a Job with no note", "batch/Job a/b", "", "", false},
		{"another kind", "batch/CronJob a/b", noted, "", false},
		{"a live Job", "batch/Job a/b", "uid: u", `status: {conditions: [{type: Complete, status: "True"}]}`, true},
		{"a live Job that runs, with the note that Flux applied", "batch/Job a/b", "uid: u, " + noted, "", false},
	} {
		if got := HadFinished(objectOf(t, test.object, test.metadata, test.rest)); got != test.want {
			t.Errorf("%s: got %v", test.name, got)
		}
	}
}
