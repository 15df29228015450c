package manifest

import (
	"maps"

	"k8s.io/apimachinery/pkg/runtime"
)

// fill adds the defaults that are missing from each map at a dotted path. The empty path is obj itself.
func (d defaults) fill(obj Map, path string) {
	visit(obj, path, func(m Map) {
		for key, value := range d {
			if m[key] == nil && value != nil {
				m[key] = runtime.DeepCopyJSONValue(value)
			}
		}
	})
}

// ensureMap returns the map under a key, and adds an empty one if the key is missing.
func ensureMap(m Map, key string) Map {
	if m != nil && m[key] == nil {
		m[key] = Map{}
	}
	return mapAt(m, key)
}

// fillStatedDefaults adds the defaults that new files state. A person's file may leave them out, and must still compare
// equal to its object. Both sides of a comparison get them, so it does no harm if an older server lacks one.
func fillStatedDefaults(id ID, obj Map) {
	if path := podSpecPath(id); path != "" {
		visit(obj, path, fillPodSpec)
	}
	fillStatedByGroup(id, obj)
}

func fillStatedByGroup(id ID, obj Map) {
	switch id.Group {
	case "":
		fillCore(id.Kind, obj)
	case "apps", "batch":
		fillWorkload(id.Kind, obj)
	case "autoscaling":
		fillAutoscaler(id.Version, obj)
	case "networking.k8s.io", "discovery.k8s.io":
		fillNetworking(id.Kind, obj)
	case "storage.k8s.io":
		fillStorage(id.Kind, obj)
	case "resource.k8s.io":
		fillDevices(id, obj)
	case "scheduling.k8s.io":
		fillScheduling(id.Kind, obj)
	case "rbac.authorization.k8s.io":
		fillRoleBinding(obj)
	case "admissionregistration.k8s.io":
		fillAdmission(id.Kind, obj)
	case "flowcontrol.apiserver.k8s.io":
		fillFlowControl(id.Kind, obj)
	case "certificates.k8s.io":
		fillCertificateRequest(id.Kind, obj)
	case "apiextensions.k8s.io":
		fillCRD(mapAt(obj, "spec"))
	case "apiregistration.k8s.io":
		defaults{"port": int64(443)}.fill(obj, "spec.service")
	}
}

func fillCore(kind string, obj Map) {
	spec := mapAt(obj, "spec")
	switch kind {
	case "Pod":
		fillPod(obj)
	case "ReplicationController":
		fillWorkload(kind, obj)
	case "Service", "Endpoints", "Node":
		fillNetworking(kind, obj)
	case "PersistentVolume", "PersistentVolumeClaim":
		fillStorage(kind, obj)
	case "Secret":
		defaults{"type": "Opaque"}.fill(obj, "")
	case "ServiceAccount":
		// The server keeps only the name of a reference.
		visit(obj, "secrets", func(reference Map) {
			maps.DeleteFunc(reference, func(key string, _ any) bool { return key != "name" })
		})
		dropItems(obj, "secrets", isEmpty)
	case "LimitRange":
		visit(spec, "limits", fillLimits)
	}
}

func fillLimits(limit Map) {
	if limit["type"] != "Container" {
		return
	}
	defaults{"default": Map{}, "defaultRequest": Map{}}.fill(limit, "")
	defaults(mapAt(limit, "max")).fill(limit, "default")
	defaults(mapAt(limit, "default")).fill(limit, "defaultRequest")
	defaults(mapAt(limit, "min")).fill(limit, "defaultRequest")
}
