package changealert

import (
	"errors"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
)

type metrics struct {
	messages *prometheus.CounterVec
	waiting  *prometheus.GaugeVec
	// sinks has the names that each alert has a series of waiting for.
	sinks map[types.NamespacedName][]string
}

func newMetrics() *metrics {
	return &metrics{
		messages: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "backflow_alert_messages_total",
			Help: "Attempts to send a ChangeAlert's message to a sink.",
		}, []string{"type", "result"}),
		waiting: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "backflow_alert_waiting_changes",
			Help: "Changes that a ChangeAlert's sink has not taken yet.",
		}, []string{"changealert", "sink"}),
		sinks: map[types.NamespacedName][]string{},
	}
}

func (m *metrics) register() error {
	return errors.Join(ctrlmetrics.Registry.Register(m.messages), ctrlmetrics.Registry.Register(m.waiting))
}

func (m *metrics) countMessage(sinkType string, err error) {
	result := "success"
	if err != nil {
		result = "failure"
	}
	m.messages.WithLabelValues(sinkType, result).Inc()
}

// setWaiting also removes the series of the sinks that the alert no longer has.
func (m *metrics) setWaiting(alert types.NamespacedName, states []*sinkState) {
	var names []string
	for _, current := range states {
		names = append(names, current.status.Name)
		changes := current.waiting.counts.Total() + current.sending.counts.Total()
		m.waiting.WithLabelValues(alert.String(), current.status.Name).Set(float64(changes))
	}
	for _, name := range m.sinks[alert] {
		if !slices.Contains(names, name) {
			m.waiting.DeleteLabelValues(alert.String(), name)
		}
	}
	m.sinks[alert] = names
	if len(names) == 0 {
		delete(m.sinks, alert)
	}
}
