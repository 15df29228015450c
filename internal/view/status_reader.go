package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/fluxcd/pkg/runtime/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// Drift counts the objects on which a cluster and Git differ, as its DriftChecks last found. An object that two checks
// cover counts twice.
type Drift struct {
	Changed int32 `json:"changed"`
	// Missing are only in Git, and Extra only in the cluster.
	Missing int32 `json:"missing"`
	Extra   int32 `json:"extra"`
	// Time is when the oldest of the results was found.
	Time time.Time `json:"time"`
}

// Total is zero if the cluster and Git agree.
func (d Drift) Total() int32 { return d.Changed + d.Missing + d.Extra }

// FleetObjects are what one reader's Fleet is made from. They are only read.
type FleetObjects struct {
	// These are the ones that the reader may see.
	Providers     []api.ClusterProvider
	Targets       []api.GitTarget
	FleetMirrors  []fleetapi.FleetMirror
	FleetRestores []fleetapi.FleetRestore
	// Of these, only those of Targets count.
	Rules        []api.WatchRule
	ClusterRules []api.ClusterWatchRule
	DriftChecks  []fleetapi.DriftCheck
	// Waited has the age of the oldest change that Git lacks, for each target that this process mirrors.
	Waited map[client.ObjectKey]time.Duration
}

// NewReadersFleet returns the health of the clusters that one reader may see, with those that need attention first.
func NewReadersFleet(objects FleetObjects, now time.Time) Fleet {
	clusterOf := map[client.ObjectKey]string{}
	for i := range objects.Targets {
		target := &objects.Targets[i]
		clusterOf[client.ObjectKeyFromObject(target)] = target.Spec.ClusterProviderRef.Name
	}
	fleet := newFleet(objects.visible(clusterOf), now)
	clusters := map[string]*Cluster{}
	for _, cluster := range fleet.Clusters {
		clusters[cluster.Name] = cluster
	}

	for i := range objects.Targets {
		target := &objects.Targets[i]
		if lag, known := lagOf(target, objects.Waited, now); known {
			clusters[target.Spec.ClusterProviderRef.Name].addLag(lag)
		}
	}
	for _, check := range objects.DriftChecks {
		if name, isVisible := clusterOf[targetKey(check.Namespace, check.Spec.TargetRef.Name)]; isVisible {
			clusters[name].addDriftCheck(&check)
		}
	}
	for _, request := range fleet.PullRequests {
		for _, name := range request.Clusters {
			if request.State == api.PullRequestOpen {
				clusters[name].OpenPullRequests++
			}
		}
	}
	slices.SortStableFunc(fleet.Clusters, func(a, b *Cluster) int { return cmp.Compare(a.urgency(), b.urgency()) })
	return fleet
}

// visible leaves out the rules of other targets. It sorts, because a cache lists in no order.
func (o FleetObjects) visible(clusterOf map[client.ObjectKey]string) *hubObjects {
	isHidden := func(namespace, name string) bool {
		_, isVisible := clusterOf[targetKey(namespace, name)]
		return !isVisible
	}
	objects := &hubObjects{}
	objects.providers.Items = o.Providers
	objects.targets.Items = sortedByName(o.Targets)
	objects.fleetMirrors.Items = sortedByName(o.FleetMirrors)
	objects.restores.Items = o.FleetRestores
	objects.rules.Items = slices.DeleteFunc(sortedByName(o.Rules), func(rule api.WatchRule) bool {
		return isHidden(rule.Namespace, rule.Spec.TargetRef.Name)
	})
	objects.clusterRules.Items = slices.DeleteFunc(sortedByName(o.ClusterRules), func(rule api.ClusterWatchRule) bool {
		return isHidden(rule.Spec.TargetRef.Namespace, rule.Spec.TargetRef.Name)
	})
	return objects
}

func targetKey(namespace, name string) client.ObjectKey {
	return client.ObjectKey{Namespace: namespace, Name: name}
}

func sortedByName[T any, P interface {
	*T
	client.Object
}](objects []T) []T {
	pointers := make([]P, len(objects))
	for i := range objects {
		pointers[i] = &objects[i]
	}
	slices.SortFunc(pointers, func(a, b P) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	sorted := make([]T, len(objects))
	for i, object := range pointers {
		sorted[i] = *object
	}
	return sorted
}

// lagOf falls back on the status for a target that another replica mirrors. That tells only since when pushes fail.
func lagOf(
	target *api.GitTarget, waited map[client.ObjectKey]time.Duration, now time.Time,
) (lag time.Duration, known bool) {
	if lag, known = waited[client.ObjectKeyFromObject(target)]; known {
		return lag, true
	}
	if conditions.IsFalse(target, api.PushedCondition) {
		return max(now.Sub(conditions.Get(target, api.PushedCondition).LastTransitionTime.Time), 0), true
	}
	return 0, conditions.IsTrue(target, api.PushedCondition) && conditions.IsTrue(target, api.StreamsRunningCondition)
}

func (c *Cluster) addLag(lag time.Duration) {
	if seconds := int64(lag.Seconds()); c.LagSeconds == nil || seconds > *c.LagSeconds {
		c.LagSeconds = &seconds
	}
}

func (c *Cluster) addDriftCheck(check *fleetapi.DriftCheck) {
	result := check.Status.Result
	if result == nil {
		return
	}
	if c.Drift == nil {
		c.Drift = &Drift{Time: result.Time.UTC()}
	}
	c.Drift.Changed += result.Changed
	c.Drift.Missing += result.Missing
	c.Drift.Extra += result.Extra
	if result.Time.Time.Before(c.Drift.Time) {
		c.Drift.Time = result.Time.UTC()
	}
}

// urgency is lowest for the clusters to show first.
func (c *Cluster) urgency() int {
	switch {
	case !c.Ready:
		return 0
	case c.Drift != nil && c.Drift.Total() > 0:
		return 1
	case c.OpenPullRequests > 0:
		return 2
	}
	return 3
}
