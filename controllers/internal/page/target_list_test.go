package page

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/web/reader"
)

func TestAnOldSnapshotShowsNothing(t *testing.T) {
	g := NewWithT(t)
	var list targetList
	now := time.Now()
	g.Expect(list.latest(now)).Error().To(MatchError(reader.ErrUnavailable))

	current := &snapshot{readAt: now}
	list.current.Store(current)
	g.Expect(list.latest(now.Add(2 * refreshInterval))).To(BeIdenticalTo(current))
	g.Expect(list.latest(now.Add(maxSnapshotAge + time.Second))).Error().
		To(And(MatchError(reader.ErrUnavailable), MatchError(ContainSubstring("out of date"))))
}
