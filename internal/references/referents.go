package references

import (
	"cmp"

	"github.com/backflow-hub/backflow/engine/manifest"
)

const rbacGroup = "rbac.authorization.k8s.io"

// Referent is an object that another one needs, or one key of it.
type Referent struct {
	ID manifest.ID
	// Key is that of a ConfigMap's or a Secret's data, or is empty.
	Key string
}

// HasReferents reports whether FindReferents knows the kind: a workload, an Ingress or a binding.
func HasReferents(id manifest.ID) bool {
	_, isWorkload := PodTemplatePath(id)
	return isWorkload || isIngress(id) || isBinding(id)
}

func isIngress(id manifest.ID) bool {
	return id.Kind == "Ingress" && (id.Group == "networking.k8s.io" || id.Group == "extensions")
}

func isBinding(id manifest.ID) bool {
	return id.Group == rbacGroup && (id.Kind == "RoleBinding" || id.Kind == "ClusterRoleBinding")
}

// FindReferents calls found for each ConfigMap, Secret, key, Service, ServiceAccount and role that an object names,
// with the field that does. It leaves out what is marked as optional. A key comes after its object.
func FindReferents(id manifest.ID, doc manifest.Map, found func(at Path, referent Referent)) {
	f := finder{namespace: id.Namespace, found: found}
	top := newPath()
	switch path, isWorkload := PodTemplatePath(id); {
	case isWorkload:
		top.walk(doc, Join(path, "spec"), f.inPodSpec)
		if id.Kind == "StatefulSet" {
			f.names(top, doc, "Service", "spec.serviceName")
		}
	case isIngress(id):
		f.names(top, doc, "Secret", "spec.tls.secretName")
		top.walk(doc, "spec.defaultBackend", f.inBackend)
		top.walk(doc, "spec.backend", f.inBackend)
		top.walk(doc, "spec.rules.http.paths.backend", f.inBackend)
	case isBinding(id):
		top.walk(doc, "roleRef", f.inRoleRef)
		top.walk(doc, "subjects", f.inSubject)
	}
}

// finder finds the referents of one object.
type finder struct {
	namespace string
	found     func(Path, Referent)
}

// report takes the name of a referent from a key of a map.
func (f finder) report(at Path, holder manifest.Map, key string, id manifest.ID) manifest.ID {
	if id.Name, _ = holder[key].(string); id.Name != "" {
		f.found(at.with(key), Referent{ID: id})
	}
	return id
}

// names reports the objects of a core kind whose names are at some dotted paths.
func (f finder) names(at Path, node manifest.Map, kind string, paths ...string) {
	for _, path := range paths {
		parent, key := splitPath(path)
		at.walk(node, parent, func(at Path, holder manifest.Map) {
			f.report(at, holder, key, manifest.ID{Kind: kind, Namespace: f.namespace})
		})
	}
}

// data is like names for a ConfigMap or a Secret whose reference may be optional, and may select keys.
func (f finder) data(at Path, node manifest.Map, kind string, paths ...string) {
	for _, path := range paths {
		parent, nameKey := splitPath(path)
		at.walk(node, parent, func(at Path, reference manifest.Map) {
			if reference["optional"] == true {
				return
			}
			id := f.report(at, reference, nameKey, manifest.ID{Kind: kind, Namespace: f.namespace})
			reportKey := func(at Path, selector manifest.Map) {
				if key, _ := selector["key"].(string); key != "" && id.Name != "" {
					f.found(at.with("key"), Referent{ID: id, Key: key})
				}
			}
			reportKey(at, reference)
			at.walk(reference, "items", reportKey)
		})
	}
}

func (f finder) inPodSpec(at Path, spec manifest.Map) {
	account := "serviceAccountName"
	if name, _ := spec[account].(string); name == "" {
		account = "serviceAccount"
	}
	f.names(at, spec, "ServiceAccount", account)
	f.names(at, spec, "Secret", "imagePullSecrets.name")
	for _, list := range []string{"initContainers", "containers", "ephemeralContainers"} {
		at.walk(spec, list, func(at Path, container manifest.Map) {
			f.data(at, container, "ConfigMap", "env.valueFrom.configMapKeyRef.name", "envFrom.configMapRef.name")
			f.data(at, container, "Secret", "env.valueFrom.secretKeyRef.name", "envFrom.secretRef.name")
		})
	}
	at.walk(spec, "volumes", func(at Path, volume manifest.Map) {
		f.data(at, volume, "ConfigMap", "configMap.name", "projected.sources.configMap.name")
		f.data(at, volume, "Secret", "secret.secretName", "projected.sources.secret.name")
		f.names(at, volume, "Secret", "csi.nodePublishSecretRef.name", "azureFile.secretName", "cephfs.secretRef.name",
			"cinder.secretRef.name", "flexVolume.secretRef.name", "iscsi.secretRef.name", "rbd.secretRef.name",
			"scaleIO.secretRef.name", "storageos.secretRef.name")
	})
}

func (f finder) inBackend(at Path, backend manifest.Map) {
	service, _ := backend["service"].(manifest.Map)
	port, _ := service["port"].(manifest.Map)
	// With this port, the AWS Load Balancer Controller takes the name for that of an action in an annotation.
	const action = "use-annotation"
	if port["name"] != action && backend["servicePort"] != action {
		f.names(at, backend, "Service", "service.name", "serviceName")
	}
}

func (f finder) inRoleRef(at Path, role manifest.Map) {
	switch role["kind"] {
	case "Role":
		f.report(at, role, "name", manifest.ID{Group: rbacGroup, Kind: "Role", Namespace: f.namespace})
	case "ClusterRole":
		f.report(at, role, "name", manifest.ID{Group: rbacGroup, Kind: "ClusterRole"})
	}
}

func (f finder) inSubject(at Path, subject manifest.Map) {
	if subject["kind"] == "ServiceAccount" {
		namespace, _ := subject["namespace"].(string)
		f.report(at, subject, "name", manifest.ID{Kind: "ServiceAccount", Namespace: cmp.Or(namespace, f.namespace)})
	}
}
