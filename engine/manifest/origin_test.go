package manifest

import "testing"

func TestOrigin(t *testing.T) {
	for _, c := range []struct {
		name, groupKind, metadata string
		want                      Origin
	}{
		{"a person's", "/ConfigMap", `{name: a, managedFields: [{manager: kubectl}]}`, Authored},
		{"without managedFields", "/ConfigMap", `{name: a}`, Authored},
		{"controlled", "apps/ReplicaSet", `{name: a, ownerReferences: [{controller: true}]}`, Generated},
		{"only owned", "/ConfigMap", `{name: a, ownerReferences: [{name: b}]}`, Authored},
		{"bootstrapped", "/Service", `{name: a, managedFields: [{manager: kube-apiserver}, {manager: other, subresource: status}]}`, Generated},
		{"bootstrapped and changed", "/Service", `{name: a, managedFields: [{manager: kube-apiserver}, {manager: kubectl}]}`, Authored},
		{"provisioned", "/PersistentVolume", `{name: a, annotations: {pv.kubernetes.io/provisioned-by: csi}}`, Generated},
		{"the default account", "/ServiceAccount", `{name: default, namespace: shop}`, Generated},
		{"the default account, changed", "/ServiceAccount", `{name: default, namespace: shop, managedFields: [{manager: kubectl}]}`, Authored},
		{"a system account", "/ServiceAccount", `{name: job-controller, namespace: kube-system}`, Generated},
		{"a person's beside it", "/ServiceAccount", `{name: aws-load-balancer-controller, namespace: kube-system}`, Authored},
		{"its namesake elsewhere", "/ServiceAccount", `{name: job-controller, namespace: shop}`, Authored},
		{"the root certificate", "/ConfigMap", `{name: kube-root-ca.crt}`, Noise},
		{"its namesake of another kind", "/Secret", `{name: kube-root-ca.crt}`, Authored},
		{"a checkpoint", "/ConfigMap", `{name: a, labels: {` + CheckpointLabel + `: ""}}`, Noise},
	} {
		if got := object(t, c.groupKind, "metadata: "+c.metadata).Origin; got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}
