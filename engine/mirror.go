package engine

import (
	"reflect"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/author"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

// Mirror is one cluster's objects on their way into one folder.
type Mirror struct {
	key          types.NamespacedName
	place        Place
	sensitive    catalog.Names
	changed      func(types.NamespacedName)
	cluster      *cluster
	branch       *branch
	subscription *watch.Subscription
	line         *author.Line
	target       *commit.Target
	// due counts the snapshots that a restart must not repeat, and stored those that a checkpoint covers.
	due, stored atomic.Uint64
	// witnesses has a *witness as a key for each comparison under way.
	witnesses sync.Map

	mu   sync.Mutex
	spec *Spec
	// applied is what the snapshots so far were taken under.
	applied   Epoch
	last      *Checkpoint
	candidate *candidate
}

func (m *Mirror) notify() {
	m.changed(m.key)
	if m.due.Load() > m.stored.Load() {
		m.cluster.hurry()
	}
}

func (m *Mirror) update(spec Spec) {
	m.mu.Lock()
	defer m.mu.Unlock()
	old := m.spec
	m.spec = &spec

	epoch := Epoch{Request: spec.Request, Recipients: spec.Sealer.Recipients(), Sweeps: spec.Prune == commit.PruneAlways}
	if old == nil {
		if m.applied = epoch; m.last != nil {
			m.applied = m.last.Epoch
		}
	}
	if epoch.Recipients == "" {
		epoch.Recipients = m.applied.Recipients
	}
	reconfigured := old == nil || old.Prune != spec.Prune || !spec.writesLike(old)
	if reconfigured {
		m.target.Configure(spec.folderConfig(m.sensitive), spec.Prune)
	}
	if spec.Adopt {
		m.target.Adopt()
	}
	if old == nil || !reflect.DeepEqual(old.Rules, spec.Rules) {
		m.target.SetRules(spec.Rules)
	}
	// Before the rules, so that a restart's first snapshots are the forced ones.
	switch {
	case old == nil && spec.Fresh || epoch.Request != m.applied.Request && epoch.Request != "" || epoch.Sweeps && !m.applied.Sweeps:
		m.subscription.Resnapshot(func(catalog.Type) bool { return true })
	case epoch.Recipients != m.applied.Recipients && m.applied.Recipients != "":
		m.subscription.Resnapshot(m.sensitive.Has)
	}
	m.applied = epoch

	if reconfigured || old.Encrypted != spec.Encrypted || old.NamespaceLabels != spec.NamespaceLabels || !reflect.DeepEqual(old.Rules, spec.Rules) {
		wanted := watch.Spec{Rules: spec.Rules, PerVersion: spec.Layout.PerVersion, NamespaceLabels: spec.NamespaceLabels}
		if !spec.Encrypted {
			wanted.Withheld = m.sensitive
		}
		for _, ignore := range spec.Ignore {
			wanted.Managers = append(wanted.Managers, ignore.Managers...)
		}
		m.subscription.Update(wanted)
	}
	// After the rules, so that only what is still wanted is written in the new way.
	if reconfigured && old != nil && len(old.Rules) > 0 {
		m.subscription.Resnapshot(nil)
	}
}

// intake is a mirror as its subscription sees it.
type intake Mirror

func (in *intake) Change(c watch.Change) {
	for key := range in.witnesses.Range {
		w, _ := key.(*witness)
		w.note(c)
	}
	in.cluster.busy.Store(true)
	in.line.Change(c)
}

func (in *intake) Snapshot(s watch.Snapshot) {
	in.line.Snapshot(s)
	urgent := len(s.Dropped) > 0
	for _, l := range s.Listed {
		urgent = urgent || l.First || l.Forced
	}
	if urgent {
		in.due.Add(1)
	}
}

// Status is how a mirror is doing.
type Status struct {
	Watch  watch.Status
	Commit commit.Status
	// Checkpointed is false while a restart would repeat a snapshot. CheckpointErr may say why.
	Checkpointed  bool
	CheckpointErr error
}

// Status returns how the mirror is doing.
func (m *Mirror) Status() Status {
	// In the order that a snapshot travels, so that none slips between two readings.
	s := Status{Watch: m.subscription.Status(), Commit: m.target.Status(), CheckpointErr: m.cluster.lastError()}
	// An open window holds back checkpoints for as long as it likes, and that is no fault.
	stored := m.stored.Load()
	s.Checkpointed = stored >= m.due.Load() || stored > 0 && s.Commit.Gathering
	return s
}

// Namespaces is watch.Subscription.Namespaces. The mirror may be nil.
func (m *Mirror) Namespaces() (map[string]manifest.Labels, error) {
	if m == nil {
		return nil, watch.ErrNotListed
	}
	return m.subscription.Namespaces()
}

// Objects is commit.Target.Objects.
func (m *Mirror) Objects() int { return m.target.Objects() }

// Save is commit.Target.Save.
func (m *Mirror) Save(id string, r commit.Request) commit.Outcome {
	return m.target.Save(id, r, m.line.After)
}

// Withdraw is commit.Target.Withdraw.
func (m *Mirror) Withdraw(id string) { m.target.Withdraw(id) }

func (m *Mirror) currentSpec() *Spec {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.spec
}
