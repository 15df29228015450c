package mcpserver

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

// call checks the size of each answer.
func TestALargeAnswerIsCutAndTheRestCanBeRead(t *testing.T) {
	const count, keys = 150, 600
	// These values are twice as long in JSON.
	var body strings.Builder
	for i := range keys {
		fmt.Fprintf(&body, "  key%04d: %q\n", i, strings.Repeat(`"\`, 10))
	}
	objects := []historytest.Object{historytest.NewObject("v1", "ConfigMap", "shop", "long", "data:\n"+body.String())}
	for i := range count - 1 {
		objects = append(objects, historytest.ConfigMap("shop", fmt.Sprint(strings.Repeat("n", 200), i), "on"))
	}
	repo := historytest.NewRepo(t)
	commit := repo.Commit(historytest.Mirror("east", "alice", objects...))
	session := connect(t, Options{History: indexed{viewtest.Local(t, repo)}})

	t.Run("a list", func(t *testing.T) {
		g := NewWithT(t)
		page := ask[timeline](t, session, "list_changes", `{"limit": 1000}`)
		g.Expect(len(page.Items)).To(BeNumerically("<", count))
		names := map[string]bool{}
		for {
			for _, item := range page.Items {
				names[item.Name] = true
			}
			if page.Next == "" {
				break
			}
			page = ask[timeline](t, session, "list_changes", fmt.Sprintf(`{"limit": 1000, "cursor": %q}`, page.Next))
		}
		g.Expect(names).To(HaveLen(count))
	})
	t.Run("a diff", func(t *testing.T) {
		arguments := fmt.Sprintf(`{"kind": "ConfigMap", "name": "long", "commit": %q}`, commit)
		NewWithT(t).Expect(ask[changeDetail](t, session, "get_change", arguments).Diff.Unified).
			To(MatchRegexp(`key\d+: .*\n\[cut: \d+ more bytes\]$`))
	})
	t.Run("a manifest", func(t *testing.T) {
		manifest := ""
		for line := 1; line > 0; {
			arguments := fmt.Sprintf(`{"kind": "ConfigMap", "name": "long", "firstLine": %d}`, line)
			object := ask[objectHistory](t, session, "get_object", arguments)
			manifest, line = manifest+object.Manifest, object.NextLine
		}
		NewWithT(t).Expect(strings.Count(manifest, "|  key")).To(Equal(keys))
	})
}

func TestCutText(t *testing.T) {
	for text, want := range map[string]string{
		"12345678":      "12345678",
		"12345\n789":    "12345\n[cut: 3 more bytes]",
		"1\n3456789":    "1\n34567[cut: 2 more bytes]",
		`"""""`:         `""""[cut: 1 more bytes]`,
		"12\x1b4":       "12\x1b[cut: 1 more bytes]",
		"1234567\u00e9": "1234567[cut: 2 more bytes]",
	} {
		NewWithT(t).Expect(cutText(text, 8)).To(Equal(want))
	}
}

func TestAContainerOnManyClustersIsCounted(t *testing.T) {
	g := NewWithT(t)
	var row view.ImageRow
	for i := range 100 {
		cell := view.ImageCell{Cluster: fmt.Sprint("cluster-", i), Image: "api:1"}
		if i < 12 {
			cell.Image, cell.Odd = fmt.Sprint("api:odd-", i), true
		}
		row.Cells = append(row.Cells, cell)
	}
	c := newContainer(row)
	g.Expect(c.Images).To(HaveLen(10))
	g.Expect(c.MoreImages).To(Equal(3))
	g.Expect(c.Images[0]).To(And(
		HaveField("Image", "api:1"), HaveField("Clusters", HaveLen(20)), HaveField("MoreClusters", 68)))
}

func TestAnAnswerSaysFirstThatTheIndexIsFilling(t *testing.T) {
	g := NewWithT(t)
	r := newRemarks(view.Progress{Filling: true, Warnings: []string{"the host is down"}}, "", "one file is broken")
	g.Expect(r.Filling).To(BeTrue())
	g.Expect(r.Notes).To(Equal([]string{fillingNote, "the host is down", "one file is broken"}))
}
