package watch

import (
	"cmp"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
)

const noReleasesWithEdits = `"helmreleases.backflow.dev" is not mirrored into a target with appliedBy or ` +
	"pullRequest, which gets only hand edits; give the releases a target of their own"

// resolution is what a spec's rules come to, given the types that a cluster serves.
type resolution struct {
	// filters are by type and namespace.
	filters map[catalog.Type]map[string]filters
	// problems, withheld and leftOut are as in Status.
	problems          map[string][]string
	withheld, leftOut []catalog.Type
	// valuesWithheld is true if Helm releases come without their values and records.
	valuesWithheld bool
	// awaitsTypes is true if a new type could change the result.
	awaitsTypes bool
}

func resolveRules(spec Spec, registry *catalog.Registry) resolution {
	result := resolution{problems: map[string][]string{}}
	result.valuesWithheld = spec.Withheld.Has(catalog.HelmReleaseRecord())
	chosen := versionChoices{}
	var withheld []catalog.Match
	for _, rule := range spec.Rules {
		matches, problems := registry.Resolve(rule.Query)
		result.problems[rule.Owner] = append(result.problems[rule.Owner], problems...)
		if len(problems) > 0 || isOpenEnded(rule.Query) {
			result.awaitsTypes = true
		}
		for _, match := range matches {
			isRelease := isReleaseType(&match.Type)
			if isRelease && spec.EditsOnly {
				result.problems[rule.Owner] = append(result.problems[rule.Owner], noReleasesWithEdits)
				continue
			}
			if !isRelease && spec.Withheld.Has(match.Type) {
				withheld = append(withheld, match)
				continue
			}
			perVersion := spec.PerVersion != nil && spec.PerVersion(match.Type)
			chosen.add(rule, match, perVersion)
		}
	}
	result.filters = chosen.filtersByType()
	result.leaveOutHelmSecrets()
	result.withheld, result.leftOut = splitWithheld(withheld)
	return result
}

func (r *resolution) hasProblems() bool {
	for _, problems := range r.problems {
		if len(problems) > 0 {
			return true
		}
	}
	return false
}

// isOpenEnded reports whether a query that has found its types could still find more.
func isOpenEnded(q catalog.Query) bool {
	return len(q.Groups) > 1 || slices.Contains(slices.Concat(q.Resources, q.Groups, q.Versions), "*")
}

// versionChoices picks one version of each resource in each namespace, for all rules that select any version of it.
type versionChoices map[choiceKey]versionChoice

// choiceKey has a version only for a type whose versions are mirrored side by side.
type choiceKey struct{ group, resource, version, namespace string }

type versionChoice struct {
	preferred catalog.Match
	filters   filters
}

func (choices versionChoices) add(rule Rule, match catalog.Match, perVersion bool) {
	key := choiceKey{group: match.Type.Group, resource: match.Type.Resource}
	if perVersion {
		key.version = match.Type.Version
	}
	namespaces := rule.Namespaces
	if !rule.Query.Namespaced {
		namespaces = []string{clusterWide}
	}
	f := filter{owner: rule.Owner, selector: rule.Selector, ops: rule.Operations, named: match.Named}
	for _, namespace := range namespaces {
		key.namespace = namespace
		choice, known := choices[key]
		if !known || match.Rank < choice.preferred.Rank {
			choice.preferred = match
		}
		choice.filters = append(choice.filters, f)
		choices[key] = choice
	}
}

func (choices versionChoices) filtersByType() map[catalog.Type]map[string]filters {
	byType := map[catalog.Type]map[string]filters{}
	for key, choice := range choices {
		t := choice.preferred.Type
		if byType[t] == nil {
			byType[t] = map[string]filters{}
		}
		byType[t][key.namespace] = choice.filters
	}
	return byType
}

// splitWithheld separates the withheld types that some rule names from those that only "*" selects.
func splitWithheld(matches []catalog.Match) (named, leftOut []catalog.Type) {
	for _, match := range matches {
		if match.Named && !slices.Contains(named, match.Type) {
			named = append(named, match.Type)
		}
	}
	for _, match := range matches {
		if !hasResource(named, match.Type) && !hasResource(leftOut, match.Type) {
			leftOut = append(leftOut, match.Type)
		}
	}
	slices.SortFunc(named, compareTypes)
	slices.SortFunc(leftOut, func(a, b catalog.Type) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource))
	})
	return named, leftOut
}

// hasResource reports whether some version of t is among the types.
func hasResource(types []catalog.Type, t catalog.Type) bool {
	return slices.ContainsFunc(types, func(other catalog.Type) bool {
		return other.Group == t.Group && other.Resource == t.Resource
	})
}

func compareTypes(a, b catalog.Type) int { return cmp.Compare(a.String(), b.String()) }
