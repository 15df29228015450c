package page

import (
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/page/permission"
	"github.com/backflow-hub/backflow/internal/view"
)

// readFleet implements reader.ReadFleet.
func (s *Server) readFleet(r *http.Request) (view.Fleet, error) {
	user, current, rights, err := s.authorize(r)
	if err != nil {
		return view.Fleet{}, err
	}
	var (
		clusters     api.ClusterProviderList
		targets      api.GitTargetList
		rules        api.WatchRuleList
		clusterRules api.ClusterWatchRuleList
		checks       fleetapi.DriftCheckList
		mirrors      fleetapi.FleetMirrorList
	)
	err = listAll(r.Context(), s.Client, &clusters, &targets, &rules, &clusterRules, &checks, &mirrors)
	if err != nil {
		return view.Fleet{}, err
	}
	visible := visibleClusters(current, rights)
	objects := view.FleetObjects{
		Providers: slices.DeleteFunc(clusters.Items, func(cluster api.ClusterProvider) bool {
			return !rights.ClusterProviders && !visible.Has(cluster.Name)
		}),
		Targets: slices.DeleteFunc(targets.Items, func(target api.GitTarget) bool {
			return !rights.Targets.Has(client.ObjectKeyFromObject(&target))
		}),
		Rules: rules.Items, ClusterRules: clusterRules.Items, DriftChecks: checks.Items,
		Waited: map[client.ObjectKey]time.Duration{},
	}
	if objects.FleetRestores, err = s.readRestores(r, user); err != nil {
		return view.Fleet{}, err
	}
	// A FleetMirror's status tells of its targets.
	if rights.FleetMirrors && rights.EveryTarget {
		objects.FleetMirrors = mirrors.Items
	}
	for key := range rights.Targets {
		if mirror := s.Engine.Mirror(key); mirror != nil {
			objects.Waited[key] = mirror.Status().Commit.Waited
		}
	}
	return view.NewReadersFleet(objects, time.Now()), nil
}

// visibleClusters returns the clusters whose health a user may know without the right to list ClusterProviders.
// A target that names a cluster which does not admit it tells nothing of that cluster.
func visibleClusters(current *snapshot, rights permission.Rights) sets.Set[string] {
	visible := sets.KeySet(rights.Granted)
	for i := range current.targets {
		if t := &current.targets[i]; t.unreadable == nil && rights.Targets.Has(t.key) {
			visible.Insert(t.source.Cluster)
		}
	}
	return visible
}
