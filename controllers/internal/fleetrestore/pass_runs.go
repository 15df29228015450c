package fleetrestore

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/standby"
)

// collect takes the results of a cluster's jobs that have ended.
func (p *pass) collect(name string, cluster *clusterState) {
	interval := p.restore.Spec.Interval.Duration
	if finished := cluster.connecting.Result(); finished != nil {
		cluster.finishConnect(*finished, interval, p.now)
	}
	if cluster.run == nil || cluster.run.job.Result() == nil {
		return
	}
	finished := *cluster.run.job.Result()
	cluster.finishRun(finished, interval, p.now)
	p.metrics.countRun(p.restore.Name, finished)

	event := func(eventType, reason, text string) {
		p.Events.Eventf(p.restore, nil, eventType, reason, "Restore", "%s", status.Text(name+": "+text))
	}
	if finished.Pruned > 0 {
		event(corev1.EventTypeNormal, "Pruned", fmt.Sprintf("%d object(s) were deleted", finished.Pruned))
	}
	if len(finished.Kept) > 0 {
		event(corev1.EventTypeWarning, "NotPruned", "these have left the folder, and stay because they hold data: "+
			phrase.Abridge(namesOf(finished.Kept), status.SampleSize))
	}
	if len(finished.Notes) > 0 && !slices.Equal(finished.Notes, cluster.notes) {
		event(corev1.EventTypeWarning, "Note", phrase.Abridge(finished.Notes, status.SampleSize))
		cluster.notes = finished.Notes
	}
}

// recordOf returns a cluster's record, or a new one. That of another cluster under the same name does not count.
func (p *pass) recordOf(name string) *record {
	key := recordKey{Restore: p.restore.Name, UID: p.restore.UID, Cluster: name}
	id := p.state.clusters[name].connection.clusterID
	if stored := p.records[key]; stored != nil && (id == "" || id == stored.ClusterID) {
		return stored
	}
	return &record{recordKey: key, progress: progress{ClusterID: id, Seen: p.state.seen}}
}

// assess finds each cluster's conflicts and whether it is behind, and returns the members of the rollout.
func (p *pass) assess() (members []member) {
	claimants := claimantsByCluster(p.records, p.hub)
	for name, cluster := range p.state.clusters {
		m := member{name: name}
		if p.rehearses() {
			cluster.behindSince, cluster.conflicts, cluster.claimants = time.Time{}, nil, nil
			members = append(members, m)
			continue
		}
		cluster.yieldToCommit(p.restore.Spec.Interval.Duration, p.now)
		own := p.recordOf(name)
		if current := claimants[own.ClusterID]; !slices.Equal(current, cluster.claimants) {
			cluster.claimants = current
			cluster.setConflicts(p.rivalsOf(own, current).Conflicts(own.Inventory))
		}
		cluster.setApproved(approvedPrunes(p.restore))
		switch {
		case cluster.snapshot == nil:
		case own.Folder == cluster.snapshot.Version && own.Settings == p.settings.hash:
			cluster.behindSince = time.Time{}
		case cluster.behindSince.IsZero():
			cluster.behindSince = p.now
		}
		m.behindSince, m.hasFailed = cluster.behindSince, own.Failed
		m.needsWrite = !m.behindSince.IsZero() || m.hasFailed || cluster.hasDrift
		members = append(members, m)
	}
	p.failed = firstFailed(members)
	return members
}

func (p *pass) rivalsOf(own *record, claimants []claimant) standby.Rivals {
	return rivalsOf(claimant{own, p.restore.CreationTimestamp.Time}, claimants)
}

// roll connects to the clusters that need a run, and starts the runs whose turn it is.
func (p *pass) roll(ctx context.Context) {
	p.records = p.store.all()
	members := p.assess()
	for i, m := range members {
		cluster := p.state.clusters[m.name]
		isWanted := cluster.needsRun(p.rehearses(), p.now) && !m.isStoppedBy(p.failed) &&
			!cluster.source.awaitsFetch()
		if !isWanted || p.now.Sub(cluster.connection.made) > connectionLifetime {
			cluster.isConnected = false
		}
		if cluster.connecting == nil && (isWanted && !cluster.isConnected || cluster.mayBeAnother(p.now)) {
			provider, last := p.matched[m.name].DeepCopy(), cluster.connection
			cluster.connectStart = p.now
			cluster.connecting = job.Start(ctx, p.state.enqueue, func(ctx context.Context) connection {
				return p.connect(ctx, provider, last)
			})
		}
		members[i].activity = cluster.activity(p.now)
	}
	change, read := planRollout(members, scaleMaxUnavailable(p.restore.Spec.MaxUnavailable, len(members)))
	for _, name := range change {
		p.startRun(ctx, name, true)
	}
	for _, name := range read {
		p.startRun(ctx, name, false)
	}
}

func (p *pass) startRun(ctx context.Context, name string, mayWrite bool) {
	cluster := p.state.clusters[name]
	request := standby.Request{
		Cluster: cluster.connection.cluster, Settings: p.settings.Settings, Snapshot: cluster.snapshot,
		Prune:    standby.PruneOptions{Enabled: p.restore.Spec.Prune, Approved: approvedPrunes(p.restore)},
		MayWrite: mayWrite,
	}
	started := &run{mayWrite: mayWrite}
	work := func(ctx context.Context) outcome { return rehearse(ctx, request) }
	if !p.rehearses() {
		id, records, hash, turns := cluster.connection.clusterID, p.store, p.settings.hash, &p.turns
		if !turns.take(id, p.restore.Name, p.state.enqueue) {
			return
		}
		// A run that has only just ended may have changed the records of this cluster.
		p.records = records.all()
		own := p.recordOf(name)
		request.Rivals = p.rivalsOf(own, claimantsByCluster(p.records, p.hub)[id])
		started.release = func() { turns.release(id) }
		work = func(ctx context.Context) outcome { return started.sync(ctx, records, request, *own, hash) }
	}
	request.Since = cluster.startRun(started, p.restore.Spec.Interval.Duration, p.now)
	stoppable, stop := context.WithCancel(ctx)
	started.stop = stop
	started.job = job.Start(ctx, p.state.enqueue, func(context.Context) outcome {
		defer stop()
		return work(stoppable)
	})
}
