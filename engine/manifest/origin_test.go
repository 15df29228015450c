package manifest

import "testing"

func TestOrigin(t *testing.T) {
	for _, test := range []struct {
		name, groupKind, metadata string
		want                      Origin
	}{
		{
			name:      "a person's",
			groupKind: "/ConfigMap",
			metadata:  `{name: a, managedFields: [{manager: kubectl}]}`,
			want:      Authored,
		},
		{
			name:      "without managedFields",
			groupKind: "/ConfigMap",
			metadata:  `{name: a}`,
			want:      Authored,
		},
		{
			name:      "controlled",
			groupKind: "apps/ReplicaSet",
			metadata:  `{name: a, ownerReferences: [{controller: true}]}`,
			want:      Generated,
		},
		{
			name:      "only owned",
			groupKind: "/ConfigMap",
			metadata:  `{name: a, ownerReferences: [{name: b}]}`,
			want:      Authored,
		},
		{
			name:      "bootstrapped",
			groupKind: "/Service",
			metadata:  `{name: a, managedFields: [{manager: kube-apiserver}, {manager: other, subresource: status}]}`,
			want:      Generated,
		},
		{
			name:      "bootstrapped and changed",
			groupKind: "/Service",
			metadata:  `{name: a, managedFields: [{manager: kube-apiserver}, {manager: kubectl}]}`,
			want:      Authored,
		},
		{
			name:      "the author webhook",
			groupKind: "admissionregistration.k8s.io/ValidatingWebhookConfiguration",
			metadata:  `{name: backflow-authors-agent.backflow-system.east}`,
			want:      Noise,
		},
		{
			name:      "another webhook",
			groupKind: "admissionregistration.k8s.io/ValidatingWebhookConfiguration",
			metadata:  `{name: backflow}`,
			want:      Authored,
		},
		{
			name:      "an agent's key",
			groupKind: "/Secret",
			metadata:  `{name: backflow-key-east, labels: {app.kubernetes.io/name: backflow-agent}}`,
			want:      Noise,
		},
		{name: "an agent's CA", groupKind: "/Secret", metadata: `{name: backflow-agent-webhook}`, want: Noise},
		{name: "a hub's CA", groupKind: "/Secret", metadata: `{name: backflow-author-webhook}`, want: Noise},
		{name: "the page's key", groupKind: "/Secret", metadata: `{name: backflow-ui-sessions}`, want: Noise},
		{name: "a user's key", groupKind: "/Secret", metadata: `{name: backflow-key-git}`, want: Authored},
		{
			name:      "provisioned",
			groupKind: "/PersistentVolume",
			metadata:  `{name: a, annotations: {pv.kubernetes.io/provisioned-by: csi}}`,
			want:      Generated,
		},
		{
			name:      "the default account",
			groupKind: "/ServiceAccount",
			metadata:  `{name: default, namespace: shop}`,
			want:      Generated,
		},
		{
			name:      "the default account, changed",
			groupKind: "/ServiceAccount",
			metadata:  `{name: default, namespace: shop, managedFields: [{manager: kubectl}]}`,
			want:      Authored,
		},
		{
			name:      "a system account",
			groupKind: "/ServiceAccount",
			metadata:  `{name: job-controller, namespace: kube-system}`,
			want:      Generated,
		},
		{
			name:      "a person's beside it",
			groupKind: "/ServiceAccount",
			metadata:  `{name: aws-load-balancer-controller, namespace: kube-system}`,
			want:      Authored,
		},
		{
			name:      "its namesake elsewhere",
			groupKind: "/ServiceAccount",
			metadata:  `{name: job-controller, namespace: shop}`,
			want:      Authored,
		},
		{
			name:      "the root certificate",
			groupKind: "/ConfigMap",
			metadata:  `{name: kube-root-ca.crt}`,
			want:      Noise,
		},
		{
			name:      "its namesake of another kind",
			groupKind: "/Secret",
			metadata:  `{name: kube-root-ca.crt}`,
			want:      Authored,
		},
		{
			name:      "a checkpoint",
			groupKind: "/ConfigMap",
			metadata:  `{name: a, labels: {` + CheckpointLabel + `: ""}}`,
			want:      Noise,
		},
	} {
		got := newObject(t, test.groupKind, "metadata: "+test.metadata).Origin
		if got != test.want {
			t.Errorf("%s: got %d, want %d", test.name, got, test.want)
		}
	}
}
