package manifest

func fillWorkload(kind string, obj Map) {
	meta, spec := mapAt(obj, "metadata"), mapAt(obj, "spec")
	templateLabels := mapAt(spec, "template", "metadata")["labels"]
	switch kind {
	case "Deployment":
		defaults{"replicas": int64(1)}.fill(spec, "")
		visit(spec, "strategy", fillStrategy)
	case "StatefulSet":
		defaults{"replicas": int64(1)}.fill(spec, "")
		visit(spec, "updateStrategy", fillStrategy)
	case "DaemonSet":
		visit(spec, "updateStrategy", fillStrategy)
	case "ReplicaSet":
		defaults{"replicas": int64(1)}.fill(spec, "")
	case "ReplicationController":
		defaults{"replicas": int64(1), "selector": templateLabels}.fill(spec, "")
		defaults{"labels": templateLabels}.fill(meta, "")
	case "Job":
		defaults{"labels": templateLabels}.fill(meta, "")
		defaults{"status": "True"}.fill(spec, "podFailurePolicy.rules.onPodConditions")
	case "CronJob":
		defaults{"status": "True"}.fill(spec, "jobTemplate.spec.podFailurePolicy.rules.onPodConditions")
	}
}

// fillStrategy gets only a strategy that is not the default one, because cleaning has removed that.
func fillStrategy(strategy Map) { defaults{"type": "RollingUpdate"}.fill(strategy, "") }

func fillAutoscaler(version string, obj Map) {
	spec := mapAt(obj, "spec")
	defaults{"minReplicas": int64(1)}.fill(spec, "")
	if version == "v1" {
		// This version holds the metrics other than CPU in an annotation.
		if mapAt(obj, "metadata", "annotations")["autoscaling.alpha.kubernetes.io/metrics"] == nil {
			defaults{"targetCPUUtilizationPercentage": int64(80)}.fill(spec, "")
		}
		return
	}
	policy := func(kind string, value int64) any {
		return Map{"type": kind, "value": value, "periodSeconds": int64(15)}
	}
	cpu := Map{"name": "cpu", "target": Map{"type": "Utilization", "averageUtilization": int64(80)}}
	defaults{"metrics": []any{Map{"type": "Resource", "resource": cpu}}}.fill(spec, "")
	defaults{"scaleUp": Map{}, "scaleDown": Map{}}.fill(spec, "behavior")
	defaults{
		"stabilizationWindowSeconds": int64(0),
		"selectPolicy":               "Max",
		"policies":                   []any{policy("Pods", 4), policy("Percent", 100)},
	}.fill(spec, "behavior.scaleUp")
	defaults{"selectPolicy": "Max", "policies": []any{policy("Percent", 100)}}.fill(spec, "behavior.scaleDown")
}

func fillScheduling(kind string, obj Map) {
	if kind == "PodGroup" || kind == "CompositePodGroup" {
		defaults{
			"disruptionMode":   Map{"single": Map{}},
			"preemptionPolicy": "PreemptLowerPriority",
		}.fill(obj, "spec")
		dropItems(mapAt(obj, "metadata"), "finalizers", func(name any) bool {
			return name == "scheduling.k8s.io/podgroup-protection"
		})
	}
}

// fillDevices covers dynamic resource allocation.
func fillDevices(id ID, obj Map) {
	switch id.Kind {
	case "ResourceClaim":
		visit(obj, "spec.devices.requests", fillDeviceRequest)
	case "ResourceClaimTemplate":
		visit(obj, "spec.spec.devices.requests", fillDeviceRequest)
	case "ResourceSlice":
		if id.Version == "v1beta1" {
			defaults{"basic": Map{}}.fill(obj, "spec.devices")
		}
	case "ResourcePoolStatusRequest":
		defaults{"limit": int64(100)}.fill(obj, "spec")
	}
}

func fillDeviceRequest(request Map) {
	visit(request, "exactly", fillDeviceRequest)
	visit(request, "firstAvailable", fillDeviceRequest)
	// In v1beta1, the request itself may name the class.
	if isBlank(request["deviceClassName"]) {
		return
	}
	defaults{"allocationMode": "ExactCount"}.fill(request, "")
	if request["allocationMode"] == "ExactCount" {
		defaults{"count": int64(1)}.fill(request, "")
	}
	defaults{"operator": "Equal"}.fill(request, "tolerations")
}
