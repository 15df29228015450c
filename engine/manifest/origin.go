package manifest

import (
	"strings"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// CheckpointLabel marks the hub's checkpoints, so that a hub which mirrors its
// own namespace does not write a new checkpoint for each one that it mirrors.
const CheckpointLabel = "backflow.dev/checkpoint"

// SessionKeySecret is the name of the Secret that the hub's page keeps its key in. It is never mirrored.
const SessionKeySecret = "backflow-ui-sessions" //nolint:gosec // This is a name, and no credential.

// Origin says who made an object, and so which rules mirror it.
type Origin uint8

const (
	// Authored objects are mirrored by any rule that selects them.
	Authored Origin = iota
	// Generated objects are a controller's, the cluster's own, or those that backflow
	// join made. Only a rule that names their type mirrors them.
	Generated
	// Noise objects are never mirrored. They are ConfigMaps that a controller copies everywhere or keeps its state in,
	// the registration of Backflow's author webhook, and the keys of its agent and of its page.
	Noise
)

// originOf decides by the metadata of a live object.
func originOf(t *catalog.Type, live Map, managed managedFields) Origin {
	meta := mapAt(live, "metadata")
	switch {
	case t.Group == "" && t.Kind == "ConfigMap" && isNoise(meta), isAuthorWebhook(t, meta), isAgentKey(t, meta),
		isSessionKey(t, meta):
		return Noise
	case t.Group == "" && t.Kind == "PersistentVolumeClaim":
		return originOfClaim(meta)
	case isProvisionedVolume(t, meta):
		// A disk that is retained outlives its claim and its cluster, and only its volume says where it is.
		if stringAt(mapAt(live, "spec"), "persistentVolumeReclaimPolicy") == "Retain" {
			return Authored
		}
		return Generated
	case hasController(meta), managed.onlyControlPlane(), isMadeByJoin(t.Group, t.Kind, meta):
		return Generated
	}
	return Authored
}

// originOfClaim counts a StatefulSet's claims as authored, though the control plane makes them. Made again, they would
// have other volumes.
func originOfClaim(meta Map) Origin {
	origin := Authored
	visit(meta, "ownerReferences", func(owner Map) {
		if owner["controller"] == true && owner["kind"] != "StatefulSet" {
			origin = Generated
		}
	})
	return origin
}

func hasController(meta Map) bool {
	found := false
	visit(meta, "ownerReferences", func(owner Map) { found = found || owner["controller"] == true })
	return found
}

func isProvisionedVolume(t *catalog.Type, meta Map) bool {
	isVolume := t.Group == "" && t.Kind == "PersistentVolume"
	return isVolume && mapAt(meta, "annotations")["pv.kubernetes.io/provisioned-by"] != nil
}

// isAuthorWebhook finds the configuration whose URL has the secret by which an API server proves itself, and the Secret
// from which a hub derives those of all its clusters.
func isAuthorWebhook(t *catalog.Type, meta Map) bool {
	if t.Group == "" && t.Kind == "Secret" {
		return stringAt(meta, "name") == "backflow-author-webhook"
	}
	return t.Group == "admissionregistration.k8s.io" && t.Kind == "ValidatingWebhookConfiguration" &&
		strings.HasPrefix(stringAt(meta, "name"), "backflow-authors-")
}

// isAgentKey finds the Secrets that an agent makes for itself. Restored to another cluster, they would let the agent
// there pass for this one.
func isAgentKey(t *catalog.Type, meta Map) bool {
	if t.Group != "" || t.Kind != "Secret" {
		return false
	}
	name := stringAt(meta, "name")
	isLabelled := mapAt(meta, "labels")["app.kubernetes.io/name"] == "backflow-agent"
	return name == "backflow-agent-webhook" || isLabelled && strings.HasPrefix(name, "backflow-key-")
}

// isSessionKey finds the Secret that seals the cookies of the hub's page. Whoever has it can sign in as anyone.
func isSessionKey(t *catalog.Type, meta Map) bool {
	return t.Group == "" && t.Kind == "Secret" && stringAt(meta, "name") == SessionKeySecret
}

func isNoise(meta Map) bool {
	switch stringAt(meta, "name") {
	case "kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert", "cluster-autoscaler-status":
		return true
	}
	return mapAt(meta, "labels")[CheckpointLabel] != nil
}
