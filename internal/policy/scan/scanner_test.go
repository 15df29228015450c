package scan

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheWorkersOfAFolderShareOneTurn(t *testing.T) {
	const folders, objects = 3, 200
	g := NewWithT(t)
	// Unlocking a turn that nobody has is fatal, as it would be if two workers gave it up at once.
	var turn sync.Mutex
	scanner := New(nil, Limits{Workers: 4, Pause: func(context.Context) error {
		turn.Unlock()
		runtime.Gosched()
		turn.Lock()
		return nil
	}})
	var done atomic.Int64
	var scans sync.WaitGroup
	for range folders {
		scans.Go(func() {
			turn.Lock()
			defer turn.Unlock()
			g.Expect(scanner.forEach(t.Context(), objects, func(int) error {
				done.Add(1)
				return nil
			})).To(Succeed())
		})
	}
	scans.Wait()
	g.Expect(done.Load()).To(BeEquivalentTo(folders * objects))
}
