package pages

import (
	"fmt"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/view"
)

func diffOf(before, after string) view.TextDiff {
	return view.TextDiff{Unified: udiff.Unified("a", "b", before, after), Before: before, After: after}
}

func withoutTags(markup string) string {
	return html.UnescapeString(regexp.MustCompile(`</?(span|mark)( class="\w+")?>`).ReplaceAllString(markup, ""))
}

func TestHighlighting(t *testing.T) {
	shorten := strings.NewReplacer(`<span class="`, "", `">`, "(", "</span>", ")", "&#34;", `"`)
	for line, want := range map[string]string{
		`  - image: example.com/api:1.0`: `  p(-) nt(image)p(:) l(example.com/api:1.0)`,
		`replicas: 3 # by hand`:          `nt(replicas)p(:) m(3) c(# by hand)`,
		`"a: b": "# c"`:                  `nt("a: b")p(:) s("# c")`,
		`paused: true`:                   `nt(paused)p(:) kc(true)`,
		`memory: 256Mi`:                  `nt(memory)p(:) l(256Mi)`,
		`- --port=80`:                    `p(-) l(--port=80)`,
		`script: |-`:                     `nt(script)p(:) p(|-)`,
		`a: <b>`:                         `nt(a)p(:) l(&lt;b&gt;)`,
	} {
		NewWithT(t).Expect(shorten.Replace(string(highlight(line, true, span{})))).To(Equal(want))
	}
}

func TestHighlightingChangesNoText(t *testing.T) {
	pieces := []string{
		" ", "-", ":", ": ", "#", `"`, "'", `\`, "<i>", "&lt;", "a", "1", "é", "\xff", "\r", "\t", "|", "{",
	}
	random := rand.New(rand.NewPCG(1, 1))
	line := func() string {
		var text string
		for range random.IntN(10) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	g := NewWithT(t)
	for range 300 {
		shared := line()
		a, b := shared+line(), shared+line()
		marked, _ := changedSpans(a, b)
		markup := string(highlight(a, true, marked))
		g.Expect(markup).NotTo(ContainSubstring("<i>"))
		g.Expect(withoutTags(markup)).To(Equal(a))
	}
}

func TestABlockOfTextIsNotReadAsYAML(t *testing.T) {
	yaml := newDocument([]string{"data:", "  file: |", "    key: 1", "", "    more: 2", "  list:", "  - run: >-",
		"      a: b", "    name: c", "  - |", "    d: e", "  - f"})
	var inBlock []int
	for number := 1; number <= len(yaml.lines); number++ {
		if !yaml.isYAML(number) {
			inBlock = append(inBlock, number)
		}
	}
	g := NewWithT(t)
	g.Expect(inBlock).To(Equal([]int{3, 4, 5, 8, 11}))
	g.Expect(yaml.pathTo(5)).To(Equal([]string{"data", "file"}))
	g.Expect(yaml.pathTo(9)).To(Equal([]string{"data", "list"}))
}

func TestTheWordsThatChangedAreMarked(t *testing.T) {
	for _, c := range []struct{ a, b, inA, inB string }{
		{"image: api:1.0", "image: api:1.1", "1.0", "1.1"},
		{"replicas: 1", "replicas: 11", "1", "11"},
		{"run: a b c", "run: a c", "b ", ""},
		{"city: Köln", "city: Kùln", "Köln", "Kùln"},
		{"  - alpha", "  - beta", "", ""},
	} {
		inA, inB := changedSpans(c.a, c.b)
		NewWithT(t).Expect([]string{c.a[inA.start:inA.end], c.b[inB.start:inB.end]}).To(Equal([]string{c.inA, c.inB}))
	}
}

func TestEachLineOfADiffHasItsOwnNumbers(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(2, 2))
	for range 50 {
		var before, after []string
		for i := range random.IntN(60) {
			// Lines may look like a diff's own.
			line := fmt.Sprintf("%s%d\n", []string{"key", "-- a", "++ b", "@@ -"}[i%4], i)
			if random.IntN(12) > 0 {
				before = append(before, line)
			}
			if random.IntN(12) > 0 {
				after = append(after, line)
			}
		}
		layout := layOutDiff(diffOf(strings.Join(before, ""), strings.Join(after, "")))
		g.Expect(layout.Added - layout.Removed).To(Equal(len(after) - len(before)))
		for _, h := range layout.Hunks {
			for _, line := range h.Lines {
				if line.Kind != addedLine {
					g.Expect(before[line.Old-1]).To(Equal(line.text + "\n"))
				}
				if line.Kind != removedLine {
					g.Expect(after[line.New-1]).To(Equal(line.text + "\n"))
				}
			}
		}
	}
}

func TestAHunkSaysWhereItIs(t *testing.T) {
	const yaml = "kind: Pod\nspec:\n  containers:\n  - name: api\n    resources:\n      memory: %s\n"
	layout := layOutDiff(diffOf(fmt.Sprintf(yaml, "1Gi"), fmt.Sprintf(yaml, "2Gi")))
	NewWithT(t).Expect(layout.Hunks).To(ConsistOf(HaveField("Path", "spec › containers › resources")))
}
