package fleetrestore

import (
	"slices"
	"time"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/standby"
)

const (
	// connectGrace is how long a cluster that has not answered yet keeps its place in a rollout.
	connectGrace = time.Second
	// connectionLifetime is how long a cluster may wait for its turn before it is asked again whether it is there.
	connectionLifetime = time.Minute
	maxConnectBackoff  = time.Minute
)

// trigger holds the values whose change has a whole cluster compared at once.
type trigger struct {
	generation int64
	request    string
	keys       string
	// provider changes when the cluster may have become usable.
	provider string
}

// clusterState is what a FleetRestore keeps of one cluster between reconciles.
type clusterState struct {
	trigger trigger
	// source, snapshot and problem are set by each reconcile. There is either a snapshot or a problem.
	source   *source
	snapshot *standby.Snapshot
	problem  *status.Finding

	connecting   *job.Job[connection]
	connectStart time.Time
	// connection is the last that worked. isConnected is true if it was made for the next run.
	connection  connection
	isConnected bool
	// connectErr is why the last attempt to connect failed, until one works.
	connectErr *status.Finding

	run *run
	// last is the outcome of the last run that was not stopped. It is nil until there is one for this generation.
	last *outcome
	// tried is the snapshot of the last run, and applied the last of which the cluster has every object.
	tried, applied *standby.Snapshot
	// hasDrift is true if a run that could only compare has found something to write.
	hasDrift bool
	// failures counts the attempts in a row that failed.
	failures int
	// nextComparison is when the whole cluster is compared again. No attempt comes before notBefore.
	nextComparison, notBefore time.Time
	// handled is the reconcile annotation of the last attempt that has ended.
	handled     string
	behindSince time.Time
	// notes are the last that an Event has told of.
	notes []string

	// conflicts were found among these records.
	conflicts []standby.Conflict
	claimants []claimant
}

// setTrigger makes a comparison due if the trigger has changed. It stops a run for another spec.
func (c *clusterState) setTrigger(current trigger) {
	if current == c.trigger {
		return
	}
	if current.generation != c.trigger.generation {
		c.stop()
		c.last = nil
	}
	c.trigger = current
	c.failures, c.notBefore = 0, time.Time{}
	c.compareSoon()
}

func (c *clusterState) compareSoon() { c.nextComparison = time.Time{} }

// stop ends all work on the cluster. A run still stores what it has done, and is collected.
func (c *clusterState) stop() {
	c.connecting.Cancel()
	c.connecting = nil
	c.stopRun()
}

func (c *clusterState) stopRun() {
	c.isConnected = false
	if c.run != nil {
		c.run.stop()
	}
}

// needsRun reports whether there is work. A rehearsal waits for its interval, whatever is committed.
func (c *clusterState) needsRun(rehearses bool, now time.Time) bool {
	if c.snapshot == nil || c.run != nil || now.Before(c.notBefore) {
		return false
	}
	return !now.Before(c.nextComparison) || c.hasDrift || !rehearses && c.snapshot != c.tried
}

// mayBeAnother reports whether a cluster that is refused for its identity should be asked for that again. Its
// ClusterProvider may lead to another cluster by now.
func (c *clusterState) mayBeAnother(now time.Time) bool {
	isRefused := c.problem != nil && c.problem.Reason == fleetapi.MirroredIntoSourceReason
	isOld := c.connection.clusterID != "" && now.Sub(c.connection.made) > connectionLifetime
	return isRefused && isOld && !now.Before(c.notBefore)
}

func (c *clusterState) activity(now time.Time) activity {
	switch {
	case c.run != nil && c.run.mayWrite:
		return changing
	case c.run != nil:
		return reading
	case c.isConnected:
		return connected
	case c.connecting != nil && c.problem == nil && c.connectErr == nil && now.Sub(c.connectStart) < connectGrace:
		return connecting
	}
	return idle
}

// finishConnect takes the result of an attempt to connect.
func (c *clusterState) finishConnect(result connection, interval time.Duration, now time.Time) {
	c.connecting, c.connectErr = nil, result.problem
	if result.problem != nil {
		c.failures++
		c.notBefore = now.Add(min(interval, maxConnectBackoff, job.Backoff(c.failures)))
		c.handled = c.trigger.request
		// It may be another cluster, or an emptied one, when it is back.
		c.compareSoon()
		return
	}
	if result.clusterID != c.connection.clusterID {
		c.compareSoon()
	}
	c.connection, c.isConnected = result, true
}

// mayPostpone reports whether a comparison that was due at a time may let a new commit go first. It waits for one
// interval at most, and not at all if it was asked for.
func mayPostpone(due time.Time, interval time.Duration, now time.Time) bool {
	return !due.IsZero() && now.Before(due.Add(interval))
}

// startRun records that a run begins, and returns the snapshot that it may start from, or nil to compare everything.
func (c *clusterState) startRun(started *run, interval time.Duration, now time.Time) (since *standby.Snapshot) {
	if !c.hasDrift {
		started.base, started.due = c.applied, c.nextComparison
	}
	if now.Before(started.due) || c.snapshot != c.applied && mayPostpone(started.due, interval, now) {
		since = started.base
	}
	if since == nil {
		// This is not zero, so finishRun can tell whether compareSoon was called during the run.
		c.nextComparison = now.Add(interval)
	}
	started.trigger, started.isWhole = c.trigger, since == nil
	c.run, c.tried, c.applied, c.isConnected, c.hasDrift = started, c.snapshot, nil, false, false
	return since
}

// yieldToCommit gives up a routine comparison for a new commit, which would otherwise wait for all of it.
func (c *clusterState) yieldToCommit(interval time.Duration, now time.Time) {
	r := c.run
	isRoutine := r != nil && r.isWhole && !r.mayWrite && r.base != nil && !c.nextComparison.IsZero()
	hasCommit := c.snapshot != nil && c.snapshot != c.tried
	if isRoutine && hasCommit && mayPostpone(r.due, interval, now) && r.abandon() {
		c.run, c.tried, c.applied, c.nextComparison = nil, r.base, r.base, r.due
	}
}

// finishRun takes the outcome of the run, and schedules the next comparison. One that failed is repeated sooner.
func (c *clusterState) finishRun(finished outcome, interval time.Duration, now time.Time) {
	ended := c.run
	c.run = nil
	switch {
	case finished.wasStopped || ended.trigger.generation != c.trigger.generation:
		c.compareSoon()
		return
	case finished.NeedsWrite:
		c.hasDrift = true
		return
	}
	c.last, c.handled = &finished, ended.trigger.request
	if len(finished.Failures) == 0 {
		c.applied, c.behindSince = c.tried, time.Time{}
	}
	pause := interval
	if finished.needsRetry() {
		c.failures++
		pause = min(interval, job.Backoff(c.failures))
	} else {
		c.failures = 0
	}
	if !c.nextComparison.IsZero() && (ended.isWhole || finished.needsRetry()) {
		c.nextComparison = now.Add(pause)
	}
}

// setApproved makes a run due if the prune that the cluster waits with has been approved.
func (c *clusterState) setApproved(codes []string) {
	if c.run == nil && c.last != nil && c.last.LargePrune != nil && slices.Contains(codes, c.last.LargePrune.Code) {
		c.hasDrift = true
	}
}

// setConflicts has the cluster compared if a rival has let go of an object.
func (c *clusterState) setConflicts(conflicts []standby.Conflict) {
	current := make(map[standby.Conflict]bool, len(conflicts))
	for _, conflict := range conflicts {
		current[conflict] = true
	}
	if slices.ContainsFunc(c.conflicts, func(earlier standby.Conflict) bool { return !current[earlier] }) {
		c.compareSoon()
	}
	c.conflicts = conflicts
}

// nextWake returns the next time at which the cluster may need something, or the zero time.
func (c *clusterState) nextWake(now time.Time) (next time.Time) {
	times := []time.Time{c.nextComparison, c.notBefore}
	if c.connecting != nil {
		times = append(times, c.connectStart.Add(connectGrace))
	}
	for _, t := range times {
		if t.After(now) {
			next = job.Earliest(next, t)
		}
	}
	return next
}
