package policycheck

import (
	"errors"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/internal/policy"
)

// metrics have no series for each target, so that their number does not grow with the fleet.
type metrics struct {
	results, targets *prometheus.GaugeVec
	stalled          *prometheus.GaugeVec
	messages         *prometheus.CounterVec
	busy             prometheus.Counter
}

func newMetrics() *metrics {
	return &metrics{
		results: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "backflow_policy_results",
			Help: "Findings, excepted findings and unknown results of a PolicyCheck.",
		}, []string{"policycheck", "check", "result"}),
		targets: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "backflow_policy_targets",
			Help: "GitTargets that a PolicyCheck selects, has checked, and has findings in.",
		}, []string{"policycheck", "state"}),
		stalled: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "backflow_policy_stalled",
			Help: "1 while a check of a PolicyCheck cannot run.",
		}, []string{"policycheck"}),
		messages: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "backflow_policy_messages_total",
			Help: "Attempts to send a PolicyCheck's message to a sink.",
		}, []string{"type", "result"}),
		busy: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "backflow_policy_busy_seconds_total",
			Help: "Time that PolicyChecks have computed for. A rate near 1 means that they wait for one another.",
		}),
	}
}

func (m *metrics) register() error {
	registry := ctrlmetrics.Registry
	return errors.Join(registry.Register(m.results), registry.Register(m.targets), registry.Register(m.messages),
		registry.Register(m.stalled), registry.Register(m.busy))
}

func (m *metrics) countMessage(sinkType string, err error) {
	result := "success"
	if err != nil {
		result = "failure"
	}
	m.messages.WithLabelValues(sinkType, result).Inc()
}

// set also removes the series of the checks that the PolicyCheck no longer has.
func (m *metrics) set(key types.NamespacedName, s summary, isStalled bool) {
	name, unreadable := key.String(), s.counts.Unknown
	for _, check := range s.checks {
		m.results.WithLabelValues(name, check.Name, "finding").Set(float64(check.Findings))
		m.results.WithLabelValues(name, check.Name, "excepted").Set(float64(check.Excepted))
		m.results.WithLabelValues(name, check.Name, "unknown").Set(float64(check.Unknown))
		unreadable -= check.Unknown
	}
	m.results.WithLabelValues(name, "files", "unknown").Set(float64(unreadable))
	for _, check := range policy.CheckNames() {
		if !slices.ContainsFunc(s.checks, func(counts fleetapi.CheckCounts) bool { return counts.Name == check }) {
			for _, result := range []string{"finding", "excepted", "unknown"} {
				m.results.DeleteLabelValues(name, check, result)
			}
		}
	}
	stalled := 0.0
	if isStalled {
		stalled = 1
	}
	m.stalled.WithLabelValues(name).Set(stalled)
	m.targets.WithLabelValues(name, "selected").Set(float64(s.targets.Selected))
	m.targets.WithLabelValues(name, "checked").Set(float64(s.targets.Checked))
	m.targets.WithLabelValues(name, "failing").Set(float64(s.targets.Failing))
}

func (m *metrics) forget(key types.NamespacedName) {
	ofCheck := prometheus.Labels{"policycheck": key.String()}
	m.results.DeletePartialMatch(ofCheck)
	m.targets.DeletePartialMatch(ofCheck)
	m.stalled.DeletePartialMatch(ofCheck)
}
