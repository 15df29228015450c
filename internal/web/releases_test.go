package web

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func TestTheImagesPageHasHelmReleases(t *testing.T) {
	g := NewWithT(t)
	s := newSite(viewtest.Local(t, historytest.NewHelmFleet(t).Repo), Options{})

	page := s.get("/images")
	g.Expect(page.text).To(And(
		ContainSubstring("2 Helm releases · 1 with more than one chart version"),
		MatchRegexp(`pay/cache chart valkey – 7.0.0 failed .* –`),
		ContainSubstring("shop/api chart api 1.2.0 on 2 of 3 1.3.0 odd app 2.1"),
		ContainSubstring("1 container on 3 clusters")))
	upgrade := s.get(page.find(t, `href="([^"]*)"\s+title="api-1.3.0, revision 3, set by bob"`))
	g.Expect(upgrade.text).To(ContainSubstring("1.2.0 → 1.3.0"))

	g.Expect(s.get("/images?kind=helmrelease").text).NotTo(ContainSubstring("container"))
	g.Expect(s.get("/images?kind=deploy").text).NotTo(ContainSubstring("Helm release"))
	first := s.get("/images?kind=helmrelease&limit=1")
	g.Expect(s.get(first.find(t, `href="([^"]*cursor=[^"]*)"`)).text).
		To(And(ContainSubstring("shop/api"), Not(ContainSubstring("pay/cache"))))
}

func TestTheFleetPageHasStandbys(t *testing.T) {
	g := NewWithT(t)
	fleet := view.Fleet{Restores: []view.FleetRestore{{
		Name: "warm", Mode: "Apply", Branch: "main", Path: "clusters/east", DelaySeconds: 1800,
		Problem:  &view.Problem{Reason: "RestoreFailed", Message: "south fails"},
		Clusters: view.ReadyCount{Ready: 1, Total: 3},
		Standbys: []view.Standby{
			{Cluster: "south", Reason: "RestoreFailed", LagSeconds: 600, Failure: "<i>\u202e"},
			{Cluster: "north", Ready: true, Commit: "0123456789abcdef"},
		},
	}, {Name: "drill", Mode: "Rehearse", Suspended: true, Path: "base", Branch: "main"}}}
	s := newSite(view.Access{}, Options{Fleet: func(*http.Request) (view.Fleet, error) { return fleet, nil }})

	g.Expect(s.get("/fleet").text).To(And(
		ContainSubstring("FleetRestore warm Applies clusters/east of the branch main, as it was 30m ago"),
		ContainSubstring("1 of 3 ready"),
		ContainSubstring("RestoreFailed · south fails"),
		ContainSubstring(`south RestoreFailed None yet 10m <i>\u202e north Ready 0123456 0s None`),
		ContainSubstring("no room for 1 more cluster."),
		ContainSubstring("FleetRestore drill Suspended Rehearses base"),
		Not(ContainSubstring("There is no cluster"))))
}
