// Package podsecurity applies the Pod Security Standards to a document. The rules are those of the API server's own
// library. A restore and a policy check both read Pods through it.
package podsecurity

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// ReadPod takes the metadata and the spec of a Pod or of a template. The result has the defaults that the API server
// gives to a Pod before it applies the rules, as far as they matter. An error may quote a value.
func ReadPod(template manifest.Map) (*corev1.PodTemplateSpec, error) {
	var pod corev1.PodTemplateSpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(withoutUnread(template), &pod); err != nil {
		return nil, err
	}
	for i, volume := range pod.Spec.Volumes {
		if volume.VolumeSource == (corev1.VolumeSource{}) {
			pod.Spec.Volumes[i].EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	}
	if pod.Spec.HostNetwork {
		setHostPorts(pod.Spec.InitContainers)
		setHostPorts(pod.Spec.Containers)
	}
	return &pod, nil
}

func setHostPorts(containers []corev1.Container) {
	for _, container := range containers {
		for i, port := range container.Ports {
			if port.HostPort == 0 {
				container.Ports[i].HostPort = port.ContainerPort
			}
		}
	}
}

// withoutUnread leaves out the large fields that no rule reads, and every quantity. They cost most of the conversion. A
// Flux variable in place of a quantity would make it fail, and one with a huge exponent takes minutes to parse.
func withoutUnread(template manifest.Map) manifest.Map {
	spec, isMap := template["spec"].(manifest.Map)
	if !isMap {
		return template
	}
	spec = without(spec, "affinity", "tolerations", "topologySpreadConstraints", "resources", "overhead")
	for _, list := range []string{"initContainers", "containers", "ephemeralContainers"} {
		replaceItems(spec, list, func(container manifest.Map) manifest.Map {
			return without(container, "env", "envFrom", "resources", "volumeMounts", "command", "args")
		})
	}
	replaceItems(spec, "volumes", func(volume manifest.Map) manifest.Map {
		// The rules ask only which source a volume has.
		volume = maps.Clone(volume)
		for key, value := range volume {
			if _, isSource := value.(manifest.Map); isSource {
				volume[key] = manifest.Map{}
			}
		}
		return volume
	})
	return manifest.Map{"metadata": template["metadata"], "spec": spec}
}

// replaceItems puts a new list under a key, in which each map is replaced.
func replaceItems(fields manifest.Map, key string, replace func(manifest.Map) manifest.Map) {
	items, isList := fields[key].([]any)
	if !isList {
		return
	}
	items = slices.Clone(items)
	for i, item := range items {
		if item, isMap := item.(manifest.Map); isMap {
			items[i] = replace(item)
		}
	}
	fields[key] = items
}

func without(fields manifest.Map, keys ...string) manifest.Map {
	fields = maps.Clone(fields)
	for _, key := range keys {
		delete(fields, key)
	}
	return fields
}
