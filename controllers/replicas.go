package controllers

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// handoverTime is how long a cluster's changes get to reach the remote before another try.
// It allows for several branches that take turns at a host's minimum interval between pushes.
const handoverTime = time.Minute

// serves reports whether this replica writes the status of a target and of what refers to it.
// The owner of its cluster does, or the leader where there is no such target or cluster.
func (h *hub) serves(ctx context.Context, target types.NamespacedName) bool {
	if h.replicas == nil {
		return true
	}
	var t api.GitTarget
	if h.Get(ctx, target, &t, client.UnsafeDisableDeepCopy) != nil {
		return h.replicas.Leads()
	}
	cluster := types.NamespacedName{Name: t.Spec.ClusterProviderRef.Name}
	if apierrors.IsNotFound(h.Get(ctx, cluster, &api.ClusterProvider{}, client.UnsafeDisableDeepCopy)) {
		return h.replicas.Leads()
	}
	return h.replicas.Owns(cluster.Name)
}

// workload is the hub as its coordinator sees it.
type workload struct{ *hub }

func (w workload) Clusters(ctx context.Context) (names []string, _ error) {
	var list api.ClusterProviderList
	err := w.List(ctx, &list, client.UnsafeDisableDeepCopy)
	for i := range list.Items {
		names = append(names, list.Items[i].Name)
	}
	return names, err
}

func (w workload) Gained(ctx context.Context, cluster string) {
	w.queue.clusters.wakeName(cluster)
	w.queue.tokens.wakeName(cluster)
	w.wakeTargets(ctx, byCluster, cluster)
}

func (w workload) Elected(ctx context.Context) {
	for queue, kind := range map[*waker]client.ObjectList{
		&w.queue.repositories: &api.GitProviderList{}, &w.queue.targets: &api.GitTargetList{},
		&w.queue.rules: &api.WatchRuleList{}, &w.queue.clusterRules: &api.ClusterWatchRuleList{}, &w.queue.requests: &api.CommitRequestList{},
		&w.queue.groups: &fleetapi.ClusterGroupList{}, &w.queue.fleets: &fleetapi.FleetMirrorList{}, &w.queue.checks: &fleetapi.DriftCheckList{},
	} {
		queue.wakeAll(w.listKeys(ctx, kind))
	}
}

func (w workload) Flush(ctx context.Context, cluster string) error {
	ctx, cancel := context.WithTimeout(ctx, handoverTime)
	defer cancel()
	return w.engine.Flush(ctx, cluster)
}

func (w workload) Lost(ctx context.Context, cluster string) {
	w.provider.Disconnect(cluster)
	w.engine.Drop(cluster)
	// A reconcile that was under way may connect it again, so the same objects are woken.
	w.Gained(ctx, cluster)
}
