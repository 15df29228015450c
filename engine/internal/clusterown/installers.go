package clusterown

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func madeByJoin(o object) bool { return manifest.IsJoinAccess(o.ID, o.content) }

// madeForAgent recognizes an agent, its accounts and its Helm release. They name their own cluster, so they would cut
// another cluster's agent off from the hub.
func madeForAgent(o object) bool {
	const chart = "backflow-agent"
	releasedChart, _, _ := unstructured.NestedString(o.content, "spec", "chart")
	return o.labels["app.kubernetes.io/name"] == chart || o.labels["backflow.dev/restore-account"] == "true" ||
		o.isKind("backflow.dev/HelmRelease") && releasedChart == chart ||
		// A record does not show its chart, so these go by the name that the manual gives the release.
		o.isKind("backflow.dev/HelmReleaseRecord") && o.Name == chart ||
		o.isKind("/Secret") && o.labels["owner"] == "helm" && o.labels["name"] == chart
}

// madeForAuthors recognizes the author webhook, which an older release may have mirrored. In another cluster, it would
// report that cluster's writes as this one's.
func madeForAuthors(o object) bool {
	return o.isKind("admissionregistration.k8s.io/ValidatingWebhookConfiguration") &&
		strings.HasPrefix(o.Name, "backflow-authors-")
}

func madeByKubeadm(o object) bool {
	// Before Kubernetes 1.24, the name had the version.
	isOldKubeletConfig := o.isKind("/ConfigMap") && o.Namespace == system &&
		strings.HasPrefix(o.Name, "kubelet-config-1.")
	return o.is("/ConfigMap", system, "kubeadm-config", "kubelet-config") || isOldKubeletConfig ||
		o.is("/ConfigMap", "kube-public", "cluster-info") ||
		o.is("/Secret", system, "kubeadm-certs") ||
		o.isSystemRBAC() && strings.HasPrefix(o.Name, "kubeadm:") ||
		slices.Contains(o.managers, "kubeadm")
}

// madeByAnyInstaller recognizes what most installers make under the same names. It holds the API server's address,
// the cluster's address ranges, or an image for the cluster's version.
func madeByAnyInstaller(o object) bool {
	if o.isSecretOfType("bootstrap.kubernetes.io/token") {
		return o.Namespace == system
	}
	if o.isFromHelm() {
		return false
	}
	return o.is("/ConfigMap", system, "kube-proxy", "coredns") ||
		o.is("/ServiceAccount", system, "kube-proxy", "coredns", "kindnet") ||
		o.is("apps/DaemonSet", system, "kube-proxy", "kindnet") ||
		o.is("apps/Deployment", system, "coredns") ||
		o.is("/Service", system, "kube-dns") ||
		o.isSystemRBAC() && slices.Contains([]string{"kube-proxy", "system:coredns", "kindnet"}, o.Name)
}

func madeByEKS(o object) bool {
	isMarked := o.isSystemWide() && o.hasLabel("eks.amazonaws.com/component") ||
		strings.EqualFold(o.labels["app.kubernetes.io/managed-by"], "eks") ||
		slices.Contains(o.managers, "eks") || slices.Contains(o.managers, "eks-internal")
	isControlPlaneAccess := o.isSystemRBAC() && (strings.HasPrefix(o.Name, "eks:") || slices.Contains([]string{
		"vpc-resource-controller-role", "vpc-resource-controller-rolebinding",
		"eks-vpc-resource-controller-role", "eks-vpc-resource-controller-rolebinding",
	}, o.Name))
	isNetworkPlugin := o.is("apps/DaemonSet", system, "aws-node") || o.is("/ServiceAccount", system, "aws-node") ||
		o.is("/ConfigMap", system, "amazon-vpc-cni") || o.isSystemRBAC() && o.Name == "aws-node"
	return isMarked || isControlPlaneAccess || isNetworkPlugin && !o.isFromHelm() ||
		// This lets the cluster's own nodes in.
		o.is("/ConfigMap", system, "aws-auth") ||
		o.is("/Service", system, "eks-extension-metrics-api") ||
		o.isWebhook("pod-identity-webhook", "vpc-resource-mutating-webhook", "vpc-resource-validating-webhook",
			"eks-aws-auth-configmap-validation-webhook") && !o.isFromHelm()
}

func madeByAKS(o object) bool {
	return o.labels["kubernetes.azure.com/managedby"] == "aks" ||
		o.is("/ConfigMap", system, "overlay-upgrade-data") ||
		o.isWebhook("aks-node-mutating-webhook", "aks-node-validating-webhook", "aks-webhook-admission-controller")
}

func madeByGKE(o object) bool {
	return o.annotations["components.gke.io/component-name"] != "" ||
		strings.HasPrefix(o.home(), "gke-managed-") || o.home() == "gke-gmp-system" ||
		o.is("/ConfigMap", system, "cluster-kubestore", "clustermetrics", "gke-common-webhook-heartbeat", "ingress-uid")
}

// madeByAddonManager recognizes what kube-addon-manager applies, which GKE and AKS run.
func madeByAddonManager(o object) bool {
	return o.hasLabel("addonmanager.kubernetes.io/mode") && !o.isFromHelm()
}

// madeByK3s goes by the add-on's name, because k3s applies the manifests that a user gives it as add-ons too.
func madeByK3s(o object) bool {
	if o.annotations["objectset.rio.cattle.io/owner-gvk"] == "k3s.cattle.io/v1, Kind=Addon" {
		return slices.Contains([]string{"ccm", "coredns", "local-storage", "rolebindings", "runtimes", "traefik"},
			o.annotations["objectset.rio.cattle.io/owner-name"])
	}
	isNodePassword := strings.HasSuffix(o.Name, ".node-password.k3s") ||
		strings.HasSuffix(o.Name, ".node-password.rke2")
	return o.is("/Secret", system, "k3s-serving", "rke2-serving") ||
		o.isKind("/Secret") && o.Namespace == system && isNodePassword
}

// madeByClusterAPI recognizes the providers that clusterctl installs, and what they generate for a cluster. The
// cluster's name is also a label of what a user writes, such as a MachineDeployment, so it is not enough.
func madeByClusterAPI(o object) bool {
	cluster := o.labels["cluster.x-k8s.io/cluster-name"]
	suffix, isNamedAfterCluster := strings.CutPrefix(o.Name, cluster+"-")
	isGenerated := o.isKind("/Secret", "/ConfigMap") && isNamedAfterCluster &&
		slices.Contains([]string{"kubeconfig", "ca", "etcd", "proxy", "sa", "lock"}, suffix)
	return cluster != "" && (isGenerated || o.Namespace == system) ||
		o.isSecretOfType("cluster.x-k8s.io/secret") ||
		o.hasLabel("clusterctl.cluster.x-k8s.io") || o.hasLabel("topology.cluster.x-k8s.io/owned")
}

func madeByKubernetes(o object) bool {
	return o.is("/ConfigMap", system,
		"extension-apiserver-authentication", "kube-apiserver-legacy-service-account-token-tracking") ||
		o.isKind("/ConfigMap") && o.Name == "kube-root-ca.crt" ||
		o.is("/Service", "default", "kubernetes") || o.is("/Endpoints", "default", "kubernetes") ||
		o.is("discovery.k8s.io/EndpointSlice", "default", "kubernetes") ||
		o.is("networking.k8s.io/ServiceCIDR", "", "kubernetes") ||
		o.is("scheduling.k8s.io/PriorityClass", "", "system-cluster-critical", "system-node-critical") ||
		o.isKind("/Node", "storage.k8s.io/CSINode") || o.Namespace == "kube-node-lease" && o.Kind == "Lease" ||
		o.isKind("apiregistration.k8s.io/APIService") && o.hasLabel("kube-aggregator.kubernetes.io/automanaged") ||
		o.Group == "flowcontrol.apiserver.k8s.io" && o.annotations["apf.kubernetes.io/autoupdate-spec"] == "true" ||
		isDefaultRBAC(o)
}

// isDefaultRBAC reports whether the API server keeps a role or a binding up to date. The label is not enough, since
// people copy it with a role. To keep an edit of a default role, they turn its updates off.
func isDefaultRBAC(o object) bool {
	hasDefaultName := strings.HasPrefix(o.Name, "system:") || slices.Contains(
		[]string{"cluster-admin", "admin", "edit", "view", "extension-apiserver-authentication-reader"}, o.Name)
	return o.isSystemRBAC() && hasDefaultName && o.labels["kubernetes.io/bootstrapping"] == "rbac-defaults" &&
		o.annotations["rbac.authorization.kubernetes.io/autoupdate"] != "false"
}
