package references

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
)

const (
	storageClassAnnotation = "volume.beta.kubernetes.io/storage-class"
	// storageQuotaInfix follows the class in a ResourceQuota's key.
	storageQuotaInfix = ".storageclass.storage.k8s.io/"
)

// StorageClasses visits the names of storage classes.
func StorageClasses(doc manifest.Map, visit Visitor) {
	visitAnnotations(doc, visit, storageClassAnnotation)
	visitClaimClasses(doc, visit)
	eachMapInSpec(doc, func(fields manifest.Map) { visitAnnotations(fields, visit, storageClassAnnotation) })
	switch kindOf(doc) {
	case "CSIStorageCapacity.storage.k8s.io":
		visitKey(doc, "storageClassName", visit)
	case "ResourceQuota":
		eachMapAt(doc, "spec.hard", func(limits manifest.Map) { visitQuotaKeys(limits, visit) })
	}
}

// visitClaimClasses visits the classes of a volume, a claim, or the claims that an object has made.
func visitClaimClasses(doc manifest.Map, visit Visitor) {
	eachMapInSpec(doc, func(fields manifest.Map) { visitKey(fields, "storageClassName", visit) })
	switch kindOf(doc) {
	case "Cluster.postgresql.cnpg.io":
		visitPaths(doc, visit,
			"spec.storage.storageClass", "spec.walStorage.storageClass", "spec.tablespaces.storage.storageClass")
	case "Kafka.kafka.strimzi.io":
		visitPaths(doc, visit,
			"spec.kafka.storage.class", "spec.kafka.storage.volumes.class", "spec.zookeeper.storage.class")
	case "KafkaNodePool.kafka.strimzi.io":
		visitPaths(doc, visit, "spec.storage.class", "spec.storage.volumes.class")
	}
}

func visitQuotaKeys(limits manifest.Map, visit Visitor) {
	renamed := manifest.Map{}
	for _, key := range slices.Sorted(maps.Keys(limits)) {
		class, limit, isOfClass := strings.Cut(key, storageQuotaInfix)
		if !isOfClass {
			continue
		}
		if replacement := visit(class); replacement != class {
			renamed[replacement+storageQuotaInfix+limit] = limits[key]
			delete(limits, key)
		}
	}
	maps.Copy(limits, renamed)
}

// IngressClasses visits the names of ingress classes.
func IngressClasses(doc manifest.Map, visit Visitor) {
	visitAnnotations(doc, visit, "kubernetes.io/ingress.class", "projectcontour.io/ingress.class",
		"acme.cert-manager.io/http01-ingress-class", "acme.cert-manager.io/http01-ingress-ingressclassname")
	eachMapInSpec(doc, func(fields manifest.Map) { visitKey(fields, "ingressClassName", visit) })
	switch kindOf(doc) {
	case "Issuer.cert-manager.io", "ClusterIssuer.cert-manager.io":
		visitPaths(doc, visit, "spec.acme.solvers.http01.ingress.class")
	}
}

// Class is a cluster-scoped object that another one names.
type Class struct {
	Kind schema.GroupKind
	Name string
}

// RequiredClasses returns the classes without which an object does not work, in order. A name in an annotation, in a
// quota or in a PersistentVolume needs no such object.
func RequiredClasses(doc manifest.Map) []Class {
	var found []Class
	collect := func(group, kind string) Visitor {
		return func(name string) string {
			found = append(found, Class{schema.GroupKind{Group: group, Kind: kind}, name})
			return name
		}
	}
	switch kindOf(doc) {
	case "PersistentVolume":
		return nil
	case "Gateway.gateway.networking.k8s.io":
		visitPaths(doc, collect("gateway.networking.k8s.io", "GatewayClass"), "spec.gatewayClassName")
	}
	visitClaimClasses(doc, collect("storage.k8s.io", "StorageClass"))
	eachMapInSpec(doc, func(fields manifest.Map) {
		visitKey(fields, "volumeAttributesClassName", collect("storage.k8s.io", "VolumeAttributesClass"))
		visitKey(fields, "ingressClassName", collect("networking.k8s.io", "IngressClass"))
		visitKey(fields, "priorityClassName", collect("scheduling.k8s.io", "PriorityClass"))
		visitKey(fields, "runtimeClassName", collect("node.k8s.io", "RuntimeClass"))
	})
	slices.SortFunc(found, func(a, b Class) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(found)
}

// String returns a text such as "StorageClass fast".
func (c Class) String() string { return c.Kind.Kind + " " + c.Name }
