package manifest

import (
	"fmt"
	"strings"
	"testing"
)

func TestDefaultsAreLeftOut(t *testing.T) {
	testCleaning(t, []cleaning{
		{"a Deployment", "apps/Deployment", `
spec:
  replicas: 0
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}
  template:
    spec:
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      securityContext: {}
      serviceAccount: app
      serviceAccountName: app
      containers:
      - {name: c, resources: {}, terminationMessagePolicy: File, ports: [{containerPort: 80, protocol: TCP}],
         readinessProbe: {httpGet: {port: 80, scheme: HTTP}, periodSeconds: 10, timeoutSeconds: 5}}
      volumes: [{name: a, emptyDir: {}}, {name: b, configMap: {name: b, defaultMode: 420}}]`, `
spec:
  replicas: 0
  template:
    spec:
      serviceAccountName: app
      containers: [{name: c, ports: [{containerPort: 80}], readinessProbe: {httpGet: {port: 80}, timeoutSeconds: 5}}]
      volumes: [{name: a, emptyDir: {}}, {name: b, configMap: {name: b}}]`},
		{"a tuned strategy keeps its type", "apps/Deployment",
			`spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}}`,
			`spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0}}}`},
		{"zeroes", "apps/Deployment", `spec: {revisionHistoryLimit: 0, strategy: {type: Recreate}, template: {spec: {terminationGracePeriodSeconds: 0}}}`, ""},
		{"target ports", "/Service", `spec: {ports: [{port: 80, targetPort: 80}, {port: 81, targetPort: 80}, {port: 82, targetPort: http}]}`,
			`spec: {ports: [{port: 80}, {port: 81, targetPort: 80}, {port: 82, targetPort: http}]}`},
		{"a block volume", "/PersistentVolumeClaim", `spec: {volumeMode: Block}`, ""},

		{"a plain Job", "batch/Job", `spec: {completions: 1, parallelism: 1, backoffLimit: 6, suspend: false, completionMode: NonIndexed}`, `spec: {}`},
		{"a work queue", "batch/Job", `spec: {parallelism: 1}`, ""},
		{"several completions", "batch/Job", `spec: {completions: 5, parallelism: 1}`, `spec: {completions: 5}`},
		{"one completion in parallel", "batch/Job", `spec: {completions: 1, parallelism: 3}`, ""},
		{"a limit per index changes the default", "batch/Job", `spec: {backoffLimitPerIndex: 1, backoffLimit: 6}`, ""},
		{"a CronJob's Job is not defaulted", "batch/CronJob", `spec: {suspend: false, jobTemplate: {spec: {parallelism: 1}}}`, `spec: {jobTemplate: {spec: {parallelism: 1}}}`},
	})
}

func TestPullPolicyGoesOnlyWhereTheImageImpliesIt(t *testing.T) {
	for image, implied := range map[string]string{
		"nginx": "Always", "nginx:latest": "Always", "registry:5000/nginx": "Always", "nginx:latest@sha256:ab": "Always",
		"nginx:1.27": "IfNotPresent", "registry:5000/nginx:1": "IfNotPresent", "nginx@sha256:ab": "IfNotPresent",
		"${IMAGE}": "", "": "",
	} {
		for _, policy := range []string{"Always", "IfNotPresent", "Never"} {
			text := object(t, "/Pod", fmt.Sprintf(`spec: {containers: [{image: %q, imagePullPolicy: %s}]}`, image, policy)).YAML()
			if kept := strings.Contains(text, "imagePullPolicy"); kept == (policy == implied) {
				t.Errorf("%q with %s: kept is %v", image, policy, kept)
			}
		}
	}
}
