package policy

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// addDefaultClass gives a claim or an Ingress the folder's default class, as the API server does before it asks a
// policy. A mirror leaves out a class that nobody chose.
func addDefaultClass(id manifest.ID, doc manifest.Map, folder Folder) {
	var kind schema.GroupKind
	var field, defaultAnnotation string
	switch id.Group + "/" + id.Kind {
	case "/PersistentVolumeClaim":
		kind = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
		field, defaultAnnotation = "storageClassName", "storageclass.kubernetes.io/is-default-class"
	case "networking.k8s.io/Ingress":
		kind = schema.GroupKind{Group: id.Group, Kind: "IngressClass"}
		field, defaultAnnotation = "ingressClassName", "ingressclass.kubernetes.io/is-default-class"
	default:
		return
	}
	spec, annotations := mapAt(doc, "spec"), mapAt(doc, "metadata", "annotations")
	// These annotations chose the class before the fields existed.
	isChosen := spec[field] != nil || annotations["volume.beta.kubernetes.io/storage-class"] != nil ||
		annotations["kubernetes.io/ingress.class"] != nil
	if spec == nil || isChosen {
		return
	}
	classes, _ := folder.List(kind, "")
	for _, class := range classes {
		if mapAt(class.Written(), "metadata", "annotations")[defaultAnnotation] == "true" {
			spec[field] = class.ID.Name
			return
		}
	}
}
