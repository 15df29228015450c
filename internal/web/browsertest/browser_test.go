//go:build interop

package browsertest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"
)

const (
	patience     = 30 * time.Second
	pollInterval = 25 * time.Millisecond

	desktopWidth, desktopHeight = 1360, 960
	phoneWidth, phoneHeight     = 360, 740
)

// browser is the context of the one Chromium that all tests share.
var browser context.Context

func TestMain(m *testing.M) {
	code, err := runWithBrowser(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "These tests need Chromium:", err)
		code = 1
	}
	os.Exit(code)
}

func runWithBrowser(m *testing.M) (int, error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return 0, err
	}
	// The allocator makes a new user-data-dir, and removes it.
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(),
		chromedp.ExecPath(path),
		chromedp.Flag("headless", true),
		chromedp.Flag("disable-gpu", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-first-run", true),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true),
		chromedp.Flag("no-sandbox", os.Getuid() == 0),
	)
	defer stopAllocator()
	ctx, stop := chromedp.NewContext(allocator)
	defer stop()
	if err := chromedp.Do(ctx); err != nil {
		return 0, err
	}
	browser = ctx
	return m.Run(), nil
}

// tab is a browser's tab on one server. Whatever a test does in it, the test fails if a page breaks the security
// policy, has an error in its script, or asks another host for anything.
type tab struct {
	*WithT
	t      *testing.T
	ctx    context.Context
	origin string

	mu     sync.Mutex
	faults []string
}

func newTab(t *testing.T, origin string) *tab {
	t.Helper()
	b := &tab{WithT: NewWithT(t), t: t, origin: origin}
	b.SetDefaultEventuallyTimeout(patience)
	b.SetDefaultEventuallyPollingInterval(pollInterval)
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithListener(b.watch))
	b.ctx = ctx
	t.Cleanup(func() {
		closeTab()
		b.Expect(b.takeFaults()).To(BeEmpty())
	})
	b.Expect(chromedp.Do(ctx)).To(Succeed())
	// Without this, a tab that is not in front counts as hidden, and opens no live stream.
	call(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	call(b, emulation.SetScrollbarsHidden, emulation.SetScrollbarsHiddenParams{Hidden: true})
	b.setZone("UTC")
	b.do(chromedp.EmulateViewport(desktopWidth, desktopHeight))
	return b
}

func (b *tab) watch(event any) {
	var fault string
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(event.Request.URL, b.origin+"/") {
			fault = "a request to " + event.Request.URL
		}
	case *runtime.EventExceptionThrown:
		fault = (&chromedp.ExceptionError{ExceptionDetails: event.ExceptionDetails}).Error()
	case *log.EventEntryAdded:
		// Some tests ask for what fails, and check how the page says so.
		if event.Entry.Level == "error" && event.Entry.Source != "network" {
			fault = event.Entry.Text
		}
	}
	if fault != "" {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.faults = append(b.faults, fault)
	}
}

func (b *tab) takeFaults() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	faults := slices.Clone(b.faults)
	b.faults = nil
	return faults
}

func run[T any](b *tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.Expect(run(b, chromedp.Steps(steps...))).Error().NotTo(HaveOccurred())
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) {
	b.t.Helper()
	b.Expect(chromedp.Call(b.ctx, command, params)).Error().NotTo(HaveOccurred())
}

// script returns a function for Eventually, which tries again if the page was being replaced.
func script[T any](b *tab, expression string) func() (T, error) {
	return func() (T, error) { return run(b, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise)) }
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	value, err := script[T](b, expression)()
	b.Expect(err).NotTo(HaveOccurred(), "%.200s", expression)
	return value
}

func (b *tab) setZone(zone string) {
	call(b, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
}

func (b *tab) setScheme(scheme string) {
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
}

func (b *tab) open(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.origin + address))
}

// openLive opens a timeline, and waits until it follows new changes.
func (b *tab) openLive(address string) {
	b.t.Helper()
	b.open(address)
	b.Eventually(b.text("#live-state")).Should(HavePrefix("Live"))
}

// leave does what leads to another page, and waits for that.
func (b *tab) leave(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	evaluate[bool](b, `window.isOldPage = true`)
	b.do(steps...)
	b.Eventually(script[bool](b, `!window.isOldPage && document.readyState === "complete"`)).Should(BeTrue())
}

// text is that of the first element that a selector finds.
func (b *tab) text(selector string) func() (string, error) {
	return script[string](b, fmt.Sprintf(`document.querySelector(%q).innerText.replace(/\s+/g, " ")`, selector))
}

func (b *tab) count(selector string) func() (int, error) {
	return script[int](b, fmt.Sprintf(`document.querySelectorAll(%q).length`, selector))
}

func (b *tab) value(selector string) string {
	b.t.Helper()
	return evaluate[string](b, fmt.Sprintf(`document.querySelector(%q).value`, selector))
}

func (b *tab) parameter(name string) string {
	b.t.Helper()
	return evaluate[string](b, fmt.Sprintf(`new URLSearchParams(location.search).get(%q) ?? ""`, name))
}

func (b *tab) hasFocus(selector string) func() (bool, error) {
	return script[bool](b, fmt.Sprintf(`document.activeElement.matches(%q)`, selector))
}

type box struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Width float64 `json:"width"`
}

func (b *tab) box(selector string) box {
	b.t.Helper()
	return evaluate[box](b, fmt.Sprintf(`document.querySelector(%q).getBoundingClientRect().toJSON()`, selector))
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func typeInto(selector, keys string) chromedp.Action[chromedp.Void] {
	return chromedp.SendKeys(chromedp.CSS(selector), keys)
}

// openRow opens a line of the timeline, counted from 1, and waits for its diff.
func (b *tab) openRow(number int) {
	b.t.Helper()
	row := fmt.Sprintf(".changes > li:nth-child(%d)", number)
	b.do(click(row + " summary"))
	b.Eventually(b.count(row + " .diff")).Should(Equal(1))
}

func (b *tab) saveScreenshot(name string) {
	b.t.Helper()
	folder := os.Getenv("BACKFLOW_SCREENSHOTS")
	if folder == "" {
		return
	}
	picture, err := run(b, chromedp.CaptureScreenshot())
	b.Expect(err).NotTo(HaveOccurred())
	b.Expect(os.MkdirAll(folder, 0o750)).To(Succeed())
	b.Expect(os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o600)).To(Succeed())
}
