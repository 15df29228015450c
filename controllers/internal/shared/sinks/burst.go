package sinks

import (
	"time"

	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
)

// A message waits until no news has come for burstGap, so that one kubectl apply gives one message. It waits no longer
// than maxBurstWait for that.
const (
	burstGap     = 2 * time.Second
	maxBurstWait = 10 * time.Second
)

// BurstEnd returns when a message is due, given the times of the first and the last news that wait for it.
func BurstEnd(first, last time.Time) time.Time {
	return job.Earliest(last.Add(burstGap), first.Add(maxBurstWait))
}
