package admissionpolicy

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/types"
	"k8s.io/apiserver/pkg/admission"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// gap is something that an API server would know, and a file does not tell.
type gap int64

const (
	requester gap = iota + 1
	maskedValue
	missingNamespace
	unstatedNamespace
	serverField
)

// String completes "it depends on".
func (g gap) String() string {
	switch g {
	case requester:
		return "who makes the request"
	case maskedValue:
		return "a value of a sensitive object, which is never read"
	case missingNamespace:
		return "the object's Namespace, which the folder does not have; mirror namespaces too"
	case unstatedNamespace:
		return "the object's namespace, which its file does not state"
	}
	return "a field that the API server sets, which files leave out"
}

// unknown returns the value that stands for the gap. CEL carries its ID to the result.
func (g gap) unknown() *types.Unknown { return types.NewUnknown(int64(g), nil) }

func gapOf(unknown *types.Unknown) gap { return gap(slices.Min(unknown.IDs())) }

// withUnknown returns a copy of a map in which the keys that it lacks are unknown.
func withUnknown(value any, g gap, keys ...string) manifest.Map {
	fields, _ := value.(manifest.Map)
	copied := make(manifest.Map, len(fields)+len(keys))
	maps.Copy(copied, fields)
	unknown := g.unknown()
	for _, key := range keys {
		if copied[key] == nil {
			copied[key] = unknown
		}
	}
	return copied
}

// addServerFields adds what the API server has set by the time that it asks a policy. It changes only the top level.
func (r *Request) addServerFields(object manifest.Map, operation admission.Operation) {
	metadata := withUnknown(object["metadata"], serverField, "uid", "creationTimestamp", "generation", "managedFields")
	object["metadata"] = metadata
	if r.lacksNamespace() {
		metadata["namespace"] = unstatedNamespace.unknown()
	}
	if operation == admission.Update {
		metadata["resourceVersion"], object["status"] = serverField.unknown(), serverField.unknown()
	}
	spec, _ := object["spec"].(manifest.Map)
	switch r.Type.Group + "/" + r.Type.Kind {
	case "/Pod":
		object["spec"] = withUnknown(spec, serverField, "priority", "preemptionPolicy", "tolerations")
	case "batch/Job":
		object["spec"] = withUnknown(spec, serverField, "selector")
	case "/Service":
		if spec["type"] != "ExternalName" {
			object["spec"] = withAllocated(spec)
		}
	}
}

// withAllocated returns a Service's spec with its addresses and node ports.
func withAllocated(spec manifest.Map) manifest.Map {
	spec = withUnknown(spec, serverField, "clusterIP", "clusterIPs", "ipFamilies")
	if spec["type"] == "LoadBalancer" && spec["externalTrafficPolicy"] == "Local" {
		spec = withUnknown(spec, serverField, "healthCheckNodePort")
	}
	if spec["type"] == "NodePort" || spec["allocateLoadBalancerNodePorts"] == true {
		ports, _ := spec["ports"].([]any)
		ports = slices.Clone(ports)
		for i, port := range ports {
			ports[i] = withUnknown(port, serverField, "nodePort")
		}
		spec["ports"] = ports
	}
	return spec
}
