package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/internal/index"
)

// SuggestionsQuery asks for values of a filter.
type SuggestionsQuery struct {
	// Field is the filter's parameter: cluster, label, namespace, kind, name or author.
	Field string
	// Prefix is what the reader has typed so far. Case is ignored.
	Prefix string
	// Limit is the most values to list. Zero is the default.
	Limit int
}

// Suggestions are values for a filter, sorted.
type Suggestions struct {
	Values []string `json:"values"`
	// Cut is true if there are more.
	Cut bool `json:"cut,omitempty"`
}

// candidates returns all the values of any field but the name.
func (a Access) candidates(field string, found index.Values) (values []string) {
	switch field {
	case "cluster":
		values = slices.Clone(found.Clusters)
		for _, source := range a.Sources {
			values = append(values, source.Cluster)
		}
	case "label":
		for _, source := range a.Sources {
			for key, value := range source.Labels {
				values = append(values, key+"="+value)
			}
		}
	case "namespace":
		values = found.Namespaces
	case "kind":
		for _, kind := range found.Kinds {
			values = append(values, kind.Kind)
		}
	case "author":
		for _, author := range found.Authors {
			values = append(values, author.Name)
		}
	}
	return values
}

func (q SuggestionsQuery) limit() int { return cmp.Or(q.Limit, DefaultSuggestions) }

// choose keeps the first of the values that have the prefix.
func (q SuggestionsQuery) choose(candidates []string) Suggestions {
	values, prefix := []string{}, strings.ToLower(q.Prefix)
	for _, value := range candidates {
		if value != "" && strings.HasPrefix(strings.ToLower(value), prefix) {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
	})
	values = slices.Compact(values)
	return Suggestions{Values: values[:min(len(values), q.limit())], Cut: len(values) > q.limit()}
}
