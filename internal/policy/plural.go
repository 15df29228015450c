package policy

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// A document states its kind, while rules and flags name resources. Only a CustomResourceDefinition says for certain
// which resource a custom kind has, and a folder often lacks it.

const (
	// maxReplacedEnding is how many letters of an irregular plural may differ, as in index and indices.
	maxReplacedEnding = 4
	// maxAddedEnding allows child and children. A longer ending is another kind's, as in task and taskruns.
	maxAddedEnding = 3
)

func regularPlural(kind schema.GroupKind) string {
	plural, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	return plural.Resource
}

// isPluralOf takes any usual spelling, such as gateways, redis or network-attachment-definitions.
func isPluralOf(name string, kind schema.GroupKind) bool {
	return catalog.Refers(strings.ReplaceAll(name, "-", ""), kind)
}

// mayBePluralOf also takes a name that differs from the kind only in its ending, such as indices, shelves or people.
func mayBePluralOf(name string, kind schema.GroupKind) bool {
	if isPluralOf(name, kind) {
		return true
	}
	name, singular := strings.ReplaceAll(name, "-", ""), strings.ToLower(kind.Kind)
	shared := 0
	for shared < min(len(name), len(singular)) && name[shared] == singular[shared] {
		shared++
	}
	if shared == len(singular) {
		return len(name)-shared <= maxAddedEnding
	}
	return shared >= 2 && len(name) >= len(singular)-1 && max(len(name), len(singular))-shared <= maxReplacedEnding
}

// possiblePlurals returns the resources that a kind may have, given those that some rules name.
func possiblePlurals(kind schema.GroupKind, named []string) []string {
	plurals := slices.DeleteFunc(slices.Clone(named), func(name string) bool { return !mayBePluralOf(name, kind) })
	if !slices.ContainsFunc(plurals, func(name string) bool { return isPluralOf(name, kind) }) {
		plurals = append(plurals, regularPlural(kind))
	}
	return plurals
}

// IsNamedSensitive reports whether a list of sensitive types has a kind, or may have it under an irregular plural.
func IsNamedSensitive(names catalog.Names, kind schema.GroupKind) bool {
	return names.HasKind(kind) || slices.ContainsFunc(names, func(name string) bool {
		if group, resource, isQualified := strings.Cut(name, "/"); isQualified {
			return group == kind.Group && !isBuiltInGroup(group) && mayBePluralOf(resource, kind)
		}
		return !isBuiltInGroup(kind.Group) && mayBePluralOf(name, kind)
	})
}
