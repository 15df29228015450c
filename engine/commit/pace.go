package commit

import (
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	pollInterval = 30 * time.Second
	// A branch that turns every push down is tried after firstRejectedPause, and then twice as late each time.
	firstRejectedPause, longestRejectedPause = time.Second, 5 * time.Minute
)

// pace says when the remote may next be tried. The zero value says "now".
type pace struct {
	// notBefore holds while there is work, and poll while there is none.
	notBefore, poll time.Time
	backoff         wait.Backoff
	// rejectedPause followed the last push that was turned down. It is zero once the branch has moved.
	rejectedPause time.Duration
}

func (p *pace) pause(working bool) time.Duration {
	if working {
		return time.Until(p.notBefore)
	}
	return time.Until(p.poll)
}

// failed waits a whole poll after an attempt that was costly, and will be again. The pause can be short otherwise,
// since the remote itself sends nothing while its host refuses the credentials or has asked it to wait.
func (p *pace) failed(costly bool) {
	if p.backoff.Duration == 0 {
		p.backoff = wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 6, Cap: 8 * time.Second}
	}
	p.notBefore, p.poll = time.Now().Add(p.backoff.Step()), time.Now().Add(pollInterval)
	if costly {
		p.notBefore = p.poll
	}
}

// rejected follows a push that the host turned down, and will again until a person acts.
func (p *pace) rejected() {
	p.rejectedPause = min(max(2*p.rejectedPause, firstRejectedPause), longestRejectedPause)
	p.notBefore, p.poll = time.Now().Add(wait.Jitter(p.rejectedPause, 0.1)), time.Now().Add(pollInterval)
}

func (p *pace) notUntil(earliest time.Time) {
	if earliest.After(p.notBefore) {
		p.notBefore = earliest
	}
}

// succeeded counts an interval from the start of the attempt. A slow push is
// still followed by a gap, in which another replica or a person can get theirs in.
func (p *pace) succeeded(started time.Time, interval time.Duration) {
	p.notBefore = time.Now().Add(max(interval-time.Since(started), interval/5))
	p.poll, p.backoff = time.Now().Add(pollInterval), wait.Backoff{}
}
