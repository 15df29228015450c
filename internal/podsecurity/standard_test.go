package podsecurity

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/backflow-hub/backflow/engine/manifest"
)

const breaksEveryRule = `
metadata:
  annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}
spec:
  hostIPC: true
  securityContext: {sysctls: [{name: kernel.msgmax, value: "1"}]}
  volumes: [{name: v, hostPath: {path: /}}]
  containers:
  - name: a
    ports: [{name: dns, containerPort: 53, hostPort: 53}]
    lifecycle: {preStop: {httpGet: {host: example.com, port: 80}}}
    securityContext:
      privileged: true
      runAsUser: 0
      procMount: Unmasked
      capabilities: {add: [SYS_ADMIN]}
      appArmorProfile: {type: Unconfined}
      seccompProfile: {type: Unconfined}
      seLinuxOptions: {user: root}
      windowsOptions: {hostProcess: true}
`

// A rule that a newer library adds fails this test until the Pod breaks it, and fields.go knows its field.
func TestEveryRuleOfTheLibraryIsReportedWithAField(t *testing.T) {
	g := NewWithT(t)
	doc, err := manifest.Decode(breaksEveryRule)
	g.Expect(err).NotTo(HaveOccurred())
	pod, err := ReadPod(doc)
	g.Expect(err).NotTo(HaveOccurred())
	var whole corev1.PodTemplateSpec
	g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(doc, &whole)).To(Succeed())
	library, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	g.Expect(err).NotTo(HaveOccurred())

	reported := map[string]bool{}
	for _, level := range []psa.Level{psa.LevelPrivileged, psa.LevelBaseline, psa.LevelRestricted} {
		for _, version := range []psa.Version{
			psa.MajorMinorVersion(1, 0), psa.MajorMinorVersion(1, 19), psa.MajorMinorVersion(1, 25),
			psa.LatestVersion(),
		} {
			levelVersion := psa.LevelVersion{Level: level, Version: version}
			standard, err := NewStandard(levelVersion)
			g.Expect(err).NotTo(HaveOccurred())
			var got, want []string
			for _, v := range standard.Violations(pod) {
				g.Expect(v.Field).NotTo(BeElementOf("spec", v.Part), v.Rule)
				got, reported[v.Rule] = append(got, v.Message), true
			}
			for _, result := range library.EvaluatePod(levelVersion, &whole.ObjectMeta, &whole.Spec) {
				want = append(want, describe(result))
			}
			g.Expect(got).To(Equal(want), levelVersion.String())
		}
	}
	for _, check := range policy.DefaultChecks() {
		g.Expect(reported).To(HaveKey(string(check.ID)))
	}
}
