package policy

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

const (
	// newestKnownMinor is the release of k8s.io/api.
	newestKnownMinor = 37
	// oldestRemovalMinor is the first release that removed a beta version.
	oldestRemovalMinor = 16
)

// removal says that Kubernetes 1.minor is the first release that does not serve a type.
type removal struct {
	minor int
	// replacement is empty if there is none, or if Kubernetes names none.
	replacement schema.GroupVersionKind
}

// removalOf returns when a type is removed, or is planned to be. Kubernetes generates these methods for each alpha and
// beta type, and its API server stops serving the type by them.
func removalOf(kind schema.GroupVersionKind) (removal, bool) {
	typed, _ := scheme.Scheme.New(kind)
	removed, isStated := typed.(interface{ APILifecycleRemoved() (major, minor int) })
	if !isStated {
		return olderRemovalOf(kind)
	}
	var r removal
	_, r.minor = removed.APILifecycleRemoved()
	if replaced, ok := typed.(interface {
		APILifecycleReplacement() schema.GroupVersionKind
	}); ok {
		r.replacement = replaced.APILifecycleReplacement()
	} else if stable := kind.GroupKind().WithVersion("v1"); scheme.Scheme.Recognizes(stable) {
		r.replacement = stable
	}
	return r, true
}

// olderRemovalOf has the types that client-go lacks, or for which it states no lifecycle.
func olderRemovalOf(kind schema.GroupVersionKind) (removal, bool) {
	stable := kind.GroupKind().WithVersion("v1")
	switch kind.GroupVersion().String() {
	case "extensions/v1beta1":
		return removal{16, schema.GroupVersionKind{Group: "policy", Version: "v1beta1", Kind: kind.Kind}},
			kind.Kind == "PodSecurityPolicy"
	case "auditregistration.k8s.io/v1alpha1":
		return removal{minor: 19}, true
	case "settings.k8s.io/v1alpha1":
		return removal{minor: 20}, true
	case "batch/v2alpha1", "discovery.k8s.io/v1alpha1":
		return removal{21, stable}, true
	case "apiextensions.k8s.io/v1beta1", "apiregistration.k8s.io/v1beta1":
		return removal{22, stable}, true
	case "rbac.authorization.k8s.io/v1alpha1":
		return removal{23, stable}, true
	case "scheduling.k8s.io/v1alpha1":
		return removal{23, stable}, kind.Kind == "PriorityClass"
	case "node.k8s.io/v1alpha1":
		return removal{24, stable}, true
	case "policy/v1beta1":
		return removal{minor: 25}, kind.Kind == "PodSecurityPolicy"
	case "autoscaling/v2beta1":
		return removal{25, kind.GroupKind().WithVersion("v2")}, true
	case "autoscaling/v2beta2":
		return removal{26, kind.GroupKind().WithVersion("v2")}, true
	}
	return removal{}, false
}

// isRemovedGroup reports whether a group was built in, and has no version left.
func isRemovedGroup(group string) bool {
	return group == "auditregistration.k8s.io" || group == "settings.k8s.io"
}
