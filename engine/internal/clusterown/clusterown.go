// Package clusterown recognizes the objects that are right only in the cluster that they came from, and that a
// restore therefore leaves alone.
//
// It goes by names, labels and annotations, because a document in Git has nothing else. To add an installer, add a
// function to installers.go and to the list in MadeBy, and cases to TestMadeBy.
package clusterown

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// MadeBy returns who made an object for its one cluster, or "" for an object of the user's. The result completes
// "made by". The content is a document from Git, or a live object as the server sent it.
func MadeBy(id manifest.ID, content manifest.Map) string {
	o := newObject(id, content)
	if o.isForUsersToFill() {
		return ""
	}
	// The first match wins. Several installers use one name, so those that mark their objects come first.
	for _, maker := range []struct {
		name string
		made func(object) bool
	}{
		{"the install of Backflow's agent", madeForAgent},
		{"backflow join", madeByJoin},
		{"Backflow's agent or hub", madeForAuthors},
		{"EKS", madeByEKS},
		{"AKS", madeByAKS},
		{"GKE", madeByGKE},
		{"k3s or RKE2", madeByK3s},
		{"Cluster API", madeByClusterAPI},
		{"the cloud provider's add-on manager", madeByAddonManager},
		{"kubeadm", madeByKubeadm},
		{"the cluster's installer", madeByAnyInstaller},
		{"Kubernetes", madeByKubernetes},
	} {
		if maker.made(o) {
			return maker.name
		}
	}
	return ""
}

// HadFinished reports whether a Job or a Pod had run to its end. The content is a document as it is written, since
// cleaning removes what shows that, or a live object as the server sent it.
func HadFinished(id manifest.ID, content manifest.Map) bool {
	return manifest.HadFinished(id.Group, id.Kind, content)
}

const (
	system = "kube-system"
	rbac   = "rbac.authorization.k8s.io"
)

// object is what the decisions read of an object.
type object struct {
	manifest.ID
	content             manifest.Map
	labels, annotations map[string]string
	// managers is empty for a document from Git.
	managers []string
}

func newObject(id manifest.ID, content manifest.Map) object {
	u := unstructured.Unstructured{Object: content}
	o := object{ID: id, content: content, labels: u.GetLabels(), annotations: u.GetAnnotations()}
	entries, _, _ := unstructured.NestedFieldNoCopy(content, "metadata", "managedFields")
	list, _ := entries.([]any)
	for _, item := range list {
		entry, _ := item.(manifest.Map)
		if manager, ok := entry["manager"].(string); ok && entry["subresource"] == nil {
			o.managers = append(o.managers, manager)
		}
	}
	return o
}

// is reports whether the object has a kind, such as "apps/Deployment" or "/Secret", a namespace and one of the names.
func (o object) is(groupKind, namespace string, names ...string) bool {
	return o.isKind(groupKind) && o.Namespace == namespace && slices.Contains(names, o.Name)
}

func (o object) isKind(groupKinds ...string) bool {
	return slices.Contains(groupKinds, o.Group+"/"+o.Kind)
}

// isSystemWide reports whether the object is where installers put theirs: in kube-system, or in no namespace.
func (o object) isSystemWide() bool { return o.Namespace == system || o.Namespace == "" }

// isSystemRBAC reports whether the object is a role or a binding outside the users' namespaces.
func (o object) isSystemRBAC() bool {
	return o.Group == rbac && (o.isSystemWide() || o.Namespace == "kube-public")
}

func (o object) isWebhook(names ...string) bool {
	return o.Group == "admissionregistration.k8s.io" && slices.Contains(names, o.Name)
}

// home is the object's namespace. That of a Namespace is its name.
func (o object) home() string {
	if o.isKind("/Namespace") {
		return o.Name
	}
	return o.Namespace
}

func (o object) hasLabel(key string) bool {
	_, found := o.labels[key]
	return found
}

func (o object) isSecretOfType(secretType string) bool {
	return o.isKind("/Secret") && o.content["type"] == secretType
}

// isFromHelm reports whether a Helm release installed the object. The managed-by label does not show that, because
// installers render charts too.
func (o object) isFromHelm() bool { return o.annotations["meta.helm.sh/release-name"] != "" }

// isForUsersToFill reports whether a provider makes an object empty and under its own labels, for the user's settings.
func (o object) isForUsersToFill() bool { return o.is("/ConfigMap", system, "coredns-custom") }
