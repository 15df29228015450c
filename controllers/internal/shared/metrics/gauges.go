package metrics

import (
	"context"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/handedits"
	"github.com/backflow-hub/backflow/controllers/internal/shared/streams"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/internal/forge"
	"github.com/backflow-hub/backflow/providers/lease"
)

// cacheTimeout bounds a scrape's wait for a cache that has not synced.
const cacheTimeout = 5 * time.Second

// Gauges is a prometheus.Collector for the clusters and targets of this replica. It reads their state at each
// scrape, so that a series disappears with its cluster or target.
type Gauges struct {
	cache       client.Reader
	engine      *engine.Engine
	coordinator *lease.Coordinator

	fenced, reachable, ready, streams, skipped, oldestPending   *prometheus.Desc
	unrecorded, openRequests, heldBackRequests, requestsFailing *prometheus.Desc
	counted                                                     *prometheus.Desc
}

// NewGauges returns the gauges of a hub.
func NewGauges(cache client.Reader, mirrors *engine.Engine, coordinator *lease.Coordinator) *Gauges {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, labels, nil)
	}
	return &Gauges{
		cache:       cache,
		engine:      mirrors,
		coordinator: coordinator,

		fenced:    describe("backflow_fenced", "1 while this replica has no valid Lease, and so writes nothing."),
		reachable: describe("backflow_cluster_reachable", "1 if the cluster answers its probe.", "cluster"),
		ready:     describe("backflow_target_ready", "1 if the GitTarget is Ready.", "cluster", "gittarget"),
		streams:   describe("backflow_streams", "Watched types, by state.", "cluster", "gittarget", "state"),
		skipped:   describe("backflow_skipped_objects", "Objects that could not be written.", "cluster", "gittarget"),
		oldestPending: describe("backflow_oldest_pending_change_seconds",
			"Age of the oldest change that the remote lacks, or 0.", "cluster", "gittarget"),
		counted: describe("backflow_counted_objects",
			"Objects that count towards a GitRestriction's maxObjects.", "cluster", "gittarget"),

		unrecorded: describe("backflow_unrecorded_edits",
			"Hand edits that are neither in Git nor in a pull request.", "cluster", "gittarget", "reason"),
		openRequests: describe("backflow_open_pull_requests", "Open pull requests.", "cluster", "gittarget"),
		heldBackRequests: describe("backflow_held_back_pull_requests",
			"Pull requests that wait because too many are open.", "cluster", "gittarget"),
		requestsFailing: describe("backflow_pull_requests_failing",
			"1 if the last push or API call for a pull request failed.", "cluster", "gittarget"),
	}
}

// Describe implements prometheus.Collector.
func (g *Gauges) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		g.fenced, g.reachable, g.ready, g.streams, g.skipped, g.oldestPending,
		g.unrecorded, g.openRequests, g.heldBackRequests, g.requestsFailing, g.counted,
	} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (g *Gauges) Collect(out chan<- prometheus.Metric) {
	out <- gauge(g.fenced, oneIf(g.coordinator.Fence() != nil))

	ctx, cancel := context.WithTimeout(context.Background(), cacheTimeout)
	defer cancel()
	// These lists fail until the cache has started, and there is nothing to report then.
	var clusters api.ClusterProviderList
	if err := g.cache.List(ctx, &clusters, client.UnsafeDisableDeepCopy); err != nil {
		return
	}
	var targets api.GitTargetList
	if err := g.cache.List(ctx, &targets, client.UnsafeDisableDeepCopy); err != nil {
		return
	}

	ownClusters := sets.New[string]()
	for i := range clusters.Items {
		cluster := &clusters.Items[i]
		if g.coordinator.Holds(cluster.Name) {
			ownClusters.Insert(cluster.Name)
			out <- gauge(g.reachable, oneIf(conditions.IsTrue(cluster, api.ReachableCondition)), cluster.Name)
		}
	}
	for i := range targets.Items {
		target := &targets.Items[i]
		if ownClusters.Has(target.Spec.ClusterProviderRef.Name) {
			g.collectTarget(out, target)
		}
	}
}

func (g *Gauges) collectTarget(out chan<- prometheus.Metric, target *api.GitTarget) {
	key := client.ObjectKeyFromObject(target)
	cluster, name := target.Spec.ClusterProviderRef.Name, key.String()
	out <- gauge(g.ready, oneIf(conditions.IsTrue(target, meta.ReadyCondition)), cluster, name)
	if target.Status.Objects > 0 {
		out <- gauge(g.counted, float64(target.Status.Objects), cluster, name)
	}

	mirror := g.engine.Mirror(key)
	if mirror == nil {
		return
	}
	state := mirror.Status()
	counts := streams.Count(state.Watch.Types)
	out <- gauge(g.streams, float64(counts.Ready), cluster, name, "ready")
	out <- gauge(g.streams, float64(counts.Replaying), cluster, name, "replaying")
	out <- gauge(g.streams, float64(counts.Blocked), cluster, name, "blocked")
	out <- gauge(g.skipped, float64(len(state.Commit.Skipped)), cluster, name)
	out <- gauge(g.oldestPending, state.Commit.Waited.Seconds(), cluster, name)

	byReason := map[engine.UnrecordedReason]int{}
	for _, edit := range handedits.Unrecorded(state) {
		byReason[edit.Reason]++
	}
	for reason, count := range byReason {
		out <- gauge(g.unrecorded, float64(count), cluster, name, string(reason))
	}
	if target.Spec.PullRequest != nil {
		g.collectPullRequests(out, state.PullRequests, cluster, name)
	}
}

func (g *Gauges) collectPullRequests(out chan<- prometheus.Metric, state engine.PullRequestStatus, labels ...string) {
	out <- gauge(g.requestsFailing, oneIf(state.Err != nil), labels...)
	if !state.Synced {
		return
	}
	var open int
	for _, request := range state.Requests {
		if request.State == forge.Open {
			open++
		}
	}
	out <- gauge(g.openRequests, float64(open), labels...)
	out <- gauge(g.heldBackRequests, float64(state.HeldBack), labels...)
}

func gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
