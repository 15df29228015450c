package driftcheck

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/engine"
)

func TestWhenTheNextComparisonIsDue(t *testing.T) {
	const interval = 3 * time.Second
	g := NewWithT(t)
	now := time.Unix(1000, 0)
	state := newCheckState(&fleetapi.DriftCheck{}, nil)
	state.setTrigger(trigger{generation: 1})
	for _, pause := range []time.Duration{time.Second, 2 * time.Second, interval} {
		state.finishComparison(failed(errors.New("timeout")), interval, now)
		g.Expect(state.nextComparison).To(Equal(now.Add(pause)))
	}
	state.finishComparison(found(), time.Hour, now)
	state.setTrigger(trigger{generation: 1})
	g.Expect(state.nextComparison).To(Equal(now.Add(time.Hour)))

	state.setTrigger(trigger{generation: 1, request: "again"})
	g.Expect(state.nextComparison).To(BeZero())
	g.Expect(state.outcome.result).NotTo(BeNil(), "a request keeps the last result")
	g.Expect(state.handledRequest).To(BeEmpty())

	state.setTrigger(trigger{generation: 2, request: "again"})
	g.Expect(state.outcome.result).To(BeNil(), "a new spec drops the last result")
}

func TestOnlyAFinishedComparisonIsNews(t *testing.T) {
	g := NewWithT(t)
	check, drifted := &fleetapi.DriftCheck{}, found(engine.Changed)
	g.Expect(newsOf(check, drifted)).To(And(HaveField("Known", true), HaveField("Hash", drifted.result.Hash)))
	g.Expect(newsOf(check, found())).To(And(HaveField("Known", true), HaveField("Hash", "")))
	g.Expect(newsOf(check, failed(errors.New("timeout"))).Known).To(BeFalse())
}
