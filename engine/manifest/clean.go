package manifest

import (
	"encoding/base64"
	"maps"
	"strings"
)

// Clean removes from a document what is never intent, and the defaults.
func Clean(doc Map) {
	id, _ := Identify(doc)
	clean(id.Group, id.Kind, doc)
}

// clean removes what is never intent, whoever wrote it, and then the defaults.
// It needs no managedFields, so it also fits documents that are read from Git.
func clean(group, kind string, obj Map) {
	delete(obj, "status")
	meta := child(obj, "metadata")
	drop(meta, "uid", "resourceVersion", "generation", "selfLink", "creationTimestamp", "deletionTimestamp",
		"deletionGracePeriodSeconds", "managedFields", "ownerReferences")
	dropItems(meta, "finalizers", isSystemFinalizer)
	drop(child(meta, "labels"), trackingLabels...)
	drop(child(meta, "annotations"), bookkeepingAnnotations...)

	spec := child(obj, "spec")
	switch group + "/" + kind {
	case "/Namespace":
		delete(child(meta, "labels"), "kubernetes.io/metadata.name")
		dropItems(spec, "finalizers", func(f any) bool { return f == "kubernetes" })
		dropEmpty(obj, "spec")
	case "/PersistentVolume":
		unpin(child(spec, "claimRef"))
	case "/Secret":
		if obj["type"] == "kubernetes.io/service-account-token" {
			// The token controller fills these in, and they are void elsewhere.
			encoded := text(child(obj, "data"), "token")
			if token, _ := base64.StdEncoding.DecodeString(encoded); len(token) > 0 {
				annotations := child(meta, "annotations")
				maps.DeleteFunc(annotations, func(key string, _ any) bool {
					return strings.Contains(text(annotations, key), string(token)) || strings.Contains(text(annotations, key), encoded)
				})
			}
			drop(child(obj, "data"), "token", "ca.crt", "namespace")
			dropEmpty(obj, "data")
		}
	case "apps/StatefulSet":
		visit(spec, "volumeClaimTemplates", func(claim Map) {
			drop(claim, "apiVersion", "kind", "status")
			cleanTemplate(claim)
		})
	case "batch/Job":
		cleanJob(meta, spec)
	case "batch/CronJob":
		cleanTemplate(child(spec, "jobTemplate"))
	case "rbac.authorization.k8s.io/ClusterRole":
		if obj["aggregationRule"] != nil {
			delete(obj, "rules")
		}
		dropEmpty(obj, "rules")
	case "rbac.authorization.k8s.io/Role":
		dropEmpty(obj, "rules")
	}
	if path := podTemplatePath(group, kind); path != "" {
		visit(obj, path, cleanTemplate)
	} else if template := child(spec, "template", "metadata"); child(template, "annotations")[RestartedAt] != nil {
		cleanTemplate(child(spec, "template"))
	}
	dropEmpty(meta, "labels", "annotations")
	dropDefaults(group, kind, obj)
}

// RestartedAt is the annotation by which kubectl restarts a workload.
const RestartedAt = "kubectl.kubernetes.io/restartedAt"

func cleanTemplate(template Map) {
	meta := child(template, "metadata")
	delete(child(meta, "annotations"), RestartedAt)
	dropEmpty(meta, "creationTimestamp", "labels", "annotations")
	dropEmpty(template, "metadata")
}

// cleanJob removes the selector that the server derives from the Job's uid.
func cleanJob(meta, spec Map) {
	if spec["manualSelector"] == true {
		return
	}
	uids := []string{"controller-uid", "batch.kubernetes.io/controller-uid"}
	drop(child(spec, "selector", "matchLabels"), uids...)
	dropEmpty(child(spec, "selector"), "matchLabels")
	dropEmpty(spec, "selector")
	for _, labels := range []Map{child(meta, "labels"), child(spec, "template", "metadata", "labels")} {
		drop(labels, uids...)
		for _, key := range []string{"job-name", "batch.kubernetes.io/job-name"} {
			if labels[key] == meta["name"] {
				delete(labels, key)
			}
		}
	}
}

func podTemplatePath(group, kind string) string {
	switch group + "/" + kind {
	case "apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "apps/ReplicaSet", "batch/Job", "/ReplicationController":
		return "spec.template"
	case "batch/CronJob":
		return "spec.jobTemplate.spec.template"
	case "/PodTemplate":
		return "template"
	}
	return ""
}
