package fleetrestore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/owned"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/names"
	"github.com/backflow-hub/backflow/internal/standby"
	"github.com/backflow-hub/backflow/providers/lease"
)

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=list

// recordLabel is the value of manifest.CheckpointLabel, which keeps a record from being mirrored.
const recordLabel = "restore"

var errTooLarge = errors.New("the list of its objects does not fit a ConfigMap; " +
	"split the folder among several FleetRestores")

// recordKey names one cluster of one FleetRestore. It is a stored format.
type recordKey struct {
	Restore string    `json:"restore"`
	UID     types.UID `json:"uid"`
	Cluster string    `json:"cluster"`
}

// progress is how far a cluster is. It is a stored format.
type progress struct {
	ClusterID string `json:"clusterID"`
	// Seen is when the hub first saw the FleetRestore, in nanoseconds. It orders those that were made in one second.
	Seen int64 `json:"seen"`
	// Commit, Folder and Settings are those of the last run that wrote all objects. The last two are hashes.
	Commit   string `json:"commit,omitempty"`
	Folder   string `json:"folder,omitempty"`
	Settings string `json:"settings,omitempty"`
	// Failed is true from a run that failed until one that does not. It stops the other clusters.
	Failed bool `json:"failed,omitempty"`
}

// record is what is kept of one cluster of one FleetRestore. One that the store has is never changed.
type record struct {
	recordKey
	progress
	Inventory standby.Inventory `json:"inventory"`
}

// store keeps each record in a ConfigMap in the hub's namespace, which is deleted with its FleetRestore.
// It is safe for concurrent use.
type store struct {
	client      client.Client
	coordinator *lease.Coordinator
	namespace   string
	encoder     owned.Encoder

	mu sync.Mutex
	// current runs ahead of stored while the hub cluster is down.
	current, stored map[recordKey]*record
}

// load reads all records. A damaged one counts as missing, so that nothing which it lists is pruned.
func (s *store) load(ctx context.Context, apiReader client.Reader) error {
	var list corev1.ConfigMapList
	labels := client.MatchingLabels{manifest.CheckpointLabel: recordLabel}
	if err := apiReader.List(ctx, &list, client.InNamespace(s.namespace), labels); err != nil {
		return err
	}
	s.stored = map[recordKey]*record{}
	for _, configMap := range list.Items {
		loaded, err := owned.Decode[record](configMap.BinaryData[owned.DataKey])
		if err != nil {
			log.FromContext(ctx).Error(err, "the record of a restore is damaged, so what it lists is not pruned",
				"configMap", configMap.Name)
			continue
		}
		s.stored[loaded.recordKey] = &loaded
	}
	s.current = maps.Clone(s.stored)
	return nil
}

// all returns the records as they are now.
func (s *store) all() map[recordKey]*record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.current)
}

// forget drops the records of a name, apart from those of the FleetRestore that has it now.
func (s *store) forget(name string, except types.UID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isOld := func(key recordKey, _ *record) bool { return key.Restore == name && key.UID != except }
	maps.DeleteFunc(s.current, isOld)
	maps.DeleteFunc(s.stored, isOld)
}

// save writes a record, unless it is stored as it is. The records of one key must be saved one after the other.
func (s *store) save(ctx context.Context, r record) error {
	s.mu.Lock()
	stored := s.stored[r.recordKey]
	isStored := stored != nil && stored.progress == r.progress && stored.Inventory.Equal(r.Inventory)
	s.current[r.recordKey] = &r
	if isStored {
		s.current[r.recordKey] = stored
	}
	s.mu.Unlock()
	if isStored {
		return nil
	}
	if err := s.write(ctx, &r); err != nil {
		// The cause is not wrapped, so that it is not taken for an answer of the cluster.
		return fmt.Errorf("cannot store on the hub what was applied: %s", err.Error())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stored[r.recordKey] = &r
	return nil
}

func (s *store) write(ctx context.Context, r *record) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	if !s.coordinator.Leads() {
		return lease.ErrFenced
	}
	data, err := s.encoder.Encode(r)
	if err != nil {
		return err
	}
	if len(data) > owned.MaxDataBytes {
		return errTooLarge
	}
	name := "backflow-restore-" + names.WithHash(r.Restore+"-"+r.Cluster, 100, string(r.UID)+"/"+r.Cluster)
	configMap := owned.ConfigMap{
		Namespace: s.namespace, Name: name, Purpose: recordLabel,
		Owner: owned.By(fleetapi.Group+"/"+fleetapi.Version, "FleetRestore", r.Restore, r.UID),
	}
	return configMap.Apply(ctx, s.client, data)
}
