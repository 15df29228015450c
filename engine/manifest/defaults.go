package manifest

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// The defaults are those of pkg/apis/*/v1/defaults.go in Kubernetes. Only ones
// that come back the same on every cluster are listed.

// defaults maps keys to the scalar that the server gives them.
type defaults map[string]any

// drop removes the defaults from each map at path.
func (d defaults) drop(obj Map, path string) {
	visit(obj, path, func(m Map) {
		for key, value := range d {
			if m[key] == value {
				delete(m, key)
			}
		}
	})
}

func dropDefaults(group, kind string, obj Map) {
	if path := podTemplatePath(group, kind); path != "" {
		visit(obj, path+".spec", dropPodDefaults)
	}
	spec := child(obj, "spec")
	switch group + "/" + kind {
	case "/Pod":
		defaults{"enableServiceLinks": true, "serviceAccountName": "default", "serviceAccount": "default"}.drop(spec, "")
		dropPodDefaults(spec)
	case "/Service":
		defaults{"type": "ClusterIP", "sessionAffinity": "None", "externalTrafficPolicy": "Cluster",
			"internalTrafficPolicy": "Cluster", "allocateLoadBalancerNodePorts": true}.drop(spec, "")
		visit(spec, "ports", func(port Map) { defaults{"protocol": "TCP", "targetPort": scalar(port["port"])}.drop(port, "") })
		defaults{"timeoutSeconds": int64(10800)}.drop(spec, "sessionAffinityConfig.clientIP")
		dropEmpty(child(spec, "sessionAffinityConfig"), "clientIP")
		dropEmpty(spec, "sessionAffinityConfig")
	case "/PersistentVolume", "/PersistentVolumeClaim":
		defaults{"volumeMode": "Filesystem"}.drop(spec, "")
		defaults{"type": ""}.drop(spec, "hostPath")
	case "apps/Deployment":
		defaults{"revisionHistoryLimit": int64(10), "progressDeadlineSeconds": int64(600)}.drop(spec, "")
		dropStrategy(spec, "strategy", defaults{"maxSurge": "25%", "maxUnavailable": "25%"})
	case "apps/DaemonSet":
		defaults{"revisionHistoryLimit": int64(10)}.drop(spec, "")
		dropStrategy(spec, "updateStrategy", defaults{"maxSurge": int64(0), "maxUnavailable": int64(1)})
	case "apps/StatefulSet":
		defaults{"revisionHistoryLimit": int64(10), "podManagementPolicy": "OrderedReady", "serviceName": ""}.drop(spec, "")
		defaults{"whenDeleted": "Retain", "whenScaled": "Retain"}.drop(spec, "persistentVolumeClaimRetentionPolicy")
		defaults{"volumeMode": "Filesystem"}.drop(spec, "volumeClaimTemplates.spec")
		dropEmpty(spec, "persistentVolumeClaimRetentionPolicy")
		dropStrategy(spec, "updateStrategy", defaults{"partition": int64(0), "maxUnavailable": int64(1)})
	case "batch/Job":
		dropJobDefaults(spec)
	case "batch/CronJob":
		defaults{"concurrencyPolicy": "Allow", "suspend": false,
			"successfulJobsHistoryLimit": int64(3), "failedJobsHistoryLimit": int64(1)}.drop(spec, "")
	case "networking.k8s.io/NetworkPolicy":
		defaults{"protocol": "TCP"}.drop(spec, "ingress.ports")
		defaults{"protocol": "TCP"}.drop(spec, "egress.ports")
	case "storage.k8s.io/StorageClass":
		defaults{"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"}.drop(obj, "")
	case "scheduling.k8s.io/PriorityClass":
		defaults{"preemptionPolicy": "PreemptLowerPriority"}.drop(obj, "")
	case "apiextensions.k8s.io/CustomResourceDefinition":
		defaults{"strategy": "None"}.drop(spec, "conversion")
		dropEmpty(spec, "conversion")
	case "admissionregistration.k8s.io/ValidatingWebhookConfiguration", "admissionregistration.k8s.io/MutatingWebhookConfiguration":
		defaults{"matchPolicy": "Equivalent", "timeoutSeconds": int64(10), "reinvocationPolicy": "Never"}.drop(obj, "webhooks")
		defaults{"scope": "*"}.drop(obj, "webhooks.rules")
		defaults{"port": int64(443)}.drop(obj, "webhooks.clientConfig.service")
		visit(obj, "webhooks", func(hook Map) { dropEmpty(hook, "namespaceSelector", "objectSelector") })
	}
}

// scalar returns v if it is safe to compare with ==.
func scalar(v any) any {
	switch v.(type) {
	case Map, []any:
		return nil
	}
	return v
}

func dropStrategy(spec Map, key string, rolling defaults) {
	strategy := child(spec, key)
	rolling.drop(strategy, "rollingUpdate")
	dropEmpty(strategy, "rollingUpdate")
	// Without a type, older servers reset rollingUpdate.
	if strategy["rollingUpdate"] == nil {
		defaults{"type": "RollingUpdate"}.drop(strategy, "")
	}
	dropEmpty(spec, key)
}

func dropJobDefaults(spec Map) {
	d := defaults{"backoffLimit": int64(6), "completionMode": "NonIndexed", "suspend": false,
		"manualSelector": false, "podReplacementPolicy": "TerminatingOrFailed"}
	if spec["backoffLimitPerIndex"] != nil {
		d["backoffLimit"] = int64(1<<31 - 1)
	}
	if spec["podFailurePolicy"] != nil {
		d["podReplacementPolicy"] = "Failed"
	}
	// Parallelism alone makes a work queue, so it may go only beside completions.
	if spec["completions"] != nil {
		d["parallelism"] = int64(1)
		if spec["parallelism"] == nil || spec["parallelism"] == int64(1) {
			d["completions"] = int64(1)
		}
	}
	d.drop(spec, "")
}

func dropPodDefaults(pod Map) {
	defaults{"dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
		"terminationGracePeriodSeconds": int64(30), "serviceAccount": text(pod, "serviceAccountName")}.drop(pod, "")
	dropEmpty(pod, "securityContext")
	visit(pod, "containers", dropContainerDefaults)
	visit(pod, "initContainers", dropContainerDefaults)
	visit(pod, "volumes", func(volume Map) {
		for _, source := range []string{"configMap", "secret", "projected", "downwardAPI"} {
			defaults{"defaultMode": int64(0o644)}.drop(volume, source)
		}
		defaults{"type": ""}.drop(volume, "hostPath")
		defaults{"apiVersion": "v1"}.drop(volume, "downwardAPI.items.fieldRef")
		defaults{"apiVersion": "v1"}.drop(volume, "projected.sources.downwardAPI.items.fieldRef")
		defaults{"divisor": "0"}.drop(volume, "downwardAPI.items.resourceFieldRef")
		defaults{"expirationSeconds": int64(3600)}.drop(volume, "projected.sources.serviceAccountToken")
		defaults{"volumeMode": "Filesystem"}.drop(volume, "ephemeral.volumeClaimTemplate.spec")
		visit(volume, "ephemeral.volumeClaimTemplate", cleanTemplate)
	})
}

func dropContainerDefaults(c Map) {
	defaults{"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
		"imagePullPolicy": pullPolicy(text(c, "image"))}.drop(c, "")
	dropEmpty(c, "resources")
	defaults{"protocol": "TCP"}.drop(c, "ports")
	defaults{"apiVersion": "v1"}.drop(c, "env.valueFrom.fieldRef")
	defaults{"divisor": "0"}.drop(c, "env.valueFrom.resourceFieldRef")
	for _, probe := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		defaults{"timeoutSeconds": int64(1), "periodSeconds": int64(10), "successThreshold": int64(1), "failureThreshold": int64(3)}.drop(c, probe)
		defaults{"scheme": "HTTP"}.drop(c, probe+".httpGet")
		defaults{"service": ""}.drop(c, probe+".grpc")
	}
	defaults{"scheme": "HTTP"}.drop(c, "lifecycle.postStart.httpGet")
	defaults{"scheme": "HTTP"}.drop(c, "lifecycle.preStop.httpGet")
}

// imagePattern is the grammar of an image's name and tag, without the digest.
var imagePattern = regexp.MustCompile(`^([a-z0-9.-]+(:\d+)?/)?[a-z0-9]+((\.|__?|-+|/)[a-z0-9]+)*(:latest)?$`)

// pullPolicy is the default for an image. It is empty, and so matches nothing,
// for a name that the server may fail to parse.
func pullPolicy(image string) string {
	name, _, pinned := strings.Cut(image, "@")
	_, tag, tagged := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	if tag != "latest" && (tagged || pinned) {
		return "IfNotPresent"
	}
	if !imagePattern.MatchString(name) {
		return ""
	}
	return "Always"
}

// LeaveAlone is Restore for a whole clean object. A default that follows from an
// ignored field, as the pull policy does from the image, keeps its live value.
func (f Fields) LeaveAlone(obj, from Map) {
	if len(f) == 0 {
		return
	}
	id, _ := Identify(obj)
	pin := func(m Map, key string, value any) {
		if m[key] == nil && value != nil && value != "" {
			m[key] = value
		}
	}
	if path := podTemplatePath(id.Group, id.Kind); path != "" {
		for _, list := range []string{".spec.containers", ".spec.initContainers"} {
			visit(obj, path+list, func(c Map) { pin(c, "imagePullPolicy", pullPolicy(text(c, "image"))) })
		}
	} else if id.Group == "" && id.Kind == "Service" {
		visit(obj, "spec.ports", func(port Map) { pin(port, "targetPort", scalar(port["port"])) })
	}
	f.Restore(obj, runtime.DeepCopyJSON(from))
	dropDefaults(id.Group, id.Kind, obj)
}
