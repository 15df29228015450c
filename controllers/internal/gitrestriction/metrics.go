package gitrestriction

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/providers/lease"
)

// cacheTimeout bounds a scrape's wait for a cache that has not synced.
const cacheTimeout = 5 * time.Second

// collector counts the refused objects at each scrape, so that a series ends with its last refusal.
type collector struct {
	cache       client.Reader
	coordinator *lease.Coordinator
	refused     *prometheus.Desc
}

func newCollector(cache client.Reader, coordinator *lease.Coordinator) collector {
	return collector{cache: cache, coordinator: coordinator, refused: prometheus.NewDesc("backflow_restricted",
		"GitProviders and GitTargets that are stalled with the reason Restricted.",
		[]string{"kind", "gitrestriction"}, nil)}
}

func (c collector) Describe(out chan<- *prometheus.Desc) { out <- c.refused }

func (c collector) Collect(out chan<- prometheus.Metric) {
	if !c.coordinator.Leads() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), cacheTimeout)
	defer cancel()
	// This fails until the cache has started, and there is nothing to report then.
	refused, _ := listRefused(ctx, c.cache)
	type series struct{ kind, restriction string }
	counts := map[series]float64{}
	for _, object := range refused {
		counts[series{object.kind, object.restriction}]++
	}
	for labels, count := range counts {
		out <- prometheus.MustNewConstMetric(c.refused, prometheus.GaugeValue, count, labels.kind, labels.restriction)
	}
}
