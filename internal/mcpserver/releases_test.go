package mcpserver

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func TestAnAssistantSeesWhichChartVersionIsWhere(t *testing.T) {
	g := NewWithT(t)
	session := connect(t, Options{History: indexed{viewtest.Local(t, historytest.NewHelmFleet(t).Repo)}})
	answer := ask[images](t, session, "list_images", `{"kind": ["helmrelease"], "differing": true}`)
	g.Expect(answer).To(And(HaveField("Items", BeEmpty()), HaveField("TotalReleases", 1)))
	g.Expect(answer.Releases).To(HaveExactElements(HaveField("Charts", HaveExactElements(
		And(HaveField("Version", "1.2.0"), HaveField("Clusters", HaveLen(2))),
		And(HaveField("Version", "1.3.0"), HaveField("Odd", true),
			HaveField("Clusters", ConsistOf(And(HaveField("Cluster", "east"), HaveField("Author", "bob"))))),
	))))
}

func TestAFailedUpgradeIsListedApart(t *testing.T) {
	cell := func(status string, revision int) view.ReleaseCell {
		return view.ReleaseCell{Release: view.Release{Chart: "api", Version: "2", Status: status, Revision: revision}}
	}
	row := view.ReleaseRow{Cells: []view.ReleaseCell{cell("failed", 2), cell("deployed", 2), cell("deployed", 7)}}
	NewWithT(t).Expect(newRelease(row).Charts).To(HaveExactElements(
		And(HaveField("Status", "deployed"), HaveField("Clusters", HaveLen(2))), HaveField("Status", "failed")))
}

func TestTheFleetHasItsStandbys(t *testing.T) {
	g := NewWithT(t)
	south := view.Standby{Cluster: "south", Reason: "RestoreFailed", Commit: "abc", LagSeconds: 9, Failure: "refused"}
	warm := view.FleetRestore{Name: "warm", Clusters: view.ReadyCount{Total: 3}, Standbys: []view.Standby{south, {}}}
	session := connect(t, Options{Fleet: func(context.Context, string) (view.Fleet, error) {
		return view.Fleet{
			Problems: []view.Problem{}, PullRequests: []*view.PullRequest{}, Restores: []view.FleetRestore{warm},
		}, nil
	}})
	answer := ask[fleet](t, session, "get_fleet", `{"limit": 1}`)
	g.Expect(answer.Restores).To(HaveExactElements(HaveField("Standbys", []view.Standby{south})))
	g.Expect(answer.Notes).To(Equal([]string{"This leaves out 2 of the standbys of warm."}))
}
