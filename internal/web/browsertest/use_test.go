//go:build interop

package browsertest

import (
	"fmt"
	"testing"
	"time"

	protocol "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

const (
	rows = ".changes > li"
	// fleetPeriod has all of historytest's fleet, whose commits are a minute apart from 09:00.
	fleetPeriod = "/?since=2026-01-05T09:00:00Z&until=2026-01-05T09:09:59Z"
	apiOnEast   = "/object?cluster=east&kind=Deployment&namespace=shop&name=api"
)

func TestInteropUsingThePages(t *testing.T) {
	fleet := historytest.NewFleet(t)
	access := viewtest.Local(t, fleet.Repo)
	server := newServer(t, access)
	use := func(name string, test func(*tab)) { t.Run(name, func(t *testing.T) { test(newTab(t, server.URL)) }) }

	use("the keyboard alone", useTheKeyboard)
	use("dragging a range", dragARange)
	use("choosing a range with keys", chooseARangeWithKeys)
	use("the reader's zone", useAnotherZone)
	use("suggestions and filters", useFilters)
	use("no script", useNoScript)
	use("two versions, and the command that restores one", func(b *tab) { compareVersions(b, fleet.Commits) })

	use("a diff that fails to load", func(b *tab) {
		b.open("/")
		server.answerWith(access, reader.ErrUnavailable)
		defer server.answerWith(access, nil)
		b.do(click(".changes summary"))
		b.Eventually(b.text(".changes .part")).Should(ContainSubstring("not available now. Close this and open it"))

		server.answerWith(access, nil)
		b.do(click(".changes summary"))
		b.openRow(1)
	})
}

func useTheKeyboard(b *tab) {
	b.open("/?limit=3")
	b.do(chromedp.KeyEvent(kb.Tab))
	b.Expect(b.hasFocus(".skip")()).To(BeTrue())

	b.do(chromedp.KeyEvent("j" + kb.ArrowDown + "jk" + kb.Enter))
	b.Eventually(b.text(rows + ":nth-child(2) [open] .added mark")).Should(Equal("2.2"))
	b.do(chromedp.KeyEvent(kb.Tab))
	b.Expect(b.hasFocus("[data-copy]")()).To(BeTrue())
	b.do(chromedp.KeyEvent(kb.Escape))
	b.Expect(b.count("details[open]")()).To(BeZero())

	b.do(chromedp.KeyEvent("jj" + kb.Enter))
	b.Eventually(b.count(rows)).Should(Equal(6))
	b.Expect(b.hasFocus(rows + ":nth-child(4) summary")()).To(BeTrue())

	// KeyEvent sends the character by itself, even if the page has taken the key. A keyboard does not.
	call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
	b.leave(chromedp.KeyEvent("flags" + kb.Enter))
	b.Expect(evaluate[string](b, `location.search`)).To(Equal("?q=flags"))
	b.Expect(b.text(rows)()).To(ContainSubstring("ConfigMap flags"))
	b.Eventually(b.hasFocus("#q")).Should(BeTrue())
	// A search's histogram comes after its list.
	b.Eventually(b.count("#chart[role=slider]")).Should(Equal(1))
	b.Expect(b.text("#total")()).To(MatchRegexp(`^\d+ changes$`))
}

// rangeOfBars returns the since and until that choosing some bars must give.
func rangeOfBars(b *tab, first, last int) (since, until string) {
	b.t.Helper()
	bars := `[...document.querySelectorAll("#chart rect")]`
	end, err := time.Parse(time.RFC3339, evaluate[string](b, fmt.Sprintf("%s.at(%d).dataset.end", bars, last)))
	b.Expect(err).NotTo(HaveOccurred())
	return evaluate[string](b, fmt.Sprintf("%s.at(%d).dataset.start", bars, first)),
		end.Add(-time.Second).Format(time.RFC3339)
}

func dragARange(b *tab) {
	b.open(fleetPeriod)
	b.Expect(b.text("#total")()).To(Equal("20 changes"))
	chart := b.box("#chart")

	// From about 09:05:30 back to about 09:02:30.
	b.leave(chromedp.DragAndDropXY(chart.X+chart.Width*0.55, chart.Y+20, chart.X+chart.Width*0.25, chart.Y+20))
	b.Expect(b.parameter("since")).To(MatchRegexp(`^2026-01-05T09:02:\d\dZ$`))
	b.Expect(b.parameter("until")).To(MatchRegexp(`^2026-01-05T09:05:\d\dZ$`))
	b.Expect(b.text("#total")()).To(Equal("3 changes"))
	b.Expect(b.count(rows)()).To(Equal(3))
}

func chooseARangeWithKeys(b *tab) {
	b.open(fleetPeriod + "&cluster=east")
	since, until := rangeOfBars(b, 0, 2)
	b.do(chromedp.Focus(chromedp.CSS("#until")), chromedp.KeyEvent(kb.Tab+kb.Home),
		chromedp.KeyEvent(kb.ArrowRight+kb.ArrowRight, chromedp.KeyModifiers(chromedp.ModifierShift)))
	b.Expect(evaluate[string](b, `document.activeElement.ariaValueText`)).To(HavePrefix("5 changes · 2026-01-05 09:00"))
	b.saveScreenshot("choosing")

	b.leave(chromedp.KeyEvent(kb.Enter))
	b.Expect([]string{b.parameter("since"), b.parameter("until"), b.parameter("cluster")}).
		To(Equal([]string{since, until, "east"}))
	b.Expect(b.count(rows)()).To(Equal(5))
	b.Eventually(b.hasFocus("#chart")).Should(BeTrue())
}

func useAnotherZone(b *tab) {
	// Here it is still the day before, and the offset is not whole hours.
	b.setZone("Pacific/Marquesas")
	b.open(fleetPeriod)
	b.Expect(b.text(rows + " time")()).To(Equal("23:38:00"))
	b.Expect(evaluate[string](b, `document.querySelector(".changes > li").dataset.day`)).
		To(Equal("Sunday, January 4, 2026"))
	b.Expect(b.text(".axis")()).To(ContainSubstring("23:35"))
	b.Expect(b.text("footer")()).To(ContainSubstring("Pacific/Marquesas"))
	b.Expect(b.value("#since")).To(Equal("2026-01-04 23:30"))

	evaluate[any](b, `document.querySelector("#since").value = ""`)
	b.leave(typeInto("#since", "2026-01-04 23:37"+kb.Enter))
	b.Expect(b.parameter("since")).To(Equal("2026-01-05T09:07:00Z"))
	b.Expect(b.parameter("until")).To(Equal("2026-01-05T09:09:59Z"))
	b.Expect(b.count(rows)()).To(Equal(3))

	b.open(apiOnEast)
	b.Expect(b.text("#to option")()).To(HavePrefix("2026-01-04 23:34:00 ·"))

	// A time of day is the last one before now, also if that was yesterday.
	for _, age := range []time.Duration{time.Minute, 24*time.Hour - 10*time.Minute} {
		wanted := time.Now().Add(-age).Truncate(time.Minute)
		b.open("/")
		b.leave(typeInto("#since", wanted.In(time.FixedZone("Marquesas", -(9*60+30)*60)).Format("15:04")+kb.Enter))
		b.Expect(b.parameter("since")).To(Equal(wanted.UTC().Format(time.RFC3339)))
	}

	// 01:30 came twice in this night, and this is the second.
	b.setZone("America/New_York")
	b.open("/?since=2025-11-02T06:30:00Z")
	b.leave(click("#apply"))
	b.Expect(b.parameter("since")).To(Equal("2025-11-02T06:30:00Z"))
}

func useFilters(b *tab) {
	b.open("/")
	b.do(typeInto("#cluster", "east, w"))
	b.Eventually(script[[]string](b, `[...document.querySelector("#cluster").list.options].map((o) => o.value)`)).
		Should(Equal([]string{"east, west"}))
	b.leave(chromedp.KeyEvent("est" + kb.Enter))
	b.Expect(b.text("#total")()).To(Equal("16 changes"))

	b.leave(click("#people"))
	b.Expect(b.text("#total")()).To(Equal("15 changes"))
	b.leave(click(".chip"))
	b.Expect(b.text("#total")()).To(Equal("19 changes"))

	b.leave(click(".range .tabs a"))
	b.Expect(time.Parse(time.RFC3339, b.parameter("since"))).To(BeTemporally("<", time.Now()))
	b.Expect(b.text(".tabs [aria-current]")()).To(Equal("15m"))

	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.Expect(b.box("#kind").Width).To(BeZero())
	b.do(click("#more-filters"))
	b.Expect(b.box("#kind").Width).NotTo(BeZero())
	b.saveScreenshot("filters-phone")
}

func useNoScript(b *tab) {
	call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.open("/")
	b.Expect(b.text(rows + " time")()).To(Equal("2026-01-05 09:08:00 UTC"))
	b.saveScreenshot("no-script")
	b.leave(typeInto("#author", "carol"+kb.Enter))
	b.Expect(b.count(rows)()).To(Equal(2))
	b.do(click(".changes summary"))
	b.leave(click(".changes .part a"))
	b.Expect(b.text(".diff .removed")()).To(ContainSubstring("apiVersion: v1"))
}

func compareVersions(b *tab, commits []string) {
	b.Expect(chromedp.CallBrowser(b.ctx, protocol.SetPermission, protocol.SetPermissionParams{
		Permission: &protocol.PermissionDescriptor{Name: "clipboard-read"}, Setting: "granted", Origin: b.origin,
	})).Error().NotTo(HaveOccurred())
	b.open(apiOnEast)
	b.Expect(b.count(".object > .stack > :first-child .added")()).To(Equal(1))

	b.do(chromedp.SetValue(chromedp.CSS("#from"), commits[0]))
	b.leave(click("#compare"))
	b.Expect(b.parameter("from")).To(Equal(commits[0]))
	b.Expect(b.count(".object > .stack > :first-child .added")()).To(Equal(2))

	b.leave(click(".versions li:nth-child(2) a"))
	b.do(click("[data-copy]"))
	b.Eventually(b.text("[data-copy]")).Should(Equal("Copied"))
	copied := evaluate[string](b, `navigator.clipboard.readText()`)
	b.Expect(copied).To(And(HavePrefix("backflow restore"), ContainSubstring(commits[3][:7])))
	b.Expect(b.text(".command code")()).To(Equal(copied))
}
