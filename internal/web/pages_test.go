package web

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func TestPages(t *testing.T) {
	fleet := historytest.NewFleet(t)
	access := viewtest.Hub(t, fleet.Repo, "east", "west", "north")
	s := newSite(access, Options{})

	t.Run("a line says what, who, where and with which tool", func(t *testing.T) {
		g := NewWithT(t)
		page := s.get("/")
		g.Expect(page.rows()).To(Equal(20))
		g.Expect(page.text).
			To(ContainSubstring("09:03:00 UTC Deployment api: image 1.0 → 1.1 east shop bob kubectl-edit"))
	})

	t.Run("filters", func(t *testing.T) {
		for query, rows := range map[string]int{
			"cluster=north": 4, "cluster=north&cluster=west": 10, "label=env%3Dtest": 10, "namespace=pay": 6,
			"kind=Secret": 3, "author=CAROL": 2, "q=ledger&cluster=west": 2, "people=true": 19,
			"commit=" + fleet.Commits[6]: 2, "since=2026-01-05T09:07:00Z": 3, "cluster=&q=&since=": 20,
		} {
			NewWithT(t).Expect(s.get("/?"+query).rows()).To(Equal(rows), query)
		}
	})

	t.Run("a misspelt filter is named", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(s.get("/?ns=pay&kind=Secret").text).To(ContainSubstring("are ignored: ns."))
		g.Expect(s.get("/?namespace=pay&people=true&limit=1").text).NotTo(ContainSubstring("ignored"))
	})

	t.Run("older pages keep the filter, and are not live", func(t *testing.T) {
		g := NewWithT(t)
		older := s.get(s.get("/?cluster=north&limit=3").link(t, "Show older changes"))
		g.Expect(older.rows()).To(Equal(1))
		g.Expect(older.html).NotTo(Or(ContainSubstring("data-live"), ContainSubstring("Show older")))
	})

	t.Run("an age becomes a time", func(t *testing.T) {
		g := NewWithT(t)
		address, err := url.Parse(s.get("/?since=2h&kind=Secret").header.Get("Location"))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(address.Query().Get("kind")).To(Equal("Secret"))
		g.Expect(time.Parse(time.RFC3339, address.Query().Get("since"))).
			To(BeTemporally("~", time.Now().Add(-2*time.Hour), time.Minute))
		g.Expect(s.get(address.String()).status).To(Equal(http.StatusOK))
	})

	t.Run("a bad address names the cause", func(t *testing.T) {
		for address, cause := range map[string]string{
			"/?since=noon":                       `"noon" is no time`,
			"/?label=a+b":                        "is no label selector",
			"/?cursor=nonsense":                  "Cursor:",
			"/?cluster=%zz":                      "address is damaged",
			"/?q=" + strings.Repeat("a", 20_000): "longer than 16 KiB",
			"/change?kind=Role&name=a":           "Commit: it is required",
		} {
			page := s.get(address)
			NewWithT(t).Expect(page.status).To(Equal(http.StatusBadRequest), cause)
			NewWithT(t).Expect(page.text).To(ContainSubstring(cause))
		}
		NewWithT(t).Expect(s.get("/?since=noon").find(t, `id="since"[^>]* value="([^"]*)"`)).To(Equal("noon"))
	})

	t.Run("a change, and its object", func(t *testing.T) {
		g := NewWithT(t)
		change := s.get(s.get("/?commit="+fleet.Commits[3]).link(t, "Show the diff"))
		g.Expect(change.text).To(MatchRegexp(`18 − image: example.com/api:1.0 18 \+ image: example.com/api:1.1`))
		g.Expect(change.text).To(ContainSubstring("backflow restore deployment.apps/api -n shop"))
		g.Expect(change.link(t, "on the Git host")).To(HaveSuffix(fleet.Commits[3]))

		object := s.get(change.link(t, "Object’s history"))
		g.Expect(object.text).To(MatchRegexp(`bob 2026-01-05 09:03:00 UTC 18 image`))
		g.Expect(object.text).To(ContainSubstring("west Differs"))
	})

	t.Run("a version on another page of versions can be compared", func(t *testing.T) {
		g := NewWithT(t)
		newest := s.get("/object?cluster=east&kind=Deployment&name=api&limit=1")
		older := s.get(newest.link(t, "Older versions"))
		g.Expect(older.find(t, `(?s)id="to".*value="(\w+)"[^>]* selected`)).To(Equal(fleet.Commits[4]))
		g.Expect(older.html).To(ContainSubstring(`<option value="` + fleet.Commits[0]))
	})

	t.Run("no page has a Secret's value", func(t *testing.T) {
		g := NewWithT(t)
		change := s.get(s.get("/?kind=Secret").link(t, "Show the diff"))
		for _, page := range []answer{change, s.get(change.link(t, "Object’s history"))} {
			g.Expect(page.text).To(ContainSubstring("Sensitive values are masked"))
			for _, value := range []string{historytest.OldPassword, historytest.NewPassword} {
				encoded := base64.StdEncoding.EncodeToString([]byte(value))
				g.Expect(page.html + page.text).NotTo(Or(ContainSubstring(value), ContainSubstring(encoded)))
			}
		}
	})

	t.Run("a reader of one namespace sees nothing of the rest", func(t *testing.T) {
		g := NewWithT(t)
		team := newSite(viewtest.Only(access, "east", "shop"), Options{})
		change := team.get("/?commit="+fleet.Commits[6]).link(t, "Show the diff")
		for _, address := range []string{
			"/", change, "/part" + change, "/part/changes", "/part/suggestions?field=name",
			"/part/suggestions?field=cluster", "/object?kind=Deployment&name=api",
		} {
			page := team.get(address)
			g.Expect(page.status).To(Equal(http.StatusOK), address)
			g.Expect(page.html).NotTo(Or(ContainSubstring("ledger"), MatchRegexp(`\bwest\b`)), address)
		}
		g.Expect(team.get("/part/histogram").html).To(ContainSubstring(`"7 changes"`))
		g.Expect(team.get("/object?kind=Deployment&name=ledger").status).To(Equal(http.StatusNotFound))
	})

	t.Run("the hub's notices are shown", func(t *testing.T) {
		noticed := access
		noticed.Notices = []string{"The GitTarget pay/east shows nothing."}
		NewWithT(t).Expect(newSite(noticed, Options{}).get("/").text).To(ContainSubstring(noticed.Notices[0]))
	})
}

func TestAnObjectsPageDoesNotWaitForManyPeers(t *testing.T) {
	g := NewWithT(t)
	clusters := strings.Fields("a b c d e f g")
	flags := func(cluster, value string) historytest.Commit {
		return historytest.Mirror(cluster, "bob", historytest.ConfigMap("shop", "flags", value))
	}
	var commits []historytest.Commit
	for _, cluster := range clusters {
		commits = append(commits, flags(cluster, "old"))
	}
	repo := historytest.NewRepo(t)
	repo.CommitAll(append(commits, flags("g", "new"))...)
	access := viewtest.Hub(t, repo, clusters...)
	s := newSite(access, Options{})
	const (
		address = "/object?cluster=a&kind=ConfigMap&name=flags"
		peers   = `g Differs.*value: old.*value: new.* b The same.* f The same`
	)

	page := s.get(address)
	g.Expect(page.text).NotTo(ContainSubstring("The same"))
	g.Expect(s.get(strings.TrimSuffix(page.link(t, "Compare with 6 other clusters"), "#elsewhere")).text).
		To(MatchRegexp(peers))
	g.Expect(s.get("/api/v1" + address).html).To(ContainSubstring(`"state":"differs"`))

	// The peers are compared with the version that the page shows.
	repo.Commit(flags("a", "new"))
	viewtest.Sync(t, access)
	part := page.find(t, `data-address="([^"]*)"`)
	g.Expect(s.get(part).text).To(MatchRegexp(peers))

	s.become(viewtest.Only(access, "a"), nil)
	g.Expect(s.get(part).text).To(Equal("No other cluster that you may see has this object."))
	s.become(viewtest.Only(access, "b"), nil)
	g.Expect(s.get(part).status).To(Equal(http.StatusNotFound))
}

func TestTheFleetPageNeedsAHub(t *testing.T) {
	g := NewWithT(t)
	page := newSite(view.Access{}, Options{}).get("/fleet")
	g.Expect(page.status).To(Equal(http.StatusNotFound))
	g.Expect(page.text).To(ContainSubstring("Only a hub knows"))
	g.Expect(page.html).NotTo(ContainSubstring(`href="/fleet"`))
}

func TestTheFleetPage(t *testing.T) {
	g := NewWithT(t)
	lag := int64(600)
	fleet := view.Fleet{
		Clusters: []*view.Cluster{
			{Name: "east", LagSeconds: &lag, Problems: []view.Problem{{Reason: "PushFailed", Message: "<i>\u202e"}}},
			{Name: "west", Ready: true, Drift: &view.Drift{Changed: 2, Extra: 1}, OpenPullRequests: 1},
		},
		PullRequests: []*view.PullRequest{
			{PullRequest: api.PullRequest{Number: 7, State: api.PullRequestOpen, URL: "javascript:alert(1)"}},
		},
	}
	s := newSite(view.Access{}, Options{Fleet: func(*http.Request) (view.Fleet, error) { return fleet, nil }})

	page := s.get("/fleet")
	g.Expect(page.text).To(ContainSubstring("Clusters 2 With problems 1 Lagging 1 With drift 1 Open pull requests 1"))
	g.Expect(page.text).To(ContainSubstring("east 1 problem 10m Not checked"))
	g.Expect(page.text).To(ContainSubstring("west Ready Not known 3 drifted 2 changed, 0 missing, 1 extra 1 open"))
	g.Expect(page.text).To(ContainSubstring(`<i>\u202e`))
	g.Expect(page.html).NotTo(ContainSubstring("javascript:"))

	fleet = view.Fleet{}
	g.Expect(s.get("/fleet").text).To(ContainSubstring("There is no cluster that you may see"))
}
