package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/providers"
)

// What join notes for its next run, and for leave.
const (
	clusterIDAnnotation    = "backflow.dev/cluster-id"
	hubNamespaceAnnotation = "backflow.dev/hub-namespace"
	allResourcesAnnotation = "backflow.dev/all-resources"
	ownServerAnnotation    = "backflow.dev/own-server"
	ownCAAnnotation        = "backflow.dev/own-ca"
)

const secretPrefix = "joined-"

// membership is what the hub holds for one name. An object that does not exist has no UID.
type membership struct {
	provider *api.ClusterProvider
	secret   *corev1.Secret
	// account names the ServiceAccount and its RBAC objects on the source.
	account string
}

// readMembership fails if the name's objects exist and are not join's.
func readMembership(ctx context.Context, hub client.Client, namespace, name string) (*membership, error) {
	if len(validation.IsDNS1123Subdomain(name)) > 0 || len(validation.IsDNS1123Subdomain(secretPrefix+name)) > 0 {
		return nil, fmt.Errorf("%q cannot name a cluster; use a lower-case DNS name of at most %d characters", name, validation.DNS1123SubdomainMaxLength-len(secretPrefix))
	}
	m := &membership{
		provider: &api.ClusterProvider{ObjectMeta: metav1.ObjectMeta{Name: name}},
		secret:   &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: secretPrefix + name}},
	}
	for _, obj := range []client.Object{m.provider, m.secret} {
		if err := hub.Get(ctx, client.ObjectKeyFromObject(obj), obj); client.IgnoreNotFound(err) != nil {
			return nil, hubReadError(err)
		}
	}
	switch joinedIn := m.provider.Annotations[hubNamespaceAnnotation]; {
	case m.provider.UID != "" && (joinedIn == "" || !usesSecret(m.provider, m.secret.Name)):
		return nil, fmt.Errorf("the ClusterProvider %s was not made by backflow join; use another name, or delete it yourself", name)
	case m.provider.UID != "" && joinedIn != namespace:
		return nil, fmt.Errorf("%s was joined with --hub-namespace %s; use that, and to change it, leave first", name, joinedIn)
	case m.secret.UID != "" && m.secret.Labels[providers.JoinedLabel] != "true":
		return nil, fmt.Errorf("the Secret %s/%s was not made by backflow join; use another name, or delete it yourself", namespace, m.secret.Name)
	}

	// A cluster can leave even after the hub's namespace has gone.
	if m.account = m.noted(providers.AccountAnnotation); m.account != "" {
		return m, nil
	}
	home := &corev1.Namespace{}
	if err := hub.Get(ctx, client.ObjectKey{Name: namespace}, home); apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("the hub cluster has no namespace %s; set --hub-namespace to the one that the hub runs in", namespace)
	} else if err != nil {
		return nil, hubReadError(err)
	}
	// Each hub and name has an account of its own, so that one's leaving takes nothing from another.
	m.account = fmt.Sprintf("backflow-%.40s-%.5x", strings.ReplaceAll(name, ".", "-"), sha256.Sum256([]byte(string(home.UID)+"/"+name)))
	return m, nil
}

func usesSecret(p *api.ClusterProvider, name string) bool {
	return p.Spec.KubeConfig != nil && p.Spec.KubeConfig.SecretRef != nil && p.Spec.KubeConfig.SecretRef.Name == name
}

// note writes on both objects, so that either can be lost.
func (m *membership) note(annotation, value string) {
	metav1.SetMetaDataAnnotation(&m.secret.ObjectMeta, annotation, value)
	metav1.SetMetaDataAnnotation(&m.provider.ObjectMeta, annotation, value)
}

func (m *membership) noted(annotation string) string {
	return cmp.Or(m.secret.Annotations[annotation], m.provider.Annotations[annotation])
}

// isOther reports whether the name stands for a cluster other than the one with this identity.
func (m *membership) isOther(id string) bool {
	known := m.noted(clusterIDAnnotation)
	return known != "" && known != id
}

// sourceIdentity is the UID of kube-system, or "none" for a server without one.
func sourceIdentity(ctx context.Context, source client.Client) (string, error) {
	system := &corev1.Namespace{}
	if err := source.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, system); client.IgnoreNotFound(err) != nil {
		return "", fmt.Errorf("reading the source cluster: %w", err)
	}
	return cmp.Or(string(system.UID), "none"), nil
}
