package watch

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/backflow-hub/backflow/engine/catalog"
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

// String names a single operation. It is empty for any other set.
func (o Op) String() string {
	switch o {
	case Create:
		return "CREATE"
	case Update:
		return "UPDATE"
	case Delete:
		return "DELETE"
	}
	return ""
}

func (o Op) has(op Op) bool { return o&op != 0 }

// Rule selects objects. Rules add up.
type Rule struct {
	// Owner groups rules in the status.
	Owner string
	Query catalog.Query
	// Namespaces are those to watch, if the query is for namespaced types.
	Namespaces []string
	// NamespacePolicy is how the subscriber picks Namespaces, if it uses Spec.NamespaceLabels. Nil admits all.
	// It selects nothing here. It only tells from which moment on the objects of a namespace count as new.
	NamespacePolicy NamespacePolicy
	Selector        labels.Selector
	Operations      Op
}

// SoleNamespace returns the namespace that some rules watch, or "" if they watch none or several. A document that
// states no namespace belongs to it.
func SoleNamespace(rules []Rule) string {
	var sole string
	for _, rule := range rules {
		for _, namespace := range rule.Namespaces {
			if sole != "" && sole != namespace {
				return ""
			}
			sole = namespace
		}
	}
	return sole
}

// NamespacePolicy says which namespaces a subscriber may ask for. It must neither block nor call the source.
type NamespacePolicy interface {
	Admits(namespace string, namespaceLabels labels.Labels) bool
}

// Spec is what a subscriber wants.
type Spec struct {
	Rules []Rule
	// Withheld types are never watched, because they could not be encrypted. Helm releases are the exception: they
	// then come without their values and records.
	Withheld catalog.Names
	// EditsOnly is true for a subscriber that writes only hand edits. It gets no Helm releases.
	EditsOnly bool
	// PerVersion reports whether several versions of a type are wanted side by side. If not, or if it is nil, the
	// most preferred version stands for all.
	PerVersion func(catalog.Type) bool
	// Managers are the field managers whose fields the subscriber asks about.
	Managers []string
	// NamespaceLabels watches all Namespaces, for Subscription.Namespaces.
	NamespaceLabels bool
	// Limit is nil if there may be any number of objects.
	Limit Limit
}
