package inventory

import (
	"strconv"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// Container is one container of a workload.
type Container struct {
	Name, Image string
	Init        bool
}

// containersOf finds a Pod's spec where the built-in kinds have it. Many custom kinds have it there too, such as Argo's
// Rollout and Knative's Service.
func containersOf(o *objects.Object) []Container {
	if !strings.Contains(o.Text, "ontainers") {
		return nil
	}
	return ContainersIn(o.AsWritten())
}

// ContainersIn returns the containers of a decoded workload.
func ContainersIn(doc manifest.Map) []Container {
	for _, path := range []string{"spec.template.spec", "spec.jobTemplate.spec.template.spec", "spec"} {
		spec := doc
		for field := range strings.SplitSeq(path, ".") {
			spec, _ = spec[field].(manifest.Map)
		}
		found := append(containersIn(spec, "containers", false), containersIn(spec, "initContainers", true)...)
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func containersIn(spec manifest.Map, field string, init bool) (found []Container) {
	list, _ := spec[field].([]any)
	for i, entry := range list {
		fields, _ := entry.(manifest.Map)
		name, _ := fields["name"].(string)
		image, _ := fields["image"].(string)
		if name == "" {
			// A Knative Service need not name its containers.
			name = "#" + strconv.Itoa(i+1)
		}
		if image != "" {
			found = append(found, Container{Name: intern(name), Image: intern(image), Init: init})
		}
	}
	return found
}
