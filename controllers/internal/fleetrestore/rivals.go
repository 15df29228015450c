package fleetrestore

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/clustermatch"
	"github.com/backflow-hub/backflow/internal/standby"
)

// claimant is a record of a FleetRestore that applies a folder to a cluster. A suspended one keeps its objects.
type claimant struct {
	*record
	created time.Time
}

// compareAge sorts the older claimant first. Two ClusterProviders of one cluster are two claimants.
func compareAge(a, b claimant) int {
	return cmp.Or(a.created.Compare(b.created), cmp.Compare(a.Seen, b.Seen),
		cmp.Compare(a.Restore, b.Restore), cmp.Compare(a.Cluster, b.Cluster))
}

// claimantsByCluster returns the claimants by the ID of their cluster, the oldest first.
func claimantsByCluster(records map[recordKey]*record, hub hubObjects) map[string][]claimant {
	created := map[types.UID]time.Time{}
	matched := map[types.UID]map[string]*api.ClusterProvider{}
	isUncertain := map[types.UID]bool{}
	for _, restore := range hub.restores {
		if restore.Spec.Mode != fleetapi.RestoreRehearse && restore.DeletionTimestamp == nil {
			clusters, problems := clustermatch.Match(restore.Spec.Clusters, hub.clusters, hub.groups)
			created[restore.UID], matched[restore.UID] = restore.CreationTimestamp.Time, clusters
			// A missing group must not look as if its clusters had stopped matching.
			isUncertain[restore.UID] = len(problems) > 0
		}
	}
	byCluster := map[string][]claimant{}
	for key, r := range records {
		if matched[key.UID][key.Cluster] != nil || isUncertain[key.UID] {
			byCluster[r.ClusterID] = append(byCluster[r.ClusterID], claimant{r, created[key.UID]})
		}
	}
	for _, claimants := range byCluster {
		slices.SortFunc(claimants, compareAge)
	}
	return byCluster
}

// rivalsOf returns the other claimants of a cluster.
func rivalsOf(own claimant, claimants []claimant) (rivals standby.Rivals) {
	for _, other := range claimants {
		if other.recordKey == own.recordKey {
			continue
		}
		name := "the older FleetRestore " + other.Restore
		if other.UID == own.UID {
			name = "the ClusterProvider " + other.Cluster + ", which is the same cluster"
		}
		isOlder := compareAge(other, own) < 0
		rivals = append(rivals, standby.Rival{Name: name, Inventory: other.Inventory, IsOlder: isOlder})
	}
	return rivals
}

// turns lets one run at a time work on a cluster, so that each sees all that its rivals have claimed.
// It is safe for concurrent use.
type turns struct {
	mu sync.Mutex
	// waiting has an entry for each cluster ID that is taken: what to call when it is free, by FleetRestore.
	waiting map[string]map[string]func()
}

// take reports whether a cluster was free. If not, wake is called once it is.
func (t *turns) take(clusterID, restore string, wake func()) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if waiting, taken := t.waiting[clusterID]; taken {
		waiting[restore] = wake
		return false
	}
	if t.waiting == nil {
		t.waiting = map[string]map[string]func(){}
	}
	t.waiting[clusterID] = map[string]func(){}
	return true
}

func (t *turns) release(clusterID string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, wake := range t.waiting[clusterID] {
		wake()
	}
	delete(t.waiting, clusterID)
}
