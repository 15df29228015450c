package helm

import (
	"strings"

	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Helm puts these on each object of a release, and takes over no object that lacks them.
const (
	ownerNameAnnotation      = "meta.helm.sh/release-name"
	ownerNamespaceAnnotation = "meta.helm.sh/release-namespace"
	managedByLabel           = "app.kubernetes.io/managed-by"
)

// FieldManager is the name under which Helm 3 and 4 write.
const FieldManager = "helm"

// IsHelmManager reports whether a field manager is Helm, or a tool that runs it, such as Flux's helm-controller or
// Terraform's provider.
func IsHelmManager(name string) bool { return strings.Contains(strings.ToLower(name), FieldManager) }

// ReleaseID returns the identity of a release's HelmRelease document.
func ReleaseID(namespace, name string) manifest.ID {
	t := catalog.HelmRelease()
	return manifest.ID{Group: t.Group, Version: t.Version, Kind: t.Kind, Namespace: namespace, Name: name}
}

// OwnerOf returns the ReleaseID that an object's annotations name. A hook has none.
func OwnerOf(obj manifest.Map) (_ manifest.ID, found bool) {
	name, namespace := annotationOf(obj, ownerNameAnnotation), annotationOf(obj, ownerNamespaceAnnotation)
	return ReleaseID(namespace, name), name != "" && namespace != ""
}

// SetOwner marks an object as Helm does before it sends it.
func SetOwner(obj manifest.Map, owner manifest.ID) {
	setMetadata(obj, "labels", managedByLabel, "Helm")
	setMetadata(obj, "annotations", ownerNameAnnotation, owner.Name)
	SetOwnerNamespace(obj, owner.Namespace)
}

// SetOwnerNamespace gives an object to the release of the same name in another namespace.
func SetOwnerNamespace(obj manifest.Map, namespace string) {
	setMetadata(obj, "annotations", ownerNamespaceAnnotation, namespace)
}

// IsHook reports whether a chart marks an object as a hook.
func IsHook(obj manifest.Map) bool { return annotationOf(obj, release.HookAnnotation) != "" }

func annotationOf(obj manifest.Map, key string) string {
	value, _, _ := unstructured.NestedString(obj, "metadata", "annotations", key)
	return value
}

// setMetadata also works where a template has rendered the map as null.
func setMetadata(obj manifest.Map, field, key, value string) {
	metadata, isMap := obj["metadata"].(manifest.Map)
	if !isMap {
		return
	}
	entries, _ := metadata[field].(manifest.Map)
	if entries == nil {
		entries = manifest.Map{}
		metadata[field] = entries
	}
	entries[key] = value
}
