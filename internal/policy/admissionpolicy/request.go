package admissionpolicy

import (
	"cmp"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Document is an object with its defaults.
type Document struct {
	Value manifest.Map
	// Sensitive is true if its values are masked.
	Sensitive bool
}

// Request asks whether an API server would admit an object.
type Request struct {
	Type catalog.Type
	// Namespace is empty for a cluster-scoped object, and for one whose file does not state it.
	Namespace, Name string
	Object          Document
	// OtherVersions are those that the server may also serve the type in.
	OtherVersions []string
	// SameInAllVersions is true if converting the object changes only its apiVersion.
	SameInAllVersions bool
	// NamespaceObject returns the object's Namespace, with a nil value if that is not known. It is called only if a
	// policy needs more than the name.
	NamespaceObject func() Document
}

func (r *Request) lacksNamespace() bool { return r.Type.Namespaced && r.Namespace == "" }

func (r *Request) isForNamespace() bool { return r.Type.Group == "" && r.Type.Kind == "Namespace" }

// attributes returns the request to create the object, or to update it with no change.
func (r *Request) attributes(operation admission.Operation, object manifest.Map) admission.Attributes {
	namespace := r.Namespace
	switch {
	case r.isForNamespace():
		namespace = r.Name
	case r.Type.Namespaced:
		// The matcher tells the scope by this. No verdict depends on the name that stands in for a missing one.
		namespace = cmp.Or(namespace, metav1.NamespaceDefault)
	}
	current := &unstructured.Unstructured{Object: object}
	var old, options runtime.Object = nil, &metav1.CreateOptions{TypeMeta: optionsType("CreateOptions")}
	if operation == admission.Update {
		old, options = current, &metav1.UpdateOptions{TypeMeta: optionsType("UpdateOptions")}
	}
	return admission.NewAttributesRecord(current, old, r.Type.GroupVersionKind(), namespace, r.Name,
		r.Type.GroupVersionResource(), "", operation, options, false, nil)
}

func optionsType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: metav1.SchemeGroupVersion.String(), Kind: kind}
}

// versioned returns the request as a policy that matched in some version sees it.
func (r *Request) versioned(operation admission.Operation, version string) *admission.VersionedAttributes {
	kind := r.Type.GroupKind().WithVersion(version)
	object := maps.Clone(r.Object.Value)
	object["apiVersion"] = kind.GroupVersion().String()
	r.addServerFields(object, operation)
	attributes := r.attributes(operation, object)
	return &admission.VersionedAttributes{
		Attributes:         attributes,
		VersionedKind:      kind,
		VersionedObject:    admission.NewLazyObject(attributes.GetObject()),
		VersionedOldObject: admission.NewLazyObject(attributes.GetOldObject()),
	}
}

// equivalents tells the matcher the other versions of a request's type.
type equivalents struct{ *Request }

func (e equivalents) EquivalentResourcesFor(
	resource schema.GroupVersionResource, _ string,
) (resources []schema.GroupVersionResource) {
	for _, version := range e.OtherVersions {
		resources = append(resources, resource.GroupResource().WithVersion(version))
	}
	return resources
}

func (e equivalents) KindFor(resource schema.GroupVersionResource, _ string) schema.GroupVersionKind {
	return e.Type.GroupKind().WithVersion(resource.Version)
}
