package fleet

import (
	"context"
	"encoding/json"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/providers/token"
)

// RestoreUser is the name by which a cluster knows the account that AllowRestore makes.
const RestoreUser = "system:serviceaccount:" + token.AccountNamespace + ":local-restore"

// restoreAccount has the labels that backflow join gives an account, so that it is neither mirrored nor restored.
const restoreAccount = `
apiVersion: v1
kind: Namespace
metadata: {name: backflow-access}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: local-restore, namespace: backflow-access, labels: {backflow.dev/joined: "true"}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: local-restore, labels: {backflow.dev/joined: "true"}}
roleRef: {kind: ClusterRole, name: local-restore}
subjects: [{kind: ServiceAccount, name: local-restore, namespace: backflow-access}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: local-restore, labels: {backflow.dev/joined: "true"}}
rules: [%s]
`

// AllowRestore makes a restore account in a cluster, and gives it to a ClusterProvider that exists, such as one that
// Join made. The hub also needs --allow-restore.
func (h *Hub) AllowRestore(ctx context.Context, provider string, cluster *Cluster) error {
	rule, err := json.Marshal(token.RestoreRule())
	if err != nil {
		return err
	}
	if err := ApplyYAML(ctx, cluster, fmt.Sprintf(restoreAccount, rule)); err != nil {
		return err
	}
	request := &authenticationv1.TokenRequest{}
	request.Spec.ExpirationSeconds = new(int64(7 * 24 * 3600))
	issued, err := cluster.Clientset.CoreV1().ServiceAccounts(token.AccountNamespace).
		CreateToken(ctx, "local-restore", request, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	return h.SetRestoreKubeconfig(ctx, provider, cluster.Kubeconfig(issued.Status.Token))
}

// SetRestoreKubeconfig stores a kubeconfig as the restore account of a ClusterProvider that exists.
func (h *Hub) SetRestoreKubeconfig(ctx context.Context, provider string, kubeconfig []byte) error {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: %s}, stringData: {value: %q}}"
	name := provider + "-restore"
	if err := ApplyYAML(ctx, h.cluster, "---\n"+fmt.Sprintf(secret, name, HubNamespace, kubeconfig)); err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, token.RestoreSecretAnnotation, name)
	return h.cluster.Patch(ctx, Named("ClusterProvider", "", provider), client.RawPatch(types.MergePatchType, patch))
}
