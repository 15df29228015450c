package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/backflow-hub/backflow/internal/escape"
)

// progress prints how work is going to stderr, once it has taken a second, until
// stop is called. Describe is called from another goroutine.
func progress(describe func() string) (stop func()) {
	done := make(chan struct{})
	var printing sync.WaitGroup
	printing.Go(func() {
		for pause := time.Second; ; {
			select {
			case <-done:
				return
			case <-time.After(pause):
			}
			if !isTerminal(os.Stderr) {
				pause = 10 * time.Second
				note("%s", describe())
				continue
			}
			fmt.Fprintf(os.Stderr, "\r\x1b[K%s", escape.Message(describe()))
			if pause == time.Second {
				pause = 200 * time.Millisecond
				defer fmt.Fprint(os.Stderr, "\r\x1b[K")
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		printing.Wait()
	})
}

// doing is progress that has only a name.
func doing(format string, args ...any) (stop func()) {
	started := time.Now()
	return progress(func() string {
		return fmt.Sprintf(format, args...) + fmt.Sprintf(" (%.0f s)", time.Since(started).Seconds())
	})
}
