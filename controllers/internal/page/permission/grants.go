package permission

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/access"
)

// Grant is all that one hub namespace has been granted of one cluster.
type Grant struct {
	Namespace, Cluster string
	// Sources are the source namespaces, sorted.
	Sources []string
	// Incomplete is true if a selector may give more, and the labels of the cluster's Namespaces are not known.
	Incomplete bool
}

// Namespaces has the labels of Namespaces, by name.
type Namespaces map[string]labels.Set

// GrantsOf returns what a cluster grants to each of the hub's namespaces. The source's are nil if they are not known.
// As for a mirror, a malformed grant gives nothing.
func GrantsOf(cluster *api.ClusterProvider, hub, source Namespaces) []Grant {
	var grants []Grant
	for _, namespace := range granteesOf(cluster.Spec, hub) {
		decision, err := access.Decide(cluster.Spec, namespace, hub[namespace])
		if err != nil || decision.Level != access.Granted {
			continue
		}
		grants = append(grants, Grant{
			Namespace:  namespace,
			Cluster:    cluster.Name,
			Sources:    matching(decision.Sources, source),
			Incomplete: decision.Sources.HasSelector() && source == nil,
		})
	}
	return grants
}

// granteesOf spares most of a hub's namespaces the cost of access.Decide.
func granteesOf(spec api.ClusterProviderSpec, hub Namespaces) []string {
	var names []string
	for _, grant := range spec.GetGrants() {
		if grantees, err := access.NewMatcher(&grant.Namespaces); err == nil {
			names = append(names, matching(grantees, hub)...)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		_, exists := hub[name]
		return !exists
	})
}

// matching returns the namespaces that a matcher names, and those of the known ones that it selects.
func matching(matcher access.Matcher, known Namespaces) []string {
	names := slices.Clone(matcher.Names())
	if matcher.HasSelector() {
		for name, set := range known {
			if matcher.Matches(name, set) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// SourceSelectors are the matchers of a cluster's grants that select source namespaces by label.
type SourceSelectors []access.Matcher

// SourceSelectorsOf returns none for a cluster whose grants need no labels from it.
func SourceSelectorsOf(spec api.ClusterProviderSpec) SourceSelectors {
	var selectors SourceSelectors
	for _, grant := range spec.GetGrants() {
		if sources, err := access.NewMatcher(&grant.SourceNamespaces); err == nil && sources.HasSelector() {
			selectors = append(selectors, sources)
		}
	}
	return selectors
}

// Keep drops the namespaces that none of the selectors matches.
func (s SourceSelectors) Keep(source Namespaces) {
	maps.DeleteFunc(source, func(name string, set labels.Set) bool {
		return !slices.ContainsFunc(s, func(matcher access.Matcher) bool { return matcher.Matches(name, set) })
	})
}
