package page

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/fluxcd/pkg/runtime/conditions"
	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/page/permission"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

const (
	// leastRefreshGap joins the changes of a fleet that starts.
	leastRefreshGap = 250 * time.Millisecond
	// refreshInterval finds what no watch here reports, such as the labels of a source's Namespaces.
	refreshInterval = 5 * time.Second
	// maxSnapshotAge ends a revoked grant within a minute even if a refresh hangs, as it may on a slow disk.
	maxSnapshotAge = 30 * time.Second
)

// targetList keeps a snapshot of the hub's targets and grants, so that a request does not have to work them out.
type targetList struct {
	cache        client.Reader
	sourceLabels sourceLabels
	sensitive    catalog.Names
	indexer      *indexer
	log          logr.Logger
	stale        chan struct{}
	// current is nil while the cache cannot be read.
	current atomic.Pointer[snapshot]
}

// latest returns the snapshot for a request. The error wraps reader.ErrUnavailable.
func (l *targetList) latest(now time.Time) (*snapshot, error) {
	current := l.current.Load()
	switch {
	case current == nil:
		return nil, fmt.Errorf("%w: the hub cannot list its GitTargets", reader.ErrUnavailable)
	case now.Sub(current.readAt) > maxSnapshotAge:
		return nil, fmt.Errorf("%w: the hub's list of GitTargets and grants is out of date", reader.ErrUnavailable)
	}
	return current, nil
}

// watch has the snapshot made again when an object that it depends on changes.
func (l *targetList) watch(ctx context.Context, informers cache.Informers) error {
	markStale := func(any) {
		select {
		case l.stale <- struct{}{}:
		default:
		}
	}
	handler := toolscache.ResourceEventHandlerFuncs{
		AddFunc: markStale, DeleteFunc: markStale,
		UpdateFunc: func(before, after any) {
			old, isTarget := before.(*api.GitTarget)
			if updated, _ := after.(*api.GitTarget); !isTarget || changesSnapshot(old, updated) {
				markStale(after)
			}
		},
	}
	for _, kind := range []client.Object{
		&api.GitTarget{}, &api.GitProvider{}, &api.ClusterProvider{}, &fleetapi.ClusterGroup{},
		index.Metadata("Namespace"),
	} {
		informer, err := informers.GetInformer(ctx, kind)
		if err != nil {
			return err
		}
		if _, err := informer.AddEventHandler(handler); err != nil {
			return err
		}
	}
	return nil
}

// changesSnapshot is false for the status that a target gets with each push.
func changesSnapshot(before, after *api.GitTarget) bool {
	return before.Generation != after.Generation ||
		(before.Status.LastCommit == "") != (after.Status.LastCommit == "") ||
		conditions.GetReason(before, api.ValidatedCondition) != conditions.GetReason(after, api.ValidatedCondition)
}

func (l *targetList) run(ctx context.Context) {
	defer func() { l.indexer.following.stop() }()
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.stale:
		case <-time.After(refreshInterval):
		}
		l.refresh(ctx)
		select {
		case <-ctx.Done():
		case <-time.After(leastRefreshGap):
		}
	}
}

func (l *targetList) refresh(ctx context.Context) {
	readAt := time.Now()
	objects, err := l.read(ctx)
	if err != nil {
		// The last snapshot may have a grant that has ended.
		l.current.Store(nil)
		if ctx.Err() == nil {
			l.log.Error(err, "cannot list the hub's objects")
		}
		return
	}
	next := newSnapshot(objects, l.sensitive)
	next.readAt = readAt
	unused := l.indexer.follow(ctx, next.targets)
	l.current.Store(next)
	unused.stop()
	l.indexer.tidy(ctx, next.targets)
}

func (l *targetList) read(ctx context.Context) (hubObjects, error) {
	var (
		targets   api.GitTargetList
		providers api.GitProviderList
		clusters  api.ClusterProviderList
		groups    fleetapi.ClusterGroupList
	)
	namespaces := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "NamespaceList"}}
	if err := listAll(ctx, l.cache, &targets, &providers, &clusters, &groups, namespaces); err != nil {
		return hubObjects{}, err
	}
	objects := hubObjects{
		targets: targets.Items, providers: providers.Items, clusters: clusters.Items, groups: groups.Items,
		namespaces: labelsOf(namespaces), sourceNamespaces: map[string]permission.Namespaces{},
	}
	for i := range clusters.Items {
		objects.sourceNamespaces[clusters.Items[i].Name] = l.sourceLabels.read(ctx, &clusters.Items[i])
	}
	return objects, nil
}

// listAll fills lists with objects that share memory with the cache, and must not be changed.
func listAll(ctx context.Context, cached client.Reader, lists ...client.ObjectList) (err error) {
	for _, list := range lists {
		err = errors.Join(err, cached.List(ctx, list, client.UnsafeDisableDeepCopy))
	}
	return err
}
