package fleetmirror

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/clustermatch"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
)

// hubObjects is what a plan depends on. The objects share memory with the cache.
type hubObjects struct {
	clusters []api.ClusterProvider
	groups   []fleetapi.ClusterGroup
	// namespaceExists is about the FleetMirror's spec.namespace.
	namespaceExists bool
	targetExists    func(types.NamespacedName) bool
}

// plan is what a FleetMirror should own.
type plan struct {
	// children are by cluster. A cluster's GitTarget comes first.
	children map[string][]conditions.Setter
	// clusterProblems are by cluster. Such a cluster may still have children.
	clusterProblems map[string]status.Finding
	// selectionProblems are the reasons why the plan may lack clusters that the FleetMirror is meant to match.
	selectionProblems []status.Finding
}

// folder is a path on a branch of the FleetMirror's repository.
type folder struct{ branch, path string }

func planChildren(mirror *fleetapi.FleetMirror, hub hubObjects) plan {
	matched, selectionProblems := clustermatch.Match(mirror.Spec.Clusters, hub.clusters, hub.groups)
	wanted := plan{
		children:          map[string][]conditions.Setter{},
		clusterProblems:   map[string]status.Finding{},
		selectionProblems: selectionProblems,
	}
	clustersByFolder := map[folder][]string{}
	for _, name := range slices.Sorted(maps.Keys(matched)) {
		location, problem := folderOf(mirror.Spec.Target, matched[name])
		switch {
		case problem != nil:
			wanted.clusterProblems[name] = *problem
		case !hub.namespaceExists:
			wanted.clusterProblems[name] = status.Stalled(fleetapi.NamespaceNotFoundReason,
				"the namespace %s does not exist on the hub; create it", mirror.Spec.Namespace)
		default:
			wanted.children[name] = newChildren(mirror, name, location)
			clustersByFolder[location] = append(clustersByFolder[location], name)
		}
	}

	for location, clusters := range clustersByFolder {
		// Many clusters may apply one folder. Their targets write only hand edits, so they do not undo each other.
		if len(clusters) == 1 || mirror.Spec.Target.AppliedBy != "" {
			continue
		}
		conflict := status.Stalled(fleetapi.PathConflictReason,
			"the clusters %s share the folder %s on %s; put {cluster} in the path, change a label, "+
				"or set spec.target.appliedBy if Flux or Argo CD applies it to them all",
			strings.Join(status.Sample(clusters), ", "), location.path, location.branch)
		for _, name := range clusters {
			wanted.clusterProblems[name] = conflict
			// A cluster that already has its target keeps it, so that a new cluster cannot stop its mirror.
			target := client.ObjectKeyFromObject(wanted.children[name][0])
			if !hub.targetExists(target) {
				delete(wanted.children, name)
			}
		}
	}
	return wanted
}

// folderOf expands the branch and the path of a target's template for one cluster.
func folderOf(template fleetapi.TargetTemplate, cluster *api.ClusterProvider) (folder, *status.Finding) {
	branch, branchProblem := clustermatch.Expand(template.Branch, cluster)
	dir, dirProblem := clustermatch.Expand(template.Path, cluster)
	return folder{branch: branch, path: path.Clean(dir)}, cmp.Or(branchProblem, dirProblem)
}
