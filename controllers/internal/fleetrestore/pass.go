package fleetrestore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/types"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/gitprovider"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/clustermatch"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/restoreaccount"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
)

// pass is one reconcile of one FleetRestore.
type pass struct {
	*Reconciler
	restore *fleetapi.FleetRestore
	state   *restoreState
	hub     hubObjects
	now     time.Time
	// matched are the clusters, by name.
	matched map[string]*api.ClusterProvider

	// problem is set if nothing can be done on any cluster. Otherwise the other three are.
	problem  *status.Finding
	provider *api.GitProvider
	settings settings
	mirrors  []mirror

	records map[recordKey]*record
	// failed is the cluster that stops the rest, or "".
	failed string
}

func (p *pass) rehearses() bool { return p.restore.Spec.Mode == fleetapi.RestoreRehearse }

func (p *pass) request() string { return p.restore.Annotations[meta.ReconcileRequestAnnotation] }

// resolve reads what the spec refers to. Its error is one that a retry may mend.
func (p *pass) resolve(ctx context.Context) error {
	err := p.readReferences(ctx)
	if problem, isFinding := errors.AsType[status.Finding](err); isFinding {
		p.problem = &problem
		return nil
	}
	return err
}

func (p *pass) readReferences(ctx context.Context) (err error) {
	spec := p.restore.Spec
	switch {
	case spec.Suspend:
		return status.False(meta.SuspendedReason, "spec.suspend is set, so no cluster is read or written")
	case !p.AllowRestore:
		return restoreaccount.HubNotAllowed()
	case p.state.settingsErr != nil:
		return p.state.settingsErr
	}
	key := types.NamespacedName{Namespace: spec.Source.Namespace, Name: spec.Source.ProviderRef.Name}
	provider := &api.GitProvider{}
	if err := p.Client.Get(ctx, key, provider); err != nil {
		return status.StalledIfNotFound(err, api.ProviderNotFoundReason,
			"the GitProvider %s does not exist; create it", key)
	}
	p.provider, p.settings = provider, p.state.settings
	p.settings.Sensitive = p.Sensitive
	if err := p.settings.loadKeys(ctx, p.Secrets, spec); err != nil {
		return err
	}
	p.mirrors, err = findMirrors(ctx, p.Client, provider)
	return err
}

// locate returns a cluster's folder.
func (p *pass) locate(cluster *api.ClusterProvider) (location, *status.Finding) {
	branch, branchProblem := clustermatch.Expand(p.restore.Spec.Source.Branch, cluster)
	path, pathProblem := clustermatch.Expand(p.restore.Spec.Source.Path, cluster)
	if problem := cmp.Or(p.problem, branchProblem, pathProblem); problem != nil {
		return location{}, problem
	}
	if problem, refused := errors.AsType[status.Finding](gitprovider.AuthorizeBranch(p.provider, branch)); refused {
		return location{}, &problem
	}
	path, err := folder.CleanPath(path)
	if err := cmp.Or(err, git.CheckBranch(branch)); err != nil {
		return location{}, new(status.Stalled(api.InvalidConfigReason, "spec.source: %v", err))
	}
	return location{branch, path}, nil
}

// follow collects the jobs that have ended, gives each cluster its snapshot or its problem, and starts the reads that
// are due.
func (p *pass) follow(ctx context.Context) {
	for key, s := range p.state.sources {
		p.state.addCorrections(key.Branch, s.collect(p.now))
		s.needsFetch = s.needsFetch || p.state.request != p.request()
	}
	p.state.request = p.request()
	for name, cluster := range p.state.clusters {
		p.collect(name, cluster)
		if p.matched[name] == nil {
			cluster.stop()
			delete(p.state.clusters, name)
		}
	}

	paths := map[branches.Key][]string{}
	for name, provider := range p.matched {
		if p.state.clusters[name] == nil {
			p.state.clusters[name] = &clusterState{}
		}
		cluster := p.state.clusters[name]
		cluster.setTrigger(trigger{
			generation: p.restore.Generation, request: p.request(), keys: p.settings.keysVersion,
			provider: fmt.Sprint(provider.UID, provider.Generation, provider.Annotations,
				conditions.IsReady(provider)),
		})
		cluster.source, cluster.snapshot = nil, nil
		var at location
		if at, cluster.problem = p.locate(provider); cluster.problem == nil {
			key := branches.KeyOf(p.provider, at.branch)
			paths[key] = append(paths[key], at.path)
			p.assignSnapshot(ctx, name, key, at)
		}
		if cluster.problem != nil {
			cluster.snapshot = nil
			cluster.stopRun()
			cluster.compareSoon()
		}
	}
	closeUnused(p.state.sources, paths)
	for key, s := range p.state.sources {
		s.start(ctx, paths[key], p.state.delayOf(key.Branch), p.state.enqueue, p.now)
	}
}

func (p *pass) assignSnapshot(ctx context.Context, name string, key branches.Key, at location) {
	cluster := p.state.clusters[name]
	if p.state.sources[key] == nil {
		opened, err := openSource(ctx, p.Branches, key, p.state.enqueue)
		if err != nil {
			cluster.problem = new(status.Retrying(fleetapi.SourceUnavailableReason, "%v", err))
			return
		}
		p.state.sources[key] = opened
	}
	cluster.source = p.state.sources[key]
	cluster.snapshot, cluster.problem = cluster.source.snapshot(at)
	to := destination{cluster: name, clusterID: cluster.connection.clusterID, folder: at}
	if cluster.snapshot != nil {
		to.inputs = cluster.snapshot.Inputs
	}
	cluster.problem = cmp.Or(checkNotMirrored(to, p.mirrors), cluster.problem)
}

// nextWake returns when the FleetRestore must be reconciled again at the latest.
func (p *pass) nextWake() time.Time {
	next := p.now.Add(pollInterval)
	for _, s := range p.state.sources {
		if s.nextRead.After(p.now) {
			next = job.Earliest(next, s.nextRead)
		}
	}
	for _, cluster := range p.state.clusters {
		next = job.Earliest(next, cluster.nextWake(p.now))
	}
	return next
}
