package e2e

import (
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/gomega"
	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/policy/openreport"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

// The scenarios of PolicyChecks have one named rules.
const forbidLatestCheck = "checks: [{images: {forbidLatest: true}}]"

func (s *scenario) putRules(spec string) {
	s.t.Helper()
	s.put("PolicyCheck", "rules", forbidLatestCheck, spec)
}

func (s *scenario) rulesCheck() (check fleetapi.PolicyCheck, err error) {
	err = s.hub.Get(s.ctx, client.ObjectKey{Namespace: s.ns, Name: "rules"}, &check)
	return check, err
}

// awaitResults waits until every target has been judged by the present spec, with these counts.
func (s *scenario) awaitResults(want fleetapi.ResultCounts) fleetapi.PolicyCheckStatus {
	s.t.Helper()
	var status fleetapi.PolicyCheckStatus
	s.Eventually(func(g Gomega) {
		check, err := s.rulesCheck()
		g.Expect(err).NotTo(HaveOccurred())
		status = check.Status
		g.Expect(status.ObservedGeneration).To(Equal(check.Generation))
		g.Expect(status.Conditions).NotTo(ContainElement(HaveField("Reason", "Progressing")))
		g.Expect(status.Targets.Checked).To(Equal(status.Targets.Selected), "%+v", status)
		g.Expect(status.Counts.ResultCounts).To(Equal(want), "%+v", status)
	}).Should(Succeed())
	return status
}

// rulesReport returns the Report of a target.
func (s *scenario) rulesReport(target string) (report.Report, error) {
	stored := s.emptyRulesReport(target)
	if err := s.hub.Get(s.ctx, client.ObjectKeyFromObject(stored), stored); err != nil {
		return report.Report{}, err
	}
	var typed openreports.Report
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, &typed)
	return openreport.Decode(&typed), err
}

func (s *scenario) emptyRulesReport(target string) *unstructured.Unstructured {
	empty := &unstructured.Unstructured{}
	empty.SetGroupVersionKind(openreports.SchemeGroupVersion.WithKind("Report"))
	empty.SetNamespace(s.ns)
	empty.SetName(openreport.Name("rules", target))
	return empty
}

// sinkRecords returns the ConfigMaps in which the hub keeps what the sinks of this namespace know.
func (s *scenario) sinkRecords() ([]corev1.ConfigMap, error) {
	var list corev1.ConfigMapList
	err := s.hub.List(s.ctx, &list, client.InNamespace(fleet.HubNamespace),
		client.MatchingLabels{manifest.CheckpointLabel: "findings", "backflow.dev/policycheck-namespace": s.ns})
	return list.Items, err
}

// runImage makes or changes a Deployment on the source. More has further entries of its container.
func (s *scenario) runImage(name, image, more string) {
	s.t.Helper()
	s.apply(s.source, fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: $ns}
spec:
  replicas: 0
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: main, image: %[2]q, %[3]s}]}
`, name, image, more))
}

func deploymentFile(name string) string { return "live/$ns/apps/deployments/" + name + ".yaml" }

// findingNews returns what a webhook has heard, as "api appeared" or "api cleared fixed".
func (r *receiver) findingNews() (news []string, _ error) {
	for _, body := range r.accepted() {
		var digest sink.FindingDigest
		if err := json.Unmarshal([]byte(body), &digest); err != nil {
			return nil, err
		}
		for _, finding := range digest.Findings {
			news = append(news, strings.TrimSpace(finding.Name+" "+finding.State+" "+finding.Cause))
		}
	}
	return news, nil
}

// expectTheSourceIsAsked has a PolicyCheck find a dangling reference in the folder of the target live. Without an
// answer from the source, the result would be Unknown.
func (s *scenario) expectTheSourceIsAsked() {
	s.t.Helper()
	s.barrier()
	s.push(map[string]string{"live/pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: api, namespace: $ns}\n" +
		"spec: {containers: [{name: main, image: api, envFrom: [{configMapRef: {name: missing}}]}]}\n"})
	s.putRules("checks: [{references: {}}]")
	s.awaitResults(fleetapi.ResultCounts{Findings: 1})
	s.Expect(s.hub.Delete(s.ctx, s.named("PolicyCheck", "rules"))).To(Succeed())
}
