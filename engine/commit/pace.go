package commit

import (
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const pollInterval = 30 * time.Second

// pace says when the remote may next be tried. The zero value says "now".
type pace struct {
	// notBefore holds while there is work, and poll while there is none.
	notBefore, poll time.Time
	backoff         wait.Backoff
}

func (p *pace) pause(working bool) time.Duration {
	if working {
		return time.Until(p.notBefore)
	}
	return time.Until(p.poll)
}

// failed waits a whole poll after an attempt that was costly, and will be again.
func (p *pace) failed(costly bool) {
	if p.backoff.Duration == 0 {
		p.backoff = wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 6, Cap: 8 * time.Second}
	}
	p.notBefore, p.poll = time.Now().Add(p.backoff.Step()), time.Now().Add(pollInterval)
	if costly {
		p.notBefore = p.poll
	}
}

// succeeded counts an interval from the start of the attempt. A slow push is
// still followed by a gap, in which another replica or a person can get theirs in.
func (p *pace) succeeded(started time.Time, interval time.Duration) {
	*p = pace{notBefore: time.Now().Add(max(interval-time.Since(started), interval/5)), poll: time.Now().Add(pollInterval)}
}
