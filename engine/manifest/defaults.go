package manifest

import (
	"regexp"
	"strings"
)

// The defaults are those of pkg/apis/*/v1/defaults.go in Kubernetes. Only ones
// that come back the same on every cluster are listed, here and in default_values.go.

// defaults maps each key to the value that the server gives it. The values must be scalars for drop, but not for fill.
type defaults map[string]any

// drop removes the keys that have their default value from each map at a dotted path. The empty path is obj itself.
func (d defaults) drop(obj Map, path string) {
	visit(obj, path, func(m Map) {
		for key, value := range d {
			if m[key] == value {
				delete(m, key)
			}
		}
	})
}

// dropDefaults removes the fields that have their well-known default value.
func dropDefaults(group, kind string, obj Map) {
	templatePath := podTemplatePath(group, kind)
	if templatePath != "" {
		visit(obj, templatePath+".spec", dropPodDefaults)
	}
	spec := mapAt(obj, "spec")
	switch group + "/" + kind {
	case "/Pod":
		defaults{"enableServiceLinks": true}.drop(spec, "")
		if serviceAccountOf(spec) == "default" {
			drop(spec, "serviceAccountName", "serviceAccount")
		}
		dropPodDefaults(spec)
	case "/Service":
		dropServiceDefaults(spec)
	case "/PersistentVolume", "/PersistentVolumeClaim":
		volumeModeDefault.drop(spec, "")
		defaults{"type": ""}.drop(spec, "hostPath")
	case "apps/Deployment":
		deploymentDefaults.drop(spec, "")
		dropStrategy(spec, "strategy", deploymentRollingDefaults)
	case "apps/DaemonSet":
		daemonSetDefaults.drop(spec, "")
		dropStrategy(spec, "updateStrategy", daemonSetRollingDefaults)
	case "apps/StatefulSet":
		statefulSetDefaults.drop(spec, "")
		claimRetentionDefaults.drop(spec, "persistentVolumeClaimRetentionPolicy")
		volumeModeDefault.drop(spec, "volumeClaimTemplates.spec")
		dropEmpty(spec, "persistentVolumeClaimRetentionPolicy")
		dropStrategy(spec, "updateStrategy", statefulSetRollingDefaults)
	case "batch/Job":
		dropJobDefaults(spec)
	case "batch/CronJob":
		cronJobDefaults.drop(spec, "")
	case "networking.k8s.io/NetworkPolicy":
		protocolDefault.drop(spec, "ingress.ports")
		protocolDefault.drop(spec, "egress.ports")
	case "storage.k8s.io/StorageClass":
		storageClassDefaults.drop(obj, "")
	case "scheduling.k8s.io/PriorityClass":
		priorityClassDefaults.drop(obj, "")
	case "apiextensions.k8s.io/CustomResourceDefinition":
		defaults{"strategy": "None"}.drop(spec, "conversion")
		dropEmpty(spec, "conversion")
	case "admissionregistration.k8s.io/ValidatingWebhookConfiguration",
		"admissionregistration.k8s.io/MutatingWebhookConfiguration":
		webhookDefaults.drop(obj, "webhooks")
		mutatingWebhookDefaults.drop(obj, "webhooks")
		defaults{"scope": "*"}.drop(obj, "webhooks.rules")
		defaults{"port": int64(443)}.drop(obj, "webhooks.clientConfig.service")
		visit(obj, "webhooks", func(hook Map) { dropEmpty(hook, "namespaceSelector", "objectSelector") })
	}
}

func dropServiceDefaults(spec Map) {
	defaults{
		"type":                          "ClusterIP",
		"sessionAffinity":               "None",
		"externalTrafficPolicy":         "Cluster",
		"internalTrafficPolicy":         "Cluster",
		"allocateLoadBalancerNodePorts": true,
	}.drop(spec, "")
	visit(spec, "ports", func(port Map) {
		defaults{"protocol": "TCP", "targetPort": asScalar(port["port"])}.drop(port, "")
	})
	clientIPDefaults.drop(spec, "sessionAffinityConfig.clientIP")
	dropEmpty(mapAt(spec, "sessionAffinityConfig"), "clientIP")
	dropEmpty(spec, "sessionAffinityConfig")
}

// dropStrategy removes the defaults of the update strategy under a key, given those of its rollingUpdate.
func dropStrategy(spec Map, key string, rolling defaults) {
	strategy := mapAt(spec, key)
	rolling.drop(strategy, "rollingUpdate")
	dropEmpty(strategy, "rollingUpdate")
	// Without a type, older servers reset rollingUpdate.
	if strategy["rollingUpdate"] == nil {
		defaults{"type": "RollingUpdate"}.drop(strategy, "")
	}
	dropEmpty(spec, key)
}

// jobDefaultsFor returns the defaults of a Job but for its completions and its parallelism.
func jobDefaultsFor(spec Map) defaults {
	jobDefaults := defaults{
		"backoffLimit":         int64(6),
		"completionMode":       "NonIndexed",
		"suspend":              false,
		"manualSelector":       false,
		"podReplacementPolicy": "TerminatingOrFailed",
	}
	if spec["backoffLimitPerIndex"] != nil {
		jobDefaults["backoffLimit"] = int64(1<<31 - 1)
	}
	if spec["podFailurePolicy"] != nil {
		jobDefaults["podReplacementPolicy"] = "Failed"
	}
	return jobDefaults
}

func dropJobDefaults(spec Map) {
	jobDefaults := jobDefaultsFor(spec)
	// A Job that has parallelism but no completions is a work queue, and the server gives it no default completions.
	if spec["completions"] != nil {
		jobDefaults["parallelism"] = int64(1)
		if spec["parallelism"] == nil || spec["parallelism"] == int64(1) {
			jobDefaults["completions"] = int64(1)
		}
	}
	jobDefaults.drop(spec, "")
}

func dropPodDefaults(pod Map) {
	podDefaults.drop(pod, "")
	defaults{"serviceAccount": stringAt(pod, "serviceAccountName")}.drop(pod, "")
	dropEmpty(pod, "securityContext")
	visit(pod, "containers", dropContainerDefaults)
	visit(pod, "initContainers", dropContainerDefaults)
	visit(pod, "volumes", func(volume Map) {
		for _, source := range []string{"configMap", "secret", "projected", "downwardAPI"} {
			fileModeDefault.drop(volume, source)
		}
		defaults{"type": ""}.drop(volume, "hostPath")
		defaults{"apiVersion": "v1"}.drop(volume, "downwardAPI.items.fieldRef")
		defaults{"apiVersion": "v1"}.drop(volume, "projected.sources.downwardAPI.items.fieldRef")
		defaults{"divisor": "0"}.drop(volume, "downwardAPI.items.resourceFieldRef")
		tokenDefaults.drop(volume, "projected.sources.serviceAccountToken")
		volumeModeDefault.drop(volume, "ephemeral.volumeClaimTemplate.spec")
		visit(volume, "ephemeral.volumeClaimTemplate", cleanTemplate)
	})
}

func dropContainerDefaults(container Map) {
	containerDefaults.drop(container, "")
	defaults{"imagePullPolicy": defaultPullPolicy(stringAt(container, "image"))}.drop(container, "")
	dropEmpty(container, "resources")
	protocolDefault.drop(container, "ports")
	defaults{"apiVersion": "v1"}.drop(container, "env.valueFrom.fieldRef")
	defaults{"divisor": "0"}.drop(container, "env.valueFrom.resourceFieldRef")
	for _, probe := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		probeDefaults.drop(container, probe)
		defaults{"scheme": "HTTP"}.drop(container, probe+".httpGet")
		defaults{"service": ""}.drop(container, probe+".grpc")
	}
	defaults{"scheme": "HTTP"}.drop(container, "lifecycle.postStart.httpGet")
	defaults{"scheme": "HTTP"}.drop(container, "lifecycle.preStop.httpGet")
}

// imagePattern matches a valid image name that has no tag or the tag "latest", and no digest.
var imagePattern = regexp.MustCompile(`^([a-z0-9.-]+(:\d+)?/)?[a-z0-9]+((\.|__?|-+|/)[a-z0-9]+)*(:latest)?$`)

// defaultPullPolicy returns the policy that the server gives an image. For a name that the server may fail to parse it
// returns "", so that any stated policy is kept.
func defaultPullPolicy(image string) string {
	name, _, hasDigest := strings.Cut(image, "@")
	// A colon before the last slash belongs to the registry's port.
	lastSegment := name[strings.LastIndex(name, "/")+1:]
	_, tag, hasTag := strings.Cut(lastSegment, ":")
	if tag != "latest" && (hasTag || hasDigest) {
		return "IfNotPresent"
	}
	if !imagePattern.MatchString(name) {
		return ""
	}
	return "Always"
}
