// Package restriction decides what the GitRestrictions of a namespace allow. It does no I/O.
//
// Select finds the restrictions that apply to a namespace. Each check of the resulting Set returns nil, or a
// *Refusal that names the restriction and the field. A check that cannot tell refuses.
package restriction

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/internal/access"
)

// Set is the restrictions that apply to one namespace. All of them must allow. The zero Set allows everything.
type Set struct {
	Namespace string
	// Restrictions are sorted by name, so that the same one refuses each time.
	Restrictions []Restriction
}

// Restriction is a GitRestriction that applies to a namespace.
type Restriction struct {
	Name string
	// Spec may share memory with a cache, and must not be changed.
	Spec fleetapi.GitRestrictionSpec

	// matcherErr is set if the restriction applies only because its spec.namespaces is malformed.
	matcherErr error
}

// Select returns the restrictions that apply to a namespace with these labels. One whose spec.namespaces is malformed
// applies to every namespace, because nothing tells which were meant. If required is true and no well-formed one
// applies, the error is a *Refusal.
func Select(all []fleetapi.GitRestriction, namespace string, namespaceLabels labels.Set, required bool) (Set, error) {
	set := Set{Namespace: namespace}
	matched := false
	for i := range all {
		applies, err := Applies(all[i].Spec, namespace, namespaceLabels)
		if applies {
			set.Restrictions = append(set.Restrictions,
				Restriction{Name: all[i].Name, Spec: all[i].Spec, matcherErr: err})
			matched = matched || err == nil
		}
	}
	slices.SortFunc(set.Restrictions, func(a, b Restriction) int { return cmp.Compare(a.Name, b.Name) })
	if required && !matched {
		return Set{}, &Refusal{Cause: fmt.Sprintf("the hub runs with --require-git-restriction, and no "+
			"GitRestriction has the namespace %s in spec.namespaces; ask the hub's administrator for one", namespace)}
	}
	return set, nil
}

// Applies reports whether a restriction applies to a namespace. If its spec.namespaces is malformed, it returns
// true and the reason.
func Applies(spec fleetapi.GitRestrictionSpec, namespace string, namespaceLabels labels.Set) (bool, error) {
	matcher, err := access.NewMatcher(&spec.Namespaces)
	if err != nil {
		return true, err
	}
	return matcher.Matches(namespace, namespaceLabels), nil
}
