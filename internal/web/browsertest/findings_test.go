//go:build interop

package browsertest

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

func TestInteropFindingsLeadToWhoBroughtThemIn(t *testing.T) {
	repo := historytest.NewRepo(t)
	commits := append(viewtest.BrokenRules(),
		historytest.Mirror("south", "dave", historytest.Deployment("lab", "notebook", "example.com/notebook", 1),
			historytest.Deployment("shop", "web", "example.com/web:latest", 1)),
		historytest.Commit{Author: "erin", Files: historytest.Files{"clusters/west/x.yaml": "kind: ["}})
	for i := range commits {
		commits[i].Time = time.Now().Add(time.Duration(i-len(commits)) * 7 * time.Hour)
	}
	repo.CommitAll(commits...)
	unchecked := viewtest.Hub(t, repo, "east", "west", "north", "south")
	server := newServer(t, unchecked)
	b := newTab(t, server.URL)

	b.open("/findings")
	b.Expect(b.text("main")()).To(ContainSubstring("Nothing has been checked"))

	// A finding is known only after its change has arrived.
	b.openLive("/")
	b.Expect(b.count(".caused")()).To(BeZero())
	exception := policy.Exception{Namespace: "lab", Reason: "Experiments", Expires: time.Now().Add(time.Hour)}
	server.answerWith(viewtest.Checked(t, unchecked, exception), nil)
	b.Eventually(b.count(".caused")).Should(Equal(4))
	b.do(click(".changes > li:has(.caused) summary"))
	b.Eventually(b.text(".changes [open] .caused-list")).Should(ContainSubstring("forbidLatest"))
	b.checkLook("timeline-findings")

	b.leave(click(`nav a[href="/findings"]`))
	b.Expect(b.text(".tabs")()).To(Equal("Open 5 Failing 4 Unknown 1 Excepted 1"))
	b.checkLook("findings")
	b.leave(click(`.ranking a[href*="author=carol"]`))
	b.Expect(b.text(".findings tbody")()).To(MatchRegexp(`^Deployment pay/ledger east Fails Secret .* carol \w{7}$`))
	b.leave(click(".findings .by a"))
	b.Expect(b.text("main")()).To(MatchRegexp(`^Secret db .* brought in 1 finding Deployment pay/ledger`))
	b.saveScreenshot("change-findings")

	b.open("/findings?state=excepted")
	b.leave(typeInto("#q", "notebook\r"))
	b.Expect(b.text(".findings tbody")()).To(MatchRegexp(`Excepted .*: Experiments`))
	b.open("/findings?cluster=north")
	b.Expect(b.text(".findings")()).To(ContainSubstring("No finding fits"))
	b.open("/findings?since=noon")
	b.Expect(b.text(".notice")()).To(ContainSubstring("is no time"))
}

func TestInteropAHostileFindingStaysText(t *testing.T) {
	repo := historytest.NewRepo(t)
	repo.CommitAll(viewtest.BrokenRules()...)
	access := viewtest.Checked(t, viewtest.Hub(t, repo, "east"))
	found := &access.Sources[0].Reports[0]
	found.Problem = hostile
	entry := &found.Entries[0]
	entry.Object.Name, entry.Rule, entry.Field, entry.Message = hostile, hostile, hostile, hostile
	entry.Origin = &report.Origin{Commit: hostile, Author: hostile}
	b := newTab(t, newServer(t, access).URL)

	b.open("/findings")
	b.Expect(evaluate[bool](b, `"hacked" in window`)).To(BeFalse())
	b.Expect(b.count("main img, main script")()).To(BeZero())
	b.Expect(b.text(".findings")()).To(ContainSubstring(`<script>window.hacked=1</script>\u202egnp.exe\x1b[31m`))
	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.Expect(evaluate[int](b, sidewaysScroll)).To(BeZero())
}
