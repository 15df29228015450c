package references

import (
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Images visits the references of container images.
func Images(doc manifest.Map, visit Visitor) {
	walkImages(doc, func(_ Path, holder manifest.Map, key string) { visitKey(holder, key, visit) })
}

// FindImages calls found for the reference of each container image, with its field.
func FindImages(doc manifest.Map, found func(at Path, image string)) {
	walkImages(doc, func(at Path, holder manifest.Map, key string) {
		if image, _ := holder[key].(string); image != "" {
			found(at.with(key), image)
		}
	})
}

// walkImages calls do for each map that may have an image under a key.
func walkImages(doc manifest.Map, do func(at Path, holder manifest.Map, key string)) {
	walkPaths := func(at Path, node any, paths ...string) {
		for _, path := range paths {
			parent, key := splitPath(path)
			at.walk(node, parent, func(at Path, holder manifest.Map) { do(at, holder, key) })
		}
	}
	inPodSpec := func(at Path, spec manifest.Map) {
		walkPaths(at, spec,
			"containers.image", "initContainers.image", "ephemeralContainers.image", "volumes.image.reference")
	}
	id, _ := manifest.Identify(doc)
	if path, isWorkload := builtInTemplatePath(id); isWorkload {
		newPath().walk(doc, Join(path, "spec"), inPodSpec)
		return
	}
	walkSpec(doc, inPodSpec)
	walkPaths(newPath().with("spec"), doc["spec"], operatorImagePaths(id.Group)...)
}

// IsKnownToHaveImages reports whether an object is a workload, or is of an operator whose images are found.
func IsKnownToHaveImages(id manifest.ID) bool {
	_, isWorkload := PodTemplatePath(id)
	return isWorkload || operatorImagePaths(id.Group) != nil
}

// operatorImagePaths returns where a group's types have an image outside a Pod's spec. In an unknown type, a field
// named image may as well be that of a virtual machine.
func operatorImagePaths(group string) []string {
	switch group {
	case "monitoring.coreos.com":
		return []string{"image", "thanos.image"}
	case "postgresql.cnpg.io":
		return []string{"imageName", "images.image"}
	case "kafka.strimzi.io":
		return []string{"image", "kafka.image", "zookeeper.image"}
	case "elasticsearch.k8s.elastic.co", "kibana.k8s.elastic.co", "rabbitmq.com", "opentelemetry.io":
		return []string{"image"}
	case "tekton.dev":
		return []string{"image", "steps.image", "sidecars.image", "stepTemplate.image", "tasks.taskSpec.steps.image"}
	case "argoproj.io":
		return []string{
			"templates.container.image", "templates.script.image", "templates.sidecars.image",
			"workflowSpec.templates.container.image", "workflowSpec.templates.script.image",
		}
	}
	return nil
}
