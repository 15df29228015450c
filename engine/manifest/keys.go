package manifest

// The lists in this file hold exact keys, never prefixes. People write keys with the same prefixes, such as
// kustomize.toolkit.fluxcd.io/prune.

// droppedLabels are the labels that tools add to track an object. Cleaning removes them from every kind.
var droppedLabels = []string{
	"applyset.kubernetes.io/part-of",
	"argocd.argoproj.io/instance",
	"helm.toolkit.fluxcd.io/name",
	"helm.toolkit.fluxcd.io/namespace",
	"kubernetes.io/legacy-token-invalid-since",
	"kubernetes.io/legacy-token-last-used",
	"kustomize.toolkit.fluxcd.io/name",
	"kustomize.toolkit.fluxcd.io/namespace",
}

// droppedAnnotations are the annotations in which tools keep their own state. Cleaning removes them from every kind.
var droppedAnnotations = []string{
	// Copies of the object, which for a Secret hold its data.
	"banzaicloud.com/last-applied",
	"kapp.k14s.io/original",
	"kapp.k14s.io/original-diff",
	"kapp.k14s.io/original-diff-full",
	"kapp.k14s.io/original-diff-md5",
	"kubectl.kubernetes.io/last-applied-configuration",
	"objectset.rio.cattle.io/applied",
	"openshift.io/token-secret.value",

	// Tracking, and requests to a GitOps tool.
	"argocd.argoproj.io/installation-id",
	"argocd.argoproj.io/refresh",
	"argocd.argoproj.io/tracking-id",
	"config.k8s.io/owning-inventory",
	"fluxcd.io/sync-checksum",
	"kapp.k14s.io/identity",
	"kustomize.toolkit.fluxcd.io/checksum",
	"reconcile.fluxcd.io/forceAt",
	"reconcile.fluxcd.io/requestedAt",
	"reconcile.fluxcd.io/resetAt",

	// Rollouts and leaders.
	"control-plane.alpha.kubernetes.io/leader",
	"deployment.kubernetes.io/desired-replicas",
	"deployment.kubernetes.io/max-replicas",
	"deployment.kubernetes.io/revision",
	"deployment.kubernetes.io/revision-history",
	"deprecated.daemonset.template.generation",
	"rollout.argoproj.io/revision",

	// Status that is kept in annotations.
	"autoscaling.alpha.kubernetes.io/conditions",
	"autoscaling.alpha.kubernetes.io/current-metrics",
	"batch.kubernetes.io/job-tracking",
	"cloud.google.com/neg-status",
	"endpoints.kubernetes.io/last-change-trigger-time",
	"field.cattle.io/publicEndpoints",
	"kcp.io/cluster",
	"kubernetes.io/service-account.uid",

	// Volume binding. A PersistentVolumeClaim that is created with these goes to the phase Lost.
	"pv.kubernetes.io/bind-completed",
	"pv.kubernetes.io/bound-by-controller",
	"pv.kubernetes.io/migrated-to",
	"volume.beta.kubernetes.io/storage-provisioner",
	"volume.kubernetes.io/selected-node",
	"volume.kubernetes.io/storage-provisioner",
	"volume.kubernetes.io/storage-resizer",

	// Backflow's own notes, which a GitOps tool may have applied. New derives them anew.
	FinishedNote,
	VolumeNote,
	ClaimNote,
	WrittenAsNote,

	// The reason for a restore, which belongs in the commit's message.
	"backflow.dev/restore",
}

// isSystemFinalizer reports whether the cluster or Flux adds a finalizer by itself. Cleaning removes those.
func isSystemFinalizer(name any) bool {
	switch name {
	case "batch.kubernetes.io/job-tracking",
		"customresourcecleanup.apiextensions.k8s.io",
		"external-provisioner.volume.kubernetes.io/finalizer",
		"finalizers.fluxcd.io",
		"foregroundDeletion",
		"kubernetes.io/pv-controller",
		"kubernetes.io/pv-protection",
		"kubernetes.io/pvc-protection",
		"kubernetes.io/vac-protection",
		"networking.k8s.io/service-cidr-finalizer",
		"orphan",
		"resource.kubernetes.io/delete-protection",
		"service.kubernetes.io/load-balancer-cleanup":
		return true
	}
	return false
}

// controllerAccounts are the ServiceAccounts that kube-controller-manager makes in
// kube-system. A pattern will not do, because people give their own accounts such names too.
var controllerAccounts = []string{
	"attachdetach-controller", "bootstrap-signer", "certificate-controller", "clusterrole-aggregation-controller",
	"cronjob-controller", "daemon-set-controller", "deployment-controller", "device-taint-eviction-controller",
	"disruption-controller", "endpoint-controller", "endpointslice-controller", "endpointslicemirroring-controller",
	"ephemeral-volume-controller", "expand-controller", "generic-garbage-collector", "horizontal-pod-autoscaler",
	"job-controller", "kube-apiserver-serving-clustertrustbundle-publisher", "legacy-service-account-token-cleaner",
	"namespace-controller", "node-controller", "persistent-volume-binder", "pod-garbage-collector",
	"podcertificaterequestcleaner", "podgroup-protection-controller", "pv-protection-controller",
	"pvc-protection-controller", "replicaset-controller", "replication-controller", "resource-claim-controller",
	"resourcepoolstatusrequest-controller", "resourcequota-controller", "root-ca-cert-publisher", "route-controller",
	"selinux-warning-controller", "service-account-controller", "service-cidrs-controller", "service-controller",
	"statefulset-controller", "storage-version-garbage-collector", "storage-version-migrator-controller",
	"token-cleaner", "ttl-after-finished-controller", "ttl-controller", "validatingadmissionpolicy-status-controller",
	"volumeattributesclass-protection-controller",
}
