package main

import (
	"strings"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// allChecks is one check of each type, as entries of a PolicyCheck. Only the tag latest breaks any of them.
const allChecks = `{podSecurity: {level: baseline}}, {policyRef: {name: settings, key: policy.yaml}}, {references: {}},
  {images: {allowedRegistries: [registry.example.com], forbidLatest: true}}, {upgrade: {to: v1.37}}`

// allCheckFlags is allChecks for the command, which reads admissionPolicy from a file.
func allCheckFlags(policyFile string) []string {
	return []string{
		"--pod-security", "baseline", "--policy", policyFile, "--references",
		"--allowed-registries", "registry.example.com", "--forbid-latest", "--upgrade-to", "v1.37",
	}
}

const admissionPolicy = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: sizes}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
  validations:
  - expression: object.spec.replicas <= 10
  - expression: object.spec.template.spec.containers.all(c, has(c.resources.limits) && 'memory' in c.resources.limits)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: sizes}
spec: {policyName: sizes, validationActions: [Deny]}
`

// createCheckedObjects makes Deployments that all refer to one ConfigMap. That holds the policy too.
func (b *bench) createCheckedObjects(deployments int) {
	b.apply(`
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: bench}
data: {region: east, policy.yaml: %q}`, admissionPolicy)
	concurrently(deployments, func(i int) error {
		text := strings.Replace(deployment(i), "{name: LOG_LEVEL, value: info}",
			"{name: REGION, valueFrom: {configMapKeyRef: {name: settings, key: region}}}", 1)
		if (i+1)%failingEvery == 0 {
			text = strings.Replace(text, ":1.0.0", ":latest", 1)
		}
		return b.cluster.Create(b.ctx, mustGet(fleet.Objects(text))[0])
	})
}
