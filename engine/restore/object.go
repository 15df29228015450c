package restore

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// object is one of a folder's.
type object struct {
	id       manifest.ID
	position string
	// content is clean. It still has its ciphertext where locked says why.
	content   manifest.Map
	locked    error
	sensitive bool
	// withheld counts the annotations that its file leaves out.
	withheld int
}

// setNamespace gives an object a namespace, or none.
func (o *object) setNamespace(namespace string) {
	o.id.Namespace = namespace
	(&unstructured.Unstructured{Object: o.content}).SetNamespace(namespace)
}

// belongsTo reports whether the object is in a namespace, or is that namespace.
func (o *object) belongsTo(namespace string) bool {
	return o.id.Namespace == namespace || isNamespace(o.id) && o.id.Name == namespace
}

// checkUnique returns an error if two documents give one object.
func checkUnique(objects []*object) error {
	seen := map[manifest.ID]*object{}
	for _, o := range objects {
		if first := seen[key(o.id)]; first != nil {
			return fmt.Errorf("%s is defined twice, at %s and %s; name the folder of one cluster, or remove one", o.id, first.position, o.position)
		}
		seen[key(o.id)] = o
	}
	return nil
}

func kindOf(id manifest.ID) schema.GroupKind { return schema.GroupKind{Group: id.Group, Kind: id.Kind} }

// key is an identity, whatever version states it.
func key(id manifest.ID) manifest.ID {
	id.Version = ""
	return id
}

func compareIDs(a, b manifest.ID) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name))
}

func isNamespace(id manifest.ID) bool { return id.Group == "" && id.Kind == "Namespace" }

func isCRD(id manifest.ID) bool {
	return kindOf(id).String() == "CustomResourceDefinition.apiextensions.k8s.io"
}

func isJob(id manifest.ID) bool { return kindOf(id).String() == "Job.batch" }
