package standalone

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// typeSelection is what the options' names of types come to on one cluster.
type typeSelection struct {
	queries   []catalog.Query
	sensitive catalog.Names
	// namespaceObjects is true if "*" covers the named namespaces' own Namespaces, and no query does.
	namespaceObjects bool
	// helmReleases is true if a query selects them.
	helmReleases bool
	// leftOut is Result.LeftOut.
	leftOut []string
	// failedGroups are the group versions that "*" should cover, and whose discovery failed.
	failedGroups map[string]error
}

func (s typeSelection) hasNamespacedQuery() bool {
	return slices.ContainsFunc(s.queries, func(q catalog.Query) bool { return q.Namespaced })
}

func discoverTypes(ctx context.Context, config *rest.Config, httpClient *http.Client) (*catalog.Discovery, error) {
	withTimeout := *httpClient
	withTimeout.Timeout = requestTimeout
	client, err := discovery.NewDiscoveryClientForConfigAndClient(config, &withTimeout)
	if err != nil {
		return nil, err
	}
	served, err := catalog.Discover(ctx, client)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the cluster: %w", err)
	}
	return served, nil
}

// selectTypes fails if a name matches no type. A misspelt one would mirror too little, or leave a sensitive type
// unencrypted.
func selectTypes(served *catalog.Discovery, options Options) (typeSelection, error) {
	finder := &typeFinder{served: served}
	sensitive := catalog.Sensitive(slices.Concat(finder.qualify(options.Sensitive), options.HubSensitive)...)
	excluded := finder.qualify(options.Exclude)
	needsSealer := func(t catalog.Type) bool { return options.Sealer == nil && sensitive.Has(t) && !excluded.Has(t) }

	selection := typeSelection{sensitive: sensitive}
	namesNamespaces := false
	named := finder.preferred(options.Resources)
	if options.HelmReleases && !slices.Contains(named, catalog.HelmRelease()) {
		named = append(named, catalog.HelmRelease())
	}
	for _, t := range named {
		isRelease := t == catalog.HelmRelease()
		if isRelease && excluded.Has(t) {
			return typeSelection{}, fmt.Errorf("%s is both asked for and in --exclude", t.QualifiedName())
		}
		selection.helmReleases = selection.helmReleases || isRelease
		namesNamespaces = namesNamespaces || t == namespaceType()
		if needsSealer(t) && !isRelease {
			return typeSelection{}, fmt.Errorf(
				"%s are written encrypted or not at all; give --age-recipient", t.QualifiedName())
		}
		if !excluded.Has(t) {
			query := catalog.Query{Resources: []string{t.Resource}, Groups: []string{t.Group}, Namespaced: t.Namespaced}
			selection.queries = append(selection.queries, query)
		}
	}
	if len(options.Resources) == 0 || slices.Contains(options.Resources, "*") {
		wholeCluster := len(options.Namespaces) == 0
		selection.queries = append(selection.queries, wildcardQueries(excluded, wholeCluster)...)
		selection.leftOut = wildcardNames(served, wholeCluster, needsSealer)
		selection.namespaceObjects = !wholeCluster && !namesNamespaces &&
			!excluded.Has(namespaceType()) && !needsSealer(namespaceType())
		selection.failedGroups = relevantFailures(served.Failed())
	}

	switch {
	case finder.err != nil:
		return typeSelection{}, finder.err
	case len(selection.queries) == 0:
		return typeSelection{}, errors.New("--exclude leaves none of --resources")
	}
	return selection, nil
}

// wildcardQueries select cluster-scoped types only for a mirror of the whole cluster.
func wildcardQueries(excluded catalog.Names, wholeCluster bool) []catalog.Query {
	queries := []catalog.Query{{Resources: []string{"*"}, Exclude: excluded, Namespaced: true}}
	if wholeCluster {
		queries = append(queries, catalog.Query{Resources: []string{"*"}, Exclude: excluded})
	}
	return queries
}

// wildcardNames names the types that "*" covers and pick accepts, each once.
func wildcardNames(served *catalog.Discovery, wholeCluster bool, pick func(catalog.Type) bool) []string {
	var names []string
	for _, t := range served.WatchableTypes() {
		covered := !catalog.IsRuntime(t) && (t.Namespaced || wholeCluster)
		if covered && pick(t) && !slices.Contains(names, t.QualifiedName()) {
			names = append(names, t.QualifiedName())
		}
	}
	return names
}

// relevantFailures leaves out the groups that have nothing to mirror, such as those of metrics servers.
func relevantFailures(failed map[schema.GroupVersion]error) map[string]error {
	relevant := map[string]error{}
	for groupVersion, err := range failed {
		group := groupVersion.Group
		if !catalog.IsRuntime(catalog.Type{Group: group}) && !strings.HasSuffix(group, ".metrics.k8s.io") {
			relevant[groupVersion.String()] = err
		}
	}
	return relevant
}

// typeFinder looks up names, and keeps the error of the first that matches no type.
type typeFinder struct {
	served *catalog.Discovery
	err    error
}

func (f *typeFinder) find(name string) []catalog.Type {
	found := f.served.FindWatchable(strings.TrimSpace(name))
	if len(found) == 0 && catalog.MeansHelmRelease(strings.TrimSpace(name)) {
		return []catalog.Type{catalog.HelmRelease()}
	}
	if len(found) == 0 && f.err == nil {
		f.err = fmt.Errorf("the cluster has no type %q that can be listed and watched; see kubectl api-resources", name)
	}
	return found
}

// qualify returns every type that any of the names may mean, as group/resource.
func (f *typeFinder) qualify(names []string) catalog.Names {
	var qualified catalog.Names
	for _, name := range names {
		for _, t := range f.find(name) {
			qualified = append(qualified, t.Group+"/"+t.Resource)
		}
	}
	return qualified
}

// preferred returns the type that kubectl would take for each name. It passes over "*".
func (f *typeFinder) preferred(names []string) []catalog.Type {
	var types []catalog.Type
	for _, name := range names {
		if name == "*" {
			continue
		}
		found := f.find(name)
		if len(found) > 0 {
			types = append(types, found[0])
		}
	}
	return types
}
