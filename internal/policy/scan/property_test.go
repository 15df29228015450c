package scan

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/policy"
)

// randomFolder makes commits that edit a few objects, move them between files, and break, hide and kustomize those.
type randomFolder struct {
	*rand.Rand
	// documents has each file's documents by the names of their objects.
	documents map[string]map[string]string
	broken    map[string]bool
	others    files
	// history has all files after each commit.
	history []files
}

func (r *randomFolder) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r *randomFolder) file() string {
	return r.pick("east/a.yaml", "east/b.yaml", "east/sub/c.yaml", "east/sub/d.yaml", "base/e.yaml", "west/a.yaml")
}

// put leaves the object where it is, unless it is new or is to move.
func (r *randomFolder) put(name, text string, moves bool) {
	file := r.file()
	for _, other := range slices.Sorted(maps.Keys(r.documents)) {
		if old, found := r.documents[other][name]; found {
			delete(r.documents[other], name)
			if moves {
				text = old
			} else {
				file = other
			}
		}
	}
	r.write(file, name, text)
}

func (r *randomFolder) write(file, name, text string) {
	if r.documents[file] == nil {
		r.documents[file] = map[string]string{}
	}
	if text != "" {
		r.documents[file][name] = text
	}
}

func (r *randomFolder) toggle(file, text string) {
	if r.others[file] != "" {
		text = ""
	}
	r.others[file] = text
}

func (r *randomFolder) edit(kustomizes bool) {
	podName, mapName := r.pick("pod1", "pod2", "pod3", "pod4"), r.pick("map1", "map2")
	podText := pod(podName, r.pick("a:latest", "b:latest", "a:1"), []string{"map1", "map2"}[:r.IntN(3)]...)
	switch n := r.IntN(24); {
	case n < 9:
		r.put(podName, podText, false)
	case n < 12:
		r.put(mapName, configMap(mapName), false)
	case n < 15:
		r.put(r.pick(podName, mapName, mapName), "", false)
	case n < 17:
		r.put(r.pick(podName, mapName), "", true)
	case n < 18:
		r.write(r.file(), podName, podText)
	case n < 20:
		r.broken[r.file()] = true
	case n < 22:
		clear(r.broken)
	case n < 23:
		r.toggle("east/.gittargetignore", r.pick("b.yaml\n", "sub/\n"))
	case kustomizes:
		r.toggle("east/sub/kustomization.yaml", "resources: [c.yaml, ../../base]\n")
	}
}

func (r *randomFolder) nextCommit(kustomizes bool) commit {
	for range 1 + r.IntN(2) {
		r.edit(kustomizes)
	}
	all := maps.Clone(r.others)
	for file, documents := range r.documents {
		all[file] = "# A file that a kustomization lists must exist.\n"
		for _, name := range slices.Sorted(maps.Keys(documents)) {
			all[file] += "---\n" + documents[name]
			if r.broken[file] {
				all[file] += "broken: [\n"
			}
		}
	}
	r.history = append(r.history, all)
	return commit{Author: fmt.Sprint("author", len(r.history)-1), Files: all}
}

// originByDefinition reads the findings of each commit, from the last one backwards.
func originByDefinition(finding Finding, results []Result, history []files) (origin int) {
	places := []string{}
	for i, result := range slices.Backward(results) {
		if placed := result.placesOf(finding.Object); len(placed) > 0 {
			places = placed
		}
		holds := func(f Finding) bool { return f.Result == policy.Fail && f.Key() == finding.Key() }
		isOpen := func(f Finding) bool {
			if f.Object.Name != "" {
				return f.LeavesOpen(finding)
			}
			mayHold := strings.HasSuffix(f.File, "kustomization.yaml") ||
				strings.Contains(history[i][f.File], finding.Object.Name)
			return len(result.placesOf(finding.Object)) == 0 && slices.Contains(places, f.File) && mayHold
		}
		if slices.ContainsFunc(result.Findings, holds) {
			origin = i
		} else if !slices.ContainsFunc(result.Findings, isOpen) {
			break
		}
	}
	return origin
}

// placesOf needs the check that marks every object.
func (r Result) placesOf(id manifest.ID) (places []string) {
	for _, f := range r.Findings {
		if f.Object == id && f.Rule == "exists" && f.Kustomization != "" {
			places = append(places, f.Kustomization)
		} else if f.Object == id && f.Rule == "exists" {
			places = append(places, f.File)
		}
	}
	return places
}

func TestFollowingCommitsGivesWhatAFreshScanGives(t *testing.T) {
	checks := append(testChecks(t), funcCheck(func(*policy.Object, policy.Folder) []policy.Finding {
		return []policy.Finding{{Rule: "exists", Result: policy.Fail}}
	}))
	for seed := range uint64(9) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := &randomFolder{
				Rand: rand.New(rand.NewPCG(seed, 0)), broken: map[string]bool{},
				documents: map[string]map[string]string{"east/sub/c.yaml": {}, "base/e.yaml": {}},
				others:    files{"base/kustomization.yaml": "resources: [e.yaml]\n"},
			}
			var commits []commit
			for range 40 {
				commits = append(commits, r.nextCommit(seed%3 == 0))
			}
			clone, hashes := historyOf(t, commits...)
			followRandomly(t, r, checks, clone, hashes)
		})
	}
}

func followRandomly(t *testing.T, r *randomFolder, checks policy.Checks, clone *git.Clone, hashes []git.Hash) {
	g := NewWithT(t)
	var results []Result
	for _, hash := range hashes {
		fresh := New(checks, Limits{}).Folder(east())
		g.Expect(fresh.Scan(t.Context(), clone, hash)).To(Succeed())
		results = append(results, fresh.Result())
	}
	follower := New(checks, Limits{Workers: 2}).Folder(east())
	// It starts in the middle, skips commits, and at times goes back as after a force push.
	for at := 8 + r.IntN(8); at < len(hashes); at += []int{1, 1, 1, 1, 2, 3, 5, 0, -1}[r.IntN(9)] {
		version, before := follower.Version(), follower.Result()
		g.Expect(follower.Scan(t.Context(), clone, hashes[at])).To(Succeed())
		if r.IntN(2) == 0 {
			g.Expect(follower.Blame(t.Context(), clone, time.Nanosecond)).Error().NotTo(HaveOccurred())
			continue
		}
		g.Expect(follower.Blame(t.Context(), clone, 0)).To(Equal(Done))
		got := follower.Result()
		fresh := scanAndBlame(t, New(checks, Limits{}).Folder(east()), clone, hashes[at])
		g.Expect(got).To(BeComparableTo(fresh), "at %d", at)
		if follower.Version() == version {
			g.Expect(got.Findings).To(Equal(before.Findings), "at %d", at)
		}
		for _, f := range got.Findings {
			if f.Result == policy.Fail {
				want := originByDefinition(f, results[:at+1], r.history)
				g.Expect(f.Origin.Author.Name).To(Equal(fmt.Sprint("author", want)), "at %d: %+v", at, f)
				g.Expect(f.Origin.Commit).To(Equal(hashes[want]))
			}
		}
	}
}
