package policy

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/policy/admissionpolicy"
)

// requestsFor adds to an object what an API server knows of its type and its namespace. There is one request for each
// plural that its kind may have.
func (a *admission) requestsFor(o *Object, folder withBundled) (requests []*admissionpolicy.Request) {
	kind := objects.KindOf(o.ID)
	r := &admissionpolicy.Request{
		Type:      catalog.Type{Group: kind.Group, Version: o.ID.Version, Kind: kind.Kind},
		Namespace: o.ID.Namespace,
		Name:      o.ID.Name,
		Object:    documentOf(o, folder),
		NamespaceObject: sync.OnceValue(func() admissionpolicy.Document {
			// A Namespace beside a policy is there to hold params, and lacks the labels of the cluster's.
			namespace, presence := folder.Folder.Get(manifest.ID{Kind: "Namespace", Name: o.ID.Namespace})
			if presence == Found {
				return documentOf(namespace, folder)
			}
			return admissionpolicy.Document{}
		}),
	}
	addDefaultClass(o.ID, r.Object.Value, folder)
	namespaced, isKnown := isNamespaced(kind, folder)
	if r.Type.Namespaced = namespaced || !isKnown && o.ID.Namespace != ""; !r.Type.Namespaced {
		r.Namespace = ""
	}
	named := a.named[kind.Group].with(a.named["*"])
	if r.Type.Resource = builtInResource(kind); r.Type.Resource != "" {
		r.OtherVersions = slices.DeleteFunc(named.versions, func(v string) bool {
			return !mayBeServed(kind.WithVersion(v))
		})
		return append(requests, r)
	}
	if crd := folder.CRD(kind); crd != nil {
		describeByCRD(r, mapAt(crd.Written(), "spec"))
		return append(requests, r)
	}
	for _, plural := range possiblePlurals(kind, named.resources) {
		guessed := *r
		guessed.Type.Resource, guessed.OtherVersions = plural, named.versions
		requests = append(requests, &guessed)
	}
	return requests
}

func describeByCRD(r *admissionpolicy.Request, spec manifest.Map) {
	r.Type.Resource = stringAt(mapAt(spec, "names"), "plural")
	r.SameInAllVersions = stringAt(mapAt(spec, "conversion"), "strategy") != "Webhook"
	for _, version := range mapsAt(spec, "versions") {
		if version["served"] == true {
			r.OtherVersions = append(r.OtherVersions, stringAt(version, "name"))
		}
	}
}

func isBuiltInGroup(group string) bool { return !manifest.IsCustom(&catalog.Type{Group: group}) }

// builtInResource returns "" for a custom kind. Built-in plurals are regular.
func builtInResource(kind schema.GroupKind) string {
	if !isBuiltInGroup(kind.Group) {
		return ""
	}
	return regularPlural(kind)
}

// isNamespaced does not know the scope of a custom kind whose CustomResourceDefinition the folder lacks.
func isNamespaced(kind schema.GroupKind, folder Folder) (namespaced, isKnown bool) {
	if isBuiltInGroup(kind.Group) {
		return !manifest.IsBuiltInClusterScoped(manifest.ID{Group: kind.Group, Kind: kind.Kind}), true
	}
	crd := folder.CRD(kind)
	return crd != nil && stringAt(mapAt(crd.Written(), "spec"), "scope") == "Namespaced", crd != nil
}

// mayBeServed reports whether the newest release that Backflow knows has a built-in type.
func mayBeServed(kind schema.GroupVersionKind) bool {
	removed, isRemoved := removalOf(kind)
	return scheme.Scheme.Recognizes(kind) && (!isRemoved || removed.minor > newestKnownMinor)
}

// ruleNames are the names in some rules, without wildcards and subresources.
type ruleNames struct{ resources, versions []string }

// with returns new slices.
func (n ruleNames) with(other ruleNames) ruleNames {
	union := func(a, b []string) []string {
		names := slices.Concat(a, b)
		slices.Sort(names)
		return slices.DeleteFunc(slices.Compact(names), func(n string) bool { return strings.ContainsAny(n, "*/") })
	}
	return ruleNames{union(n.resources, other.resources), union(n.versions, other.versions)}
}

func namesInRules(policies []*admissionpolicy.Policy) map[string]ruleNames {
	named := map[string]ruleNames{}
	for _, p := range policies {
		for _, rule := range p.Rules() {
			var resources []string
			for _, resource := range rule.Resources {
				// "pods/*" also matches the Pod itself.
				resources = append(resources, strings.TrimSuffix(resource, "/*"))
			}
			for _, group := range rule.APIGroups {
				named[group] = named[group].with(ruleNames{resources, rule.APIVersions})
			}
		}
	}
	return named
}
