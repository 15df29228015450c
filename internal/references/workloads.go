package references

import "github.com/backflow-hub/backflow/engine/manifest"

// PodTemplatePath returns the dotted path of the metadata and the spec of a workload's Pods. For a Pod it is empty.
func PodTemplatePath(id manifest.ID) (path string, isWorkload bool) {
	if path, isBuiltIn := builtInTemplatePath(id); isBuiltIn {
		return path, true
	}
	switch id.Group + "/" + id.Kind {
	case "argoproj.io/Rollout", "apps.openshift.io/DeploymentConfig",
		"apps.kruise.io/CloneSet", "apps.kruise.io/StatefulSet", "apps.kruise.io/DaemonSet":
		return "spec.template", true
	case "keda.sh/ScaledJob":
		return "spec.jobTargetRef.template", true
	}
	return "", false
}

func builtInTemplatePath(id manifest.ID) (path string, isWorkload bool) {
	if id.Group == "extensions" {
		// Old files have Deployments, DaemonSets and ReplicaSets in this group.
		id.Group = "apps"
	}
	path = manifest.PodTemplatePath(id)
	return path, path != "" || id.Group == "" && id.Kind == "Pod"
}

// PodTemplate returns the metadata and the spec of a workload's Pods, or nil.
func PodTemplate(id manifest.ID, doc manifest.Map) (template manifest.Map) {
	if path, isWorkload := PodTemplatePath(id); isWorkload {
		eachMapAt(doc, path, func(found manifest.Map) { template = found })
	}
	return template
}

// Join joins two dotted paths, of which the first may be empty.
func Join(path, rest string) string {
	if path == "" {
		return rest
	}
	return path + "." + rest
}
