package index

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/actor"
	"github.com/backflow-hub/backflow/internal/historytest"
)

func minute(n int) time.Time { return historytest.Start().Add(time.Duration(n) * time.Minute) }

const (
	westLedger  = "west ledger: image 2.0 → 2.2"
	northLedger = "north ledger: image 2.0 → 2.2"
	flagsGone   = "west flags: deleted"
	eastLedger  = "east ledger: image 2.0 → 2.1"
	eastFlags   = "east flags: key value changed"
	secret      = "east db: changed"
	scaled      = "east api: replicas 2 → 5"
	newImage    = "east api: image 1.0 → 1.1"
)

func TestQueriesOfAFleet(t *testing.T) {
	t.Parallel()
	fleet := historytest.NewFleet(t)
	f := newFixture(t, fleet.Repo, root, east, west, north).sync()
	recent := Filter{Areas: whole(root), Since: minute(3)}

	t.Run("filters", func(t *testing.T) {
		shortHash := strings.ToUpper(fleet.Commits[6][:7])
		for name, c := range map[string]struct {
			filter Filter
			want   []string
		}{
			"none": {want: []string{
				northLedger, westLedger, flagsGone, eastLedger, eastFlags, secret, scaled, newImage,
			}},

			"cluster":           {Filter{Clusters: []string{"WEST"}}, []string{westLedger, flagsGone}},
			"unknown cluster":   {Filter{Clusters: []string{"south"}}, []string{}},
			"namespace":         {Filter{Namespaces: []string{"Pay"}}, []string{northLedger, westLedger, eastLedger}},
			"type":              {Filter{Types: []string{"cm", "secrets"}}, []string{flagsGone, eastFlags, secret}},
			"kind":              {Filter{Kinds: []schema.GroupKind{{Kind: "Secret"}}}, []string{secret}},
			"name":              {Filter{Name: "API"}, []string{scaled, newImage}},
			"place":             {Filter{Places: []string{api("").File("east")}}, []string{scaled, newImage}},
			"author":            {Filter{Author: "Carol@"}, []string{flagsGone, secret}},
			"no controllers":    {Filter{HideControllers: true, Name: "api"}, []string{newImage}},
			"until":             {Filter{Until: minute(4)}, []string{scaled, newImage}},
			"commit":            {Filter{Commit: shortHash}, []string{eastLedger, eastFlags}},
			"no commit":         {Filter{Commit: "main"}, []string{}},
			"no area":           {Filter{OnlyAreas: []int{}}, []string{}},
			"text of a summary": {Filter{Text: "1.1"}, []string{newImage}},
			"part of a word":    {Filter{Text: "EPLIC"}, []string{scaled}},
			"several words":     {Filter{Text: "ledger north dave"}, []string{northLedger}},
			"text of a message": {Filter{Text: "roll"}, []string{northLedger, westLedger, scaled}},
			"tool":              {Filter{Text: "controller-manager"}, []string{scaled}},
			"one of a commit":   {Filter{Text: "shop/flags", Clusters: []string{"east"}}, []string{eastFlags}},
			"short word":        {Filter{Text: "db"}, []string{secret}},
			"short part":        {Filter{Text: "ap"}, []string{}},
			"punctuation":       {Filter{Text: "→ api"}, []string{scaled, newImage}},
			"trigrams only":     {Filter{Text: "1-1"}, []string{}},
			"syntax of FTS5":    {Filter{Text: "\"api OR* (NEAR ^a:b \x00 \xff %"}, []string{}},
			"sensitive value":   {Filter{Text: "hunter"}, []string{}},
		} {
			g := NewWithT(t)
			c.filter.Areas, c.filter.Since = recent.Areas, recent.Since
			g.Expect(f.lines(c.filter)).To(Equal(c.want), name)
			times, err := f.Times(f.ctx, c.filter)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(times.Seconds).To(HaveLen(len(c.want)), name)
		}
	})

	t.Run("a change", func(t *testing.T) {
		g := NewWithT(t)
		change := f.list(Filter{Areas: whole(west, east), Text: "1.1"})[0]
		g.Expect(change.Commit.String()).To(Equal(fleet.Commits[3]))
		g.Expect(change).To(And(
			HaveField("Time", BeTemporally("==", minute(3))),
			HaveField("Action", history.Changed), HaveField("ID.Version", "v1"), HaveField("ID.Group", "apps"),
			HaveField("Author", git.Person{Name: "bob", Email: "bob@example.com"}), HaveField("Actor", actor.Person),
			HaveField("Tool", "kubectl-edit"), HaveField("Area", 1), HaveField("Place", api("").File("east")),
		))
		clone, release, err := f.branch.Clone()
		g.Expect(err).NotTo(HaveOccurred())
		defer release()
		g.Expect(history.NewRereader(clone).Change(change.Locator)).To(And(
			HaveField("Before.Text", ContainSubstring("api:1.0")),
			HaveField("After.Text", ContainSubstring("api:1.1"))))
	})

	t.Run("pages", func(t *testing.T) {
		g := NewWithT(t)
		other := newFixture(t, fleet.Repo, root).sync()
		for _, query := range []Query{
			{Limit: 3}, {Limit: 1, Filter: Filter{Text: "ted"}}, {Limit: 4, InBranchOrder: true},
		} {
			query.Areas = whole(root)
			var found []Change
			// Two indexes answer by turns, as two replicas would.
			for turn := 0; turn == 0 || query.Cursor != ""; turn++ {
				page, err := []*fixture{f, other}[turn%2].List(f.ctx, query)
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(page.Changes).NotTo(BeEmpty())
				found, query.Cursor = append(found, page.Changes...), page.Next
			}
			g.Expect(found).To(Equal(f.list(query.Filter)))
		}
		g.Expect(f.List(f.ctx, Query{Filter: all(), Limit: 1, Cursor: "1.2.3"})).Error().To(MatchError(ErrCursor))
		g.Expect(f.Arrivals(f.ctx, all(), "now", 1)).Error().To(MatchError(ErrCursor))
	})

	t.Run("a reader of one namespace", func(t *testing.T) {
		g := NewWithT(t)
		shop := Filter{Areas: only(east, "shop", "")}
		g.Expect(f.lines(shop)).To(Equal([]string{
			eastFlags, secret, scaled, newImage, "east flags: created", "east api: created", "east db: created",
		}))
		g.Expect(f.Names(f.ctx, shop.Areas, "", 10)).To(Equal([]string{"api", "db", "flags"}))
		g.Expect(f.Values(f.ctx, only(west, "pay"))).To(Equal(Values{
			Clusters: []string{"west"}, Namespaces: []string{"pay"},
			Kinds: []schema.GroupKind{{Group: "apps", Kind: "Deployment"}},
			Authors: []git.Person{
				{Name: "alice", Email: "alice@example.com"}, {Name: "dave", Email: "dave@example.com"},
			},
		}))
		g.Expect(f.lines(Filter{Areas: only(east)})).To(BeEmpty())
		g.Expect(f.lines(Filter{})).To(BeEmpty())
	})

	t.Run("messages", func(t *testing.T) {
		for _, c := range []struct {
			areas  []Area
			commit int
			word   string
			sees   bool
		}{
			{whole(west), 8, "roll", false},
			{whole(west, north), 8, "roll", true},
			{append(only(west, "pay"), only(north, "pay")...), 8, "roll", false},
			{only(east, "shop"), 6, "update", false},
			{only(east, "shop", "pay"), 6, "update", true},
			{only(east, "shop"), 3, "update", true},
			{only(east, "shop", "pay"), 0, "update", false},
			{whole(east), 0, "update", true},
		} {
			g := NewWithT(t)
			filter := Filter{Areas: c.areas, Commit: fleet.Commits[c.commit]}
			change := f.list(filter)[0]
			filter.Text = c.word
			found := []bool{change.SeesCommit, change.Message != "", len(f.list(filter)) > 0}
			g.Expect(found).To(HaveEach(c.sees), "%+v", c)
		}
	})

	t.Run("objects", func(t *testing.T) {
		g := NewWithT(t)
		latest, err := f.Latest(f.ctx, Filter{Areas: whole(root), Name: "ledger"})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(linesOf(latest)).To(Equal([]string{northLedger, westLedger, eastLedger}))

		images, err := f.ImageChanges(f.ctx, Filter{Areas: whole(east), Name: "api"})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(linesOf(images)).To(Equal([]string{newImage, "east api: created"}))
		g.Expect([]bool{images[0].SetsImage("api"), images[0].SetsImage("proxy"), images[1].SetsImage("proxy")}).
			To(Equal([]bool{true, false, true}))

		g.Expect(f.Names(f.ctx, whole(root), "L", 10)).To(Equal([]string{"ledger"}))
		g.Expect(f.Names(f.ctx, whole(root), "", 2)).To(Equal([]string{"api", "db"}))
		g.Expect(f.Directories(f.ctx, Folder{"main", root})).To(HaveExactElements(
			HaveField("Path", east), HaveField("Path", north), HaveField("Path", west)))
	})

	t.Run("only the active period of a cluster or an author is scanned", func(t *testing.T) {
		// The index has each change twice: in the root, and in its cluster's folder.
		for want, filter := range map[int]Filter{
			0: {Author: "bob", Since: minute(7)},
			4: {Author: "dave"},
			8: {Clusters: []string{"east"}, Since: minute(4)},
		} {
			filter.Areas = whole(root)
			scanned, err := ask(f.ctx, f.Index, filter, func(s *selection) (int, error) { return len(s.inPeriod), nil })
			NewWithT(t).Expect(scanned, err).To(Equal(want), "%+v", filter)
		}
	})

	t.Run("nothing is scanned for a name that no object of the kind has", func(t *testing.T) {
		filter := Filter{Areas: whole(root), Types: []string{"Deployment"}, Name: "flags"}
		scanned, err := ask(f.ctx, f.Index, filter, func(s *selection) (int, error) { return len(s.inPeriod), nil })
		NewWithT(t).Expect(scanned, err).To(BeZero())
	})

	t.Run("a hub's cluster", func(t *testing.T) {
		areas := whole(north)
		areas[0].Cluster = "arctic"
		NewWithT(t).Expect(f.lines(Filter{Areas: areas, Clusters: []string{"arctic"}, Text: "arct", Since: minute(3)})).
			To(Equal([]string{"arctic ledger: image 2.0 → 2.2"}))
	})
}

func TestAGrantShowsNoNamespaceObject(t *testing.T) {
	t.Parallel()
	repo := historytest.NewRepo(t)
	repo.Commit(historytest.Mirror("east", "alice", historytest.NewObject("v1", "Namespace", "", "shop", "")))
	f := newFixture(t, repo, east).sync()

	f.Expect(f.lines(Filter{Areas: whole(east), Namespaces: []string{"shop"}})).To(ConsistOf("east shop: created"))
	f.Expect(f.lines(Filter{Areas: only(east, "shop")})).To(BeEmpty())
}

func TestTheLatestChangeIsNotOfAPlaceThatAnObjectLeft(t *testing.T) {
	t.Parallel()
	repo := historytest.NewRepo(t)
	hashes := repo.CommitAll(
		historytest.Commit{Files: historytest.Files{"old.yaml": api("1").YAML, "other.yaml": api("7").YAML}},
		historytest.Commit{Files: historytest.Files{"old.yaml": "", "new.yaml": api("1").YAML}},
		historytest.Commit{Files: historytest.Files{"new.yaml": api("2").YAML}},
	)
	f := newFixture(t, repo, root).sync()

	latest, err := f.Latest(f.ctx, all())
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(latest).To(HaveExactElements(HaveField("Place", "new.yaml"), HaveField("Place", "other.yaml")))
	f.Expect(commitsOf(latest)).To(Equal([]string{hashes[2], hashes[0]}))
}

func TestArrivals(t *testing.T) {
	t.Parallel()
	fleet := historytest.NewFleet(t)
	f := newFixture(t, fleet.Repo, east, west).sync()
	shop, position := Filter{Areas: only(east, "shop")}, ""
	next := func(commits ...historytest.Commit) Arrivals {
		fleet.CommitAll(commits...)
		arrivals, err := f.sync().Arrivals(f.ctx, shop, position, 2)
		f.Expect(err).NotTo(HaveOccurred())
		position = arrivals.Position
		return arrivals
	}
	start := next()
	f.Expect(f.List(f.ctx, Query{Filter: shop, Limit: 1})).To(HaveField("Position", start.Position))

	hiddenChange := historytest.ConfigMap("pay", "rates", "1")
	f.Expect(next(historytest.Mirror("east", "bob", hiddenChange), historytest.Mirror("west", "bob", api("7")))).
		To(Equal(start), "a hidden change moves nothing")

	delayed := historytest.Mirror("east", "bob", api("2"))
	delayed.Time = minute(-60)
	f.Expect(commitsOf(next(delayed).Changes)).To(HaveLen(1))
	f.Expect(f.list(shop)[7].Time).To(BeTemporally("==", delayed.Time), "the timeline goes by the time of a change")
	f.Expect(linesOf(next(historytest.Mirror("east", "bob", api("3"))).Changes)).To(ConsistOf("east api: image 2 → 3"))
	f.Expect(next(releases(0, 6)...)).To(And(HaveField("Reload", true), HaveField("Changes", BeEmpty())))
	f.Expect(next().Reload).To(BeFalse())

	fleet.Reset(fleet.Commits[8])
	f.Expect(next().Reload).To(BeTrue())
}
