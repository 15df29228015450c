package watch

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Op is a set of operations.
type Op uint8

// The operations.
const (
	Create Op = 1 << iota
	Update
	Delete
	AnyOp = Create | Update | Delete
)

// String names a single operation.
func (o Op) String() string {
	return map[Op]string{Create: "CREATE", Update: "UPDATE", Delete: "DELETE"}[o]
}

// Rule selects objects. Rules add up.
type Rule struct {
	// Owner groups rules in the status.
	Owner string
	Query catalog.Query
	// Namespaces are those to watch, if the query is for namespaced types.
	Namespaces []string
	// NamespacePolicy is what the subscriber picks Namespaces by, under Spec.NamespaceLabels. Nil admits all.
	// It selects nothing here. It only tells from which moment on a namespace's objects count as new.
	NamespacePolicy NamespacePolicy
	Selector        labels.Selector
	Operations      Op
}

// NamespacePolicy says which namespaces a subscriber may ask for. It is called under the source's lock.
type NamespacePolicy interface {
	Admits(namespace string, its labels.Labels) bool
}

// Spec is what a subscriber wants.
type Spec struct {
	Rules []Rule
	// Withheld types are never watched, because they could not be encrypted.
	Withheld catalog.Names
	// PerVersion reports whether several versions of a type are wanted side by
	// side. If not, the most preferred one stands for all.
	PerVersion func(catalog.Type) bool
	// Managers are the field managers whose fields the subscriber asks about.
	Managers []string
	// NamespaceLabels keeps the labels of all Namespaces at hand.
	NamespaceLabels bool
}

// filter is what one rule asks of the objects of one type.
type filter struct {
	owner    string
	selector labels.Selector
	ops      Op
	named    bool
}

// scope is a subscriber's view of one type in one namespace.
type scope struct {
	filters []filter
	// delivered is false while a snapshot is due, and started once there was one.
	delivered, started bool
	force              bool
	// resumeFrom is a stored version whose gap has not been replayed yet.
	resumeFrom string
	// added is set until the first snapshot, if the namespace or the type appeared while the mirror ran.
	added *addition
}

// wants returns the operations that are mirrored for an object: none, if no rule selects it.
func (sc *scope) wants(obj *manifest.Object) (ops Op) {
	for _, f := range sc.filters {
		if (obj.Origin == manifest.Authored || obj.Origin == manifest.Generated && f.named) && f.selector.Matches(obj.Labels) {
			ops |= f.ops
		}
	}
	return ops
}

func sameFilter(a, b filter) bool {
	return a.owner == b.owner && a.ops == b.ops && a.named == b.named && a.selector.String() == b.selector.String()
}

// resolution is a spec held against a registry.
type resolution struct {
	filters map[catalog.Type]map[string][]filter
	// problems are by owner.
	problems    map[string][]string
	withheld    []catalog.Type
	leftOut     []catalog.Type
	awaitsTypes bool
}

func resolve(spec Spec, registry *catalog.Registry) resolution {
	r := resolution{filters: map[catalog.Type]map[string][]filter{}, problems: map[string][]string{}}
	type resource struct{ group, resource, version, namespace string }
	type choice struct {
		match   catalog.Match
		filters []filter
	}
	chosen := map[resource]choice{}
	for _, rule := range spec.Rules {
		matches, problems := registry.Resolve(rule.Query)
		r.problems[rule.Owner] = append(r.problems[rule.Owner], problems...)
		open := slices.Concat(rule.Query.Resources, rule.Query.Groups, rule.Query.Versions)
		r.awaitsTypes = r.awaitsTypes || len(problems) > 0 || len(rule.Query.Groups) > 1 || slices.Contains(open, "*")
		namespaces := rule.Namespaces
		if !rule.Query.Namespaced {
			namespaces = []string{""}
		}
		for _, m := range matches {
			if spec.Withheld.Has(m.Type) {
				if m.Named && !slices.Contains(r.withheld, m.Type) {
					r.withheld = append(r.withheld, m.Type)
				}
				if !hasResource(r.leftOut, m.Type) {
					r.leftOut = append(r.leftOut, m.Type)
				}
				continue
			}
			key := resource{group: m.Type.Group, resource: m.Type.Resource}
			if spec.PerVersion != nil && spec.PerVersion(m.Type) {
				key.version = m.Type.Version
			}
			for _, key.namespace = range namespaces {
				c, seen := chosen[key]
				if !seen || m.Rank < c.match.Rank {
					c.match = m
				}
				c.filters = append(c.filters, filter{rule.Owner, rule.Selector, rule.Operations, m.Named})
				chosen[key] = c
			}
		}
	}
	for key, c := range chosen {
		if r.filters[c.match.Type] == nil {
			r.filters[c.match.Type] = map[string][]filter{}
		}
		r.filters[c.match.Type][key.namespace] = c.filters
	}
	slices.SortFunc(r.withheld, func(a, b catalog.Type) int { return strings.Compare(a.String(), b.String()) })
	r.leftOut = slices.DeleteFunc(r.leftOut, func(t catalog.Type) bool { return hasResource(r.withheld, t) })
	slices.SortFunc(r.leftOut, func(a, b catalog.Type) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource))
	})
	return r
}

// hasResource reports whether some version of t is among the types.
func hasResource(types []catalog.Type, t catalog.Type) bool {
	return slices.ContainsFunc(types, func(other catalog.Type) bool {
		return other.Group == t.Group && other.Resource == t.Resource
	})
}
