package index

import (
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/historytest"
)

// randomHistory writes a script for git fast-import. It has side branches and merges, moves, files with several
// documents, broken files, a chart, and in some histories Kustomize and a symlink.
type randomHistory struct {
	*rand.Rand
	script strings.Builder
	// heads are the main branch and its side branches.
	heads []head
	marks int
	// tips are the marks that the main branch has had.
	tips []int
	// wrongClocks gives commits equal dates, and dates before those of their parents.
	wrongClocks, indirect bool
}

type head struct {
	mark int
	// base is what the branch had when it was made.
	files, base map[string]string
}

func (h *randomHistory) pick(from ...string) string { return from[h.IntN(len(from))] }

func (h *randomHistory) document() string {
	return "---\n" + historytest.ConfigMap(h.pick("shop", "pay"), h.pick("a", "b"), h.pick("1", "2", "3")).YAML
}

func (h *randomHistory) edit(files map[string]string) {
	const overlay = "resources: [../../base]\nnamePrefix: x-\n"
	file := h.pick("east/", "west/", "east/deep/") + h.pick("a", "b") + ".yaml"
	switch choice := h.IntN(14); {
	case choice == 0:
		delete(files, file)
	case choice == 1:
		files[h.pick("east/", "west/")+"moved.yaml"] = files[file]
		delete(files, file)
	case choice == 2:
		files[file] += h.pick("# a comment\n", "broken: [\n", h.document())
	case choice == 3:
		files["README.md"] = h.document()
	case choice == 4:
		files["west/chart/Chart.yaml"], files["west/chart/templates/a.yaml"] = "name: chart\n", h.document()
	case choice <= 6 && h.indirect:
		files["base/kustomization.yaml"], files["base/a.yaml"] = "resources: [a.yaml]\n", h.document()
	case choice == 7 && h.indirect:
		files["east/app/kustomization.yaml"] = h.pick("", overlay, "resources: [no]\n")
	case choice == 8 && h.indirect:
		files["west/link.yaml"] = h.pick("", "../base/a.yaml")
	default:
		files[file] = h.document()
	}
}

func (h *randomHistory) commit() {
	at := h.IntN(len(h.heads))
	on := &h.heads[at]
	files, parents := maps.Clone(on.files), ""
	if on.mark > 0 {
		parents = fmt.Sprintf("from :%d\n", on.mark)
	}
	other := h.IntN(len(h.heads))
	merges := h.IntN(2) == 0 && h.heads[other].mark != on.mark && other > 0
	if merges {
		side := h.heads[other]
		parents += fmt.Sprintf("merge :%d\n", side.mark)
		for _, name := range slices.Sorted(maps.Keys(side.files)) {
			// Now and then a merge throws a change away.
			if side.files[name] != side.base[name] && h.IntN(6) > 0 {
				files[name] = side.files[name]
			}
		}
	}
	for edits := h.IntN(3); edits >= 0 && (!merges || h.IntN(4) == 0); edits-- {
		h.edit(files)
	}
	h.write(parents, files)
	on.mark, on.files = h.marks, files
	if at == 0 {
		h.tips = append(h.tips, h.marks)
	}
	if merges {
		h.heads = slices.Delete(h.heads, other, other+1)
	} else if h.IntN(3) == 0 && len(h.heads) < 3 {
		h.heads = append(h.heads, head{h.marks, files, files})
	}
}

func (h *randomHistory) write(parents string, files map[string]string) {
	h.marks++
	committed := minute(h.marks)
	if h.wrongClocks {
		committed = minute(h.marks/4 - h.IntN(5)/4*h.IntN(20))
	}
	message := h.pick("Edit\n", "Edit\n\nCluster: east\nGit-Target: a/b\n", "Edit\n\nCluster: west\nGit-Target: a/c\n")
	fmt.Fprintf(&h.script, "commit refs/heads/scratch\nmark :%d\nauthor %s <> %d +0000\ncommitter %s <> %d +0000\n",
		h.marks, h.pick("alice", "bob"), committed.Unix()-h.Int64N(2)*600, h.pick("ann", "hub"), committed.Unix())
	fmt.Fprintf(&h.script, "data %d\n%s%sdeleteall\n", len(message), message, parents)
	for name, text := range files {
		mode := "100644"
		if strings.Contains(name, "link") {
			mode = "120000"
		}
		if text != "" {
			fmt.Fprintf(&h.script, "M %s inline %s\ndata %d\n%s\n", mode, name, len(text), text)
		}
	}
	fmt.Fprintf(&h.script, "\nget-mark :%d\n", h.marks)
}

// writeRandomHistory returns the tips that the main branch has had.
func writeRandomHistory(g *WithT, repo *historytest.Repo, seed uint64) (tips []string) {
	h := &randomHistory{Rand: rand.New(rand.NewPCG(seed, 0)), wrongClocks: seed%2 == 1, indirect: seed%4 >= 2}
	h.heads = []head{{files: map[string]string{}}}
	for range 40 {
		h.commit()
	}
	cmd := exec.Command("git", "-C", repo.Dir, "-c", "fastimport.unpackLimit=1", "fast-import", "--quiet", "--force")
	cmd.Stdin = strings.NewReader(h.script.String())
	output, err := cmd.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), string(output))
	for _, mark := range h.tips {
		tips = append(tips, strings.Fields(string(output))[mark-1])
	}
	return tips
}

func describeEntries(g *WithT, entries iter.Seq2[history.Entry, error], withContent bool) []string {
	lines := []string{}
	for entry, err := range entries {
		g.Expect(err).NotTo(HaveOccurred())
		for _, change := range entry.Changes {
			line := fmt.Sprint(entry.Hash, " ", change.Action, " ", change.Object().ID)
			for _, version := range []*history.Version{change.Before, change.After} {
				if line += " |"; version != nil {
					line += version.Place()
				}
				if version != nil && withContent {
					line += fmt.Sprint(version.AsWritten())
				}
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func TestTheIndexAgreesWithALog(t *testing.T) {
	t.Parallel()
	paths := []string{root, "east", "west"}
	// The last history has a merge whose documents pair differently among only some of its files.
	for _, seed := range []uint64{0, 1, 2, 3, 6, 7, 12} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			repo := historytest.NewRepo(t)
			f := newFixture(t, repo, paths...)
			tips := writeRandomHistory(f.WithT, repo, seed)
			// Where dates are wrong, a new commit can reorder old ones, so those histories are read at once.
			for at := len(tips) / 3; at < len(tips) && seed%2 == 0; at += 4 {
				repo.Reset(tips[at])
				f.sync()
			}
			repo.Reset(tips[len(tips)-1])
			clone, release, err := f.sync().branch.Clone()
			f.Expect(err).NotTo(HaveOccurred())
			defer release()
			tip, err := clone.Revision(clone.Tip)
			f.Expect(err).NotTo(HaveOccurred())
			f.Expect(fmt.Sprint(f.status(root).Commits)).To(Equal(repo.Git("rev-list", "--count", "main")))
			f.Expect(f.status(root).Changes).NotTo(BeZero())

			named := scope.Scope{Namespaces: []string{"shop"}, Refs: []scope.Ref{{Type: "cm", Name: "a"}}}
			for _, path := range paths {
				logs := []*history.Log{{}, {Scope: named}, {Cluster: "east", Author: "bob", Until: minute(20)}}
				for i, log := range logs {
					log.Path = path
					withContent := i == 0
					want := describeEntries(f.WithT, log.Entries(f.ctx, clone, tip), withContent)
					withoutCluster := log.WithoutCluster
					got := describeEntries(f.WithT, f.Entries(f.ctx, "main", clone, log, withContent), withContent)
					f.Expect(got).To(Equal(want), "log %d of %s", i, path)
					f.Expect(log.WithoutCluster).To(Equal(withoutCluster))
				}
			}
		})
	}
}

func TestALogNeedsTheWholeHistory(t *testing.T) {
	t.Parallel()
	fleet := historytest.NewFleet(t)
	f := newFixture(t, fleet.Repo, east).sync()
	fleet.Commit(historytest.Mirror("east", "bob", api("2")))
	f.update()
	clone, release, err := f.branch.Clone()
	f.Expect(err).NotTo(HaveOccurred())
	defer release()

	var errs []error
	for _, path := range []string{east, west} {
		for _, err := range f.Entries(f.ctx, "main", clone, &history.Log{Path: path}, false) {
			errs = append(errs, err)
		}
	}
	f.Expect(errs).To(Equal([]error{ErrIncomplete, ErrIncomplete}))
}
