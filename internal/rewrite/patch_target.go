package rewrite

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// Target selects the objects of a patch, as in a kustomization. An empty field selects all. The first five are
// regular expressions that must match whole.
type Target struct {
	Group              string `json:"group"`
	Version            string `json:"version"`
	Kind               string `json:"kind"`
	Name               string `json:"name"`
	Namespace          string `json:"namespace"`
	LabelSelector      string `json:"labelSelector"`
	AnnotationSelector string `json:"annotationSelector"`
}

// targetOf returns the target of a patch that names its object. Without a namespace it is for that name in each one,
// since a mirror's documents all state theirs.
func targetOf(id manifest.ID) Target {
	target := Target{
		Group:     regexp.QuoteMeta(id.Group),
		Version:   regexp.QuoteMeta(id.Version),
		Kind:      regexp.QuoteMeta(id.Kind),
		Name:      regexp.QuoteMeta(id.Name),
		Namespace: regexp.QuoteMeta(id.Namespace),
	}
	if id.Group == "" {
		target.Group = coreGroup
	}
	return target
}

// coreGroup is a pattern for the empty group alone.
const coreGroup = "^$"

// selector is a Target that is ready for use.
type selector struct {
	target              Target
	identity            *types.SelectorRegex
	labels, annotations labels.Selector
}

func newSelector(t Target) (s *selector, err error) {
	s = &selector{target: t}
	s.identity, err = types.NewSelectorRegex(&types.Selector{ResId: resid.ResId{
		Gvk: resid.Gvk{Group: t.Group, Version: t.Version, Kind: t.Kind}, Name: t.Name, Namespace: t.Namespace,
	}})
	if err != nil {
		return nil, fmt.Errorf("target: %w", err)
	}
	if s.labels, err = labels.Parse(t.LabelSelector); err != nil {
		return nil, fmt.Errorf("target.labelSelector: %w", err)
	}
	if s.annotations, err = labels.Parse(t.AnnotationSelector); err != nil {
		return nil, fmt.Errorf("target.annotationSelector: %w", err)
	}
	return s, nil
}

// matches decides as Kustomize does, but needs no copy of the document in Kustomize's form.
func (s *selector) matches(doc manifest.Map) bool {
	id, _ := manifest.Identify(doc)
	obj := unstructured.Unstructured{Object: doc}
	kind := resid.Gvk{Group: id.Group, Version: id.Version, Kind: id.Kind}
	namespace := id.Namespace
	if namespace == "" && !manifest.IsBuiltInClusterScoped(id) {
		namespace = resid.DefaultNamespace
	}
	return s.identity.MatchGvk(kind) && s.identity.MatchName(id.Name) && s.identity.MatchNamespace(namespace) &&
		s.labels.Matches(labels.Set(obj.GetLabels())) && s.annotations.Matches(labels.Set(obj.GetAnnotations()))
}

func (s *selector) String() string {
	t := s.target
	var parts []string
	for _, field := range [][2]string{
		{"group", t.Group}, {"version", t.Version}, {"kind", t.Kind}, {"namespace", t.Namespace}, {"name", t.Name},
		{"labels", t.LabelSelector}, {"annotations", t.AnnotationSelector},
	} {
		if field[1] != "" && field[1] != coreGroup {
			parts = append(parts, field[0]+" "+strings.ReplaceAll(field[1], `\.`, "."))
		}
	}
	if len(parts) == 0 {
		return "every object"
	}
	return strings.Join(parts, ", ")
}
