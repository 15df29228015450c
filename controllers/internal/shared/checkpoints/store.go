// Package checkpoints stores the engine's checkpoints in the hub's namespace, in one ConfigMap for each cluster.
package checkpoints

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/owned"
	"github.com/backflow-hub/backflow/engine/checkpoint"
	"github.com/backflow-hub/backflow/internal/names"
	"github.com/backflow-hub/backflow/providers/lease"
)

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get

// byTarget is the checkpoints of one cluster, by the namespace/name of their GitTarget.
type byTarget = map[string]*checkpoint.Checkpoint

// Store implements checkpoint.Store.
type Store struct {
	Client client.Client
	// APIReader bypasses the cache, which lacks the data of ConfigMaps.
	APIReader    client.Reader
	Coordinator  *lease.Coordinator
	HubNamespace string

	encoder owned.Encoder
}

func configMapName(cluster string) string {
	return "backflow-checkpoint-" + names.WithHash(cluster, 100, cluster)
}

// Load returns no checkpoints if the ConfigMap is missing or damaged, so that the mirrors take fresh snapshots.
func (s *Store) Load(ctx context.Context, cluster string) (map[string]*checkpoint.Checkpoint, error) {
	var configMap corev1.ConfigMap
	key := types.NamespacedName{Namespace: s.HubNamespace, Name: configMapName(cluster)}
	if err := s.APIReader.Get(ctx, key, &configMap); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	checkpoints, err := owned.Decode[byTarget](configMap.BinaryData[owned.DataKey])
	if err != nil {
		log.FromContext(ctx).Error(err, "the checkpoint is damaged; taking fresh snapshots", "configMap", key.Name)
		return nil, nil
	}
	return checkpoints, nil
}

// Save stores the checkpoints of the targets that still exist. The ConfigMap is deleted with its ClusterProvider.
func (s *Store) Save(ctx context.Context, cluster string, checkpoints map[string]*checkpoint.Checkpoint) error {
	if !s.Coordinator.Owns(cluster) {
		return lease.ErrFenced
	}
	var provider api.ClusterProvider
	if err := s.Client.Get(ctx, types.NamespacedName{Name: cluster}, &provider); err != nil {
		return err
	}
	data, err := encodeWithin(&s.encoder, owned.MaxDataBytes, s.withoutDeletedTargets(ctx, checkpoints))
	if err != nil {
		return err
	}
	configMap := owned.ConfigMap{
		Namespace: s.HubNamespace, Name: configMapName(cluster), Purpose: "true",
		Owner: owned.By(api.Group+"/"+api.Version, "ClusterProvider", provider.Name, provider.UID),
	}
	return configMap.Apply(ctx, s.Client, data)
}

func (s *Store) withoutDeletedTargets(ctx context.Context, checkpoints byTarget) byTarget {
	kept := make(byTarget, len(checkpoints))
	for target, stored := range checkpoints {
		namespace, name, _ := strings.Cut(target, "/")
		err := s.Client.Get(ctx, types.NamespacedName{Namespace: namespace, Name: name}, &api.GitTarget{})
		if !apierrors.IsNotFound(err) {
			kept[target] = stored
		}
	}
	return kept
}
