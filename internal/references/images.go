package references

import (
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Images visits the references of container images.
func Images(doc manifest.Map, visit Visitor) {
	eachMapInSpec(doc, func(fields manifest.Map) {
		visitPaths(fields, visit,
			"containers.image", "initContainers.image", "ephemeralContainers.image", "volumes.image.reference")
	})
	id, _ := manifest.Identify(doc)
	visitPaths(doc["spec"], visit, operatorImagePaths(id.Group)...)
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
