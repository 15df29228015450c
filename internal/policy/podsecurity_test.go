package policy

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// restrictedContext makes a container meet the restricted level.
const restrictedContext = `securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false,
  capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}`

func judgePodSecurity(t *testing.T, level, version, text string) []Finding {
	t.Helper()
	checks := checksOf(t, Options{PodSecurity: &PodSecurityOptions{Level: level, Version: version}})
	return checks.Judge(t.Context(), objectOf(t, text), folderOf(t))
}

func TestPodSecurityNamesRuleAndField(t *testing.T) {
	const a = "spec.containers[name=a]"
	for _, test := range []struct {
		name, level, version, spec string
		want                       []string
	}{
		{"a plain Pod", "baseline", "", `containers: [{name: a}]`, nil},
		{"anything is privileged", "privileged", "", `hostPID: true, containers: [{name: a}]`, nil},
		{"a plain Pod is not restricted", "Restricted", "", `containers: [{name: a}]`, []string{
			"Fail allowPrivilegeEscalation " + a + ".securityContext.allowPrivilegeEscalation",
			"Fail capabilities_restricted " + a + ".securityContext.capabilities",
			"Fail runAsNonRoot " + a + ".securityContext.runAsNonRoot",
			"Fail seccompProfile_restricted " + a + ".securityContext.seccompProfile",
		}},
		{"an old version has fewer rules", "restricted", "1.7", `containers: [{name: a}]`, []string{
			"Fail runAsNonRoot " + a + ".securityContext.runAsNonRoot",
		}},
		{
			"a volume without a source is an emptyDir", "restricted", "v1.99",
			`volumes: [{name: v}], containers: [{name: a, ` + restrictedContext + `}]`, nil,
		},
		{
			"each container by itself", "baseline", "latest",
			`initContainers: [{name: i, securityContext: {privileged: true}}],
			containers: [{name: b}, {name: a, securityContext: {privileged: true}}]`,
			[]string{
				"Fail privileged " + a + ".securityContext.privileged",
				"Fail privileged spec.initContainers[name=i].securityContext.privileged",
			},
		},
		{
			"the Pod's own field blames no container", "baseline", "", `hostPID: true, containers: [{name: a}]`,
			[]string{"Fail hostNamespaces spec.hostPID"},
		},
		{
			"the Pod and a container", "baseline", "",
			`securityContext: {seccompProfile: {type: Unconfined}},
			containers: [{name: b}, {name: a, securityContext: {seccompProfile: {type: Unconfined}}}]`,
			[]string{
				"Fail seccompProfile_baseline spec.securityContext.seccompProfile",
				"Fail seccompProfile_baseline " + a + ".securityContext.seccompProfile",
			},
		},
		{
			"the host's network gives host ports", "baseline", "",
			`hostNetwork: true, containers: [{name: a, ports: [{containerPort: 80}]}]`,
			[]string{"Fail hostNamespaces spec.hostNetwork", "Fail hostPorts " + a + ".ports[0].hostPort"},
		},
		{
			"a volume", "baseline", "", `containers: [{name: a}], volumes: [{name: w}, {name: v, hostPath: {path: /}}]`,
			[]string{"Fail hostPathVolumes spec.volumes[name=v].hostPath"},
		},
		{
			"a probe", "baseline", "", `containers: [{name: a, startupProbe: {tcpSocket: {host: h, port: 1}}}]`,
			[]string{"Fail hostProbesAndHostLifecycle " + a + ".startupProbe.tcpSocket.host"},
		},
		{
			"a variable that no rule reads", "baseline", "",
			`containers: [{name: a, resources: {limits: {cpu: "${cpu}"}}}],
			volumes: [{name: v, emptyDir: {sizeLimit: "${size}"}}]`, nil,
		},
		{"a variable that one does", "baseline", "", `hostPID: "${pid}"`, []string{"Unknown  spec"}},
		{
			"too many containers to try each", "baseline", "",
			`hostPID: true, containers: [` + strings.Repeat("{name: a},", 201) + `]`,
			[]string{"Fail hostNamespaces spec"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			findings := judgePodSecurity(t, test.level, test.version, podWith(test.spec))
			NewWithT(t).Expect(summarize(findings)).To(Equal(test.want))
		})
	}
}

func TestPodSecurityReadsEveryWorkload(t *testing.T) {
	for kind, path := range map[string]string{
		"apps/v1 Deployment":            "spec.template",
		"apps/v1 StatefulSet":           "spec.template",
		"apps/v1 DaemonSet":             "spec.template",
		"apps/v1 ReplicaSet":            "spec.template",
		"extensions/v1beta1 Deployment": "spec.template",
		"batch/v1 Job":                  "spec.template",
		"batch/v1 CronJob":              "spec.jobTemplate.spec.template",
		"v1 ReplicationController":      "spec.template",
		"v1 PodTemplate":                "template",
		"argoproj.io/v1alpha1 Rollout":  "spec.template",
	} {
		apiVersion, name, _ := strings.Cut(kind, " ")
		body := strings.ReplaceAll(path, ".", ": {") + ": {spec: {hostIPC: true}" +
			strings.Repeat("}", strings.Count(path, ".")+1)
		text := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a}, %s}", apiVersion, name, body)
		NewWithT(t).Expect(judgePodSecurity(t, "baseline", "", text)).To(Equal([]Finding{{
			Check: CheckPodSecurity, Rule: "hostNamespaces", Result: Fail, Field: path + ".spec.hostIPC",
			Message: "violates the baseline level: host namespaces (hostIPC=true)",
		}}), kind)
	}
}

func TestPodSecurityWithoutATemplate(t *testing.T) {
	g := NewWithT(t)
	findings := judgePodSecurity(t, "baseline", "", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}`)
	g.Expect(summarize(findings)).To(Equal([]string{"Unknown  spec.template.spec"}))
	g.Expect(judgePodSecurity(t, "baseline", "",
		`{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: a}, spec: {workloadRef: {name: a}}}`,
	)).To(BeEmpty())
}
