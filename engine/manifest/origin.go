package manifest

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// CheckpointLabel marks the hub's checkpoints, so that a hub which mirrors its
// own namespace does not feed on itself.
const CheckpointLabel = "backflow.dev/checkpoint"

// Origin says who made an object, and so which rules mirror it.
type Origin uint8

const (
	// Authored objects are mirrored by any rule that selects them.
	Authored Origin = iota
	// Generated objects are a controller's, the cluster's own, or those that backflow
	// join made. Only a rule that names their type mirrors them.
	Generated
	// Noise is never mirrored.
	Noise
)

// originOf goes by the metadata of a live object.
func originOf(t *catalog.Type, live Map, m managed) Origin {
	meta := child(live, "metadata")
	if t.Group == "" && t.Kind == "ConfigMap" && isNoise(meta) {
		return Noise
	}
	controlled := false
	visit(meta, "ownerReferences", func(owner Map) { controlled = controlled || owner["controller"] == true })
	untouched := len(m) > 0 && !slices.ContainsFunc(m, func(e managedEntry) bool { return !e.system() })
	provisioned := t.Group == "" && t.Kind == "PersistentVolume" && child(meta, "annotations")["pv.kubernetes.io/provisioned-by"] != nil
	if controlled || untouched || provisioned || isMadeByJoin(t, meta) {
		return Generated
	}
	return Authored
}

func isNoise(meta Map) bool {
	switch text(meta, "name") {
	case "kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert", "cluster-autoscaler-status":
		return true
	}
	return child(meta, "labels")[CheckpointLabel] != nil
}
