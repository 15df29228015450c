//go:build interop

package browsertest

import (
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

func rollOut(cluster, tag string) historytest.Commit {
	return historytest.Mirror(cluster, "bob", historytest.Deployment("shop", "api", "example.com/api:"+tag, 5))
}

func TestInteropChangesArriveWithoutMovingWhatIsRead(t *testing.T) {
	fleet := historytest.NewFleet(t)
	b := newTab(t, newServer(t, viewtest.Local(t, fleet.Repo)).URL)
	b.openLive("/?cluster=east")

	fleet.CommitAll(rollOut("east", "1.2"), rollOut("west", "7.0"))
	b.Eventually(b.text(rows)).Should(ContainSubstring("api: image 1.1 → 1.2 east shop bob kubectl-edit"))
	b.Eventually(b.text("#total")).Should(Equal("11 changes"))

	b.openRow(2)
	before := b.box("details[open]")
	fleet.CommitAll(rollOut("east", "1.3"), rollOut("east", "1.4"))
	b.Eventually(b.text("#held")).Should(Equal("↑ 2 new changes"))
	b.Expect(b.box("details[open]")).To(Equal(before))
	b.Expect(b.count(rows)()).To(Equal(11))
	b.saveScreenshot("held")

	b.do(click("#held"))
	b.Expect(b.text(rows)()).To(ContainSubstring("1.3 → 1.4"))
	b.Expect(b.count(rows)()).To(Equal(13))

	// A change that was pushed late takes its place by its time.
	late := historytest.Mirror("east", "erin", historytest.ConfigMap("shop", "late", "1"))
	late.Time = historytest.Start().Add(-1)
	b.open("/?cluster=east")
	b.do(chromedp.EmulateViewport(desktopWidth, 400))
	evaluate[any](b, `scrollTo(0, 450)`)
	fleet.Commit(late)
	b.Eventually(b.text("#held")).Should(Equal("↑ 1 new change"))
	b.Expect(b.box("#held").Y).To(BeNumerically("~", 20, 20))
	evaluate[any](b, `scrollTo(0, 0)`)
	b.Eventually(b.text(rows + ":last-child")).Should(ContainSubstring("erin"))

	fleet.Reset(fleet.Commits[0])
	b.Eventually(b.count(rows)).Should(Equal(5))
}

func TestInteropALostConnectionAndAnEndedRightAreShown(t *testing.T) {
	fleet := historytest.NewFleet(t)
	access := viewtest.Hub(t, fleet.Repo, "east", "west")
	server := newServer(t, access)
	b := newTab(t, server.URL)
	b.openLive("/")
	b.Expect(b.count(rows)()).To(Equal(16))

	server.answerWith(access, reader.ErrUnavailable)
	b.Eventually(b.text("#live-notice")).Should(ContainSubstring("The connection is lost"))
	b.Expect(b.text("#live-state")()).To(Equal("Reconnecting"))
	b.checkLook("lost")
	fleet.Commit(rollOut("east", "1.2"))
	server.answerWith(access, nil)
	b.Eventually(b.count(rows)).Should(Equal(17))
	b.Eventually(b.text("#live-notice")).Should(BeEmpty())

	// An open line does not keep what the reader may no longer see.
	b.openRow(1)
	server.answerWith(viewtest.Only(access, "west"), nil)
	b.Eventually(b.text("#live-notice")).Should(ContainSubstring("What you may see has changed"))
	b.Expect(b.text("main")()).NotTo(ContainSubstring("east"))
	b.Eventually(b.count(rows)).Should(Equal(6))
	b.Eventually(b.text("#live-state")).Should(Equal("Live"))

	// A new right leaves the line open.
	b.openRow(1)
	server.answerWith(access, nil)
	b.Eventually(b.text("#live-notice")).Should(ContainSubstring("This list is out of date"))
	b.Expect(b.count(rows + " .diff")()).To(Equal(1))

	server.answerWith(view.Access{}, nil)
	b.Eventually(b.text("#live-notice")).Should(ContainSubstring("You may no longer see this history"))
	b.Expect(b.count(rows + ", #chart")()).To(BeZero())

	// The session ends while the page has no connection.
	server.answerWith(access, nil)
	b.openLive("/")
	server.answerWith(access, reader.ErrUnavailable)
	b.Eventually(b.text("#live-state")).Should(Equal("Reconnecting"))
	server.answerWith(access, reader.ErrSignedOut)
	b.Eventually(b.text("#live-notice")).Should(Equal("Your session has ended. Sign in again"))
	b.Expect(b.count(rows)()).To(BeZero())
}

func TestInteropAPageThatIsOpenedEarlyFillsByItself(t *testing.T) {
	fleet := historytest.NewFleet(t)
	access := viewtest.Hub(t, fleet.Repo, "east")
	// The index has not begun to read a branch of this name.
	access.Sources = slices.Clone(access.Sources)
	source := &access.Sources[0]
	source.Folder.Branch = "later"
	follower := access.Index.Follow(source.Folder.Branch, source.Branch)
	follower.SetFolders(index.FolderSpec{Path: source.Folder.Path})

	b := newTab(t, newServer(t, access).URL)
	b.openLive("/")
	b.Expect(b.text("main")()).To(And(ContainSubstring("still being read"), ContainSubstring("Reading the history")))
	b.checkLook("filling")

	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { follower.Run(t.Context()) })
	b.Eventually(b.count(rows)).Should(Equal(10))
	b.Eventually(b.text("#total")).Should(Equal("10 changes"))
	b.Eventually(b.count(".filling, .empty")).Should(BeZero())
}
