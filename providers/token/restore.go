package token

import rbacv1 "k8s.io/api/rbac/v1"

// RestoreSecretAnnotation is on a ClusterProvider. It names the Secret, in the hub's namespace, that holds the
// kubeconfig of the account that may write to the cluster. Mirroring never reads it.
const RestoreSecretAnnotation = "backflow.dev/restore-secret" //nolint:gosec // It is the name of an annotation.

// RestoreSecretName returns the name of the Secret in which backflow join stores a cluster's restore account.
func RestoreSecretName(cluster string) string { return "restore-" + cluster }

// RestoreRule is what a restore account may do. A folder may hold any type, and to write a role or a binding takes
// escalate and bind. The account may not impersonate.
func RestoreRule() rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		APIGroups: []string{"*"},
		Resources: []string{"*"},
		Verbs:     []string{"get", "list", "watch", "create", "update", "patch", "delete", "bind", "escalate"},
	}
}
