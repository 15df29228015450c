package view_test

import (
	"net/url"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/history"
	ht "github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
	"github.com/backflow-hub/backflow/internal/web/link"
)

const fleetChanges = 20

func TestTheTimelineIsTheSameWithAndWithoutAHub(t *testing.T) {
	t.Parallel()
	fleet := ht.NewFleet(t)
	for name, access := range map[string]view.Access{
		"local": viewtest.Local(t, fleet.Repo),
		"hub":   viewtest.Hub(t, fleet.Repo, "east", "west", "north"),
	} {
		t.Run(name, func(t *testing.T) {
			r := newReader(t, access)
			checkFilters(r, fleet)
			checkPages(r)
			checkCounts(r)
		})
	}
}

func checkFilters(r reader, fleet ht.Fleet) {
	const scaled, deployed = "east " + ht.Controller + " changed api", "east bob changed api"
	for query, want := range map[string][]string{
		"cluster=EAST&name=api":                         {scaled, deployed, "east alice created api"},
		"cluster=east&name=api&people=true":             {deployed, "east alice created api"},
		"cluster=west&kind=cm":                          {"west carol deleted flags", "west alice created flags"},
		"cluster=north&kind=DEPLOYMENTS.apps&name=api":  {"north alice created api"},
		"cluster=north&namespace=pay":                   {"north dave changed ledger", "north alice created ledger"},
		"author=CAROL@example":                          {"west carol deleted flags", "east carol changed db"},
		"since=57m&until=56m":                           {scaled, deployed},
		"q=IMAGE+1.1":                                   {deployed},
		"q=roll+out&cluster=west":                       {"west dave changed ledger"},
		"commit=" + fleet.Commits[3][:8]:                {deployed},
		"cluster=south":                                 {},
		"q=" + url.QueryEscape(`"; DROP TABLE * NEAR(`): {},
	} {
		r.Expect(briefly(r.timeline(query).Items...)).To(Equal(want), query)
	}
}

func checkPages(r reader) {
	all := r.timeline("")
	r.Expect(all.Items).To(HaveLen(fleetChanges))
	r.Expect(all.Next).To(BeEmpty())
	r.Expect(all.Progress).To(BeZero())

	page := r.timeline("limit=3")
	paged := page.Items
	for page.Next != "" {
		page = r.timeline("limit=3&cursor=" + url.QueryEscape(page.Next))
		paged = append(paged, page.Items...)
	}
	r.Expect(paged).To(Equal(all.Items))
	for _, change := range all.Items {
		r.Expect(r.change(change.Links.Change).Change).To(Equal(change))
		r.Expect(r.object(change.Links.Object).Versions).To(ContainElement(change))
	}

	r.Expect(r.tryTimeline("cursor=nonsense")).Error().To(
		And(MatchError(view.ErrInvalid), MatchError(HavePrefix("cursor: "))))
	r.Expect(r.arrivals("position=nonsense")).Error().To(
		And(MatchError(view.ErrInvalid), MatchError(HavePrefix("position: "))))
}

func checkCounts(r reader) {
	at := func(minutes time.Duration) time.Time { return ht.Start().Add(minutes * time.Minute) }
	r.Expect(r.histogram("cluster=east&until=51m&buckets=2")).To(Equal(view.Histogram{Total: 10, Buckets: []view.Bucket{
		{Start: at(0), End: at(5), Count: 7}, {Start: at(5), End: at(10), Count: 3},
	}}))
	r.Expect(r.histogram("cluster=south")).To(Equal(view.Histogram{Buckets: []view.Bucket{}}))

	for query, want := range map[string]view.Suggestions{
		"field=cluster":          {Values: []string{"east", "north", "west"}},
		"field=namespace":        {Values: []string{"pay", "shop"}},
		"field=kind&prefix=c":    {Values: []string{"ClusterRole", "ConfigMap"}},
		"field=author&limit=2":   {Values: []string{"alice", "bob"}, Cut: true},
		"field=name&limit=2":     {Values: []string{"api", "db"}, Cut: true},
		"field=name&prefix=LE":   {Values: []string{"ledger"}},
		"field=name&prefix=%25a": {Values: []string{}},
	} {
		r.Expect(r.suggestions(query)).To(Equal(want), query)
	}
}

func TestAChangeOnAHub(t *testing.T) {
	t.Parallel()
	fleet := ht.NewFleet(t)
	r := newReader(t, viewtest.Hub(t, fleet.Repo, "east", "west", "north"))
	commit := fleet.Commits[3]
	ref := link.Ref{
		Cluster: "east", Target: "fleet/east", Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "api",
	}

	change := r.change("kind=deploy&name=api&commit=" + commit[:7])
	r.Expect(change.ID).NotTo(BeEmpty())
	r.Expect(change.Change).To(Equal(view.Change{
		ID: change.ID, Commit: commit, Time: ht.Start().Add(3 * time.Minute),
		Author: "bob", Email: "bob@example.com", Person: true, Tool: "kubectl-edit",
		Cluster: "east", Target: "fleet/east", Action: history.Changed,
		Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "api", Summary: "api: image 1.0 → 1.1", Ref: ref,
		Links: view.Links{
			Change: link.Change(ref, commit), Object: link.Object(ref),
			Commit: "https://git.example.com/ops/fleet/commit/" + commit,
		},
	}))
	r.Expect(change.Message).To(HavePrefix("east: update Deployment shop/api\n"))
	r.Expect(change.File).To(Equal("clusters/east/shop/deployments/api.yaml"))
	r.Expect(change.Diff.Unified).To(MatchRegexp(`\n- .*image: example.com/api:1.0\n\+ .*image: example.com/api:1.1\n`))
	r.Expect(change.Undo).To(Equal("backflow restore deployment.apps/api -n shop --repo " + viewtest.URL +
		" --branch main --path clusters/east --at '" + commit + "^1'"))
	r.Expect(r.change("kind=deploy&name=api&commit=" + fleet.Commits[0]).Undo).To(BeEmpty())
	r.Expect(change.UndoFields).To(Equal("backflow undo " + commit + " deployment.apps/api -n shop --repo " +
		viewtest.URL + " --branch main --path clusters/east"))
	r.Expect(r.change("kind=deploy&name=api&commit=" + fleet.Commits[0]).UndoFields).To(BeEmpty())

	r.Expect(r.tryChange("kind=deploy&name=ledger&commit=" + fleet.Commits[8])).Error().To(
		MatchError("cluster: several objects have that kind and name; give one of north, west"))
	r.Expect(r.tryChange("kind=deploy&name=ledger&commit=" + commit)).Error().To(MatchError(view.ErrNotFound))

	r.Expect(briefly(r.timeline("label=env%3Dprod&name=api").Items...)).To(
		Equal([]string{"north alice created api", "west alice created api"}))
	r.Expect(r.timeline("label=env%3Dnone").Items).To(BeEmpty())
	r.Expect(r.suggestions("field=label&prefix=env")).To(HaveField("Values", []string{"env=prod", "env=test"}))
}

func TestArrivals(t *testing.T) {
	t.Parallel()
	fleet := ht.NewFleet(t)
	r := newReader(t, viewtest.Local(t, fleet.Repo))
	query := view.ArrivalsQuery{Filter: view.Filter{Clusters: []string{"west"}}, Position: r.timeline("").Position}
	wait := func(timeout time.Duration) view.Arrivals {
		arrivals, err := view.WaitForArrivals(t.Context(), r.access, query, view.Progress{}, timeout)
		r.Expect(err).NotTo(HaveOccurred())
		query.Position = arrivals.Position
		return arrivals
	}
	r.Expect(wait(time.Millisecond).Items).To(BeEmpty())

	fleet.Commit(ht.Mirror("east", "erin", ht.ConfigMap("shop", "other", "a")))
	// After an outage, a change arrives that is older than those on the page.
	late := ht.Mirror("west", "erin", ht.ConfigMap("shop", "late", "a"))
	late.Time = ht.Start()
	fleet.Commit(late)
	r.Expect(briefly(wait(time.Minute).Items...)).To(Equal([]string{"west erin created late"}))
	r.Expect(wait(time.Millisecond).Items).To(BeEmpty())

	fleet.Reset(fleet.Commits[1])
	viewtest.Sync(t, r.access)
	r.Expect(wait(time.Minute).Reload).To(BeTrue())
	r.Expect(r.timeline("").Items).To(HaveLen(9))
	r.Expect(r.tryTimeline("label=env")).Error().To(MatchError(HavePrefix("label: only a hub knows")))
}

func TestAReaderWhoSeesNothing(t *testing.T) {
	r := newReader(t, view.Access{Notices: []string{"A notice."}})
	progress := view.Progress{Warnings: []string{"A notice."}}
	r.Expect(r.timeline("")).To(Equal(view.Timeline{Items: []view.Change{}, Progress: progress}))
	r.Expect(r.histogram("")).To(Equal(view.Histogram{Buckets: []view.Bucket{}, Progress: progress}))
	r.Expect(r.suggestions("field=name")).To(Equal(view.Suggestions{Values: []string{}}))
	r.Expect(view.WaitForArrivals(t.Context(), r.access, view.ArrivalsQuery{}, progress, time.Millisecond)).To(
		Equal(view.Arrivals{Items: []view.Change{}, Progress: progress}))
	r.Expect(r.tryObject("kind=cm&name=a")).Error().To(MatchError(view.ErrNotFound))
	r.Expect(r.tryChange("kind=cm&name=a&commit=abcd")).Error().To(MatchError(view.ErrNotFound))
}
