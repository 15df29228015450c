package join

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/kube"
	"github.com/backflow-hub/backflow/internal/registration"
	"github.com/backflow-hub/backflow/providers/token"
)

// These annotations record a join's settings for the next join, and for leaving.
const (
	clusterIDAnnotation    = "backflow.dev/cluster-id"
	hubNamespaceAnnotation = "backflow.dev/hub-namespace"
	allResourcesAnnotation = "backflow.dev/all-resources"
	// These two are "true" if the address or the CA came from an option, not from the administrator's kubeconfig.
	ownServerAnnotation = "backflow.dev/own-server"
	ownCAAnnotation     = "backflow.dev/own-ca"
)

const secretPrefix = "joined-"

// Membership is what the hub has for one cluster's name. An object that does not exist yet has no UID.
type Membership struct {
	Provider *api.ClusterProvider
	Secret   *corev1.Secret
	// Account is the name of the ServiceAccount and of its RBAC objects on the source.
	Account string
	// RestoreSecret is for the kubeconfig of the restore account.
	RestoreSecret *corev1.Secret
}

// ReadMembership reads the hub's objects for a name. It fails if they exist, and neither a join nor an agent
// made them.
func ReadMembership(ctx context.Context, hub client.Reader, hubNamespace, name string) (*Membership, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	membership := newMembership(hubNamespace, name)
	for _, object := range []client.Object{membership.Provider, membership.Secret, membership.RestoreSecret} {
		err := hub.Get(ctx, client.ObjectKeyFromObject(object), object)
		if client.IgnoreNotFound(err) != nil {
			return nil, kube.HubReadError(err)
		}
		if membership.IsAgent() {
			return membership, nil
		}
	}
	if err := membership.checkMadeByJoin(); err != nil {
		return nil, err
	}

	if err := membership.nameAccount(ctx, hub); err != nil {
		return nil, err
	}
	return membership, nil
}

// IsAgent reports whether the name is that of an agent's cluster, which has no Secret and no account.
func (m *Membership) IsAgent() bool { return registration.IsAgent(m.Provider) }

func (m *Membership) nameAccount(ctx context.Context, hub client.Reader) error {
	// The recorded name comes first, so that a cluster can leave even after the hub's namespace has gone.
	m.Account = m.annotation(token.AccountAnnotation)
	if m.Account != "" {
		return nil
	}
	var namespace corev1.Namespace
	err := hub.Get(ctx, client.ObjectKey{Name: m.Secret.Namespace}, &namespace)
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("the hub cluster has no namespace %s; "+
			"set --hub-namespace to the one that the hub runs in", m.Secret.Namespace)
	}
	if err != nil {
		return kube.HubReadError(err)
	}
	m.Account = accountName(namespace.UID, m.Provider.Name)
	return nil
}

func newMembership(hubNamespace, name string) *Membership {
	return &Membership{
		Provider: &api.ClusterProvider{ObjectMeta: metav1.ObjectMeta{Name: name}},
		Secret:   &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: hubNamespace, Name: secretPrefix + name}},
		RestoreSecret: &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: hubNamespace, Name: token.RestoreSecretName(name)},
		},
	}
}

func checkName(name string) error {
	if len(validation.IsDNS1123Subdomain(name)) == 0 && len(validation.IsDNS1123Subdomain(secretPrefix+name)) == 0 {
		return nil
	}
	return fmt.Errorf("%q cannot name a cluster; use a lower-case DNS name of at most %d characters",
		name, validation.DNS1123SubdomainMaxLength-len(secretPrefix))
}

// accountName differs for each hub and cluster name, so that one of them can leave without affecting another.
func accountName(hubNamespaceUID types.UID, name string) string {
	hash := sha256.Sum256([]byte(string(hubNamespaceUID) + "/" + name))
	return fmt.Sprintf("backflow-%.40s-%.5x", strings.ReplaceAll(name, ".", "-"), hash)
}

// checkMadeByJoin keeps a join from changing, and a leave from deleting, objects that someone else made.
func (m *Membership) checkMadeByJoin() error {
	const remedy = "use another name, or delete it yourself"
	if m.Provider.UID != "" {
		joinedIn := m.Provider.Annotations[hubNamespaceAnnotation]
		if joinedIn == "" || !UsesSecret(m.Provider, m.Secret.Name) {
			return fmt.Errorf("the ClusterProvider %s was not made by backflow join; %s", m.Provider.Name, remedy)
		}
		if joinedIn != m.Secret.Namespace {
			return fmt.Errorf("%s was joined with --hub-namespace %s; use that, and to change it, leave first",
				m.Provider.Name, joinedIn)
		}
	}
	if m.Secret.UID != "" && m.Secret.Labels[token.JoinedLabel] != "true" {
		return fmt.Errorf("the Secret %s/%s was not made by backflow join; %s",
			m.Secret.Namespace, m.Secret.Name, remedy)
	}
	return nil
}

// UsesSecret reports whether a ClusterProvider takes its kubeconfig from the Secret of that name.
func UsesSecret(provider *api.ClusterProvider, name string) bool {
	kubeconfig := provider.Spec.KubeConfig
	return kubeconfig != nil && kubeconfig.SecretRef != nil && kubeconfig.SecretRef.Name == name
}

func (m *Membership) deepCopy() *Membership {
	return &Membership{
		Provider:      m.Provider.DeepCopy(),
		Secret:        m.Secret.DeepCopy(),
		Account:       m.Account,
		RestoreSecret: m.RestoreSecret.DeepCopy(),
	}
}

// annotate writes on both objects, so that the value survives the loss of either.
func (m *Membership) annotate(key, value string) {
	metav1.SetMetaDataAnnotation(&m.Secret.ObjectMeta, key, value)
	metav1.SetMetaDataAnnotation(&m.Provider.ObjectMeta, key, value)
}

func (m *Membership) annotation(key string) string {
	return cmp.Or(m.Secret.Annotations[key], m.Provider.Annotations[key])
}

// AllResources reports whether the account may read every type, including Secrets.
func (m *Membership) AllResources() bool { return m.annotation(allResourcesAnnotation) == "true" }

// isOfAnotherCluster reports whether the name was joined to a cluster with a different identity.
func (m *Membership) isOfAnotherCluster(clusterID string) bool {
	joinedID := m.annotation(clusterIDAnnotation)
	return joinedID != "" && joinedID != clusterID
}
