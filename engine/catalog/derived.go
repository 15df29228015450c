package catalog

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

const derivedGroup = "backflow.dev"

// HelmRelease returns the type of a Helm release's document. No cluster serves it. Backflow derives its objects from
// Helm's Secrets.
func HelmRelease() Type {
	return Type{derivedGroup, "v1alpha1", "helmreleases", "HelmRelease", true}
}

// HelmReleaseRecord returns the type of the document that keeps a release's record. It is mirrored together with
// HelmRelease, and no rule names it.
func HelmReleaseRecord() Type {
	return Type{derivedGroup, "v1alpha1", "helmreleaserecords", "HelmReleaseRecord", true}
}

// Secret returns the type of Secrets.
func Secret() Type { return Type{Version: "v1", Resource: "secrets", Kind: "Secret", Namespaced: true} }

// IsDerived reports whether a kind is that of HelmRelease or HelmReleaseRecord.
func IsDerived(kind schema.GroupKind) bool {
	return kind == HelmRelease().GroupKind() || kind == HelmReleaseRecord().GroupKind()
}

// namesHelmReleases reports whether one of a query's resource names selects HelmRelease. That takes the group to be
// spelled out, because Flux has a resource of the same name.
func (q Query) namesHelmReleases(name string) bool {
	t := HelmRelease()
	if !q.Namespaced {
		return false
	}
	if name == t.QualifiedName() {
		return true
	}
	return name == t.Resource && slices.Contains(q.Groups, t.Group) && allows(q.Versions, t.Version)
}

// MeansHelmRelease reports whether a name that fits none of a cluster's types is one of the derived types. It takes the
// name as Discovery.FindWatchable does.
func MeansHelmRelease(name string) bool {
	name = strings.TrimPrefix(strings.ToLower(name), derivedGroup+"/")
	return Refers(name, HelmRelease().GroupKind()) || Refers(name, HelmReleaseRecord().GroupKind())
}
