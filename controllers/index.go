package controllers

import (
	"context"
	"errors"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// Every reference has an index, so that a change wakes only its users. A value
// is namespace/name, or the name of what has no namespace.
const (
	bySecret    = "secret"
	byConfigMap = "configMap"
	byProvider  = "gitProvider"
	byCluster   = "clusterProvider"
	byNamespace = "namespace"
	byTarget    = "target"
	byFolder    = "folder"
	byFleet     = "fleetMirror"
)

func index[T client.Object](ctx context.Context, indexer client.FieldIndexer, kind T, name string, values func(T) []string) error {
	return indexer.IndexField(ctx, kind, name, func(obj client.Object) []string {
		typed, _ := obj.(T)
		return values(typed)
	})
}

func addIndexes(ctx context.Context, i client.FieldIndexer, o Options) error {
	return errors.Join(
		index(ctx, i, &api.ClusterProvider{}, bySecret, func(p *api.ClusterProvider) []string {
			if p.Spec.KubeConfig == nil || p.Spec.KubeConfig.SecretRef == nil {
				return nil
			}
			return []string{o.Namespace + "/" + p.Spec.KubeConfig.SecretRef.Name}
		}),
		index(ctx, i, &api.GitProvider{}, bySecret, func(p *api.GitProvider) (names []string) {
			if p.Spec.SecretRef != nil {
				names = append(names, p.Namespace+"/"+p.Spec.SecretRef.Name)
			}
			if p.Spec.Commit.Signing != nil {
				names = append(names, p.Namespace+"/"+p.Spec.Commit.Signing.SecretRef.Name)
			}
			if ref := p.Spec.KnownHostsRef; ref != nil && ref.Kind == "Secret" {
				names = append(names, p.Namespace+"/"+ref.Name)
			}
			return names
		}),
		index(ctx, i, &api.GitProvider{}, byConfigMap, func(p *api.GitProvider) []string {
			names := []string{o.Namespace + "/" + o.KnownHostsConfigMap}
			if ref := p.Spec.KnownHostsRef; ref != nil && ref.Kind != "Secret" {
				names = append(names, p.Namespace+"/"+ref.Name)
			}
			return names
		}),
		index(ctx, i, &api.GitTarget{}, bySecret, func(t *api.GitTarget) (names []string) {
			if e := t.Spec.Encryption; e != nil {
				if names = append(names, o.Namespace+"/"+fingerprintSecret); e.SecretRef != nil {
					names = append(names, t.Namespace+"/"+e.SecretRef.Name)
				}
			}
			return names
		}),
		index(ctx, i, &api.GitTarget{}, byProvider, func(t *api.GitTarget) []string { return []string{providerOf(t).String()} }),
		index(ctx, i, &api.GitTarget{}, byCluster, func(t *api.GitTarget) []string { return []string{t.Spec.ClusterProviderRef.Name} }),
		index(ctx, i, &api.GitTarget{}, byNamespace, func(t *api.GitTarget) []string { return []string{t.Namespace} }),
		index(ctx, i, &api.GitTarget{}, byFolder, folderKeys),
		index(ctx, i, &api.WatchRule{}, byTarget, func(r *api.WatchRule) []string { return []string{targetOf(r).String()} }),
		index(ctx, i, &api.ClusterWatchRule{}, byTarget, func(r *api.ClusterWatchRule) []string { return []string{targetOf(r).String()} }),
		index[client.Object](ctx, i, &api.GitTarget{}, byFleet, fleetOf),
		index[client.Object](ctx, i, &api.WatchRule{}, byFleet, fleetOf),
		index[client.Object](ctx, i, &api.ClusterWatchRule{}, byFleet, fleetOf),
		index(ctx, i, &fleetapi.FleetMirror{}, byNamespace, func(m *fleetapi.FleetMirror) []string { return []string{m.Spec.Namespace} }),
		index(ctx, i, &fleetapi.DriftCheck{}, byTarget, func(c *fleetapi.DriftCheck) []string { return []string{targetOf(c).String()} }),
		index(ctx, i, &fleetapi.DriftCheck{}, bySecret, func(c *fleetapi.DriftCheck) (names []string) {
			for _, sink := range c.Spec.Sinks {
				names = append(names, c.Namespace+"/"+sink.SecretRef.Name)
			}
			return names
		}),
		index(ctx, i, &api.CommitRequest{}, byTarget, func(r *api.CommitRequest) []string {
			if isSettled(r) {
				return nil
			}
			return []string{targetOf(r).String()}
		}),
	)
}

func providerOf(t *api.GitTarget) types.NamespacedName {
	return types.NamespacedName{Namespace: t.Namespace, Name: t.Spec.ProviderRef.Name}
}

// targetOf returns the GitTarget that a rule, a request or a check refers to.
func targetOf(obj client.Object) types.NamespacedName {
	switch obj := obj.(type) {
	case *api.WatchRule:
		return types.NamespacedName{Namespace: obj.Namespace, Name: obj.Spec.TargetRef.Name}
	case *api.ClusterWatchRule:
		return types.NamespacedName{Namespace: obj.Spec.TargetRef.Namespace, Name: obj.Spec.TargetRef.Name}
	case *fleetapi.DriftCheck:
		return types.NamespacedName{Namespace: obj.Namespace, Name: obj.Spec.TargetRef.Name}
	case *api.CommitRequest:
		return types.NamespacedName{Namespace: obj.Namespace, Name: obj.Spec.TargetRef.Name}
	}
	return types.NamespacedName{}
}

// listObjects returns objects that share memory with the cache, and must not be changed.
func (h *hub) listObjects(ctx context.Context, list client.ObjectList, options ...client.ListOption) (objects []client.Object) {
	err := h.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = apimeta.EachListItem(list, func(item runtime.Object) error {
			obj, _ := item.(client.Object)
			objects = append(objects, obj)
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "cannot list from the cache")
	}
	return objects
}

func (h *hub) listKeys(ctx context.Context, list client.ObjectList, options ...client.ListOption) (requests []reconcile.Request) {
	for _, obj := range h.listObjects(ctx, list, options...) {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(obj)})
	}
	return requests
}

// users lists the objects of a kind that have a value in an index.
func (h *hub) users(ctx context.Context, list client.ObjectList, index, value string) []reconcile.Request {
	return h.listKeys(ctx, list, client.MatchingFields{index: value})
}
