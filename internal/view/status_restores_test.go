package view

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

func TestTheStandbysOfAFleet(t *testing.T) {
	g := NewWithT(t)
	objects := &hubObjects{}
	g.Expect(yaml.UnmarshalStrict([]byte(`
- metadata: {name: warm}
  spec: {source: {namespace: fleet, branch: main, path: "clusters/{cluster}"}, delay: 30m}
  status:
    conditions: [{type: Ready, status: "False", reason: RestoreFailed, message: south fails}]
    clusters: {desired: 5, ready: 1}
    standbys:
    - {cluster: south, reason: RestoreFailed, lag: 1m, behindSince: "2026-01-01T11:58:30Z", failure: refused}
    - {cluster: ahead, reason: RolloutStopped, lag: 10s, behindSince: "2026-01-01T12:00:05Z"}
    - {cluster: north, ready: true, reason: Succeeded, commit: abc, lag: 0s}
- metadata: {name: drill}
  spec: {source: {namespace: pay}, mode: Rehearse, suspend: true}
  status: {conditions: [{type: Ready, status: "True"}]}
`), &objects.restores.Items)).To(Succeed())
	noon := time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)

	drill := FleetRestore{Name: "drill", Mode: "Rehearse", Suspended: true, Standbys: []Standby{}}
	restores := newFleet(objects, noon).Restores
	g.Expect(restores).To(Equal([]FleetRestore{drill, {
		Name: "warm", Mode: "Apply", Branch: "main", Path: "clusters/{cluster}", DelaySeconds: 1800,
		Problem:  &Problem{Kind: "FleetRestore", Name: "warm", Reason: "RestoreFailed", Message: "south fails"},
		Clusters: ReadyCount{Ready: 1, Total: 5},
		Standbys: []Standby{
			{Cluster: "south", Reason: "RestoreFailed", LagSeconds: 90, Failure: "refused"},
			// The reader's clock is behind the hub's.
			{Cluster: "ahead", Reason: "RolloutStopped", LagSeconds: 10},
			{Cluster: "north", Ready: true, Reason: "Succeeded", Commit: "abc"},
		},
	}}))
	g.Expect(restores[1].Unlisted()).To(Equal(2))

	objects.keepRelatedTo("pay")
	g.Expect(newFleet(objects, noon).Restores).To(Equal([]FleetRestore{drill}))
}
