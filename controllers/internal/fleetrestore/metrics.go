package fleetrestore

import (
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
)

type metrics struct {
	failing, lag  *prometheus.GaugeVec
	runs, objects *prometheus.CounterVec
	// clusters has the names that each FleetRestore has gauges for.
	clusters map[string]map[string]bool
}

func newMetrics() *metrics {
	return &metrics{
		failing: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "backflow_restore_failing",
			Help: "1 if a FleetRestore fails on a cluster, or refuses it.",
		}, []string{"fleetrestore", "cluster"}),
		lag: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "backflow_restore_lag_seconds",
			Help: "How long a cluster has lacked a commit that is due.",
		}, []string{"fleetrestore", "cluster"}),
		runs: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "backflow_restore_runs_total",
			Help: "Times that a FleetRestore has applied its folder to a cluster, compared the two, or rehearsed.",
		}, []string{"fleetrestore", "result"}),
		objects: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "backflow_restore_objects_total",
			Help: "Objects that a FleetRestore has written or pruned.",
		}, []string{"fleetrestore", "action"}),
		clusters: map[string]map[string]bool{},
	}
}

func (m *metrics) register() error {
	registry := ctrlmetrics.Registry
	return errors.Join(registry.Register(m.failing), registry.Register(m.lag), registry.Register(m.runs),
		registry.Register(m.objects))
}

func (m *metrics) countRun(restore string, finished outcome) {
	m.objects.WithLabelValues(restore, "written").Add(float64(finished.Written))
	m.objects.WithLabelValues(restore, "pruned").Add(float64(finished.Pruned))
	switch {
	case finished.wasStopped || finished.NeedsWrite:
	case len(finished.Failures) > 0:
		m.runs.WithLabelValues(restore, "failure").Inc()
	default:
		m.runs.WithLabelValues(restore, "success").Inc()
	}
}

// setClusters also removes the series of the clusters that are not given.
func (m *metrics) setClusters(restore string, all []standing, now time.Time) {
	names := make(map[string]bool, len(all))
	for _, s := range all {
		names[s.name] = true
		failing := 0.0
		if s.hasFailure() {
			failing = 1
		}
		m.failing.WithLabelValues(restore, s.name).Set(failing)
		m.lag.WithLabelValues(restore, s.name).Set(s.lag(now).Seconds())
	}
	for name := range m.clusters[restore] {
		if !names[name] {
			m.failing.DeleteLabelValues(restore, name)
			m.lag.DeleteLabelValues(restore, name)
		}
	}
	m.clusters[restore] = names
}

func (m *metrics) forget(restore string) {
	m.setClusters(restore, nil, time.Time{})
	delete(m.clusters, restore)
	m.runs.DeletePartialMatch(prometheus.Labels{"fleetrestore": restore})
	m.objects.DeletePartialMatch(prometheus.Labels{"fleetrestore": restore})
}
