package engine

import (
	"context"
	"sync/atomic"

	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/watch"
)

// Checkpoint lets a mirror go on after a restart as if there had been none. It
// is never ahead of the remote. Its JSON is a stored format.
type Checkpoint struct {
	UID       string `json:"uid"`
	ClusterID string `json:"clusterID,omitempty"`
	Epoch
	commit.Memory
	Positions watch.Positions `json:"positions,omitempty"`
}

// Epoch is the settings whose change forces a snapshot, also across a restart.
type Epoch struct {
	Request    string `json:"request,omitempty"`
	Recipients string `json:"recipients,omitempty"`
	Sweeps     bool   `json:"sweeps,omitempty"`
}

// Store keeps the checkpoints of each cluster's mirrors, by namespace/name.
type Store interface {
	Load(ctx context.Context, cluster string) (map[string]*Checkpoint, error)
	Save(ctx context.Context, cluster string, checkpoints map[string]*Checkpoint) error
}

// candidate becomes a checkpoint once the remote holds all that came before it.
type candidate struct {
	checkpoint Checkpoint
	due        uint64
	resuming   bool
	// mark is nil while changes before the positions still wait for their authors.
	mark atomic.Pointer[uint64]
}

// advance returns the latest checkpoint that the remote has caught up with, if
// there is a new one, and the count of snapshots that it covers.
func (m *Mirror) advance() (checkpoint *Checkpoint, covered uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.spec == nil {
		return nil, 0
	}
	promote := func() {
		c := m.candidate
		mark := c.mark.Load()
		if mark == nil {
			return
		}
		if memory, reached := m.target.Remember(*mark, c.resuming); reached {
			c.checkpoint.Memory = memory
			checkpoint, covered, m.candidate = &c.checkpoint, c.due, nil
		}
	}
	if m.candidate != nil {
		promote()
	}
	if m.candidate == nil {
		// Each reading covers no more than the one after it.
		c := &candidate{due: m.due.Load(), checkpoint: Checkpoint{UID: m.place.UID, ClusterID: m.place.ClusterID, Epoch: m.applied}}
		c.checkpoint.Positions, c.resuming = m.subscription.Positions()
		m.line.After(func() {
			if c.mark.Store(new(m.target.Mark())); c.due > m.stored.Load() {
				m.cluster.hurry()
			}
		})
		if !m.subscription.Active() {
			return checkpoint, covered
		}
		m.candidate = c
		promote()
	}
	return checkpoint, covered
}
