package index

import (
	"context"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/historytest"
)

// untilClosed is a context whose Err is set as soon as a channel is closed.
type untilClosed struct {
	context.Context
	channel <-chan struct{}
}

func (c untilClosed) Err() error {
	if isClosed(c.channel) {
		return context.Canceled
	}
	return nil
}

func TestAFollowerThatStopsWithinAMerge(t *testing.T) {
	t.Parallel()
	repo := historytest.NewRepo(t)
	base := repo.Commit(historytest.Mirror("east", "alice", api("1")))
	undone, kept := newFixture(t, repo, east).sync(), newFixture(t, repo, east).sync()

	commits := []historytest.Commit{historytest.Mirror("east", "alice", api("2"))}
	for i := range maxBatchCommits {
		commits = append(commits, historytest.Commit{Files: historytest.Files{"README.md": strconv.Itoa(i)}})
	}
	side := repo.CommitAll(commits...)
	last := side[len(side)-1]
	repo.Reset(repo.Git("-c", "user.name=bob", "-c", "user.email=bob@example.com",
		"commit-tree", "-m", "Merge", "-p", base, "-p", last, last+"^{tree}"))
	inEast := Filter{Areas: whole(east)}
	for _, f := range []*fixture{undone, kept} {
		f.update()
		f.Expect(f.follower.Sync(untilClosed{context.Background(), f.Changed()})).To(MatchError(context.Canceled))
		f.Expect(f.list(inEast)).To(HaveLen(2))
		f.Expect(f.status(east).Tip.String()).To(Equal(base))
	}

	kept.Expect(commitsOf(kept.sync().list(inEast))).To(Equal([]string{side[0], base}))
	kept.Expect(kept.status(east)).To(And(HaveField("Changes", 2), HaveField("Commits", len(side)+2)))
	repo.Reset(base)
	undone.Expect(commitsOf(undone.sync().list(inEast))).To(Equal([]string{base}))
}
