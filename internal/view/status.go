package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/join"
	"github.com/backflow-hub/backflow/providers/token"
)

// renewalGrace is how late a token's renewal may be before it is a problem.
const renewalGrace = 5 * time.Minute

// Fleet is the health of a hub's clusters.
type Fleet struct {
	// Clusters are sorted by name. In a reader's fleet, those with problems come first, and then those with drift.
	Clusters []*Cluster `json:"clusters"`
	// Problems belong to no cluster. They are those of FleetMirrors and ClusterImports, and of rules whose target
	// does not exist.
	Problems []Problem `json:"problems"`
	// PullRequests has each request once, also one that several clusters share.
	PullRequests []*PullRequest `json:"pullRequests"`
	// Unrecorded has an item for each target with such edits. They are no problem of the cluster's.
	Unrecorded []Unrecorded `json:"unrecorded"`
	// Restores are the FleetRestores, sorted by name.
	Restores []FleetRestore `json:"restores,omitempty"`
}

// Cluster is the health of one source, and of the targets and rules that use it.
type Cluster struct {
	Name         string            `json:"name"`
	Labels       map[string]string `json:"labels,omitempty"`
	Version      string            `json:"version,omitempty"`
	Ready        bool              `json:"ready"`
	Targets      ReadyCount        `json:"targets"`
	Streams      ReadyCount        `json:"streams"`
	LastPushTime time.Time         `json:"lastPushTime,omitzero"`
	TokenExpires time.Time         `json:"tokenExpires,omitzero"`
	// LagSeconds is the age of the oldest change that Git lacks. It is nil if none of the cluster's targets runs.
	// Only a reader's fleet has it and the next two.
	LagSeconds *int64 `json:"lagSeconds,omitempty"`
	// Drift is nil if no DriftCheck has a result.
	Drift            *Drift `json:"drift,omitempty"`
	OpenPullRequests int    `json:"openPullRequests,omitempty"`
	// Problems has causes before their effects: the provider, its token, targets, and then rules.
	Problems []Problem `json:"problems"`
}

// ReadyCount says how many of some things are ready.
type ReadyCount struct {
	Ready int32 `json:"ready"`
	Total int32 `json:"total"`
}

func (c ReadyCount) String() string { return fmt.Sprintf("%d/%d", c.Ready, c.Total) }

// Problem is what is wrong with one object on the hub.
type Problem struct {
	Kind string `json:"kind"`
	// Name is NAMESPACE/NAME for a namespaced object.
	Name    string `json:"name"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	return fmt.Sprintf("%s %s: %s: %s", p.Kind, p.Name, p.Reason, p.Message)
}

// hubObjects are what a Fleet is made from.
type hubObjects struct {
	providers    api.ClusterProviderList
	targets      api.GitTargetList
	rules        api.WatchRuleList
	clusterRules api.ClusterWatchRuleList
	fleetMirrors fleetapi.FleetMirrorList
	imports      fleetapi.ClusterImportList
	restores     fleetapi.FleetRestoreList
	// secrets are those of joined clusters. Their annotations have the tokens' dates.
	secrets metav1.PartialObjectMetadataList
}

// keepRelatedTo drops the cluster-scoped objects that do not concern the targets, which are all in one namespace.
func (o *hubObjects) keepRelatedTo(namespace string) {
	used := map[string]bool{}
	for _, target := range o.targets.Items {
		used[target.Spec.ClusterProviderRef.Name] = true
	}
	o.providers.Items = slices.DeleteFunc(o.providers.Items, func(provider api.ClusterProvider) bool {
		return !used[provider.Name]
	})
	o.clusterRules.Items = slices.DeleteFunc(o.clusterRules.Items, func(rule api.ClusterWatchRule) bool {
		return rule.Spec.TargetRef.Namespace != namespace
	})
	o.fleetMirrors.Items = slices.DeleteFunc(o.fleetMirrors.Items, func(mirror fleetapi.FleetMirror) bool {
		return mirror.Spec.Namespace != namespace
	})
	o.restores.Items = slices.DeleteFunc(o.restores.Items, func(restore fleetapi.FleetRestore) bool {
		return restore.Spec.Source.Namespace != namespace
	})
}

// newFleet adds the objects in the order in which their problems are listed.
func newFleet(objects *hubObjects, now time.Time) Fleet {
	builder := fleetBuilder{
		clusters:        map[string]*Cluster{},
		clusterOfTarget: map[client.ObjectKey]*Cluster{},
		problems:        []Problem{},
	}
	for _, provider := range objects.providers.Items {
		builder.addProvider(&provider, objects.secrets.Items, now)
	}
	for _, target := range objects.targets.Items {
		builder.addTarget(&target)
	}
	for _, rule := range objects.rules.Items {
		target := client.ObjectKey{Namespace: rule.Namespace, Name: rule.Spec.TargetRef.Name}
		builder.addRule("WatchRule", &rule, target)
	}
	for _, rule := range objects.clusterRules.Items {
		target := client.ObjectKey{Namespace: rule.Spec.TargetRef.Namespace, Name: rule.Spec.TargetRef.Name}
		builder.addRule("ClusterWatchRule", &rule, target)
	}
	for _, mirror := range objects.fleetMirrors.Items {
		builder.addFleetMirror(&mirror)
	}
	for _, clusterImport := range objects.imports.Items {
		builder.problems = append(builder.problems, readinessProblems("ClusterImport", &clusterImport)...)
	}
	fleet := builder.fleet()
	fleet.PullRequests = listPullRequests(objects.targets.Items)
	fleet.Unrecorded = listUnrecorded(objects.targets.Items)
	fleet.Restores = listRestores(objects.restores.Items, now)
	return fleet
}

// fleetBuilder assigns the hub's objects to clusters.
type fleetBuilder struct {
	clusters        map[string]*Cluster
	clusterOfTarget map[client.ObjectKey]*Cluster
	// problems belong to no cluster.
	problems []Problem
}

// cluster adds the cluster if it is new. A target may name a ClusterProvider that is missing or cannot be read.
func (b *fleetBuilder) cluster(name string) *Cluster {
	if b.clusters[name] == nil {
		b.clusters[name] = &Cluster{Name: name, Problems: []Problem{}}
	}
	return b.clusters[name]
}

func (b *fleetBuilder) addProvider(
	provider *api.ClusterProvider, secrets []metav1.PartialObjectMetadata, now time.Time,
) {
	cluster := b.cluster(provider.Name)
	cluster.Labels = provider.Labels
	cluster.Version = provider.Status.KubernetesVersion
	cluster.Problems = append(cluster.Problems, readinessProblems("ClusterProvider", provider)...)
	for _, secret := range secrets {
		if join.UsesSecret(provider, secret.Name) {
			_, cluster.TokenExpires = token.Times(&secret)
			cluster.Problems = append(cluster.Problems, tokenProblems(&secret, now)...)
		}
	}
}

func (b *fleetBuilder) addTarget(target *api.GitTarget) {
	cluster := b.cluster(target.Spec.ClusterProviderRef.Name)
	b.clusterOfTarget[client.ObjectKeyFromObject(target)] = cluster

	problems := readinessProblems("GitTarget", target)
	cluster.Problems = append(cluster.Problems, problems...)
	cluster.Targets.Total++
	if len(problems) == 0 {
		cluster.Targets.Ready++
	}
	if streams := target.Status.Streams; streams != nil {
		cluster.Streams.Ready += streams.Ready
		cluster.Streams.Total += streams.Total
	}
	if pushed := target.Status.LastPushTime; pushed != nil && pushed.After(cluster.LastPushTime) {
		cluster.LastPushTime = pushed.UTC()
	}
	if skipped := target.Status.Skipped; skipped != nil && skipped.Count > 0 {
		message := fmt.Sprintf("%d could not be written: %s", skipped.Count, strings.Join(skipped.Sample, "; "))
		cluster.Problems = append(cluster.Problems, newProblem("GitTarget", target, "ObjectsSkipped", message))
	}
	cluster.Problems = append(cluster.Problems, applierProblems(target)...)
}

func (b *fleetBuilder) addRule(kind string, rule conditions.Getter, target client.ObjectKey) {
	problems := readinessProblems(kind, rule)
	if cluster, ok := b.clusterOfTarget[target]; ok {
		cluster.Problems = append(cluster.Problems, problems...)
	} else {
		b.problems = append(b.problems, problems...)
	}
}

// addFleetMirror also shows a cluster what the mirror says about it, unless the cluster already has a problem, which
// is then the likely cause.
func (b *fleetBuilder) addFleetMirror(mirror *fleetapi.FleetMirror) {
	b.problems = append(b.problems, readinessProblems("FleetMirror", mirror)...)
	for _, sample := range mirror.Status.Clusters.NotReadySample {
		// A sample is "CLUSTER: REASON: MESSAGE".
		name, rest, _ := strings.Cut(sample, ": ")
		reason, message, wellFormed := strings.Cut(rest, ": ")
		cluster, known := b.clusters[name]
		if wellFormed && known && len(cluster.Problems) == 0 {
			cluster.Problems = append(cluster.Problems, newProblem("FleetMirror", mirror, reason, message))
		}
	}
}

func (b *fleetBuilder) fleet() Fleet {
	fleet := Fleet{Clusters: []*Cluster{}, Problems: b.problems}
	for _, name := range slices.Sorted(maps.Keys(b.clusters)) {
		cluster := b.clusters[name]
		cluster.Ready = len(cluster.Problems) == 0
		fleet.Clusters = append(fleet.Clusters, cluster)
	}
	return fleet
}

// readinessProblems returns why an object is not ready, or nothing if it is.
func readinessProblems(kind string, object conditions.Getter) []Problem {
	ready := conditions.Get(object, meta.ReadyCondition)
	switch {
	case ready == nil || ready.ObservedGeneration != object.GetGeneration():
		return []Problem{newProblem(kind, object, meta.ProgressingReason, "the hub has not checked it yet")}
	case ready.Status != metav1.ConditionTrue:
		return []Problem{newProblem(kind, object, ready.Reason, ready.Message)}
	}
	return nil
}

// tokenProblems returns what is wrong with the token in a joined cluster's Secret, if anything is.
func tokenProblems(secret metav1.Object, now time.Time) []Problem {
	renewAt, expiresAt := token.Times(secret)
	switch {
	case !expiresAt.IsZero() && now.After(expiresAt):
		return []Problem{newProblem("Secret", secret, "TokenExpired", "run backflow join again")}
	case !renewAt.IsZero() && now.Sub(renewAt) > renewalGrace:
		message := fmt.Sprintf("the token expires at %s; see that the hub runs, and the ClusterProvider's events",
			expiresAt.Format(time.RFC3339))
		return []Problem{newProblem("Secret", secret, "TokenRenewalOverdue", message)}
	}
	return nil
}

func newProblem(kind string, object metav1.Object, reason, message string) Problem {
	return Problem{Kind: kind, Name: cache.MetaObjectToName(object).String(), Reason: reason, Message: message}
}
