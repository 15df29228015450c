package controllers

import (
	"context"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// hubMetrics reads its gauges from the hub's state at each scrape, so that the
// series of a cluster or a target go when it does.
type hubMetrics struct {
	hub     *hub
	latency prometheus.Histogram
	pushes  *prometheus.CounterVec

	fenced, reachable, ready, streams, skipped, oldest *prometheus.Desc
}

func newHubMetrics(h *hub) *hubMetrics {
	ofTarget := func(name, help string, more ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, append([]string{"cluster", "gittarget"}, more...), nil)
	}
	m := &hubMetrics{
		hub: h,
		latency: prometheus.NewHistogram(prometheus.HistogramOpts{Name: "backflow_change_to_push_seconds",
			Help:    "Time from a live change entering its window until the remote holds it.",
			Buckets: []float64{0.1, 0.25, 0.5, 1, 2.5, 5, 7.5, 10, 30, 60, 120, 300, 900}}),
		pushes: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "backflow_pushes_total",
			Help: "Attempts to write a branch. A conflict is a lost race, and a failed fetch counts as a failure."}, []string{"result"}),
		fenced:    prometheus.NewDesc("backflow_fenced", "1 while this replica has no valid Lease, and so writes nothing.", nil, nil),
		reachable: prometheus.NewDesc("backflow_cluster_reachable", "1 if the cluster answers its probe.", []string{"cluster"}, nil),
		ready:     ofTarget("backflow_target_ready", "1 if the GitTarget is Ready."),
		streams:   ofTarget("backflow_streams", "Watched types, by state.", "state"),
		skipped:   ofTarget("backflow_skipped_objects", "Objects that could not be written."),
		oldest:    ofTarget("backflow_oldest_pending_change_seconds", "Age of the oldest change that the remote lacks, or 0."),
	}
	// A rate needs the series to be there before the first failure.
	for _, result := range []string{"success", "conflict", "failure"} {
		m.pushes.WithLabelValues(result)
	}
	return m
}

// Pushed implements commit.Meter.
func (m *hubMetrics) Pushed(result string) { m.pushes.WithLabelValues(result).Inc() }

// Delivered implements commit.Meter.
func (m *hubMetrics) Delivered(waited time.Duration) { m.latency.Observe(waited.Seconds()) }

// Describe implements prometheus.Collector.
func (m *hubMetrics) Describe(out chan<- *prometheus.Desc) {
	m.latency.Describe(out)
	m.pushes.Describe(out)
	for _, desc := range []*prometheus.Desc{m.fenced, m.reachable, m.ready, m.streams, m.skipped, m.oldest} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (m *hubMetrics) Collect(out chan<- prometheus.Metric) {
	m.latency.Collect(out)
	m.pushes.Collect(out)
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	truth := map[bool]float64{true: 1}
	gauge(m.fenced, truth[m.hub.replicas.Fence() != nil])
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var clusters api.ClusterProviderList
	var targets api.GitTargetList
	// Before the cache has started, there is nothing to report.
	if m.hub.List(ctx, &clusters, client.UnsafeDisableDeepCopy) != nil || m.hub.List(ctx, &targets, client.UnsafeDisableDeepCopy) != nil {
		return
	}
	known := map[string]bool{}
	for _, c := range clusters.Items {
		if known[c.Name] = true; m.hub.replicas.Holds(c.Name) {
			gauge(m.reachable, truth[conditions.IsTrue(&c, api.ReachableCondition)], c.Name)
		}
	}
	for _, t := range targets.Items {
		key, cluster := client.ObjectKeyFromObject(&t), t.Spec.ClusterProviderRef.Name
		if !known[cluster] || !m.hub.replicas.Holds(cluster) {
			continue
		}
		gauge(m.ready, truth[conditions.IsTrue(&t, meta.ReadyCondition)], cluster, key.String())
		mirror := m.hub.engine.Mirror(key)
		if mirror == nil {
			continue
		}
		status := mirror.Status()
		streams, _ := summarizeStreams(status.Watch, status.Watch.Types)
		for state, count := range map[string]int32{"ready": streams.Ready, "replaying": streams.Replaying, "blocked": streams.Blocked} {
			gauge(m.streams, float64(count), cluster, key.String(), state)
		}
		gauge(m.skipped, float64(len(status.Commit.Skipped)), cluster, key.String())
		gauge(m.oldest, status.Commit.Waited.Seconds(), cluster, key.String())
	}
}
