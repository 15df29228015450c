package controllers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/runtime/conditions"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// fleetPlan is what a FleetMirror should own, by cluster.
type fleetPlan struct {
	children map[string][]conditions.Setter
	// states starts with the problems that the plan itself has found.
	states map[string]finding
	// complete is false if a selector is malformed or a group is missing, which must not look like "no longer matches".
	complete bool
}

func (h *hub) planFleet(ctx context.Context, m *fleetapi.FleetMirror, r *report) (fleetPlan, error) {
	plan := fleetPlan{children: map[string][]conditions.Setter{}, states: map[string]finding{}, complete: true}
	matched, err := h.matchClusters(ctx, m, func(problem finding) {
		r.note(problem)
		plan.complete = false
	})
	if err != nil {
		return plan, err
	}
	noNamespace := apierrors.IsNotFound(h.Get(ctx, types.NamespacedName{Name: m.Spec.Namespace}, metadataOf("Namespace")))
	type folder struct{ branch, path string }
	claims := map[folder][]string{}
	for _, name := range slices.Sorted(maps.Keys(matched)) {
		branch, branchErr := expand(m.Spec.Target.Branch, matched[name])
		dir, dirErr := expand(m.Spec.Target.Path, matched[name])
		if problem, ok := errors.AsType[finding](errors.Join(branchErr, dirErr)); ok {
			plan.states[name] = problem
		} else if noNamespace {
			plan.states[name] = refused(fleetapi.NamespaceNotFoundReason, "the namespace %s does not exist on the hub; create it", m.Spec.Namespace)
		} else {
			f := folder{branch, path.Clean(dir)}
			claims[f], plan.children[name] = append(claims[f], name), childrenOf(m, name, f.branch, f.path)
		}
	}
	for f, rivals := range claims {
		if len(rivals) == 1 {
			continue
		}
		for _, name := range rivals {
			plan.states[name] = refused(fleetapi.PathConflictReason, "the clusters %s share the folder %s on %s; put {cluster} in the path, or change a label",
				strings.Join(sample(rivals), ", "), f.path, f.branch)
			// A newcomer must not stop the cluster that is already there.
			if h.Get(ctx, client.ObjectKeyFromObject(plan.children[name][0]), &api.GitTarget{}) != nil {
				delete(plan.children, name)
			}
		}
	}
	return plan, nil
}

// matchClusters returns the clusters that any item matches, by name.
func (h *hub) matchClusters(ctx context.Context, m *fleetapi.FleetMirror, problem func(finding)) (map[string]client.Object, error) {
	var clusters api.ClusterProviderList
	if err := h.List(ctx, &clusters, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	compile := func(spec *metav1.LabelSelector, where string) labels.Selector {
		selector, err := metav1.LabelSelectorAsSelector(spec)
		if err != nil {
			problem(refused(fleetapi.InvalidSelectorReason, "%s: %v", where, err))
			return labels.Nothing()
		}
		return selector
	}
	matched := map[string]client.Object{}
	for i, item := range m.Spec.Clusters {
		own, grouped := labels.Everything(), labels.Everything()
		if item.ClusterSelector != nil {
			own = compile(item.ClusterSelector, fmt.Sprintf("spec.clusters[%d].clusterSelector", i))
		}
		if group := (&fleetapi.ClusterGroup{}); item.ClusterGroup != "" {
			if err := h.Get(ctx, types.NamespacedName{Name: item.ClusterGroup}, group); apierrors.IsNotFound(err) {
				problem(refused(fleetapi.ClusterGroupNotFoundReason, "the ClusterGroup %s does not exist; create it", item.ClusterGroup))
				continue
			} else if err != nil {
				return nil, err
			}
			grouped = compile(&group.Spec.Selector, "the selector of the ClusterGroup "+group.Name)
		}
		for i := range clusters.Items {
			c := &clusters.Items[i]
			if (item.ClusterName == "" || item.ClusterName == c.Name) && own.Matches(labels.Set(c.Labels)) && grouped.Matches(labels.Set(c.Labels)) {
				matched[c.Name] = c
			}
		}
	}
	return matched, nil
}

var fleetVariable = regexp.MustCompile(`\{(cluster|label:[^{}]+)\}`)

func expand(template string, cluster client.Object) (expanded string, err error) {
	expanded = fleetVariable.ReplaceAllStringFunc(template, func(variable string) string {
		key, isLabel := strings.CutPrefix(strings.Trim(variable, "{}"), "label:")
		if !isLabel {
			return cluster.GetName()
		}
		if cluster.GetLabels()[key] == "" {
			err = refused(fleetapi.MissingLabelReason, "%s needs a value for the label %s; set it on the ClusterProvider", template, key)
		}
		return cluster.GetLabels()[key]
	})
	return expanded, err
}

// childrenOf returns a cluster's target and then its rules, with every default filled in.
// Their name holds all that is immutable in them, so a change of that makes new ones.
func childrenOf(m *fleetapi.FleetMirror, cluster, branch, dir string) []conditions.Setter {
	spec := m.Spec.DeepCopy()
	name := hashedName(m.Name+"-"+cluster, 240, fmt.Sprintf("%q", []string{m.Name, cluster, spec.Namespace, spec.Target.ProviderRef.Name, branch, dir}))
	header := func(namespace string) metav1.ObjectMeta {
		set := map[string]string{fleetapi.FleetMirrorLabel: m.Name, fleetapi.ClusterLabel: cluster}
		maps.DeleteFunc(set, func(_, value string) bool { return len(value) > validation.LabelValueMaxLength })
		return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: set, OwnerReferences: []metav1.OwnerReference{{
			APIVersion: fleetapi.Group + "/" + fleetapi.Version, Kind: "FleetMirror", Name: m.Name, UID: m.UID, Controller: new(true)}}}
	}
	children := []conditions.Setter{&api.GitTarget{ObjectMeta: header(spec.Namespace), Spec: api.GitTargetSpec{
		ProviderRef: spec.Target.ProviderRef, Branch: branch, Path: dir, MirrorOptions: spec.Target.MirrorOptions,
		ClusterProviderRef: api.ClusterProviderReference{Group: api.Group, Kind: "ClusterProvider", Name: cluster}}}}
	ref := api.GitTargetReference{Group: api.Group, Kind: "GitTarget", Name: name}
	if len(spec.Rules) > 0 {
		children = append(children, &api.WatchRule{ObjectMeta: header(spec.Namespace), Spec: api.WatchRuleSpec{TargetRef: ref, Rules: spec.Rules}})
	}
	if len(spec.ClusterRules) > 0 {
		children = append(children, &api.ClusterWatchRule{ObjectMeta: header(""), Spec: api.ClusterWatchRuleSpec{
			TargetRef: api.NamespacedGitTargetReference{GitTargetReference: ref, Namespace: spec.Namespace}, Rules: spec.ClusterRules}})
	}
	return children
}

// copySpec works on two objects of any one of the three kinds.
func copySpec(to, from client.Object) {
	reflect.ValueOf(to).Elem().FieldByName("Spec").Set(reflect.ValueOf(from).Elem().FieldByName("Spec"))
}

type childKey struct {
	kind reflect.Type
	types.NamespacedName
}

func keyOfChild(child client.Object) childKey {
	return childKey{reflect.TypeOf(child), client.ObjectKeyFromObject(child)}
}
