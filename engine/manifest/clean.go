package manifest

import (
	"encoding/base64"
	"maps"
	"strings"
)

// Clean removes from a document the fields that only the server or a controller sets, and the defaults.
func Clean(doc Map) {
	id, _ := Identify(doc)
	clean(id.Group, id.Kind, doc)
}

// clean is Clean for a known type. It needs no managedFields, so it also fits documents that are read from Git.
func clean(group, kind string, obj Map) {
	delete(obj, "status")
	meta := mapAt(obj, "metadata")
	drop(meta, "uid", "resourceVersion", "generation", "selfLink", "creationTimestamp", "deletionTimestamp",
		"deletionGracePeriodSeconds", "managedFields", "ownerReferences")
	dropItems(meta, "finalizers", isSystemFinalizer)
	drop(mapAt(meta, "labels"), droppedLabels...)
	drop(mapAt(meta, "annotations"), droppedAnnotations...)

	cleanKind(group, kind, obj)
	cleanPodTemplate(group, kind, obj)
	dropEmpty(meta, "labels", "annotations")
	dropDefaults(group, kind, obj)
}

// cleanKind removes what the server or a controller sets in objects of one kind.
func cleanKind(group, kind string, obj Map) {
	meta, spec := mapAt(obj, "metadata"), mapAt(obj, "spec")
	switch group + "/" + kind {
	case "/Namespace":
		delete(mapAt(meta, "labels"), "kubernetes.io/metadata.name")
		dropItems(spec, "finalizers", func(finalizer any) bool { return finalizer == "kubernetes" })
		dropEmpty(obj, "spec")
	case "/PersistentVolume":
		dropUIDAndVersion(mapAt(spec, "claimRef"))
	case "/Secret":
		if obj["type"] == "kubernetes.io/service-account-token" {
			cleanTokenSecret(obj)
		}
	case "apps/StatefulSet":
		visit(spec, "volumeClaimTemplates", func(template Map) {
			drop(template, "apiVersion", "kind", "status")
			cleanTemplate(template)
		})
	case "batch/Job":
		cleanJob(meta, spec)
	case "batch/CronJob":
		cleanTemplate(mapAt(spec, "jobTemplate"))
	case "rbac.authorization.k8s.io/ClusterRole":
		if obj["aggregationRule"] != nil {
			delete(obj, "rules")
		}
		dropEmpty(obj, "rules")
	case "rbac.authorization.k8s.io/Role":
		dropEmpty(obj, "rules")
	}
}

// cleanTokenSecret removes what the token controller fills in, which is of no use in another cluster. It also removes
// each annotation that holds a copy of the token.
func cleanTokenSecret(secret Map) {
	data := mapAt(secret, "data")
	encoded := stringAt(data, "token")
	token, _ := base64.StdEncoding.DecodeString(encoded)
	if len(token) > 0 {
		maps.DeleteFunc(mapAt(secret, "metadata", "annotations"), func(_ string, value any) bool {
			annotation, _ := value.(string)
			return strings.Contains(annotation, string(token)) || strings.Contains(annotation, encoded)
		})
	}
	drop(data, "token", "ca.crt", "namespace")
	dropEmpty(secret, "data")
}

// cleanPodTemplate cleans the Pod template of a built-in workload. In any other kind, it cleans a spec.template only
// if that carries kubectl's restart annotation.
func cleanPodTemplate(group, kind string, obj Map) {
	path := podTemplatePath(group, kind)
	if path != "" {
		visit(obj, path, cleanTemplate)
		return
	}
	template := mapAt(obj, "spec", "template")
	if mapAt(template, "metadata", "annotations")[RestartedAt] != nil {
		cleanTemplate(template)
	}
}

// RestartedAt is the annotation by which kubectl restarts a workload.
const RestartedAt = "kubectl.kubernetes.io/restartedAt"

// cleanTemplate cleans the metadata of a template for Pods, Jobs or PersistentVolumeClaims.
func cleanTemplate(template Map) {
	meta := mapAt(template, "metadata")
	delete(mapAt(meta, "annotations"), RestartedAt)
	dropEmpty(meta, "creationTimestamp", "labels", "annotations")
	dropEmpty(template, "metadata")
}

// cleanJob removes the selector and the labels that the server derives from a Job's uid and name.
func cleanJob(meta, spec Map) {
	if spec["manualSelector"] == true {
		return
	}
	uidLabels := []string{"controller-uid", "batch.kubernetes.io/controller-uid"}
	drop(mapAt(spec, "selector", "matchLabels"), uidLabels...)
	dropEmpty(mapAt(spec, "selector"), "matchLabels")
	dropEmpty(spec, "selector")
	for _, labels := range []Map{mapAt(meta, "labels"), mapAt(spec, "template", "metadata", "labels")} {
		drop(labels, uidLabels...)
		for _, key := range []string{"job-name", "batch.kubernetes.io/job-name"} {
			if labels[key] == meta["name"] {
				delete(labels, key)
			}
		}
	}
}

// PodTemplatePath returns the dotted path of a built-in kind's Pod template, or "" if it has none.
func PodTemplatePath(id ID) string { return podTemplatePath(id.Group, id.Kind) }

func podTemplatePath(group, kind string) string {
	switch group + "/" + kind {
	case "apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "apps/ReplicaSet",
		"batch/Job", "/ReplicationController":
		return "spec.template"
	case "batch/CronJob":
		return "spec.jobTemplate.spec.template"
	case "/PodTemplate":
		return "template"
	}
	return ""
}
