package policy

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// This file knows what a cluster has although a mirror leaves it out.

func isInEveryCluster(id manifest.ID) bool {
	switch id.Kind {
	case "ServiceAccount":
		return id.Name == "default"
	case "ConfigMap":
		return id.Name == "kube-root-ca.crt"
	case "Service":
		return id.Namespace == "default" && id.Name == "kubernetes"
	case "ClusterRole":
		return slices.Contains([]string{"cluster-admin", "admin", "edit", "view"}, id.Name)
	}
	return false
}

// isLikelyBuiltIn reports whether a name is one that Kubernetes or a distribution keeps for its own objects.
func isLikelyBuiltIn(id manifest.ID) bool {
	switch id.Kind {
	case "ClusterRole":
		return strings.HasPrefix(id.Name, "system:")
	case "Role":
		return strings.HasPrefix(id.Namespace, "kube-") &&
			(strings.HasPrefix(id.Name, "system:") || id.Name == "extension-apiserver-authentication-reader")
	case "ConfigMap":
		if id.Namespace == "kube-system" && id.Name == "extension-apiserver-authentication" {
			return true
		}
	}
	return manifest.IsLeftOutByName(id)
}

// secretMakers are the well-known kinds whose controller makes and owns a Secret.
var secretMakers = []schema.GroupKind{
	{Group: "cert-manager.io", Kind: "Certificate"},
	{Group: "external-secrets.io", Kind: "ExternalSecret"},
	{Group: "bitnami.com", Kind: "SealedSecret"},
	{Group: "secrets.hashicorp.com", Kind: "VaultStaticSecret"},
}

// secretOf returns the name of the Secret that one of the secretMakers asks for.
func secretOf(maker *Object) string {
	switch spec := mapAt(maker.Written(), "spec"); maker.ID.Kind {
	case "Certificate":
		return stringAt(spec, "secretName")
	case "ExternalSecret":
		return cmp.Or(stringAt(mapAt(spec, "target"), "name"), maker.ID.Name)
	case "VaultStaticSecret":
		return stringAt(mapAt(spec, "destination"), "name")
	}
	return maker.ID.Name
}

// isMadeByController reports whether the folder asks a controller for a Secret.
func isMadeByController(folder Folder, referrer *Object, id manifest.ID) bool {
	if id.Kind != "Secret" {
		return false
	}
	annotations := mapAt(referrer.Written(), "metadata", "annotations")
	asksForCertificate := annotations["cert-manager.io/issuer"] != nil ||
		annotations["cert-manager.io/cluster-issuer"] != nil || annotations["kubernetes.io/tls-acme"] == "true"
	if referrer.ID.Kind == "Ingress" && asksForCertificate {
		return true
	}
	for _, kind := range secretMakers {
		makers, _ := folder.List(kind, id.Namespace)
		if slices.ContainsFunc(makers, func(o *Object) bool { return secretOf(o) == id.Name }) {
			return true
		}
	}
	return false
}

// isKeyOfController reports whether a controller adds a key that cleaning removes.
func isKeyOfController(o *Object, key string) bool {
	isToken := o.ID.Kind == "Secret" && o.Written()["type"] == "kubernetes.io/service-account-token"
	return isToken && (key == "token" || key == "ca.crt" || key == "namespace")
}
