// Package clustermatch finds the clusters that a FleetMirror or a FleetRestore is about, and each one's folder.
package clustermatch

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
)

// Match returns, by name, the clusters that any item matches. An item that has a problem matches none.
func Match(
	items []fleetapi.ClusterMatch, clusters []api.ClusterProvider, groups []fleetapi.ClusterGroup,
) (map[string]*api.ClusterProvider, []status.Finding) {
	matched := map[string]*api.ClusterProvider{}
	var problems []status.Finding
	for i, item := range items {
		selector, problem := selectorOf(i, item, groups)
		if problem != nil {
			problems = append(problems, *problem)
			continue
		}
		for j := range clusters {
			cluster := &clusters[j]
			nameMatches := item.ClusterName == "" || item.ClusterName == cluster.Name
			if nameMatches && selector.Matches(labels.Set(cluster.Labels)) {
				matched[cluster.Name] = cluster
			}
		}
	}
	return matched, problems
}

// selectorOf returns a selector that requires both an item's clusterSelector and that of its group.
func selectorOf(i int, item fleetapi.ClusterMatch, groups []fleetapi.ClusterGroup) (labels.Selector, *status.Finding) {
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(item.ClusterSelector, &metav1.LabelSelector{}))
	if err != nil {
		return nil, new(status.Stalled(fleetapi.InvalidSelectorReason, "spec.clusters[%d].clusterSelector: %v", i, err))
	}
	if item.ClusterGroup == "" {
		return selector, nil
	}
	found := slices.IndexFunc(groups, func(group fleetapi.ClusterGroup) bool { return group.Name == item.ClusterGroup })
	if found < 0 {
		return nil, new(status.Stalled(fleetapi.ClusterGroupNotFoundReason,
			"the ClusterGroup %s does not exist; create it", item.ClusterGroup))
	}
	groupSelector, err := metav1.LabelSelectorAsSelector(&groups[found].Spec.Selector)
	if err != nil {
		return nil, new(status.Stalled(fleetapi.InvalidSelectorReason,
			"the selector of the ClusterGroup %s: %v", item.ClusterGroup, err))
	}
	requirements, _ := groupSelector.Requirements()
	return selector.Add(requirements...), nil
}

var variablePattern = regexp.MustCompile(`\{(cluster|label:[^{}]+)\}`)

// Expand replaces {cluster} and {label:KEY}. A label that is missing or empty is a problem.
func Expand(template string, cluster *api.ClusterProvider) (expanded string, problem *status.Finding) {
	expanded = variablePattern.ReplaceAllStringFunc(template, func(variable string) string {
		key, isLabel := strings.CutPrefix(strings.Trim(variable, "{}"), "label:")
		if !isLabel {
			return cluster.Name
		}
		if cluster.Labels[key] == "" {
			problem = new(status.Stalled(fleetapi.MissingLabelReason,
				"%s needs a value for the label %s; set it on the ClusterProvider", template, key))
		}
		return cluster.Labels[key]
	})
	return expanded, problem
}
