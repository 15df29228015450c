package controllers

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

func (h *hub) setUpClusterGroups(mgr ctrl.Manager) error {
	return newController(mgr, &fleetapi.ClusterGroup{}, &h.queue.groups, 1).
		Watches(&api.ClusterProvider{}, enqueueSoon(func(ctx context.Context, _ client.Object) []reconcile.Request {
			return h.listKeys(ctx, &fleetapi.ClusterGroupList{})
		})).
		Complete(quietOnStop(h.reconcileClusterGroup))
}

func (h *hub) reconcileClusterGroup(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	group, clusters := &fleetapi.ClusterGroup{}, &api.ClusterProviderList{}
	if err := cmp.Or(h.Get(ctx, req.NamespacedName, group), h.List(ctx, clusters, client.UnsafeDisableDeepCopy)); err != nil || !h.replicas.Leads() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	r, members := newReport(group, "every member is ready"), map[string]finding{}
	selector, err := metav1.LabelSelectorAsSelector(&group.Spec.Selector)
	if err != nil {
		selector = labels.Nothing()
		r.note(refused(fleetapi.InvalidSelectorReason, "spec.selector: %v", err))
	}
	for i := range clusters.Items {
		if cluster := &clusters.Items[i]; selector.Matches(labels.Set(cluster.Labels)) {
			members[cluster.Name] = findingOf(cluster, meta.ReadyCondition)
		}
	}
	group.Status.Clusters = countClusters(r, members)
	return ctrl.Result{}, h.publish(ctx, r)
}

// countClusters sums up how each cluster is doing. Those that need a person are named first.
func countClusters(r *report, clusters map[string]finding) fleetapi.ClusterCounts {
	unready := slices.DeleteFunc(slices.Collect(maps.Keys(clusters)), func(name string) bool { return clusters[name].status == metav1.ConditionTrue })
	slices.SortFunc(unready, func(a, b string) int {
		return cmp.Or(cmp.Compare(clusters[b].effect, clusters[a].effect), cmp.Compare(a, b))
	})
	counts := fleetapi.ClusterCounts{Desired: int32(len(clusters)), Ready: int32(len(clusters) - len(unready))}
	for _, name := range sample(unready) {
		counts.NotReadySample = append(counts.NotReadySample, name+": "+clusters[name].reason+": "+clusters[name].message)
	}
	if len(unready) > 0 {
		r.note(newFinding(metav1.ConditionFalse, max(waiting, clusters[unready[0]].effect), fleetapi.ClustersNotReadyReason,
			"%d of %d clusters are not ready; %s", len(unready), len(clusters), counts.NotReadySample[0]))
	} else if len(clusters) == 0 && r.ready.effect == harmless {
		r.ready = holds(fleetapi.NoMatchingClustersReason, "no ClusterProvider matches")
	}
	return counts
}
