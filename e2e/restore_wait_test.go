package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/internal/view"
)

// waitingShop has a Deployment whose Pod no kubelet starts, and a claim that no Pod needs.
const waitingShop = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: $ns}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: api, image: "api:1"}]}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: $ns}
provisioner: example.com/disks
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: spare, namespace: $ns}
spec: {storageClassName: $ns, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

func TestWaitNamesWhatIsNotReady(t *testing.T) {
	s := newScenario(t)
	o := operator{s, s.source, nil, ""}
	defer s.uninstall(s.source, waitingShop)
	s.push(map[string]string{"live/shop.yaml": waitingShop})
	o.expect(0, "restore --yes")
	var pods corev1.PodList
	s.Eventually(func() ([]corev1.Pod, error) {
		err := s.source.List(s.ctx, &pods, client.InNamespace(s.ns))
		return pods.Items, err
	}).Should(HaveLen(1))
	setStatus := func(status string) {
		patch := client.RawPatch("application/merge-patch+json", []byte(`{"status": `+status+`}`))
		s.Expect(s.source.Status().Patch(s.ctx, &pods.Items[0], patch)).To(Succeed())
	}
	setStatus(`{"containerStatuses": [{"name": "api", ` +
		`"state": {"waiting": {"reason": "ErrImagePull", "message": "no"}}}]}`)

	// A busy machine may not read every object within so short a time.
	s.Eventually(func() string { return o.expect(3, "restore --wait --timeout 2s") }).Should(MatchRegexp(
		`(?s)These are not ready:\n  Deployment \S+/api \(InProgress\): .*; the Pod api-\S+ has ErrImagePull: no\n` +
			`There is nothing to do.\nReady: 2 of 3\..*` +
			`Ready: 2 of 3; waiting for the Deployment.*Error: 1 object\(s\) are not ready`))

	s.push(map[string]string{"live/settings.yaml": s.document("settings", "one")})
	output := o.meanwhile(0, "restore --yes --wait --timeout 1m -o json", func() {
		s.Eventually(s.exists).WithArguments(s.source, s.configMap("settings", "")).Should(BeTrue())
		setStatus(`{"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}`)
	})
	var result view.Restore
	s.Expect(json.NewDecoder(strings.NewReader(output)).Decode(&result)).To(Succeed())
	s.Expect(result.Readiness).To(Equal(&view.Readiness{Ready: 4, NotReady: []view.NotReady{}}))
}
