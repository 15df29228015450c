package policy

import (
	"fmt"
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/policy/admissionpolicy"
)

// UnmatchedNotes returns a sentence for each policy or rule that judges none of some objects. Without it, a misspelled
// rule would look like one that all objects pass.
func (all Checks) UnmatchedNotes(ids iter.Seq[manifest.ID]) (notes []string) {
	for _, check := range all {
		if a, isAdmission := check.(*admission); isAdmission {
			types := a.typesAmong(ids)
			for _, p := range a.policies {
				notes = append(notes, types.unmatchedNotes(p)...)
			}
		}
	}
	return notes
}

// presentTypes are the kinds of some objects, and the names of the CustomResourceDefinitions among them.
type presentTypes struct {
	kinds   map[schema.GroupKind]bool
	defined map[string]bool
}

func (a *admission) typesAmong(ids iter.Seq[manifest.ID]) presentTypes {
	types := presentTypes{kinds: map[schema.GroupKind]bool{}, defined: map[string]bool{}}
	for id := range ids {
		types.kinds[objects.KindOf(id)] = true
		if objects.IsCRD(id) {
			types.defined[id.Name] = true
		}
	}
	for _, o := range a.bundled {
		if objects.IsCRD(o.ID) {
			types.defined[o.ID.Name] = true
		}
	}
	return types
}

func (t presentTypes) unmatchedNotes(p *admissionpolicy.Policy) (notes []string) {
	matchesAny := false
	for _, resource := range p.Resources() {
		hasGroup, hasResource := t.find(resource)
		matchesAny = matchesAny || hasResource
		if hasGroup && !hasResource && resource.Group != "*" && !isBuiltInGroup(resource.Group) {
			notes = append(notes, fmt.Sprintf("The policy %s names %s, which is the plural of no kind in the folder. "+
				"If it is, put that kind's CustomResourceDefinition beside the policy.", p.Name, resource))
		}
	}
	if !matchesAny && notes == nil {
		return []string{fmt.Sprintf("The policy %s judged nothing, because none of its rules is for creating or "+
			"updating a type that the folder has.", p.Name)}
	}
	return notes
}

// find reports whether there is an object of a resource's group, and whether one may be of that resource.
func (t presentTypes) find(resource schema.GroupResource) (hasGroup, hasResource bool) {
	for kind := range t.kinds {
		if resource.Group != "*" && resource.Group != kind.Group {
			continue
		}
		isCustom := !isBuiltInGroup(kind.Group)
		if slices.Contains([]string{"*", regularPlural(kind)}, resource.Resource) ||
			isCustom && (t.defined[resource.Resource+"."+kind.Group] || mayBePluralOf(resource.Resource, kind)) {
			return true, true
		}
		hasGroup = true
	}
	return hasGroup, false
}
