package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// Query selects types by name.
type Query struct {
	// Resources are plural names in any letter case, or "*".
	Resources []string
	// Groups may hold "*". Without any, a name must be in exactly one group.
	Groups []string
	// Versions may hold "*". Without any, the preferred version is taken.
	Versions []string
	// Exclude is what "*" leaves out, besides run-time types.
	Exclude Names
	// Namespaced says which of the two scopes is wanted.
	Namespaced bool
}

// Names is a list of types, each as resource or group/resource.
type Names []string

// Has reports whether t is in the list.
func (n Names) Has(t Type) bool {
	return slices.ContainsFunc(n, func(name string) bool {
		group, resource, qualified := strings.Cut(name, "/")
		if !qualified {
			return strings.EqualFold(name, t.Resource)
		}
		return strings.EqualFold(resource, t.Resource) && strings.EqualFold(group, t.Group)
	})
}

// Match is a type that a query selects.
type Match struct {
	Type Type
	// Named is false where only "*" selects the type.
	Named bool
	// Rank orders the versions of one resource; the lowest is the most preferred.
	Rank int
}

// Resolve returns the types that q selects, and what is wrong with each name
// that selects none.
func (r *Registry) Resolve(q Query) (matches []Match, problems []string) {
	for _, name := range q.Resources {
		name = strings.ToLower(strings.TrimSpace(name))
		found := r.find(q, name, q.Namespaced)
		groups := groupsOf(found)
		switch {
		case name == "*":
			matches = append(matches, found...)
		case len(found) == 0:
			problems = append(problems, r.explain(q, name))
		case len(q.Groups) == 0 && len(groups) > 1:
			problems = append(problems, fmt.Sprintf("%q is served by the groups %q; set apiGroups", name, groups))
		default:
			matches = append(matches, found...)
		}
	}
	return matches, problems
}

func (r *Registry) find(q Query, name string, namespaced bool) []Match {
	var found []Match
	for rank, t := range r.types {
		selected := t.Resource == name || name == "*" && !IsRuntime(t) && !q.Exclude.Has(t)
		if !selected || t.Namespaced != namespaced || !admits(q.Groups, t.Group) || !admits(q.Versions, t.Version) {
			continue
		}
		if len(q.Versions) == 0 && rank > 0 && r.types[rank-1].Group == t.Group && r.types[rank-1].Resource == t.Resource {
			continue
		}
		found = append(found, Match{Type: t, Named: name != "*", Rank: rank})
	}
	return found
}

func (r *Registry) explain(q Query, name string) string {
	if len(r.find(q, name, !q.Namespaced)) > 0 {
		if q.Namespaced {
			return fmt.Sprintf("%q is cluster-scoped; select it with a ClusterWatchRule", name)
		}
		return fmt.Sprintf("%q is namespaced; select it with a WatchRule", name)
	}
	var near []string
	for _, t := range r.types {
		if t.Resource == name || strings.EqualFold(t.Kind, name) || t.Resource+"."+t.Group == name {
			near = append(near, t.String())
		}
	}
	if len(near) > 0 {
		return fmt.Sprintf("%q is not served as written; set apiGroups, apiVersions and resources to match %s", name, strings.Join(near, " or "))
	}
	return fmt.Sprintf("%q is not served with list and watch; use the plural name from kubectl api-resources, or install its CRD", name)
}

func admits(allowed []string, value string) bool {
	return len(allowed) == 0 || slices.Contains(allowed, "*") || slices.Contains(allowed, value)
}

func groupsOf(matches []Match) []string {
	var groups []string
	for _, m := range matches {
		groups = append(groups, m.Type.Group)
	}
	return slices.Compact(groups)
}
