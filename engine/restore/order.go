package restore

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// The stages. All steps of one end before the next begins.
const (
	// stageDefinitions has the Namespaces and CRDs, without which other objects cannot exist.
	stageDefinitions = iota
	// stageFoundations has what other objects are admitted against or bound to.
	stageFoundations
	// stageConfiguration has what Pods need when they start.
	stageConfiguration
	// stagePods has the Pods that no workload makes.
	stagePods
	// stageLimits has the ResourceQuotas and LimitRanges. They must bind the Pods that workloads make, but not refuse
	// the objects of the earlier stages, which may be older than they are.
	stageLimits
	// stageWorkloads also has every kind that is not named, such as custom resources.
	stageWorkloads
	// stageOperatorWebhooks has the webhooks that name the type of a custom resource in the plan, and stageAdmitted
	// those resources. See orderAdmission.
	stageOperatorWebhooks
	stageAdmitted
	// stageAdmission is late, because a webhook refuses requests until its own workload runs.
	stageAdmission
	// stageAdmittedLast has the custom resources whose operator has a webhook for every type too.
	stageAdmittedLast

	stageCount
)

// orderSteps gives the steps their stages, and sorts them in place.
func orderSteps(steps []*Step, options Options) []*Step {
	for _, s := range steps {
		s.stage = stageOf(s)
	}
	if options.AwaitOperators {
		orderAdmission(steps)
	}
	slices.SortStableFunc(steps, func(a, b *Step) int { return cmp.Compare(a.stage, b.stage) })
	return steps
}

// stageOf goes by the step alone. Deletes come after all others, with their stages reversed.
func stageOf(s *Step) int {
	if s.Action == Delete {
		return 2*stageCount - 1 - stageOfObject(s.ID, nil)
	}
	return stageOfObject(s.ID, contentOf(s.Ours))
}

// stageOfObject takes the content that will be applied, or nil.
func stageOfObject(id manifest.ID, content manifest.Map) int {
	if id.Group == "admissionregistration.k8s.io" {
		return stageAdmission
	}
	switch objects.KindOf(id).String() {
	case "CustomResourceDefinition.apiextensions.k8s.io", "Namespace":
		return stageDefinitions
	case "ServiceAccount", "Role.rbac.authorization.k8s.io", "ClusterRole.rbac.authorization.k8s.io",
		"PersistentVolume",
		"StorageClass.storage.k8s.io", "CSIDriver.storage.k8s.io", "VolumeAttributesClass.storage.k8s.io",
		"PriorityClass.scheduling.k8s.io", "RuntimeClass.node.k8s.io",
		"IngressClass.networking.k8s.io", "ServiceCIDR.networking.k8s.io":
		return stageFoundations
	case "ConfigMap", "Secret", "PersistentVolumeClaim", "NetworkPolicy.networking.k8s.io",
		"RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		return stageConfiguration
	case "HelmRelease.backflow.dev":
		// A controller that runs Helm, as Flux's does, must find the record when its own resource is made.
		return stageConfiguration
	case "Service":
		// An address or a port that someone chose must be taken before another Service is given it.
		if content != nil && chosenAddress.MatchString(manifest.Encode(content)) {
			return stageFoundations
		}
		return stageConfiguration
	case "Pod":
		return stagePods
	case "ResourceQuota", "LimitRange":
		return stageLimits
	case "APIService.apiregistration.k8s.io":
		return stageAdmission
	}
	return stageWorkloads
}

var chosenAddress = regexp.MustCompile(`(?m)^[ -]+(nodePort|healthCheckNodePort|clusterIPs?):`)

// splitStages cuts a plan's steps into the runs that have one stage.
func splitStages(steps []*Step) [][]*Step {
	var stages [][]*Step
	var previous *Step
	for _, s := range steps {
		if previous == nil || s.stage != previous.stage {
			stages = append(stages, nil)
		}
		previous = s
		last := len(stages) - 1
		stages[last] = append(stages[last], s)
	}
	return stages
}
