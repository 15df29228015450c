package standalone

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine/catalog"
)

const requestTimeout = 15 * time.Second

// selection is the options' type names, held against a cluster.
type selection struct {
	queries   []catalog.Query
	sensitive catalog.Names
	leftOut   []string
	// silent are the API groups that "*" should cover, and that did not answer.
	silent map[string]error
}

// served is a type that can be mirrored, with the further names that it goes by.
type served struct {
	catalog.Type
	aliases []string
}

func (s served) is(name string) bool {
	if strings.Contains(name, "/") {
		return catalog.Names{name}.Has(s.Type)
	}
	return catalog.Refers(name, schema.GroupKind{Group: s.Group, Kind: s.Kind}, s.aliases...)
}

func nameOf(t catalog.Type) string { return strings.TrimSuffix(t.Resource+"."+t.Group, ".") }

// discover lists types in the server's order of preference, which is how kubectl settles an ambiguous name.
func discover(ctx context.Context, config *rest.Config, h *http.Client) (all []served, silent map[string]error, _ error) {
	bounded := *h
	bounded.Timeout = requestTimeout
	client, err := discovery.NewDiscoveryClientForConfigAndClient(config, &bounded)
	if err != nil {
		return nil, nil, err
	}
	groups, lists, err := client.ServerGroupsAndResourcesWithContext(ctx)
	silent = map[string]error{}
	if partial, ok := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); ok {
		for gv, err := range partial.Groups {
			if !catalog.IsRuntime(catalog.Type{Group: gv.Group}) && !strings.HasSuffix(gv.Group, ".metrics.k8s.io") {
				silent[gv.String()] = err
			}
		}
	} else if err != nil {
		return nil, nil, fmt.Errorf("cannot reach the cluster: %w", err)
	}
	for _, group := range groups {
		for _, list := range lists {
			if gv, _ := schema.ParseGroupVersion(list.GroupVersion); gv.Group != group.Name {
				continue
			}
			for _, r := range list.APIResources {
				if !strings.Contains(r.Name, "/") && slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "watch") {
					t := catalog.Type{Group: group.Name, Resource: r.Name, Kind: r.Kind, Namespaced: r.Namespaced}
					all = append(all, served{t, slices.Concat(r.ShortNames, []string{r.Name})})
				}
			}
		}
	}
	return all, silent, nil
}

func selectTypes(ctx context.Context, config *rest.Config, h *http.Client, o Options) (s selection, _ error) {
	all, silent, err := discover(ctx, config, h)
	if err != nil {
		return s, err
	}
	// Every name must match: a misspelt one would mirror too little, or leave a sensitive type in the clear.
	var unknown error
	find := func(name string) []served {
		found := slices.DeleteFunc(slices.Clone(all), func(t served) bool { return !t.is(strings.TrimSpace(name)) })
		if len(found) == 0 && unknown == nil {
			unknown = fmt.Errorf("the cluster has no type %q that can be listed and watched; see kubectl api-resources", name)
		}
		return found
	}
	qualify := func(names []string) (qualified catalog.Names) {
		for _, name := range names {
			for _, t := range find(name) {
				qualified = append(qualified, t.Group+"/"+t.Resource)
			}
		}
		return qualified
	}
	s.sensitive = catalog.Sensitive(slices.Concat(qualify(o.Sensitive), o.HubSensitive)...)
	exclude := qualify(o.Exclude)
	withheld := func(t served) bool { return o.Sealer == nil && s.sensitive.Has(t.Type) && !exclude.Has(t.Type) }

	for _, name := range o.Resources {
		if name == "*" {
			continue
		}
		switch found := find(name); {
		case len(found) == 0 || exclude.Has(found[0].Type):
		case withheld(found[0]):
			return s, fmt.Errorf("%s are written encrypted or not at all; give --age-recipient", nameOf(found[0].Type))
		default:
			s.queries = append(s.queries, catalog.Query{Resources: []string{found[0].Resource}, Groups: []string{found[0].Group}, Namespaced: found[0].Namespaced})
		}
	}
	if len(o.Resources) == 0 || slices.Contains(o.Resources, "*") {
		s.silent = silent
		s.queries = append(s.queries, catalog.Query{Resources: []string{"*"}, Exclude: exclude, Namespaced: true})
		if len(o.Namespaces) == 0 {
			s.queries = append(s.queries, catalog.Query{Resources: []string{"*"}, Exclude: exclude})
		}
		for _, t := range all {
			selected := !catalog.IsRuntime(t.Type) && (t.Namespaced || len(o.Namespaces) == 0)
			if selected && withheld(t) && !slices.Contains(s.leftOut, nameOf(t.Type)) {
				s.leftOut = append(s.leftOut, nameOf(t.Type))
			}
		}
	}
	if unknown == nil && len(s.queries) == 0 {
		return s, errors.New("--exclude leaves none of --resources")
	}
	return s, unknown
}
