//go:build interop

package browsertest

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func TestInteropComparing(t *testing.T) {
	server := newServer(t, viewtest.Local(t, historytest.NewFleet(t).Repo))
	b := newTab(t, server.URL)

	b.open("/compare")
	b.checkLook("compare-start")
	b.do(typeInto("#against", "w"))
	b.leave(typeInto("#apply", kb.Enter))
	b.Expect(b.text(".compared .tabs")()).To(Equal("All 5 Different 3 Only on east 2"))
	b.Expect(b.text("main")()).To(ContainSubstring("Sensitive values are masked"))

	// The two versions of a line are side by side, and on a phone one is above the other.
	removed, added := b.box(".split .removed"), b.box(".split .added")
	b.Expect(added.Y).To(Equal(removed.Y))
	b.Expect(added.X).To(BeNumerically(">", removed.X))
	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.Expect(b.box(".split .added").Y).To(BeNumerically(">", b.box(".split .removed").Y))
	b.do(chromedp.EmulateViewport(desktopWidth, desktopHeight))

	b.leave(click(".compared header > .muted a"))
	b.Expect(b.text(".split .added mark")()).To(Equal("2.1"))
	b.leave(click(".compared .tabs a:last-child"))
	b.do(typeInto(".compared summary", kb.Enter))
	b.Expect(b.text(".compared [open] .added")()).To(ContainSubstring("rbac.authorization.k8s.io"))

	// A time is typed in the reader's zone, and an age becomes a time.
	b.setZone("Asia/Tokyo")
	b.open("/compare?cluster=east")
	b.leave(typeInto("#at", "2026-01-05 18:02"+kb.Enter))
	b.Expect(b.parameter("at")).To(Equal("2026-01-05T09:02:00Z"))
	b.Expect(b.text(".sides .removed")()).To(HaveSuffix("east at 2026-01-05 18:02:00"))
	b.Expect(b.count(".compared details")()).To(Equal(4))
	b.open("/compare?cluster=east&at=1s")
	b.Expect(b.parameter("at")).To(HaveSuffix("Z"))
	b.Expect(b.text(".empty h2")()).To(Equal("Nothing differs"))

	b.open("/compare?cluster=east&against=south")
	b.Expect(b.text("[role=alert]")()).To(ContainSubstring(`no cluster "south"`))
	b.Expect(b.value("#against")).To(Equal("south"))

	// From here on there is no script.
	call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.open("/compare/group")
	b.Expect(b.text("#members")()).To(Equal("1 of 3 clusters differs from the rest"))
	b.leave(click(".members tbody a"))
	b.Expect(b.count(".outliers article")()).To(Equal(3))
	b.leave(click(".outliers article:nth-of-type(2) .history a"))
	b.Expect(b.text(".compared summary")()).To(Equal("Deployment pay/ledger Different image 2.2 → 2.1"))

	server.answerWith(view.Access{}, nil)
	for _, address := range []string{"/compare", "/compare/group", "/images"} {
		b.open(address)
		b.Expect(b.text(".empty")()).To(ContainSubstring("Ask the hub’s administrator"))
	}
}

func TestInteropImagesOfManyClusters(t *testing.T) {
	var commits []historytest.Commit
	for i := range 24 {
		tag := "1.0"
		if i == 17 {
			tag = "1.1"
		}
		objects := []historytest.Object{historytest.Deployment("shop", "api", "example.com/api:"+tag, 1)}
		if i%3 > 0 {
			objects = append(objects, historytest.Deployment("shop", "web", "example.com/web:2.0", 1))
		}
		if i < 2 {
			objects = append(objects, historytest.Deployment("zone", "x", fmt.Sprint(hostile, i), 1))
		}
		commits = append(commits, historytest.Mirror(fmt.Sprint("edge-", i), "alice", objects...))
	}
	repo := historytest.NewRepo(t)
	repo.CommitAll(commits...)
	b := newTab(t, newServer(t, viewtest.Local(t, repo)).URL)

	b.open("/images")
	b.Expect(b.text(".matrix thead")()).To(HavePrefix("Workload edge-17 edge-0 edge-1 edge-2 "))
	b.Expect(b.text(".matrix tbody th")()).To(HaveSuffix("1.0 on 23 of 24"))
	b.Expect(b.count("td.odd")()).To(Equal(1))
	b.Expect(b.text(".matrix tbody tr:last-child")()).To(And(
		ContainSubstring("2 images, no majority"), ContainSubstring(`<script>window.hacked=1</script>\u202e`)))
	b.Expect(b.count("main img, main script")()).To(BeZero())
	b.checkLook("images-many")

	// The names of the rows stay in view, and the focus does not go under them.
	before := b.box(".matrix tbody th")
	evaluate[any](b, `document.querySelector(".matrix td:last-child a").focus()`)
	b.Expect(b.box(".matrix tbody th").X).To(Equal(before.X))
	evaluate[any](b, `document.querySelector("td.odd a").focus()`)
	b.Expect(b.box("td.odd").X).To(BeNumerically(">=", before.X+before.Width-1))

	b.leave(click("#differing"))
	b.Expect(b.count(".matrix tbody tr")()).To(Equal(2))
	b.leave(typeInto("td.odd a", kb.Enter))
	b.Expect(b.text(".diff")()).To(ContainSubstring("example.com/api:1.1"))

	b.open("/images?q=nothing")
	b.leave(click(".empty .button"))
	b.Expect(b.count(".matrix tbody tr")()).To(Equal(3))
}
