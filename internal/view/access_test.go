package view_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	ht "github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// teamsAccess shows all of west, the namespace shop of east, and nothing of north.
func teamsAccess(t *testing.T, repo *ht.Repo) view.Access {
	hub := viewtest.Hub(t, repo, "east", "west", "north")
	hub.Sources = slices.Concat(viewtest.Only(hub, "west").Sources, viewtest.Only(hub, "east", "shop").Sources)
	return hub
}

// randomHistory returns a history twice. Only the second has the commits that the team may not see, and the texts
// that it may not see in the commits that they share.
func randomHistory(random *rand.Rand, start, count int) (visible, whole []ht.Commit) {
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	object := func(namespace string, names ...string) ht.Object {
		name, value := pick(names...), fmt.Sprint(random.IntN(1000))
		made := []ht.Object{
			ht.ConfigMap(namespace, name, value), ht.Deployment(namespace, name, "app:"+value, random.IntN(3)),
		}[random.IntN(2)]
		if random.IntN(6) == 0 {
			return made.Deleted()
		}
		return made
	}
	for i := start; i < start+count; i++ {
		when := ht.Start().Add(time.Duration(i) * time.Minute)
		hidden := []ht.Commit{
			ht.Mirror("north", "mallory", object("shop", "api", "covert")),
			ht.Mirror("east", "mallory", object("vault", "api", "covert"), ht.Secret("vault", "covert", fmt.Sprint(i))),
			ht.Mirror("east", "mallory", ht.ClusterRole("covert"), ht.NewObject("v1", "Namespace", "", "shop", "")),
			inGit("mallory", ht.Files{"clusters/east/vault/broken.yaml": fmt.Sprint("kind: [", i)}),
		}[random.IntN(4)]
		hidden.Time = when.Add(-time.Duration(random.IntN(2)) * time.Second)

		shown := ht.Mirror(pick("east", "west"), pick("alice", "bob", ht.Controller), object("shop", "api", "web"))
		shown.Time = when
		twin := shown
		// That a commit touched something else shows, because its message is withheld. What it touched must not.
		if random.IntN(3) == 0 {
			twin.Files, twin.Message = maps.Clone(shown.Files), "Rotate covert in vault"
			other := ht.ConfigMap("vault", "covert", fmt.Sprint(i))
			twin.Files[other.File(pick("east", "north"))] = other.YAML
			shown.Files["README.md"] = fmt.Sprint(i)
		}
		visible, whole = append(visible, shown), append(whole, hidden, twin)
	}
	return visible, whole
}

// transcript is what a reader is told. It has the number of each commit in the place of its hash.
type transcript struct {
	reader
	commits []string
	lines   []string
}

// opaque finds the values that are made from a commit's hash.
var opaque = regexp.MustCompile(`"(id|next|position)":"[^"]+"`)

func (s *transcript) note(answer any, err error) {
	encoded, marshalErr := json.Marshal(answer)
	s.Expect(marshalErr).NotTo(HaveOccurred())
	line := opaque.ReplaceAllString(fmt.Sprint(string(encoded), err), "$1")
	for i, hash := range s.commits {
		name := fmt.Sprint("commit-", i)
		line = strings.ReplaceAll(strings.ReplaceAll(line, hash, name), hash[:7]+"/", name+"/")
	}
	s.lines = append(s.lines, line)
}

func (s *transcript) askEverything() {
	for _, filter := range []string{
		"", "cluster=north", "cluster=east", "namespace=vault", "namespace=shop", "kind=secret,ns,clusterrole",
		"name=covert", "author=mallory", "q=covert", "q=vault", "q=rotate", "q=update", "q=north", "people=true",
		"label=name%3Dnorth", "label=env%3Dprod", "since=55m&until=50m",
	} {
		s.note(s.histogram(filter))
		for cursor := ""; ; {
			page := s.timeline(filter + "&limit=5&cursor=" + url.QueryEscape(cursor))
			s.note(page, nil)
			if cursor = page.Next; cursor == "" {
				break
			}
		}
	}
	for _, field := range []string{"cluster", "label", "namespace", "kind", "name", "author"} {
		s.note(s.suggestions("field=" + field))
		s.note(s.suggestions("limit=2&field=" + field))
	}
	for _, change := range s.timeline("").Items {
		s.note(s.change(change.Links.Change), nil)
		s.note(s.object(link.Versions(change.Ref, "", change.Commit)), nil)
	}
	for _, object := range []string{
		"kind=cm&name=api", "kind=deploy&name=api&cluster=east", "kind=cm&name=api&cluster=north", "kind=ns&name=shop",
		"kind=cm&name=covert", "kind=cm&name=api&namespace=vault", "kind=clusterrole&name=covert",
		"kind=cm&name=api&target=fleet/east", "kind=cm&name=api&file=clusters/east/shop/configmaps/api.yaml",
	} {
		s.note(s.tryObject(object))
		for _, commit := range s.commits {
			s.note(s.tryChange(object + "&commit=" + commit))
		}
	}
}

func TestHiddenChangesChangeNoAnswer(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			visible, whole := randomHistory(random, 0, 12)
			laterVisible, laterWhole := randomHistory(random, 12, 3)
			tell := func(first, later []ht.Commit, step int) []string {
				repo := ht.NewRepo(t)
				hashes := repo.CommitAll(first...)
				s := &transcript{reader: newReader(t, teamsAccess(t, repo))}
				position := s.timeline("").Position
				hashes = append(hashes, repo.CommitAll(later...)...)
				viewtest.Sync(t, s.access)
				for i := step - 1; i < len(hashes); i += step {
					s.commits = append(s.commits, hashes[i])
				}
				s.note(s.arrivals("position=" + url.QueryEscape(position)))
				s.askEverything()
				return s.lines
			}

			g := NewWithT(t)
			without, with := tell(visible, laterVisible, 1), tell(whole, laterWhole, 2)
			g.Expect(strings.Join(without, "")).To(And(ContainSubstring(`"setBy"`), ContainSubstring(`"message"`)))
			for i := range without {
				g.Expect(with[i]).To(Equal(without[i]))
			}
			g.Expect(with).To(HaveLen(len(without)))
		})
	}
}

// The test above leaves out cursors and positions, which differ with the hashes.
func TestAHiddenPushMovesNoCursorAndWakesNobody(t *testing.T) {
	t.Parallel()
	fleet := ht.NewFleet(t)
	r := newReader(t, teamsAccess(t, fleet.Repo))
	before := r.timeline("limit=2")
	woken := make(chan view.Arrivals, 1)
	go func() {
		query := view.ArrivalsQuery{Position: before.Position}
		arrivals, _ := view.WaitForArrivals(t.Context(), r.access, query, before.Progress, time.Minute)
		woken <- arrivals
	}()

	hidden := fleet.CommitAll(ht.Mirror("east", "mallory", ht.ConfigMap("pay", "flags", "a")),
		ht.Mirror("north", "mallory", ht.ConfigMap("shop", "flags", "a")))
	viewtest.Sync(t, r.access)
	r.Expect(r.timeline("limit=2")).To(Equal(before))
	r.Expect(r.arrivals("position=" + url.QueryEscape(before.Position))).To(
		Equal(view.Arrivals{Items: []view.Change{}, Position: before.Position}))
	for _, commit := range hidden {
		r.Expect(r.timeline("commit=" + commit).Items).To(BeEmpty())
		r.Expect(r.tryChange("kind=cm&name=flags&commit=" + commit)).Error().To(MatchError(view.ErrNotFound))
		r.Expect(r.tryObject("cluster=east&kind=cm&name=flags&from=" + commit)).Error().To(MatchError(view.ErrNotFound))
	}

	fleet.Commit(ht.Mirror("east", "erin", ht.ConfigMap("shop", "flags", "a"), ht.ConfigMap("pay", "flags", "b")))
	r.Expect(briefly((<-woken).Items...)).To(Equal([]string{"east erin changed flags"}))
}

func TestAFileThatNamespacesShareShowsOnlyTheGrantedOne(t *testing.T) {
	t.Parallel()
	both := func(value string) ht.Commit {
		yaml := ht.ConfigMap("shop", "flags", value).YAML + "---\n" +
			ht.ConfigMap("vault", "flags", "covert"+value).YAML
		return ht.Commit{Message: "Edit vault", Files: ht.Files{"clusters/east/shop-and-vault.yaml": yaml}}
	}
	repo := ht.NewRepo(t)
	commits := repo.CommitAll(both("one"), both("two"))
	r := newReader(t, teamsAccess(t, repo))

	change := r.change("kind=cm&name=flags&commit=" + commits[1])
	r.Expect(change.Diff.Unified).To(ContainSubstring("-  value: one\n+  value: two\n"))
	r.Expect(json.Marshal([]any{change, change.Diff.After, r.object("kind=cm&name=flags"), r.timeline("")})).NotTo(
		Or(ContainSubstring("vault"), ContainSubstring("covert"), ContainSubstring("git.example.com")))
}
