package references

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// The tests of package rewrite cover the places that are renamed.
func TestRequiredClasses(t *testing.T) {
	for text, want := range map[string]string{
		`{apiVersion: apps/v1, kind: StatefulSet, spec: {
  template: {spec: {priorityClassName: high, runtimeClassName: gvisor}},
  volumeClaimTemplates: [{spec: {storageClassName: a}}, {spec: {storageClassName: a}}]}}`: "[PriorityClass high " +
			"RuntimeClass gvisor StorageClass a]",
		`{apiVersion: v1, kind: PersistentVolumeClaim, spec: {storageClassName: ""}}`: "[]",
		`{apiVersion: v1, kind: PersistentVolume, spec: {storageClassName: manual}}`:  "[]",
		`{apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {ingressClassName: a},
  metadata: {annotations: {kubernetes.io/ingress.class: b}}}`: "[IngressClass a]",
		`{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, spec: {gatewayClassName: a}}`: "[GatewayClass a]",
	} {
		g := NewWithT(t)
		doc, err := manifest.Decode(text)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(fmt.Sprint(RequiredClasses(doc))).To(Equal(want))
	}
}
