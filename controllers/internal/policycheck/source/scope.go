package source

import (
	"slices"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/rules"
)

// Target is what decides which objects a GitTarget mirrors. Nothing in it may be changed.
type Target struct {
	types.NamespacedName
	// Cluster is the name of its ClusterProvider.
	Cluster      string
	Policy       rules.Policy
	WatchRules   []api.WatchRule
	ClusterRules []api.ClusterWatchRule
	// Withheld are the sensitive types, if the target has no encryption.
	Withheld catalog.Names
	// IsStopped is true if the target does not read its cluster now. Nothing is then asked on its behalf.
	IsStopped bool
}

// scope is the types and namespaces that a target mirrors.
type scope struct {
	rules    []watch.Rule
	withheld catalog.Names
	// needsLabels is true if a rule depends on the labels of the source's Namespaces. If those are not known,
	// isIncomplete is true too, and the rule is missing.
	needsLabels, isIncomplete bool
}

// newScope takes the labels of the source's Namespaces, which are nil if they are not known.
func newScope(target Target, namespaces map[string]manifest.Labels) scope {
	compiled := rules.Compile(rules.Target{
		NamespacedName: target.NamespacedName, Cluster: target.Cluster, Policy: target.Policy,
		Namespaces: func() (map[string]manifest.Labels, error) {
			if namespaces == nil {
				return nil, watch.ErrNotListed
			}
			return namespaces, nil
		},
	}, target.WatchRules, target.ClusterRules)
	return scope{
		rules: compiled.Rules, withheld: target.Withheld,
		needsLabels: compiled.NeedsLabels, isIncomplete: compiled.NeedsLabels && namespaces == nil,
	}
}

// has reports whether a rule selects any objects of a kind in a namespace, which is empty for a cluster-scoped kind.
func (s scope) has(kind schema.GroupKind, namespace string) bool {
	return len(s.rulesFor(kind, namespace)) > 0
}

func (s scope) rulesFor(kind schema.GroupKind, namespace string) []watch.Rule {
	if s.withheld.HasKind(kind) {
		return nil
	}
	plural, _ := apimeta.UnsafeGuessKindToResource(kind.WithVersion(""))
	selected := catalog.Type{Group: kind.Group, Kind: kind.Kind, Resource: plural.Resource, Namespaced: namespace != ""}
	return slices.DeleteFunc(slices.Clone(s.rules), func(rule watch.Rule) bool {
		rule.Query.Versions = nil
		return namespace != "" && !slices.Contains(rule.Namespaces, namespace) || !rule.Query.Selects(selected)
	})
}

// mayAsk reports whether the target may learn from its cluster about an object. As with Kubernetes' own role view,
// whoever reads in a namespace may read the Namespace.
func (s scope) mayAsk(id manifest.ID) bool {
	kind := schema.GroupKind{Group: id.Group, Kind: id.Kind}
	// For a namespaced kind, a request with no namespace would search them all.
	if _, isKnown := resourceOf(kind); !isKnown || manifest.IsBuiltInClusterScoped(id) != (id.Namespace == "") {
		return false
	}
	if id.Namespace != "" {
		return s.has(kind, id.Namespace)
	}
	// The selector of a ClusterWatchRule is an administrator's, and may be there to keep the object from the target.
	selectsAll := func(rule watch.Rule) bool { return rule.Selector.Empty() }
	readsInIt := func(rule watch.Rule) bool { return slices.Contains(rule.Namespaces, id.Name) }
	return slices.ContainsFunc(s.rulesFor(kind, ""), selectsAll) ||
		id.Kind == namespaceKind && slices.ContainsFunc(s.rules, readsInIt)
}
