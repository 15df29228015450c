package manifest

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// fill adds the defaults to each map at path.
func (d defaults) fill(obj Map, path string) {
	visit(obj, path, func(m Map) {
		for key, value := range d {
			if m[key] == nil && value != nil {
				m[key] = runtime.DeepCopyJSONValue(value)
			}
		}
	})
}

// fillWritten adds the defaults that a new file states, since people expect to
// read them, so that a file which leaves them out compares equal.
func fillWritten(group, kind string, obj Map) {
	meta, spec := child(obj, "metadata"), child(obj, "spec")
	templateLabels := child(spec, "template", "metadata")["labels"]
	if path := podTemplatePath(group, kind); path != "" {
		visit(obj, path+".spec", fillPod)
	}
	switch group + "/" + kind {
	case "/Pod":
		visit(obj, "spec", fillPod)
		visit(spec, "containers.resources", func(resources Map) {
			defaults{"requests": resources["limits"]}.fill(resources, "")
			defaults(child(resources, "limits")).fill(resources, "requests")
		})
	case "apps/Deployment", "apps/StatefulSet", "apps/ReplicaSet":
		defaults{"replicas": int64(1)}.fill(spec, "")
	case "/ReplicationController":
		defaults{"replicas": int64(1), "selector": templateLabels}.fill(spec, "")
		defaults{"labels": templateLabels}.fill(meta, "")
	case "batch/Job":
		defaults{"labels": templateLabels}.fill(meta, "")
	case "/Secret":
		defaults{"type": "Opaque"}.fill(obj, "")
	case "/PersistentVolume":
		defaults{"persistentVolumeReclaimPolicy": "Retain"}.fill(spec, "")
	case "/Endpoints":
		defaults{"protocol": "TCP"}.fill(obj, "subsets.ports")
	case "/LimitRange":
		visit(spec, "limits", fillLimits)
	case "rbac.authorization.k8s.io/RoleBinding", "rbac.authorization.k8s.io/ClusterRoleBinding":
		defaults{"apiGroup": group}.fill(obj, "roleRef")
		visit(obj, "subjects", func(subject Map) {
			if subject["kind"] != "ServiceAccount" {
				defaults{"apiGroup": group}.fill(subject, "")
			}
		})
	case "networking.k8s.io/NetworkPolicy":
		types := []any{"Ingress"}
		if len(items(spec, "egress")) > 0 {
			types = append(types, "Egress")
		}
		defaults{"policyTypes": types}.fill(spec, "")
	case "networking.k8s.io/IngressClass":
		defaults{"scope": "Cluster"}.fill(spec, "parameters")
	case "autoscaling/HorizontalPodAutoscaler":
		fillAutoscaler(spec)
	case "storage.k8s.io/CSIDriver":
		defaults{"attachRequired": true, "podInfoOnMount": false, "storageCapacity": false, "requiresRepublish": false, "seLinuxMount": false,
			"preventPodSchedulingIfMissing": false, "fsGroupPolicy": "ReadWriteOnceWithFSType", "volumeLifecycleModes": []any{"Persistent"}}.fill(spec, "")
	case "apiextensions.k8s.io/CustomResourceDefinition":
		named := text(child(spec, "names"), "kind")
		defaults{"singular": strings.ToLower(named), "listKind": named + "List"}.fill(spec, "names")
		defaults{"preserveUnknownFields": false}.fill(spec, "")
		defaults{"port": int64(443)}.fill(spec, "conversion.webhook.clientConfig.service")
	case "admissionregistration.k8s.io/ValidatingWebhookConfiguration", "admissionregistration.k8s.io/MutatingWebhookConfiguration":
		defaults{"failurePolicy": "Fail"}.fill(obj, "webhooks")
	case "admissionregistration.k8s.io/ValidatingAdmissionPolicy", "admissionregistration.k8s.io/MutatingAdmissionPolicy":
		defaults{"failurePolicy": "Fail"}.fill(spec, "")
		visit(spec, "matchConstraints", fillMatch)
	case "admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding", "admissionregistration.k8s.io/MutatingAdmissionPolicyBinding":
		visit(spec, "matchResources", fillMatch)
	}
}

func fillPod(pod Map) {
	for _, list := range []string{"containers.", "initContainers."} {
		for _, action := range []string{"livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop"} {
			defaults{"path": "/"}.fill(pod, list+action+".httpGet")
		}
	}
	visit(pod, "volumes", func(volume Map) {
		if len(volume) == 1 {
			volume["emptyDir"] = Map{}
		}
		defaults{"pullPolicy": pullPolicy(text(child(volume, "image"), "reference"))}.fill(volume, "image")
		defaults{"iscsiInterface": "default"}.fill(volume, "iscsi")
	})
}

func fillMatch(match Map) {
	defaults{"matchPolicy": "Equivalent", "namespaceSelector": Map{}, "objectSelector": Map{}}.fill(match, "")
	defaults{"scope": "*"}.fill(match, "resourceRules")
	defaults{"scope": "*"}.fill(match, "excludeResourceRules")
}

func fillLimits(limit Map) {
	if limit["type"] != "Container" {
		return
	}
	defaults{"default": Map{}, "defaultRequest": Map{}}.fill(limit, "")
	defaults(child(limit, "max")).fill(limit, "default")
	defaults(child(limit, "default")).fill(limit, "defaultRequest")
	defaults(child(limit, "min")).fill(limit, "defaultRequest")
}

func fillAutoscaler(spec Map) {
	policy := func(kind string, value int64) any {
		return Map{"type": kind, "value": value, "periodSeconds": int64(15)}
	}
	cpu := Map{"name": "cpu", "target": Map{"type": "Utilization", "averageUtilization": int64(80)}}
	defaults{"minReplicas": int64(1), "metrics": []any{Map{"type": "Resource", "resource": cpu}}}.fill(spec, "")
	defaults{"scaleUp": Map{}, "scaleDown": Map{}}.fill(spec, "behavior")
	defaults{"stabilizationWindowSeconds": int64(0), "selectPolicy": "Max", "policies": []any{policy("Pods", 4), policy("Percent", 100)}}.fill(spec, "behavior.scaleUp")
	defaults{"selectPolicy": "Max", "policies": []any{policy("Percent", 100)}}.fill(spec, "behavior.scaleDown")
}
