package manifest

import (
	"maps"
	"regexp"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// backflow join puts these on what it makes. They repeat constants of providers/token, which the engine may not import.
const (
	joinedLabel       = "backflow.dev/joined"
	restoreLabel      = "backflow.dev/restore-account"
	accountAnnotation = "backflow.dev/service-account"
	accountNamespace  = "backflow-access"
)

// IsJoinAccess reports whether an object is one that backflow join makes to let a hub read a cluster.
func IsJoinAccess(id ID, obj Map) bool {
	if id.Group == "" && id.Kind == "Namespace" {
		return id.Name == accountNamespace
	}
	return isMadeByJoin(id.Group, id.Kind, mapAt(obj, "metadata"))
}

// isMadeByJoin reports whether an object is part of the access that backflow join set up.
// Restored to another cluster, it would grant access there that nobody asked for.
func isMadeByJoin(group, kind string, meta Map) bool {
	labels := mapAt(meta, "labels")
	// An agent's account for restores is in the agent's namespace, which may be any.
	forRestores := labels[restoreLabel] == "true"
	if labels[joinedLabel] != "true" && !forRestores {
		return false
	}
	switch group + "/" + kind {
	case "/ServiceAccount", "rbac.authorization.k8s.io/Role", "rbac.authorization.k8s.io/RoleBinding":
		return forRestores || stringAt(meta, "namespace") == accountNamespace
	case "rbac.authorization.k8s.io/ClusterRole", "rbac.authorization.k8s.io/ClusterRoleBinding":
		return true
	case "/Secret":
		// The account's token is on the hub, which can be a source too.
		return mapAt(meta, "annotations")[accountAnnotation] != nil
	}
	return false
}

// isUneditedBuiltIn reports whether a cleaned object is one that the cluster or backflow join
// makes with nothing but a name, and still has nothing else. The API server does not start
// managedFields for an object that was created empty, so only the content can show an edit.
func isUneditedBuiltIn(t *catalog.Type, cleaned Map, managed managedFields) bool {
	meta := mapAt(cleaned, "metadata")
	name := stringAt(meta, "name")
	if t.Group != "" || !isBuiltInName(t.Kind, stringAt(meta, "namespace"), name) {
		return false
	}
	if t.Kind == "ServiceAccount" && len(managed) > 0 {
		// The cluster's own accounts have no managedFields, so somebody applied this one.
		return false
	}
	content := maps.Clone(cleaned)
	// OpenShift gives every account a pull secret for its own registry.
	dropItems(content, "imagePullSecrets", func(ref any) bool { return isGeneratedSecret(name, ref) })
	return hasOnly(content, "apiVersion", "kind", "metadata") && hasOnly(meta, "name", "namespace")
}

// IsLeftOutByName reports whether a mirror may leave out an object for its name alone, because the cluster or Backflow
// makes it.
func IsLeftOutByName(id ID) bool {
	t, meta := &catalog.Type{Group: id.Group, Kind: id.Kind}, Map{"name": id.Name}
	isBuiltIn := id.Kind == "ConfigMap" && isNoise(meta) || isBuiltInName(id.Kind, id.Namespace, id.Name)
	return id.Group == "" && isBuiltIn || isAuthorWebhook(t, meta) || isAgentKey(t, meta) || isSessionKey(t, meta)
}

func isBuiltInName(kind, namespace, name string) bool {
	switch kind {
	case "ServiceAccount":
		isControllerAccount := namespace == "kube-system" && slices.Contains(controllerAccounts, name)
		return name == "default" || isControllerAccount
	case "Namespace":
		return name == accountNamespace
	}
	return false
}

// generatedSecretName ends in five of the characters that Kubernetes uses for generated names.
var generatedSecretName = regexp.MustCompile(`^(.+)-(?:token|dockercfg)-[bcdfghjklmnpqrstvwxz2456789]{5}$`)

// isGeneratedSecret reports whether a reference names a Secret that a controller made for a
// ServiceAccount, as Kubernetes did before 1.24 and as OpenShift does.
func isGeneratedSecret(account string, reference any) bool {
	fields, _ := reference.(Map)
	match := generatedSecretName.FindStringSubmatch(stringAt(fields, "name"))
	return match != nil && match[1] == account
}
