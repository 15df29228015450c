package restore

import (
	"regexp"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// stageOf orders the steps. All of one stage end before the next begins. Deletes come last, and backwards.
func stageOf(s *Step) int {
	const last = 5
	stage := 3
	switch kindOf(s.ID).String() {
	case "CustomResourceDefinition.apiextensions.k8s.io", "Namespace":
		stage = 0
	case "ServiceAccount", "Role.rbac.authorization.k8s.io", "ClusterRole.rbac.authorization.k8s.io", "LimitRange", "PersistentVolume",
		"StorageClass.storage.k8s.io", "CSIDriver.storage.k8s.io", "VolumeAttributesClass.storage.k8s.io",
		"PriorityClass.scheduling.k8s.io", "RuntimeClass.node.k8s.io", "IngressClass.networking.k8s.io", "ServiceCIDR.networking.k8s.io":
		stage = 1
	case "ConfigMap", "Secret", "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io",
		"PersistentVolumeClaim", "NetworkPolicy.networking.k8s.io":
		stage = 2
	case "Service":
		// An address or a port that someone chose must be taken before another Service is given it.
		if stage = 2; s.ours != nil && pinned.MatchString(manifest.Encode(s.ours)) {
			stage = 1
		}
	case "ResourceQuota":
		// A new quota refuses everything until its controller has counted.
		stage = 4
	case "APIService.apiregistration.k8s.io":
		stage = last
	}
	if s.ID.Group == "admissionregistration.k8s.io" {
		stage = last
	}
	if s.Action == Delete {
		return 2*last + 1 - stage
	}
	return stage
}

var pinned = regexp.MustCompile(`(?m)^[ -]+(nodePort|healthCheckNodePort|clusterIPs?):`)
