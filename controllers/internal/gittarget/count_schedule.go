package gittarget

import (
	"maps"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/rules"
)

const (
	// minCountInterval is for a namespace. Its stopped targets share it.
	minCountInterval = 3 * time.Second
	maxCountInterval = 5 * time.Minute
	// countPauseFactor keeps a target from being listed for more than about a tenth of the time.
	countPauseFactor = 10
	// maxDoublings takes minCountInterval past maxCountInterval.
	maxDoublings = 7
)

// countSchedule says when the objects of a target that maxObjects has stopped are counted again.
type countSchedule struct {
	// next is zero if a count is due at once.
	next                 time.Time
	startedAt, resumedAt time.Time
	// doublings counts the stops in a row that came soon after the mirror had resumed. Each doubles the pause, so that
	// a target whose count keeps crossing the limit does not keep starting and stopping.
	doublings int
	// inputs is nil until the first reconcile of a stopped target.
	inputs *countInputs
}

// countInputs are what a person changes to make a target fit, or to ask for a count.
type countInputs struct {
	maxObjects      int
	generation      int64
	request         string
	ruleGenerations map[types.UID]int64
}

func newCountInputs(target *api.GitTarget, maxObjects int, results rules.Results) countInputs {
	inputs := countInputs{
		maxObjects:      maxObjects,
		generation:      target.Generation,
		request:         target.Annotations[meta.ReconcileRequestAnnotation],
		ruleGenerations: map[types.UID]int64{},
	}
	for uid, result := range results {
		inputs.ruleGenerations[uid] = result.Generation
	}
	return inputs
}

func (a countInputs) equal(b countInputs) bool {
	return a.maxObjects == b.maxObjects && a.generation == b.generation && a.request == b.request &&
		maps.Equal(a.ruleGenerations, b.ruleGenerations)
}

// setInputs reports whether they have changed, which makes a count due at once.
func (s *countSchedule) setInputs(inputs countInputs) (changed bool) {
	changed = s.inputs != nil && !s.inputs.equal(inputs)
	s.inputs = &inputs
	if changed {
		s.next, s.doublings = time.Time{}, 0
	}
	return changed
}

// stop records that the mirror was stopped. Refused is how many targets of the namespace are stopped.
func (s *countSchedule) stop(now time.Time, refused int) {
	if now.Sub(s.resumedAt) < maxCountInterval {
		s.doublings = min(s.doublings+1, maxDoublings)
	} else {
		s.doublings = 0
	}
	s.inputs = nil
	s.next = now.Add(s.pause(0, refused))
}

func (s *countSchedule) startCount(now time.Time) { s.startedAt = now }

// failCount records that a count has ended, and the objects do not fit.
func (s *countSchedule) failCount(now time.Time, refused int) {
	s.next = now.Add(s.pause(now.Sub(s.startedAt), refused))
}

func (s *countSchedule) resume(now time.Time) { s.resumedAt = now }

func (s *countSchedule) pause(lastCount time.Duration, refused int) time.Duration {
	shared := minCountInterval * time.Duration(max(refused, 1))
	return min(max(shared<<s.doublings, countPauseFactor*lastCount), maxCountInterval)
}
