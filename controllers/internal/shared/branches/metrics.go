package branches

import "github.com/prometheus/client_golang/prometheus"

type metrics struct {
	branches prometheus.Gauge
	fetches  *prometheus.CounterVec
}

func newMetrics() *metrics {
	m := &metrics{
		branches: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "backflow_history_branches",
			Help: "Branches that this replica follows for the page, ChangeAlerts, PolicyChecks and FleetRestores.",
		}),
		fetches: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "backflow_history_fetches_total",
			Help: "Attempts to bring the new commits of those branches.",
		}, []string{"result"}),
	}
	// A rate shows the first failure only if the series existed before it.
	m.fetches.WithLabelValues("success")
	m.fetches.WithLabelValues("failure")
	return m
}

func (m *metrics) countFetch(failed bool) {
	result := "success"
	if failed {
		result = "failure"
	}
	m.fetches.WithLabelValues(result).Inc()
}
