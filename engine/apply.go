package engine

import (
	"context"
	"runtime"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/checkpoint"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/internal/checkpointer"
	"github.com/backflow-hub/backflow/engine/watch"
)

// Mirror returns a running mirror, or nil.
func (e *Engine) Mirror(key types.NamespacedName) *Mirror {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.mirrors[key]
}

// Apply starts a mirror, or changes it to fit the spec.
func (e *Engine) Apply(ctx context.Context, key types.NamespacedName, spec Spec) (*Mirror, error) {
	m := e.Mirror(key)
	if m == nil || m.place != spec.Place || !m.subscription.Active() {
		e.Remove(key)
		var err error
		m, err = e.startMirror(ctx, key, spec)
		if err != nil {
			return nil, err
		}
	}
	e.configureBranch(m.branch, spec.Settings)
	if m.proposer != nil {
		m.proposer.Configure(spec.folderConfig(m), spec.PullRequest)
	}
	m.update(spec)
	return m, nil
}

// startMirror joins the stages of a new mirror. It watches nothing until its first update.
func (e *Engine) startMirror(ctx context.Context, key types.NamespacedName, spec Spec) (*Mirror, error) {
	c := e.cluster(spec.Cluster)
	if c == nil {
		return nil, ErrNotConnected
	}
	resume, err := c.checkpoints.Load(ctx, key)
	if err != nil {
		return nil, err
	}
	owner := checkpointer.Owner{UID: spec.UID, ClusterID: spec.ClusterID}
	var positions watch.Positions
	if owner.CanResume(resume, spec.Request) {
		positions = resume.Positions.Clone()
	} else {
		resume = nil
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	// The cluster may have been dropped while its checkpoints were loaded.
	if e.stopping || e.clusters[spec.Cluster] != c {
		return nil, ErrNotConnected
	}
	m := &Mirror{
		key:       key,
		place:     spec.Place,
		sensitive: e.options.Sensitive,
		changed:   e.options.MirrorChanged,
		cluster:   c,
		tracker:   c.checkpoints.NewTracker(key, owner, resume),
	}
	m.buildTurns = e.buildTurnsOf(key.Namespace)
	m.subscription = c.source.Subscribe(spec.ClusterID, mirrorSink{m}, positions, m.notify)
	if m.subscription == nil {
		return nil, ErrNotConnected
	}
	c.refs++
	m.branch = e.acquireBranch(spec)
	m.openProposer(spec)
	m.target = m.branch.Open(m.targetOptions(resume))
	m.queue = e.options.Authors.NewQueue(spec.Cluster, m.target)
	m.tracker.Start(checkpointer.Stages{Subscription: m.subscription, Queue: m.queue, Target: m.target})
	e.mirrors[key] = m
	return m, nil
}

// buildTurnsOf returns the limit on a namespace's Kustomize builds. Without one, a tenant with overlays on many
// branches would get a share of the cores for each. The caller holds e.mu.
func (e *Engine) buildTurnsOf(namespace string) *render.Turns {
	for key, m := range e.mirrors {
		if key.Namespace == namespace {
			return m.buildTurns
		}
	}
	return render.NewTurns(runtime.GOMAXPROCS(0))
}

// targetOptions returns the options of the mirror's commit.Target. Resume is nil if there is no checkpoint.
func (m *Mirror) targetOptions(resume *checkpoint.Checkpoint) commit.TargetOptions {
	options := commit.TargetOptions{
		Namespace:         m.key.Namespace,
		Name:              m.key.Name,
		Cluster:           m.place.Cluster,
		Path:              m.place.Path,
		Trailer:           m.place.Trailer,
		Source:            &commit.Source{ID: m.place.ClusterID, Standalone: m.place.Standalone},
		Applier:           m.place.AppliedBy,
		Notify:            m.notify,
		Resnapshot:        m.resnapshot,
		Listing:           m.subscription.AwaitsInitialList,
		AfterIntake:       func(fn func()) { m.queue.After(fn) },
		RequestCheckpoint: m.tracker.RequireSave,
		HastenCheckpoint:  m.tracker.HastenSave,
	}
	if m.place.ClusterID == watch.NoSystemNamespace {
		options.Source.ID = ""
	}
	if m.place.AppliedBy != "" {
		// The folder is the applier's, and may be applied to many clusters.
		options.Source = nil
	}
	if m.proposer != nil {
		options.Proposer = m.proposer
	}
	if resume != nil {
		options.Resume = &resume.ResumeState
	}
	return options
}

// Remove stops a mirror. Its pending changes are dropped, and its files stay.
func (e *Engine) Remove(key types.NamespacedName) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if m := e.mirrors[key]; m != nil {
		e.stopMirror(m)
	}
}

// stopMirror undoes startMirror. The caller holds e.mu.
func (e *Engine) stopMirror(m *Mirror) {
	delete(e.mirrors, m.key)
	m.subscription.Close()
	m.target.Close()
	if m.proposer != nil {
		m.proposer.Close()
	}
	m.tracker.Stop()
	e.releaseCluster(m.cluster)
	e.releaseBranch(m.branch)
}
