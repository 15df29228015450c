package rules

import (
	"cmp"
	"slices"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// StatedNamespaces returns each sourceNamespace of some rules once.
func StatedNamespaces(watchRules []api.WatchRule) []string {
	var names []string
	for _, rule := range watchRules {
		for _, item := range rule.Spec.Rules {
			names = append(names, cmp.Or(item.SourceNamespace, rule.Namespace))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// SoleNamespace returns the namespace in which checks judge the documents that state none, if a target's rules name
// one namespace and nothing else. With a ClusterWatchRule, such a document may be of a cluster-scoped custom type.
func SoleNamespace(watchRules []api.WatchRule, clusterRules []api.ClusterWatchRule) string {
	stated := StatedNamespaces(watchRules)
	if len(stated) != 1 || stated[0] == AllNamespaces || len(clusterRules) > 0 {
		return ""
	}
	return stated[0]
}
