package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// Query selects types by name.
type Query struct {
	// Resources are plural names in any letter case, or "*". HelmRelease's qualified name selects that type, whatever
	// the groups and versions are.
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

// Selects reports whether q would select a type if the cluster served it.
func (q Query) Selects(t Type) bool {
	registry := &Registry{}
	if !IsDerived(t.GroupKind()) {
		registry.types = []Type{t}
	}
	matches, _ := registry.Resolve(q)
	if t == HelmReleaseRecord() {
		t = HelmRelease()
	}
	return slices.ContainsFunc(matches, func(m Match) bool { return m.Type == t })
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
		if q.namesHelmReleases(name) {
			matches = append(matches, Match{Type: HelmRelease(), Named: true})
			continue
		}
		found := r.find(q, name)
		groups := groupsOf(found)
		switch {
		case name == "*":
			matches = append(matches, found...)
		case len(found) == 0:
			problems = append(problems, r.explainNoMatch(q, name))
		case len(q.Groups) == 0 && len(groups) > 1:
			problems = append(problems, fmt.Sprintf("%q is served by the groups %q; set apiGroups", name, groups))
		default:
			matches = append(matches, found...)
		}
	}
	return matches, problems
}

// find returns the types that one of a query's resource names selects.
func (r *Registry) find(q Query, name string) []Match {
	var found []Match
	for rank, t := range r.types {
		if !q.matches(name, t) {
			continue
		}
		preferred := rank == 0 || !r.types[rank-1].sameResource(t)
		if preferred || len(q.Versions) > 0 {
			found = append(found, Match{Type: t, Named: name != "*", Rank: rank})
		}
	}
	return found
}

func (q Query) matches(name string, t Type) bool {
	byWildcard := name == "*" && !IsRuntime(t) && !IsDerived(t.GroupKind()) && !q.Exclude.Has(t)
	if t.Resource != name && !byWildcard {
		return false
	}
	return t.Namespaced == q.Namespaced && allows(q.Groups, t.Group) && allows(q.Versions, t.Version)
}

// explainNoMatch says how to correct a name that selects nothing.
func (r *Registry) explainNoMatch(q Query, name string) string {
	otherScope := q
	otherScope.Namespaced = !q.Namespaced
	if len(r.find(otherScope, name)) > 0 || otherScope.namesHelmReleases(name) {
		if q.Namespaced {
			return fmt.Sprintf("%q is cluster-scoped; select it with a ClusterWatchRule", name)
		}
		return fmt.Sprintf("%q is namespaced; select it with a WatchRule", name)
	}
	var similar []string
	for _, t := range r.types {
		if t.Resource == name || strings.EqualFold(t.Kind, name) || t.Resource+"."+t.Group == name {
			similar = append(similar, t.String())
		}
	}
	if len(similar) > 0 {
		return fmt.Sprintf("%q is not served as written; set apiGroups, apiVersions and resources to match %s",
			name, strings.Join(similar, " or "))
	}
	if MeansHelmRelease(name) {
		return fmt.Sprintf("%q is not served; for Helm's releases with their records, name %s in a WatchRule",
			name, HelmRelease().QualifiedName())
	}
	return fmt.Sprintf("%q is not served with list and watch; "+
		"use the plural name from kubectl api-resources, or install its CRD", name)
}

func allows(allowed []string, value string) bool {
	return len(allowed) == 0 || slices.Contains(allowed, "*") || slices.Contains(allowed, value)
}

func groupsOf(matches []Match) []string {
	var groups []string
	for _, m := range matches {
		groups = append(groups, m.Type.Group)
	}
	return slices.Compact(groups)
}
