package view

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

func TestAReadersFleet(t *testing.T) {
	g := NewWithT(t)
	on := func(cluster, name, status string) string {
		return fmt.Sprintf("{metadata: {namespace: shop, name: %s}, "+
			"spec: {clusterProviderRef: {name: %s}}, status: {%s}},",
			name, cluster, status)
	}
	check := func(target, result string) string {
		return fmt.Sprintf("{metadata: {namespace: shop}, spec: {targetRef: {name: %s}}, status: {result: %s}},",
			target, result)
	}
	const stuck = "conditions: [{type: Ready, status: 'False', reason: PushFailed}, " +
		"{type: Pushed, status: 'False', lastTransitionTime: '2026-01-01T11:50:00Z'}]"
	parsed := hubYAML{
		targets: on("a-calm", "calm", isReady) +
			on("b-asking", "asking", isReady+", pullRequests: [{number: 1, state: Open}, {number: 2, state: Merged}]") +
			on("c-drifted", "drifted", isReady) + on("c-drifted", "slow", isReady) + on("d-stuck", "stuck", stuck),
		rules: brokenRule("hidden"),
	}.parse(g)
	objects := FleetObjects{
		Targets: parsed.targets.Items, Rules: parsed.rules.Items,
		Waited: map[client.ObjectKey]time.Duration{
			targetKey("shop", "drifted"): time.Second, targetKey("shop", "slow"): 7 * time.Second,
		},
	}
	checks := check("drifted", "{changed: 1, extra: 2, time: '2026-01-01T11:00:00Z'}") +
		check("slow", "{changed: 1, time: '2026-01-01T10:00:00Z'}") + check("asking", "null") +
		check("calm", "{time: '2026-01-01T11:00:00Z'}") + check("hidden", "{changed: 100}")
	g.Expect(yaml.UnmarshalStrict([]byte("["+checks+"]"), &objects.DriftChecks)).To(Succeed())

	noon := time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)
	fleet := NewReadersFleet(objects, noon)
	g.Expect(fleet.Clusters).To(HaveExactElements(
		And(HaveField("Name", "d-stuck"), HaveField("LagSeconds", HaveValue(BeEquivalentTo(600)))),
		And(HaveField("Name", "c-drifted"), HaveField("LagSeconds", HaveValue(BeEquivalentTo(7))),
			HaveField("Drift", Equal(&Drift{Changed: 2, Extra: 2, Time: noon.Add(-2 * time.Hour)}))),
		And(HaveField("Name", "b-asking"), HaveField("OpenPullRequests", 1), HaveField("Drift", BeNil())),
		And(HaveField("Name", "a-calm"), HaveField("LagSeconds", BeNil()), HaveField("Drift.Total()", BeZero())),
	))
	g.Expect(json.Marshal(fleet)).NotTo(ContainSubstring("Broken"), "the rule is a hidden target's")
}
