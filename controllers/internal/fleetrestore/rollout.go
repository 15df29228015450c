package fleetrestore

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// These bound the memory and the requests of one FleetRestore.
const (
	maxChanging = 32
	maxReading  = 8
)

// activity is where a cluster is in a run.
type activity uint8

const (
	// idle clusters need nothing now, or cannot start.
	idle activity = iota
	// connecting clusters have only just been asked. They keep their place in the order.
	connecting
	// connected clusters wait for their turn.
	connected
	// reading clusters are being compared, and changing ones may be written to.
	reading
	changing
)

// member is one cluster of a rollout.
type member struct {
	name     string
	activity activity
	// behindSince is zero if the cluster has the folder as it is due.
	behindSince time.Time
	// needsWrite is true if the cluster's next run is expected to write.
	needsWrite bool
	// hasFailed is true if the last attempt to bring the cluster up to date failed.
	hasFailed bool
}

// firstFailed returns the name of the cluster that stops the rest, or "".
func firstFailed(members []member) (name string) {
	for _, m := range members {
		if m.hasFailed && (name == "" || m.name < name) {
			name = m.name
		}
	}
	return name
}

// isStoppedBy reports whether a cluster must not get a new state of the folder. One that has failed goes on trying,
// also with newer commits, since only that can end the stop.
func (m member) isStoppedBy(failed string) bool {
	return failed != "" && !m.hasFailed && !m.behindSince.IsZero()
}

// planRollout returns the clusters that start a run now: those that may write, and those that only compare.
func planRollout(members []member, maxUnavailable int) (change, read []string) {
	freeToChange, freeToRead := min(maxUnavailable, maxChanging), maxReading
	var waiting []member
	failed := firstFailed(members)
	for _, m := range members {
		switch {
		case m.activity == changing:
			freeToChange--
		case m.activity == reading:
			freeToRead--
		case m.activity != idle && !m.isStoppedBy(failed):
			waiting = append(waiting, m)
		}
	}
	// The cluster that has waited longest goes first, or a busy folder would never reach the last names.
	slices.SortFunc(waiting, func(a, b member) int {
		return cmp.Or(a.behindSince.Compare(b.behindSince), cmp.Compare(a.name, b.name))
	})
	for _, m := range waiting {
		switch {
		case m.needsWrite && freeToChange > 0:
			freeToChange--
			if m.activity == connected {
				change = append(change, m.name)
			}
		case !m.needsWrite && freeToRead > 0 && m.activity == connected:
			freeToRead--
			read = append(read, m.name)
		}
	}
	return change, read
}

// scaleMaxUnavailable rounds a percentage down, but not to zero.
func scaleMaxUnavailable(value *intstr.IntOrString, clusters int) int {
	// The CRD has checked the value. An error gives zero.
	scaled, _ := intstr.GetScaledValueFromIntOrPercent(value, clusters, false)
	return max(scaled, 1)
}
