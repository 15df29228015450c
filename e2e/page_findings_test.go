package e2e

import (
	"fmt"
	"net/http"

	. "github.com/onsi/gomega"
	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/internal/policy/openreport"
	"github.com/backflow-hub/backflow/internal/view"
)

const frozenPolicy = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: frozen}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  validations: [{expression: "object.data.value != 'thawed'", message: nothing may thaw}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: frozen}
spec: {policyName: frozen, validationActions: [Deny]}
`

func (s *scenario) reportCRD() *unstructured.Unstructured {
	crd := &unstructured.Unstructured{}
	crd.SetAPIVersion("apiextensions.k8s.io/v1")
	crd.SetKind("CustomResourceDefinition")
	crd.SetName("reports.openreports.io")
	return crd
}

// showFindings has a PolicyCheck whose Reports' CRD is gone, and comes back while the hubs run.
func (p pageScenario) showFindings() {
	crd := p.reportCRD()
	p.Expect(p.hub.Delete(p.ctx, crd)).To(Succeed())
	p.apply(p.hub, "{apiVersion: v1, kind: ConfigMap, metadata: {name: frozen, namespace: $ns}, "+
		fmt.Sprintf("data: {policy.yaml: %q}}", frozenPolicy))
	p.put("PolicyCheck", "rules", "targetSelector: {}, checks: [{policyRef: {name: frozen}}]", "")
	p.setAll("thawed")
	p.Eventually(p.get).WithArguments(p.standby, "/findings", http.StatusOK).
		Should(ContainSubstring("lacks the CRD reports.openreports.io"))

	p.Eventually(p.hub.Get).WithArguments(p.ctx, client.ObjectKeyFromObject(crd), crd).ShouldNot(Succeed())
	for _, text := range readFiles(p.scenario, "charts/backflow/files/openreports", "_reports.yaml") {
		p.Expect(fleet.ApplyYAML(p.ctx, p.hub, text)).To(Succeed())
	}
	all := ConsistOf(payObject, shopObject, vaultObject)
	for _, page := range []fleet.Page{p.leader, p.standby} {
		p.Eventually(p.findings).WithArguments(page).Should(all)
		p.Eventually(p.markedObjects).WithArguments(page).Should(all)
	}
	p.Expect(p.get(p.standby, "/findings", http.StatusOK)).To(ContainSubstring("nothing may thaw"))

	oneTarget := p.standby.As(p.user("findings-of-lab", p.ns, "verbs: [get], resourceNames: [lab]"))
	p.Eventually(p.findings).WithArguments(oneTarget).Should(ConsistOf(vaultObject))
	granted := p.standby.As(p.user("findings-of-pay", "pay", "verbs: [list]"))
	p.Eventually(p.findings).WithArguments(granted).Should(ConsistOf(payObject))
	p.Expect(p.get(granted, "/findings", http.StatusOK)).NotTo(MatchRegexp("nothing may thaw|basket|locker"))

	// The hub makes a deleted Report again.
	stored := &unstructured.Unstructured{}
	stored.SetGroupVersionKind(openreports.SchemeGroupVersion.WithKind("Report"))
	key := client.ObjectKey{Namespace: p.ns, Name: openreport.Name("rules", "lab")}
	p.Expect(p.hub.Get(p.ctx, key, stored)).To(Succeed())
	p.Expect(p.hub.Delete(p.ctx, stored)).To(Succeed())
	p.Eventually(p.hub.Get).WithArguments(p.ctx, key, stored).Should(Succeed())

	p.setAll("one")
	p.Eventually(p.get).WithArguments(p.standby, "/findings", http.StatusOK).
		Should(And(ContainSubstring("No rule is broken"), ContainSubstring("2 clusters checked")))
	p.Expect(p.markedObjects(p.standby)).To(BeEmpty())
	p.Expect(p.hub.Delete(p.ctx, p.named("PolicyCheck", "rules"))).To(Succeed())
	p.Eventually(p.get).WithArguments(p.standby, "/findings", http.StatusOK).
		Should(ContainSubstring("Nothing has been checked"))
}

// findings returns the CLUSTER/NAME of each failure whose origin is known.
func (p pageScenario) findings(page fleet.Page) (objects []string, _ error) {
	found, err := fleet.ReadJSON[view.Findings](p.ctx, page, "/api/v1/findings?state=fail")
	for _, item := range found.Items {
		if item.Introduced != nil {
			objects = append(objects, item.Cluster+"/"+item.Name)
		}
	}
	return objects, err
}

// markedObjects returns the CLUSTER/NAME of each change that the timeline marks.
func (p pageScenario) markedObjects(page fleet.Page) (objects []string, _ error) {
	timeline, err := fleet.ReadJSON[view.Timeline](p.ctx, page, "/api/v1/changes")
	for _, item := range timeline.Items {
		if item.Findings > 0 {
			objects = append(objects, item.Cluster+"/"+item.Name)
		}
	}
	return objects, err
}
