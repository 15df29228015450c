package catalog

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Refers reports whether a type's name as kubectl takes it (deploy, deployments,
// Deployment.apps) means a kind. It asks no cluster; aliases are the further names that one gave.
func Refers(name string, kind schema.GroupKind, aliases ...string) bool {
	name, group, qualified := strings.Cut(strings.ToLower(name), ".")
	if _, unversioned, _ := strings.Cut(group, "."); qualified && group != kind.Group && unversioned != kind.Group {
		return false
	}
	plural, singular := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	return slices.Contains(aliases, name) || name == shortNames[kind.String()] ||
		slices.Contains([]string{singular.Resource, plural.Resource, singular.Resource + "s", singular.Resource + "es"}, name)
}

// shortNames are kube-apiserver's.
var shortNames = map[string]string{
	"ConfigMap": "cm", "Endpoints": "ep", "Event": "ev", "LimitRange": "limits", "Namespace": "ns", "Node": "no",
	"PersistentVolume": "pv", "PersistentVolumeClaim": "pvc", "Pod": "po", "ReplicationController": "rc",
	"ResourceQuota": "quota", "Service": "svc", "ServiceAccount": "sa",
	"DaemonSet.apps": "ds", "Deployment.apps": "deploy", "ReplicaSet.apps": "rs", "StatefulSet.apps": "sts",
	"CustomResourceDefinition.apiextensions.k8s.io": "crd", "HorizontalPodAutoscaler.autoscaling": "hpa", "CronJob.batch": "cj",
	"CertificateSigningRequest.certificates.k8s.io": "csr", "Ingress.networking.k8s.io": "ing", "NetworkPolicy.networking.k8s.io": "netpol",
	"PodDisruptionBudget.policy": "pdb", "PriorityClass.scheduling.k8s.io": "pc", "StorageClass.storage.k8s.io": "sc",
	"VolumeAttributesClass.storage.k8s.io": "vac",
}
