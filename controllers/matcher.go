package controllers

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// matcher is a NamespaceMatcher that is known to be well formed.
type matcher struct {
	names []string
	// selector is nil where the names say it all.
	selector labels.Selector
}

func newMatcher(spec *api.NamespaceMatcher) (matcher, error) {
	if spec == nil {
		return matcher{}, nil
	}
	for _, name := range spec.Names {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return matcher{}, fmt.Errorf("%q is not a namespace name; to admit all, use selector: {}", name)
		}
	}
	m := matcher{names: spec.Names}
	if spec.Selector == nil {
		return m, nil
	}
	var err error
	m.selector, err = metav1.LabelSelectorAsSelector(spec.Selector)
	return m, err
}

func (m matcher) lists(namespace string) bool { return slices.Contains(m.names, namespace) }
