package agent

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/providers/token"
)

// restoreAccountLabel keeps the objects of a restore account from being mirrored by *, restored or pruned.
const restoreAccountLabel = "backflow.dev/restore-account"

// RestoreAccountName returns the name of the ServiceAccount with which the agent of a cluster writes.
func RestoreAccountName(cluster string) string { return "backflow-restore-" + cluster }

// newRestoreAccount returns the account for restores. The chart makes it. An agent that runs without the chart makes
// it itself, if its credential allows that.
func newRestoreAccount(cluster kubernetes.Interface, options Options) *account {
	a := &account{cluster: cluster, namespace: options.Namespace, name: RestoreAccountName(options.Name)}
	a.create = a.createForRestores
	return a
}

// createForRestores makes the ServiceAccount last, so that one which exists has its role.
func (a *account) createForRestores(ctx context.Context) error {
	labels := map[string]string{restoreAccountLabel: "true"}
	// The namespace is in the name, so that one cluster can run an agent for each of two hubs.
	clusterScoped := metav1.ObjectMeta{Name: a.name + "." + a.namespace, Labels: labels}
	role := &rbacv1.ClusterRole{ObjectMeta: clusterScoped, Rules: []rbacv1.PolicyRule{token.RestoreRule()}}
	_, err := a.cluster.RbacV1().ClusterRoles().Create(ctx, role, metav1.CreateOptions{})
	if client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	_, err = a.cluster.RbacV1().ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: clusterScoped,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: a.namespace, Name: a.name}},
	}, metav1.CreateOptions{})
	if client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	_, err = a.cluster.CoreV1().ServiceAccounts(a.namespace).Create(ctx, &corev1.ServiceAccount{
		ObjectMeta:                   metav1.ObjectMeta{Name: a.name, Labels: labels},
		AutomountServiceAccountToken: new(false),
	}, metav1.CreateOptions{})
	return client.IgnoreAlreadyExists(err)
}

// announce makes the restore account if it is missing, and logs whether it works. A failure does not end the agent,
// because mirroring does not need the account, and each restore tries again.
func (a *account) announce(ctx context.Context) error {
	if _, err := a.Token(); err != nil {
		log.FromContext(ctx).Error(err, "cannot use the restore account")
		return nil
	}
	log.FromContext(ctx).Info("the hub may restore into this cluster", "serviceAccount", a.namespace+"/"+a.name)
	return nil
}
