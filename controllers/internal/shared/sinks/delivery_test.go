package sinks

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/sink"
)

func TestPlanDelivery(t *testing.T) {
	now := time.Unix(1000, 0)
	earlier, later := metav1.NewTime(now.Add(-time.Second)), metav1.NewTime(now.Add(time.Second))
	const hash = "abc"
	drifted, inSync, unknown := News{Known: true, Hash: hash}, News{Known: true}, News{}
	refresh := deliveryPlan{needed: true, hash: hash, notBefore: earlier.Add(sink.AlertRefresh), clearError: true}
	firing := fleetapi.SinkStatus{Type: sink.Alertmanager, SentHash: hash, SentTime: earlier}
	for name, c := range map[string]struct {
		sent fleetapi.SinkStatus
		last News
		want deliveryPlan
	}{
		"nothing to tell": {last: inSync, want: deliveryPlan{clearError: true}},
		"new drift":       {last: drifted, want: deliveryPlan{needed: true, hash: hash, clearError: true}},
		"drift that was sent": {
			sent: fleetapi.SinkStatus{SentHash: hash}, last: drifted, want: deliveryPlan{hash: hash, clearError: true},
		},
		"an unknown outcome clears nothing": {
			sent: fleetapi.SinkStatus{SentHash: hash}, last: unknown, want: deliveryPlan{hash: hash, clearError: true},
		},
		"an alert is refreshed":             {sent: firing, last: drifted, want: refresh},
		"also while the outcome is unknown": {sent: firing, last: unknown, want: refresh},
		"an alert is cleared at once": {
			sent: firing, last: inSync, want: deliveryPlan{needed: true, clearError: true},
		},
		"a retry waits": {
			sent: fleetapi.SinkStatus{RetryTime: later}, last: drifted,
			want: deliveryPlan{needed: true, hash: hash, notBefore: later.Time},
		},
		"an obsolete failure keeps its backoff": {
			sent: fleetapi.SinkStatus{RetryTime: later}, last: inSync, want: deliveryPlan{notBefore: later.Time},
		},
		"and is then forgotten": {
			sent: fleetapi.SinkStatus{RetryTime: earlier}, last: inSync,
			want: deliveryPlan{notBefore: earlier.Time, clearError: true},
		},
	} {
		c.last.Interval = time.Hour
		NewWithT(t).Expect(planDelivery(c.sent, c.last, now)).To(Equal(c.want), name)
	}
}

func TestASinkBacksOffUntilItsSecretChanges(t *testing.T) {
	g := NewWithT(t)
	now := time.Unix(1000, 0)
	state := &sinkState{}
	state.finishDelivery(deliveryResult{retryAfter: time.Minute, err: errors.New("it answered 429")}, now)
	state.backoff.SetConfig(sink.Config{Address: "first read"}, &state.status.RetryTime)
	g.Expect(state.status.RetryTime.Time).To(Equal(now.Add(time.Minute + time.Second)))

	state.backoff.SetConfig(sink.Config{Address: "corrected"}, &state.status.RetryTime)
	g.Expect(state.status.RetryTime).To(BeZero())

	state.finishDelivery(deliveryResult{hash: "abc"}, now)
	g.Expect(state.status).To(Equal(fleetapi.SinkStatus{SentHash: "abc", SentTime: metav1.NewTime(now)}))
}
