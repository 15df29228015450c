package main

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/view"
)

func TestStatusPrintsHandEditsAsText(t *testing.T) {
	g := NewWithT(t)
	var out strings.Builder
	g.Expect(printHandEdits(&out, view.Fleet{})).To(Succeed())
	g.Expect(out.String()).To(BeEmpty())

	request := api.PullRequest{Number: 7, State: "Open", Author: "eve\x1b[2J", URL: "https://a/7", NoLongerLive: true}
	edit := api.UnrecordedEdit{Object: "Role a\tb\nc", Field: "rules", Reason: "Conflict", Message: "Git changed it"}
	edits := api.Unrecorded{Count: 3, Sample: []api.UnrecordedEdit{edit}}
	g.Expect(printHandEdits(&out, view.Fleet{
		PullRequests: []*view.PullRequest{{PullRequest: request, Clusters: []string{"east", "west"}}},
		Unrecorded:   []view.Unrecorded{{Cluster: "east", Target: "shop/a", Unrecorded: edits}},
	})).To(Succeed())
	g.Expect(out.String()).To(Equal(`
PULL REQUEST   STATE   AUTHOR       CLUSTERS     URL           NOTE
7              Open    eve\x1b[2J   east, west   https://a/7   the fix is no longer live

EDIT NOT RECORDED   FIELD   CLUSTER   USER   REASON
Role a\tb\nc        rules   east      -      Conflict: Git changed it
2 more              -       east      -      see the Events of the GitTarget shop/a
`))
}

func TestStatusPrintsStandbysAsText(t *testing.T) {
	g := NewWithT(t)
	var out strings.Builder
	g.Expect(printStandbys(&out, nil)).To(Succeed())
	g.Expect(out.String()).To(BeEmpty())

	g.Expect(printStandbys(&out, []view.FleetRestore{{Name: "drill", Mode: "Rehearse", Suspended: true}, {
		Name: "warm", Mode: "Apply", Clusters: view.ReadyCount{Total: 3},
		Problem: &view.Problem{Kind: "FleetRestore", Name: "warm", Reason: "RestoreFailed", Message: "south fails"},
		Standbys: []view.Standby{
			{Cluster: "south", Reason: "RestoreFailed", LagSeconds: 600, Failure: "a\tb\x1b[2J"},
			{Cluster: "north", Ready: true, Commit: "0123456789abcdef"},
		},
	}})).To(Succeed())
	g.Expect(out.String()).To(Equal(`
FLEETRESTORE   MODE                   STANDBY   COMMIT       LAG   STATE           FIRST FAILURE
drill          Rehearse (suspended)   -         -            -     -               -
warm           Apply                  south     -            10m   RestoreFailed   a\tb\x1b[2J
warm           Apply                  north     0123456789   0s    Ready           -
warm           Apply                  1 more    -            -     -               -
FleetRestore warm: RestoreFailed: south fails
`))
}
