package manifest

import (
	"slices"
	"strings"
)

// managedFields says only what a manager calls itself, so this file tells by name what a manager is. A name that it
// does not know is a person's.

// appliers write what a person has declared, although many are named like controllers. An entry matches a name's start.
var appliers = []string{
	"kubectl-client-side-apply", "kubectl-create", "kubectl-replace", "backflow",
	"helm", "kustomize-controller", "flux", "argocd", "argo-cd", "application-controller", "gitops",
	"openshift-gitops", "kapp", "fleet", "tf-controller", "tofu-controller", "terraform", "Terraform", "pulumi",
	"ansible", "configsync", "config-sync", "deploy-controller", "addon-controller", "sveltos", "work-agent",
	"work-controller", "config-policy-controller", "karmada", "kargo", "spinnaker", "jenkins", "gitlab", "tekton",
}

// caInjectors keep a caBundle up to date for as long as they run, in whichever cluster they find the object.
var caInjectors = []string{
	"cainjector", "cert-manager-cainjector", "service-ca-operator", "service-ca", "pilot-discovery", "istiod",
}

// controllers are those whose names have none of the controllerSuffixes. Most take the name of their binary.
var controllers = []string{
	// The binaries of Kubebuilder, the Operator SDK and Knative.
	"manager", "controller", "operator", "webhook",
	// Certificates.
	"kube-webhook-certgen", "cert-manager", "trust-manager", "gatekeeper", "external-secrets",
	// Cloud providers and load balancers.
	"admissionsenforcer", "glbc", "metallb", "kube-vip", "cilium-operator-lb-ipam", "cilium-operator-generic",
	// Platforms and policies.
	"kyverno", "openshift-controller-manager", "cluster-policy-controller", "olm", "catalog",
	// Others.
	"Reloader", "reloader", "kube-downscaler",
}

var (
	controllerSuffixes = []string{"-controller", "-controllers", "controller-manager", "-operator", "injector"}
	controllerPrefixes = []string{"cert-manager-", "openshift.io/", "cluster-network-operator/"}
)

// IsApplier reports whether a manager writes what a person has declared, as kubectl apply and Flux do.
func IsApplier(manager string) bool {
	return slices.ContainsFunc(appliers, func(prefix string) bool { return strings.HasPrefix(manager, prefix) })
}

// isRancher reports whether a manager is Rancher. Its controllers add labels and annotations, but the edits that people
// make in its UI have the same name.
func isRancher(manager string) bool {
	return manager == "rancher" || manager == "cattle" || strings.HasPrefix(manager, "rancher-v")
}

// isAutoscaler reports whether a manager that writes to the scale subresource follows the load.
func isAutoscaler(manager string) bool {
	return IsControlPlane(manager) || manager == "keda" || strings.HasPrefix(manager, "keda-") ||
		strings.HasSuffix(manager, "autoscaler")
}

// IsController reports whether a manager sets fields by its own decision, and not by a person's.
func IsController(manager string) bool {
	if strings.HasPrefix(manager, "kubectl") || IsApplier(manager) {
		return false
	}
	endsIn := func(suffix string) bool { return strings.HasSuffix(manager, suffix) }
	startsWith := func(prefix string) bool { return strings.HasPrefix(manager, prefix) }
	return isAutoscaler(manager) || slices.Contains(caInjectors, manager) || slices.Contains(controllers, manager) ||
		slices.ContainsFunc(controllerSuffixes, endsIn) || slices.ContainsFunc(controllerPrefixes, startsWith)
}
