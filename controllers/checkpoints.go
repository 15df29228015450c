package controllers

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/providers"
)

const (
	// checkpointKey names the format. Another format gets another key.
	checkpointKey = "v1.json.gz"
	// maxCheckpoints stays under a ConfigMap's 1 MiB.
	maxCheckpoints = 900 << 10
)

// checkpointStore keeps a ConfigMap for each source cluster, in the hub's namespace.
type checkpointStore struct {
	*hub
	// compressors take about 1 MiB each, and a fleet stores a checkpoint for each cluster every minute.
	compressors sync.Pool
}

func checkpointName(cluster string) string {
	return "backflow-checkpoint-" + hashedName(cluster, 100, cluster)
}

// hashedName cuts a name to a length, and keeps it unique by a hash of what it stands for. It is a stored format.
func hashedName(name string, length int, identity string) string {
	return fmt.Sprintf("%s-%.4x", strings.TrimRight(name[:min(len(name), length)], ".-"), sha256.Sum256([]byte(identity)))
}

func (s *checkpointStore) Load(ctx context.Context, cluster string) (map[string]*engine.Checkpoint, error) {
	var configMap corev1.ConfigMap
	if err := s.data.live.Get(ctx, types.NamespacedName{Namespace: s.Namespace, Name: checkpointName(cluster)}, &configMap); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	var checkpoints map[string]*engine.Checkpoint
	r, err := gzip.NewReader(bytes.NewReader(configMap.BinaryData[checkpointKey]))
	if err == nil {
		err = json.NewDecoder(r).Decode(&checkpoints)
	}
	if err != nil {
		log.FromContext(ctx).Error(err, "the checkpoint is damaged; taking fresh snapshots", "configMap", configMap.Name)
		return nil, nil
	}
	return checkpoints, nil
}

func (s *checkpointStore) Save(ctx context.Context, cluster string, checkpoints map[string]*engine.Checkpoint) error {
	if !s.replicas.Owns(cluster) {
		return providers.ErrFenced
	}
	var owner api.ClusterProvider
	if err := s.Get(ctx, types.NamespacedName{Name: cluster}, &owner); err != nil {
		return err
	}
	checkpoints = maps.Clone(checkpoints)
	maps.DeleteFunc(checkpoints, func(key string, _ *engine.Checkpoint) bool {
		namespace, name, _ := strings.Cut(key, "/")
		return apierrors.IsNotFound(s.Get(ctx, types.NamespacedName{Namespace: namespace, Name: name}, &api.GitTarget{}))
	})
	data, err := s.encode(checkpoints)
	if err != nil {
		return err
	}
	return s.Apply(ctx, corev1ac.ConfigMap(checkpointName(cluster), s.Namespace).
		WithLabels(map[string]string{manifest.CheckpointLabel: "true"}).
		WithOwnerReferences(metav1ac.OwnerReference().WithAPIVersion(api.Group+"/"+api.Version).
			WithKind("ClusterProvider").WithName(owner.Name).WithUID(owner.UID)).
		WithBinaryData(map[string][]byte{checkpointKey: data}), client.FieldOwner("backflow"), client.ForceOwnership)
}

// encode gives up the oldest remembered deletes until the rest fits.
func (s *checkpointStore) encode(checkpoints map[string]*engine.Checkpoint) ([]byte, error) {
	w, ok := s.compressors.Get().(*gzip.Writer)
	if !ok {
		w = gzip.NewWriter(nil)
	}
	defer s.compressors.Put(w)
	for {
		var data bytes.Buffer
		w.Reset(&data)
		if err := errors.Join(json.NewEncoder(w).Encode(checkpoints), w.Close()); err != nil || data.Len() <= maxCheckpoints {
			return data.Bytes(), err
		}
		trimmed := false
		for key, c := range checkpoints {
			smaller := *c
			smaller.Deleted, trimmed = c.Deleted[(len(c.Deleted)+1)/2:], trimmed || len(c.Deleted) > 0
			checkpoints[key] = &smaller
		}
		if !trimmed {
			return nil, errors.New("the checkpoints of this cluster's targets do not fit a ConfigMap; spread them over several ClusterProviders")
		}
	}
}
