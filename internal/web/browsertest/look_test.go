//go:build interop

package browsertest

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
)

const (
	// findViolations runs all of axe's default rules. Preloading would fetch the style sheet from the script.
	findViolations = `axe.run({preload: false, resultTypes: ["violations"]}).then((result) =>
		result.violations.flatMap((rule) => rule.nodes.slice(0, 3).map((node) =>
			rule.id + ": " + node.html.slice(0, 200) + ": " + node.failureSummary)))`
	sidewaysScroll = `document.documentElement.scrollWidth - document.documentElement.clientWidth`
)

// checkLook holds the open page to axe in light and dark, and on a phone.
func (b *tab) checkLook(name string) {
	b.t.Helper()
	axe, err := os.ReadFile(os.Getenv("BACKFLOW_AXE"))
	b.Expect(err).NotTo(HaveOccurred(), "BACKFLOW_AXE must be the path of axe-core's axe.min.js")
	b.do(chromedp.Evaluate[chromedp.Void](string(axe)))

	for _, look := range []struct {
		name, scheme  string
		width, height int64
	}{
		{name, "light", desktopWidth, desktopHeight},
		{name + "-dark", "dark", desktopWidth, desktopHeight},
		{name + "-phone", "light", phoneWidth, phoneHeight},
	} {
		b.setScheme(look.scheme)
		b.do(chromedp.EmulateViewport(look.width, look.height))
		evaluate[float64](b, `new Promise(requestAnimationFrame)`)
		b.saveScreenshot(look.name)
		// One page's faults do not hide the next one's.
		if violations := evaluate[[]string](b, findViolations); len(violations) > 0 {
			b.t.Errorf("axe on %s:\n%s", look.name, strings.Join(violations, "\n"))
		}
		if excess := evaluate[int](b, sidewaysScroll); excess > 0 {
			b.t.Errorf("%s scrolls sideways by %d pixels", look.name, excess)
		}
	}
	b.do(chromedp.EmulateViewport(desktopWidth, desktopHeight))
}

func TestInteropEveryPageIsAccessibleAndFitsAPhone(t *testing.T) {
	repo := historytest.NewRepo(t)
	repo.CommitAll(busyDay(time.Now())...)
	server := newServer(t, viewtest.Hub(t, repo, "prod-eu", "prod-us", "prod-asia", "staging"))
	b := newTab(t, server.URL)

	b.openLive("/?limit=10")
	b.openRow(3)
	b.do(chromedp.MouseEvent("mouseMoved", 0, 0))
	b.checkLook("timeline")

	b.leave(click(".changes [open] .buttons a:last-child"))
	b.Expect(b.text("h1")()).To(Equal("Deployment api"))
	b.checkLook("change")

	b.leave(click(".head .button"))
	// Fewer versions are quicker to check.
	b.open("/object" + evaluate[string](b, `location.search`) + "&limit=12")
	b.Expect(b.count(".origins th a")()).To(BeNumerically(">", 2))
	b.do(click(".elsewhere summary"))
	b.saveScreenshot("object-below")
	evaluate[any](b, `scrollTo(0, 0)`)
	b.checkLook("object")

	for _, page := range []struct{ name, address, says string }{
		{"compare", "/compare?cluster=prod-eu&against=staging", "ledger"},
		{"group", "/compare/group?cluster=prod-eu,prod-us,prod-asia", "features"},
		{"images", "/images", "indexer"},
		{"fleet", "/fleet", "PushFailed"},
		{"no-match", "/?cluster=prod-eu&name=gone&since=1h", "No change matches"},
		{"bad-filter", "/?since=yesterday", "is no time"},
		{"not-found", "/object?kind=Deployment&name=gone", "Not found"},
	} {
		b.open(page.address)
		b.Expect(b.text("main")()).To(ContainSubstring(page.says), page.name)
		b.checkLook(page.name)
	}

	server.answerWith(view.Access{}, nil)
	b.open("/")
	b.Expect(b.text("main")()).To(ContainSubstring("no history that you may see"))
	b.checkLook("no-access")
}

func TestInteropHostileTextStaysText(t *testing.T) {
	repo := historytest.NewRepo(t)
	b := newTab(t, newServer(t, viewtest.Local(t, repo)).URL)
	staysText := func(page string) {
		t.Helper()
		b.Expect(evaluate[bool](b, `"hacked" in window`)).To(BeFalse(), page)
		b.Expect(b.count("main img, main script")()).To(BeZero(), page)
		b.Expect(b.text("main")()).To(ContainSubstring(`<script>window.hacked=1</script>\u202egnp.exe\x1b[31m`), page)
		b.Expect(evaluate[string](b, `document.documentElement.outerHTML`)).NotTo(MatchRegexp("[\u202e\x1b]"), page)
		b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
		b.Expect(evaluate[int](b, sidewaysScroll)).To(BeZero(), page)
		b.saveScreenshot("hostile-" + page)
	}

	b.openLive("/")
	repo.CommitAll(hostileCommits()...)
	b.Eventually(b.count(".changes > li")).Should(Equal(3))
	staysText("arrived")
	b.Expect(b.text(".what > :last-child")()).To(Equal("rules.verbs changed"))

	b.open("/")
	b.openRow(1)
	staysText("timeline")
	b.leave(click(".changes [open] .buttons a:last-child"))
	staysText("change")
	b.leave(click(".head .button"))
	b.do(click(".elsewhere summary"))
	staysText("object")
	b.leave(click(".head .button"))
	b.Expect(b.count(".changes > li")()).To(Equal(2))
	staysText("filtered")
	b.open("/compare?cluster=east&against=west")
	staysText("compare")
}

// This shows that the other tests would notice if a page broke the policy.
func TestInteropThePolicyStopsAScriptFromWritingMarkup(t *testing.T) {
	b := newTab(t, newServer(t, view.Access{}).URL)
	b.open("/")

	b.Expect(script[any](b, `document.body.innerHTML = "<b>x</b>"`)()).Error().
		To(MatchError(ContainSubstring("Trusted")))
	evaluate[any](b, `document.body.setAttribute("style", "display: none")`)
	b.Expect(evaluate[string](b, `getComputedStyle(document.body).display`)).To(Equal("block"))
	b.Eventually(b.takeFaults).Should(ContainElement(ContainSubstring("style-src")))
}
