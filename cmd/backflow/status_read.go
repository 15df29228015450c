package main

import (
	"cmp"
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
	// Problems are those that no target may show: of FleetMirrors, and of rules whose target does not exist.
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

// hubObjects are what a status is made from.
type hubObjects struct {
	sources      api.ClusterProviderList
	targets      api.GitTargetList
	rules        api.WatchRuleList
	clusterRules api.ClusterWatchRuleList
	mirrors      fleetapi.FleetMirrorList
	// secrets hold the tokens of joined clusters.
	secrets metav1.PartialObjectMetadataList
}

// readFleetStatus reads the whole hub, or what concerns one namespace if that is not empty.
func readFleetStatus(ctx context.Context, hub client.Client, hubNamespace, namespace string) (fleetStatus, error) {
	var objects hubObjects
	for _, list := range []client.ObjectList{&objects.targets, &objects.rules} {
		if err := hub.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return fleetStatus{}, err
		}
	}
	for _, list := range []client.ObjectList{&objects.sources, &objects.clusterRules, &objects.mirrors} {
		// A team may read nothing outside its namespace. Its targets repeat the problems of their sources.
		err := hub.List(ctx, list)
		if err != nil && (namespace == "" || !apierrors.IsForbidden(err)) {
			return fleetStatus{}, err
		}
	}
	// Whoever may not list Secrets still sees all but the tokens' dates.
	objects.secrets.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}
	joined := client.MatchingLabels{providers.JoinedLabel: "true"}
	err := hub.List(ctx, &objects.secrets, client.InNamespace(hubNamespace), joined)
	if err != nil && !apierrors.IsForbidden(err) {
		return fleetStatus{}, err
	}
	if namespace != "" {
		objects.keepRelatedTo(namespace)
	}
	return objects.status(), nil
}

// keepRelatedTo drops the cluster-scoped objects that have nothing to do with a namespace's targets.
func (o *hubObjects) keepRelatedTo(namespace string) {
	used := map[string]bool{}
	for _, t := range o.targets.Items {
		used[t.Spec.ClusterProviderRef.Name] = true
	}
	o.sources.Items = slices.DeleteFunc(o.sources.Items, func(p api.ClusterProvider) bool { return !used[p.Name] })
	o.clusterRules.Items = slices.DeleteFunc(o.clusterRules.Items, func(r api.ClusterWatchRule) bool {
		return r.Spec.TargetRef.Namespace != namespace
	})
	o.mirrors.Items = slices.DeleteFunc(o.mirrors.Items, func(m fleetapi.FleetMirror) bool {
		return m.Spec.Namespace != namespace
	})
}

func (o *hubObjects) status() fleetStatus {
	clusters := map[string]*clusterStatus{}
	cluster := func(name string) *clusterStatus {
		if clusters[name] == nil {
			clusters[name] = &clusterStatus{Name: name, Problems: []clusterProblem{}}
		}
		return clusters[name]
	}
	for _, p := range o.sources.Items {
		c := cluster(p.Name)
		c.Labels, c.Version = p.Labels, p.Status.KubernetesVersion
		c.check("ClusterProvider", &p)
		for _, secret := range o.secrets.Items {
			if usesSecret(&p, secret.Name) {
				c.checkToken(&secret)
			}
		}
	}
	byTarget := map[client.ObjectKey]*clusterStatus{}
	for _, t := range o.targets.Items {
		c := cluster(t.Spec.ClusterProviderRef.Name)
		c.addTarget(&t)
		byTarget[client.ObjectKeyFromObject(&t)] = c
	}
	whole := &clusterStatus{Problems: []clusterProblem{}}
	for _, r := range o.rules.Items {
		target := client.ObjectKey{Namespace: r.Namespace, Name: r.Spec.TargetRef.Name}
		cmp.Or(byTarget[target], whole).check("WatchRule", &r)
	}
	for _, r := range o.clusterRules.Items {
		target := client.ObjectKey{Namespace: r.Spec.TargetRef.Namespace, Name: r.Spec.TargetRef.Name}
		cmp.Or(byTarget[target], whole).check("ClusterWatchRule", &r)
	}
	for _, m := range o.mirrors.Items {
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
	return fleet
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
