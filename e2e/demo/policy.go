package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/internal/view"
)

// policyYAML is a rule that Bob breaks in the story.
const policyYAML = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-debug-logs}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}]
  validations:
  - expression: >-
      object.spec.template.spec.containers.all(c,
        c.?env.orValue([]).all(e, e.name != 'LOG_LEVEL' || e.?value.orValue('') != 'debug'))
    message: Production must not log at the level debug.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-debug-logs}
spec: {policyName: no-debug-logs, validationActions: [Deny]}
`

// policyCheckYAML is a format. It takes the policy.
const policyCheckYAML = `
apiVersion: v1
kind: ConfigMap
metadata: {name: policies, namespace: shop}
data: {policy.yaml: %q}
---
apiVersion: backflow.dev/v1alpha1
kind: PolicyCheck
metadata: {name: rules, namespace: shop}
spec: {targetSelector: {}, checks: [{policyRef: {name: policies}}]}
`

// checkPolicy gives the hub a PolicyCheck, and returns a file with the same policy.
func (d *demo) checkPolicy(ctx context.Context) (file string, _ error) {
	fmt.Println("\nA PolicyCheck looks for debug logs on each cluster. The page Findings shows who turned them on.")
	if err := fleet.ApplyYAML(ctx, d.hubCluster, fmt.Sprintf(policyCheckYAML, policyYAML)); err != nil {
		return "", err
	}
	file = filepath.Join(d.Dir, "policy.yaml")
	return file, os.WriteFile(file, []byte(policyYAML), 0o600)
}

func checkShowsFinding(ctx context.Context, page fleet.Page) error {
	findings, err := fleet.ReadJSON[view.Findings](ctx, page, "/api/v1/findings?author="+fleet.Bob)
	if err == nil && findings.Total != 1 {
		return fmt.Errorf("%s has %d findings by %s, and not one", page.URL, findings.Total, fleet.Bob)
	}
	return err
}
