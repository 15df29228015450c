package render

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
)

func TestABuildWaitsOnlyForOthersOfItsSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		turns, finish := NewTurns(2), make(chan struct{})
		var started atomic.Int64
		for range 5 {
			go turns.Run(MaxWork, func() *Build {
				started.Add(1)
				<-finish
				return nil
			})
		}
		synctest.Wait()
		g.Expect(started.Load()).To(BeEquivalentTo(2))

		// A wait here would never end, and synctest would fail the test.
		built := &Build{}
		for _, work := range []Work{maxSmallWork, maxMediumWork} {
			g.Expect(turns.Run(work, func() *Build { return built })).To(BeIdenticalTo(built))
		}

		finish <- struct{}{}
		synctest.Wait()
		g.Expect(started.Load()).To(BeEquivalentTo(3))
		close(finish)
		synctest.Wait()
		g.Expect(started.Load()).To(BeEquivalentTo(5))
	})
}
