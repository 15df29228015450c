package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/providers"
)

// readRules never grant get on a wildcard: that would reach subresources such as
// pods/exec and nodes/proxy, where a GET runs commands.
func readRules(source *rest.Config, all bool) ([]rbacv1.PolicyRule, error) {
	read := []string{"list", "watch"}
	identity := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"namespaces"}, ResourceNames: []string{metav1.NamespaceSystem}, Verbs: []string{"get"}}
	if all {
		return []rbacv1.PolicyRule{identity, {APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: read}}, nil
	}
	d, err := discovery.NewDiscoveryClientForConfig(source)
	if err != nil {
		return nil, err
	}
	// Aggregated discovery leaves out a group whose server is down just now.
	d.UseLegacyDiscovery = true
	served, err := d.ServerGroups()
	if err != nil {
		return nil, fmt.Errorf("discovering the source's groups: %w", err)
	}
	core, err := d.ServerResourcesForGroupVersion("v1")
	if err != nil {
		return nil, fmt.Errorf("discovering the source's core types: %w", err)
	}
	var groups, resources []string
	for _, g := range served.Groups {
		if g.Name != "" {
			groups = append(groups, g.Name)
		}
	}
	// RBAC has no deny, so the group that holds Secrets is spelled out.
	for _, r := range core.APIResources {
		if r.Name != "secrets" && !strings.Contains(r.Name, "/") && slices.Contains(r.Verbs, "watch") {
			resources = append(resources, r.Name)
		}
	}
	slices.Sort(groups)
	slices.Sort(resources)
	return []rbacv1.PolicyRule{identity,
		{APIGroups: []string{""}, Resources: resources, Verbs: read},
		{APIGroups: groups, Resources: []string{"*"}, Verbs: read}}, nil
}

// accountObjects are all that join keeps on a source for one account, the ServiceAccount first.
func accountObjects(account string, rules []rbacv1.PolicyRule) []client.Object {
	global := metav1.ObjectMeta{Name: account, Labels: map[string]string{providers.JoinedLabel: "true"}}
	local := global
	local.Namespace = providers.AccountNamespace
	kind := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
	}
	role := func(kind string) rbacv1.RoleRef {
		return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: account}
	}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: local.Namespace, Name: account}}
	renew := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"serviceaccounts/token"}, ResourceNames: []string{account}, Verbs: []string{"create"}}
	return []client.Object{
		&corev1.ServiceAccount{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"}, ObjectMeta: local, AutomountServiceAccountToken: new(false)},
		&rbacv1.Role{TypeMeta: kind("Role"), ObjectMeta: local, Rules: []rbacv1.PolicyRule{renew}},
		&rbacv1.RoleBinding{TypeMeta: kind("RoleBinding"), ObjectMeta: local, RoleRef: role("Role"), Subjects: subjects},
		&rbacv1.ClusterRole{TypeMeta: kind("ClusterRole"), ObjectMeta: global, Rules: rules},
		&rbacv1.ClusterRoleBinding{TypeMeta: kind("ClusterRoleBinding"), ObjectMeta: global, RoleRef: role("ClusterRole"), Subjects: subjects},
	}
}

func accountNamespace() *corev1.Namespace {
	return &corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: providers.AccountNamespace}}
}

func applyAccount(ctx context.Context, source client.Client, objects []client.Object) error {
	if err := source.Create(ctx, accountNamespace()); client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("making the namespace %s on the source: %w", providers.AccountNamespace, err)
	}
	for _, obj := range objects {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
		if err == nil {
			err = source.Apply(ctx, client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: fields}), client.FieldOwner("backflow-join"), client.ForceOwnership)
		}
		if err != nil {
			return fmt.Errorf("making the %s %s on the source: %w", obj.GetObjectKind().GroupVersionKind().Kind, obj.GetName(), err)
		}
	}
	return nil
}
