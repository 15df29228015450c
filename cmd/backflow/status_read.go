package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/providers"
)

// renewalSlack is how late a renewal may be before it is a problem.
const renewalSlack = 5 * time.Minute

type fleetStatus struct {
	Clusters []*clusterStatus `json:"clusters"`
	// Problems are those of FleetMirrors, which may have made no target to show them.
	Problems []clusterProblem `json:"problems"`
}

type clusterStatus struct {
	Name         string            `json:"name"`
	Labels       map[string]string `json:"labels,omitempty"`
	Version      string            `json:"version,omitempty"`
	Ready        bool              `json:"ready"`
	Targets      readyCount        `json:"targets"`
	Streams      readyCount        `json:"streams"`
	LastPushTime time.Time         `json:"lastPushTime,omitzero"`
	TokenExpires time.Time         `json:"tokenExpires,omitzero"`
	// Problems has causes before their effects: the provider, its token, targets, rules.
	Problems []clusterProblem `json:"problems"`
}

type readyCount struct {
	Ready int32 `json:"ready"`
	Total int32 `json:"total"`
}

func (c readyCount) String() string { return fmt.Sprintf("%d/%d", c.Ready, c.Total) }

type clusterProblem struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func (p clusterProblem) String() string {
	return fmt.Sprintf("%s %s: %s: %s", p.Kind, p.Name, p.Reason, p.Message)
}

func readFleetStatus(ctx context.Context, hub client.Client, namespace string) (fleetStatus, error) {
	var sources api.ClusterProviderList
	var targets api.GitTargetList
	var rules api.WatchRuleList
	var clusterRules api.ClusterWatchRuleList
	var mirrors fleetapi.FleetMirrorList
	for _, list := range []client.ObjectList{&sources, &targets, &rules, &clusterRules, &mirrors} {
		if err := hub.List(ctx, list); err != nil {
			return fleetStatus{}, err
		}
	}
	// Whoever may not list Secrets still sees all but the tokens' dates.
	secrets := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
	if err := hub.List(ctx, secrets, client.InNamespace(namespace), client.MatchingLabels{providers.JoinedLabel: "true"}); err != nil && !apierrors.IsForbidden(err) {
		return fleetStatus{}, err
	}

	clusters := map[string]*clusterStatus{}
	cluster := func(name string) *clusterStatus {
		if clusters[name] == nil {
			clusters[name] = &clusterStatus{Name: name, Problems: []clusterProblem{}}
		}
		return clusters[name]
	}
	for _, p := range sources.Items {
		c := cluster(p.Name)
		c.Labels, c.Version = p.Labels, p.Status.KubernetesVersion
		c.check("ClusterProvider", &p)
		if i := slices.IndexFunc(secrets.Items, func(s metav1.PartialObjectMetadata) bool { return usesSecret(&p, s.Name) }); i >= 0 {
			c.checkToken(&secrets.Items[i])
		}
	}
	byTarget := map[client.ObjectKey]*clusterStatus{}
	for _, t := range targets.Items {
		c := cluster(t.Spec.ClusterProviderRef.Name)
		c.addTarget(&t)
		byTarget[client.ObjectKeyFromObject(&t)] = c
	}
	for _, r := range rules.Items {
		if c := byTarget[client.ObjectKey{Namespace: r.Namespace, Name: r.Spec.TargetRef.Name}]; c != nil {
			c.check("WatchRule", &r)
		}
	}
	for _, r := range clusterRules.Items {
		if c := byTarget[client.ObjectKey{Namespace: r.Spec.TargetRef.Namespace, Name: r.Spec.TargetRef.Name}]; c != nil {
			c.check("ClusterWatchRule", &r)
		}
	}
	whole := &clusterStatus{Problems: []clusterProblem{}}
	for _, m := range mirrors.Items {
		whole.check("FleetMirror", &m)
		for _, entry := range m.Status.Clusters.NotReadySample {
			if parts := strings.SplitN(entry, ": ", 3); len(parts) == 3 && clusters[parts[0]] != nil && len(clusters[parts[0]].Problems) == 0 {
				clusters[parts[0]].report("FleetMirror", &m, parts[1], parts[2])
			}
		}
	}
	fleet := fleetStatus{Clusters: []*clusterStatus{}, Problems: whole.Problems}
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		clusters[name].Ready = len(clusters[name].Problems) == 0
		fleet.Clusters = append(fleet.Clusters, clusters[name])
	}
	return fleet, nil
}

func (c *clusterStatus) addTarget(t *api.GitTarget) {
	if c.Targets.Total++; c.check("GitTarget", t) {
		c.Targets.Ready++
	}
	if s := t.Status.Streams; s != nil {
		c.Streams.Ready += s.Ready
		c.Streams.Total += s.Total
	}
	if pushed := t.Status.LastPushTime; pushed != nil && pushed.After(c.LastPushTime) {
		c.LastPushTime = pushed.UTC()
	}
	if s := t.Status.Skipped; s != nil && s.Count > 0 {
		c.report("GitTarget", t, "ObjectsSkipped", fmt.Sprintf("%d could not be written: %s", s.Count, strings.Join(s.Sample, "; ")))
	}
}

// check reports whether an object is ready, and notes why not.
func (c *clusterStatus) check(kind string, obj conditions.Getter) bool {
	switch ready := conditions.Get(obj, meta.ReadyCondition); {
	case ready == nil || ready.ObservedGeneration != obj.GetGeneration():
		c.report(kind, obj, meta.ProgressingReason, "the hub has not checked it yet")
	case ready.Status != metav1.ConditionTrue:
		c.report(kind, obj, ready.Reason, ready.Message)
	default:
		return true
	}
	return false
}

func (c *clusterStatus) checkToken(secret metav1.Object) {
	renew, expires := providers.TokenTimes(secret)
	switch c.TokenExpires = expires; {
	case !expires.IsZero() && time.Now().After(expires):
		c.report("Secret", secret, "TokenExpired", "run backflow join again")
	case !renew.IsZero() && time.Since(renew) > renewalSlack:
		c.report("Secret", secret, "TokenRenewalOverdue", "the token expires at "+expires.Format(time.RFC3339)+"; see that the hub runs, and the ClusterProvider's events")
	}
}

func (c *clusterStatus) report(kind string, obj metav1.Object, reason, message string) {
	c.Problems = append(c.Problems, clusterProblem{kind, strings.TrimPrefix(obj.GetNamespace()+"/"+obj.GetName(), "/"), reason, message})
}
