// Package wake has the two ways in which the engine's goroutines are woken.
package wake

import "time"

// Signal wakes one goroutine. Signals that it has not seen yet count as one.
type Signal chan struct{}

// New returns a signal.
func New() Signal { return make(Signal, 1) }

// Send never blocks.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// About fires up to a second before d has passed, on a whole second. The timers of
// a thousand idle clusters then wake the process once a second, and not hundreds of times.
func About(d time.Duration) <-chan time.Time {
	return time.After(time.Until(time.Now().Add(d).Truncate(time.Second)))
}
