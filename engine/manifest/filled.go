package manifest

import (
	"maps"
	"slices"
)

// WithDefaults returns a copy of a document as the API server would store it: with its defaults, in the server's
// spelling, and without a status or notes. The schema is that of a custom resource, and may be nil.
//
// It adds nothing that the server allocates or that an admission plugin adds, such as a uid, a cluster IP or a Pod's
// token volume.
func WithDefaults(doc Map, s *Schema) Map {
	id, _ := Identify(doc)
	if doc["status"] != nil {
		doc = maps.Clone(doc)
		delete(doc, "status")
	}
	goType, _ := goTypeOf(id)
	obj := layouts()[goType].copyStruct(doc)
	s.apply(obj)
	dropNotes(mapAt(obj, "metadata"))
	fillOmittedDefaults(id, obj)
	return obj
}

func dropNotes(meta Map) {
	drop(mapAt(meta, "annotations"), FinishedNote, VolumeNote, ClaimNote, WrittenAsNote)
	dropEmpty(meta, "annotations")
}

// fillOmittedDefaults undoes dropDefaults and cleanKind. It also adds the defaults that new files state.
func fillOmittedDefaults(id ID, obj Map) {
	if path := podSpecPath(id); path != "" {
		visit(obj, path, fillOmittedInPodSpec)
	}
	spec := mapAt(obj, "spec")
	switch id.Group + "/" + id.Kind {
	case "/Pod":
		fillOmittedInPod(obj)
		return
	case "/Service":
		fillOmittedInService(spec)
		return
	case "/Namespace":
		ensureMap(mapAt(obj, "metadata"), "labels")
		defaults{"kubernetes.io/metadata.name": id.Name}.fill(obj, "metadata.labels")
		if finalizers := listAt(spec, "finalizers"); spec != nil && !slices.Contains(finalizers, any("kubernetes")) {
			spec["finalizers"] = append(finalizers, "kubernetes")
		}
	case "/PersistentVolume", "/PersistentVolumeClaim":
		volumeModeDefault.fill(spec, "")
	case "apps/Deployment", "apps/DaemonSet", "apps/StatefulSet", "batch/Job", "batch/CronJob":
		fillOmittedInWorkload(id, obj)
	case "networking.k8s.io/NetworkPolicy":
		protocolDefault.fill(spec, "ingress.ports")
		protocolDefault.fill(spec, "egress.ports")
	case "storage.k8s.io/StorageClass":
		storageClassDefaults.fill(obj, "")
	case "scheduling.k8s.io/PriorityClass":
		priorityClassDefaults.fill(obj, "")
	case "apiextensions.k8s.io/CustomResourceDefinition":
		defaults{"conversion": Map{"strategy": "None"}}.fill(spec, "")
	case "admissionregistration.k8s.io/MutatingWebhookConfiguration":
		mutatingWebhookDefaults.fill(obj, "webhooks")
		visit(obj, "webhooks", fillOmittedInWebhook)
	case "admissionregistration.k8s.io/ValidatingWebhookConfiguration":
		visit(obj, "webhooks", fillOmittedInWebhook)
	}
	fillStatedByGroup(id, obj)
	if id.Group == "" && id.Kind == "PersistentVolume" {
		// The step before takes an empty type for none.
		defaults{"type": ""}.fill(spec, "hostPath")
	}
}

func fillOmittedInWebhook(hook Map) {
	webhookDefaults.fill(hook, "")
	defaults{"namespaceSelector": Map{}, "objectSelector": Map{}}.fill(hook, "")
	defaults{"scope": "*"}.fill(hook, "rules")
	defaults{"port": int64(443)}.fill(hook, "clientConfig.service")
}

func fillOmittedInService(spec Map) {
	defaults{"type": "ClusterIP", "sessionAffinity": "None"}.fill(spec, "")
	visit(spec, "ports", func(port Map) {
		protocolDefault.fill(port, "")
		if isBlank(port["targetPort"]) {
			port["targetPort"] = port["port"]
		}
	})
	if spec["sessionAffinity"] == "ClientIP" {
		clientIPDefaults.fill(ensureMap(ensureMap(spec, "sessionAffinityConfig"), "clientIP"), "")
	} else {
		delete(spec, "sessionAffinityConfig")
	}
	if spec["type"] == "ExternalName" {
		delete(spec, "internalTrafficPolicy")
		return
	}
	families := "SingleStack"
	if spec["clusterIP"] == "None" && spec["selector"] == nil {
		families = "RequireDualStack"
	}
	defaults{"internalTrafficPolicy": "Cluster", "ipFamilyPolicy": families}.fill(spec, "")
	if spec["clusterIP"] != nil {
		defaults{"clusterIPs": []any{spec["clusterIP"]}}.fill(spec, "")
	}
	if spec["type"] != "ClusterIP" || spec["externalIPs"] != nil {
		defaults{"externalTrafficPolicy": "Cluster"}.fill(spec, "")
	}
	if spec["type"] == "LoadBalancer" {
		defaults{"allocateLoadBalancerNodePorts": true}.fill(spec, "")
	}
}
