package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// Discover asks a cluster for its types. A group version that fails keeps the
// types it has in last, which may be nil, so that a gap never looks like a removal.
func (p *Pool) Discover(client discovery.DiscoveryInterface, last *Registry) (*Registry, error) {
	groups, lists, err := client.ServerGroupsAndResources()
	failed := &discovery.ErrGroupDiscoveryFailed{}
	if err != nil && !errors.As(err, &failed) {
		return nil, fmt.Errorf("discovering types: %w", err)
	}
	if len(lists) == 0 {
		return nil, errors.New("discovering types: the server lists none")
	}

	var types []Type
	for _, list := range lists {
		types = append(types, watchable(list)...)
	}
	// Preference is by position in the group.
	rank := map[string]int{}
	for _, group := range groups {
		for i, v := range group.Versions {
			rank[v.GroupVersion] = i + 2
		}
		rank[group.PreferredVersion.GroupVersion] = 1
	}
	// A stale version has no position, so its group keeps the order that it had:
	// a short gap must not switch the version that is mirrored.
	gaps, lastRank := map[string]bool{}, map[Type]int{}
	for gv := range failed.Groups {
		gaps[gv.Group] = true
	}
	if last != nil {
		for i, t := range last.types {
			if gaps[t.Group] {
				lastRank[t] = i - len(last.types)
			}
			if failed.Groups[schema.GroupVersion{Group: t.Group, Version: t.Version}] != nil && !slices.Contains(types, t) {
				types = append(types, t)
			}
		}
	}
	slices.SortStableFunc(types, func(a, b Type) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource),
			cmp.Compare(lastRank[a], lastRank[b]), cmp.Compare(rank[a.APIVersion()], rank[b.APIVersion()]))
	})
	return p.share(types), nil
}

func watchable(list *metav1.APIResourceList) []Type {
	gv, err := schema.ParseGroupVersion(list.GroupVersion)
	if err != nil {
		return nil
	}
	var types []Type
	for _, r := range list.APIResources {
		if !strings.Contains(r.Name, "/") && slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "watch") {
			types = append(types, Type{gv.Group, gv.Version, r.Name, r.Kind, r.Namespaced})
		}
	}
	return types
}
