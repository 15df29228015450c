package api

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kinds "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func TestTheViewsOfAFleet(t *testing.T) {
	fleet := historytest.NewFleet(t)
	for name, access := range map[string]view.Access{
		"with no hub": viewtest.Local(t, fleet.Repo),
		"with a hub":  viewtest.Hub(t, fleet.Repo, "east", "west", "north"),
	} {
		c := newClient(t, Options{Identify: as(access)})
		t.Run(name, func(t *testing.T) {
			t.Run("an item", func(t *testing.T) { testItem(t, c, fleet) })
			t.Run("filters", func(t *testing.T) { testFilters(t, c) })
			t.Run("pages", func(t *testing.T) { testPages(t, c) })
			t.Run("links", func(t *testing.T) { testLinks(t, c) })
			t.Run("the other views", func(t *testing.T) { testOtherViews(t, c, fleet) })
			t.Run("empty lists", func(t *testing.T) { testEmptyLists(t, c) })
		})
	}
}

// testItem uses none of the view's types, so that a change to their tags cannot pass.
func testItem(t *testing.T, c client, fleet historytest.Fleet) {
	g := NewWithT(t)
	page := read[map[string]json.RawMessage](t, c, "/changes?author=bob&name=api")
	g.Expect(page).To(HaveKeyWithValue("next", MatchJSON(`""`)))
	var items []map[string]any
	g.Expect(json.Unmarshal(page["items"], &items)).To(Succeed())
	g.Expect(items).To(HaveLen(1))
	for field, value := range map[string]string{
		"commit": fleet.Commits[3], "time": "2026-01-05T09:03:00Z", "author": "bob", "cluster": "east",
		"action": "changed", "kind": "Deployment", "namespace": "shop", "name": "api",
		"summary": "api: image 1.0 → 1.1",
	} {
		g.Expect(items[0]).To(HaveKeyWithValue(field, value))
	}
}

func testFilters(t *testing.T, c client) {
	for query, want := range map[string]int{
		"":                                  20,
		"cluster=&kind=&since=":             20,
		"cluster=north":                     4,
		"cluster=north&cluster=west":        10,
		"cluster=north,west":                10,
		"namespace=pay":                     6,
		"kind=secret":                       3,
		"name=flags":                        5,
		"author=CAROL":                      2,
		"since=2026-01-05T09:07:00Z":        3,
		"since=2026-01-05T10:07:00+01:00":   3,
		"since=2026-01-05+09:07":            3,
		"until=2026-01-05T09:00:30Z":        5,
		"q=replicas":                        1,
		"limit=7":                           7,
		"cluster=east&name=api&people=true": 2,
	} {
		NewWithT(t).Expect(read[view.Timeline](t, c, "/changes?"+query).Items).To(HaveLen(want), query)
	}
}

func testPages(t *testing.T, c client) {
	g := NewWithT(t)
	page := read[view.Timeline](t, c, "/changes?limit=3")
	paged := page.Items
	for page.Next != "" {
		page = read[view.Timeline](t, c, "/changes?limit=3&cursor="+url.QueryEscape(page.Next))
		paged = append(paged, page.Items...)
	}
	g.Expect(paged).To(Equal(read[view.Timeline](t, c, "/changes").Items))

	answer := c.get(t, "/changes?cursor=nonsense")
	g.Expect(answer.Code).To(Equal(http.StatusBadRequest))
	g.Expect(errorOf(t, answer)).To(HavePrefix("cursor: "))
}

func testLinks(t *testing.T, c client) {
	g := NewWithT(t)
	changes := read[view.Timeline](t, c, "/changes?cluster=east&namespace=shop").Items
	g.Expect(changes).To(HaveLen(7))
	for _, change := range changes {
		g.Expect(read[view.ChangeDetail](t, c, change.Links.Change).Change).To(Equal(change))
		g.Expect(read[view.ObjectHistory](t, c, change.Links.Object).Versions).To(ContainElement(change))
	}

	secret := read[view.Timeline](t, c, "/changes?kind=Secret&author=carol").Items[0]
	for _, address := range []string{
		secret.Links.Change, secret.Links.Object, "/changes", "/compare?cluster=east&against=west", "/compare/group",
	} {
		body := c.get(t, address).Body.String()
		g.Expect(body).To(ContainSubstring(`"Secret"`), address)
		for _, password := range []string{historytest.OldPassword, historytest.NewPassword} {
			g.Expect(body).NotTo(ContainSubstring(password), address)
			g.Expect(body).NotTo(ContainSubstring(base64.StdEncoding.EncodeToString([]byte(password))), address)
		}
	}
}

func testOtherViews(t *testing.T, c client, fleet historytest.Fleet) {
	g := NewWithT(t)
	const api = "cluster=east&kind=Deployment&namespace=shop&name=api"
	change := read[view.ChangeDetail](t, c, "/change?"+api+"&commit="+fleet.Commits[3][:8])
	g.Expect(change.Diff.Unified).To(MatchRegexp(`(?m)^\+.*example.com/api:1.1`))

	object := read[view.ObjectHistory](t, c, "/object?"+api+"&from="+fleet.Commits[0])
	g.Expect(object.Versions).To(HaveLen(3))
	g.Expect(object.Elsewhere).To(HaveLen(2))
	g.Expect(object.Diff.Unified).To(And(ContainSubstring("api:1.1"), ContainSubstring("replicas: 5")))

	g.Expect(read[view.Histogram](t, c, "/histogram?namespace=pay").Total).To(Equal(6))
	g.Expect(read[view.Suggestions](t, c, "/suggestions?field=cluster").Values).
		To(Equal([]string{"east", "north", "west"}))

	comparison := read[view.Comparison](t, c, "/compare?cluster=west&against=north")
	g.Expect(comparison.Counts).To(Equal(view.CompareCounts{OnlyHere: 1, OnlyThere: 1, Same: 2}))
	comparison = read[view.Comparison](t, c, "/compare?cluster=north&at="+fleet.Commits[2])
	g.Expect(comparison.Items).To(HaveExactElements(HaveField("Name", "ledger")))

	outliers := read[view.Outliers](t, c, "/compare/group?kind=Deployment")
	g.Expect(outliers.Clusters[0]).To(Equal(view.OutlierCluster{Name: "east", Different: 2}))

	images := read[view.Images](t, c, "/images?q=ledger&differing=true")
	g.Expect(images.Items).To(HaveExactElements(HaveField("Usual", "example.com/ledger:2.2")))

	position := read[view.Timeline](t, c, "/changes").Position
	g.Expect(read[view.Arrivals](t, c, "/arrivals?position="+url.QueryEscape(position)).Items).To(BeEmpty())
}

// The document allows no null, so get checks that each list is there.
func testEmptyLists(t *testing.T, c client) {
	for _, address := range []string{
		"/changes?name=none", "/arrivals", "/histogram?name=none", "/suggestions?field=name&prefix=none",
		"/compare?cluster=east&against=west&q=none", "/compare/group?q=none", "/images?q=none",
		"/object?kind=ClusterRole&name=reader",
	} {
		answer := c.get(t, address)
		NewWithT(t).Expect(answer.Body.String()).To(ContainSubstring(":[]"), address)
	}
}

func TestAReaderWhoSeesNothingGetsEmptyLists(t *testing.T) {
	c := newClient(t, Options{
		Identify: as(view.Access{}),
		Fleet: func(*http.Request) (view.Fleet, error) {
			return view.NewReadersFleet(view.FleetObjects{}, time.Now()), nil
		},
	})
	for _, address := range []string{
		"/changes", "/arrivals", "/histogram", "/suggestions?field=cluster", "/compare/group", "/images", "/fleet",
	} {
		NewWithT(t).Expect(c.get(t, address).Body.String()).To(ContainSubstring(":[]"), address)
	}
}

func TestTheFleetOfAHub(t *testing.T) {
	g := NewWithT(t)
	target := kinds.GitTarget{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "live"}}
	target.Spec.ClusterProviderRef.Name = "east"
	target.Status.PullRequests = []kinds.PullRequest{{Number: 7, State: kinds.PullRequestOpen}}
	objects := view.FleetObjects{
		Providers: []kinds.ClusterProvider{{ObjectMeta: metav1.ObjectMeta{Name: "east"}}},
		Targets:   []kinds.GitTarget{target},
	}
	c := newClient(t, Options{
		Identify: as(view.Access{}),
		Fleet:    func(*http.Request) (view.Fleet, error) { return view.NewReadersFleet(objects, time.Now()), nil },
	})
	fleet := read[view.Fleet](t, c, "/fleet")
	g.Expect(fleet.Clusters).To(HaveExactElements(And(HaveField("Name", "east"), HaveField("OpenPullRequests", 1))))
	g.Expect(fleet.PullRequests).To(HaveExactElements(HaveField("Targets", []string{"shop/live"})))
}

func TestImagesHasHelmReleases(t *testing.T) {
	c := newClient(t, Options{Identify: as(viewtest.Local(t, historytest.NewHelmFleet(t).Repo))})
	NewWithT(t).Expect(read[view.Images](t, c, "/images?differing=true").Releases).To(HaveExactElements(
		HaveField("Cells", ContainElement(And(HaveField("Cluster", "east"), HaveField("Version", "1.3.0"))))))
}
