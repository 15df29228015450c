package fleetrestore

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/gittarget"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/folder"
)

// mirror is a GitTarget that writes to a FleetRestore's repository, through any GitProvider.
type mirror struct {
	target types.NamespacedName
	folder location
	// cluster is the name of its ClusterProvider. clusterID is empty until it has read that of its cluster.
	cluster, clusterID string
	hasWritten         bool
}

// location is a folder of the FleetRestore's repository. The path is clean.
type location struct{ branch, path string }

// findMirrors returns the targets that write to a provider's repository. Suspended ones count, since they may resume
// at any moment.
func findMirrors(ctx context.Context, cache client.Reader, provider *api.GitProvider) ([]mirror, error) {
	var providers api.GitProviderList
	if err := cache.List(ctx, &providers, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	var targets api.GitTargetList
	if err := cache.List(ctx, &targets, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	return mirrorsOf(provider, providers.Items, targets.Items), nil
}

func mirrorsOf(provider *api.GitProvider, providers []api.GitProvider, targets []api.GitTarget) (mirrors []mirror) {
	isSame := map[types.NamespacedName]bool{}
	for i := range providers {
		isSame[client.ObjectKeyFromObject(&providers[i])] = gittarget.SameRepository(provider, &providers[i])
	}
	for i := range targets {
		target := &targets[i]
		path, err := folder.CleanPath(target.Spec.Path)
		if err == nil && isSame[index.GitProviderOf(target)] {
			mirrors = append(mirrors, mirror{
				target: client.ObjectKeyFromObject(target), folder: location{target.Spec.Branch, path},
				cluster: target.Spec.ClusterProviderRef.Name, clusterID: target.Status.ClusterID,
				hasWritten: target.Status.LastCommit != "",
			})
		}
	}
	slices.SortFunc(mirrors, func(a, b mirror) int { return strings.Compare(a.target.String(), b.target.String()) })
	return mirrors
}

// destination is a cluster with what it reads.
type destination struct {
	// cluster is the name of the ClusterProvider. clusterID is empty until the cluster has answered.
	cluster, clusterID string
	folder             location
	// inputs are the files outside the folder that its kustomizations read.
	inputs []string
}

// checkNotMirrored refuses a cluster that is mirrored into what it reads. The restore would take back each change
// that the mirror has not yet pushed, and the mirror would commit that.
func checkNotMirrored(to destination, mirrors []mirror) *status.Finding {
	for _, m := range mirrors {
		isSame := m.cluster == to.cluster || to.clusterID != "" && m.clusterID == to.clusterID
		mayBeSame := m.clusterID == "" && m.hasWritten
		if !isSame && !mayBeSame || !to.reads(m.folder) {
			continue
		}
		if isSame {
			return new(status.Stalled(fleetapi.MirroredIntoSourceReason,
				"the GitTarget %s mirrors this cluster into the folder %s, which it would be restored from; "+
					"take the cluster out of spec.clusters, or delete that target", m.target, m.folder.path))
		}
		return new(status.Stalled(fleetapi.MirroredIntoSourceReason,
			"there is no telling whether the GitTarget %s mirrors this cluster into the folder %s; "+
				"let the ClusterProvider %s get the Namespace kube-system", m.target, m.folder.path, m.cluster))
	}
	return nil
}

func (d destination) reads(other location) bool {
	if d.folder.branch != other.branch {
		return false
	}
	isInOther := func(path string) bool { return contains(other.path, path) }
	return contains(d.folder.path, other.path) || isInOther(d.folder.path) || slices.ContainsFunc(d.inputs, isInOther)
}

func contains(dir, path string) bool { return dir == "." || strings.HasPrefix(path+"/", dir+"/") }
