package reports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/internal/policy/openreport"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

// retryInterval is how often the Store looks for a missing CRD.
const retryInterval = 5 * time.Second

var (
	// ErrNotInstalled means that the hub cluster lacks the Report CRD.
	ErrNotInstalled = errors.New("the hub cluster lacks the CRD reports.openreports.io; " +
		"install it, or upgrade the chart with reports.installCRD=true")
	// ErrNotListed means that the Store has only just started.
	ErrNotListed = errors.New("the hub has not listed its Reports yet")
)

// Store has the Reports of the hub in memory, and writes them. It is a manager.Runnable for every replica.
type Store struct {
	client client.WithWatch
	// Changed is called with the PolicyCheck and the target of a Report that has changed or is gone, and with the zero
	// name when Err has changed. It may be nil, and must be set before Start.
	Changed func(check types.NamespacedName, target string)

	informer toolscache.SharedIndexInformer
	mu       sync.Mutex
	err      error
}

// NewStore returns a Store that has to be started.
func NewStore(config *rest.Config) (*Store, error) {
	scheme := runtime.NewScheme()
	if err := openreports.Install(scheme); err != nil {
		return nil, err
	}
	// A fixed mapping needs no discovery, which would fail while the CRD is missing.
	mapper := apimeta.NewDefaultRESTMapper(nil)
	mapper.Add(openreports.SchemeGroupVersion.WithKind("Report"), apimeta.RESTScopeNamespace)
	hub, err := client.NewWithWatch(config, client.Options{Scheme: scheme, Mapper: mapper})
	if err != nil {
		return nil, err
	}
	s := &Store{client: hub, err: ErrNotListed}
	s.informer = toolscache.NewSharedIndexInformer(
		listWatch{&toolscache.ListWatch{ListWithContextFunc: s.list, WatchFuncWithContext: s.watch}},
		&openreports.Report{}, 0,
		toolscache.Indexers{byTarget: indexBy((*stored).targetKey), byCheck: indexBy((*stored).checkKey)},
	)
	_, err = s.informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: s.notify, DeleteFunc: s.notify, UpdateFunc: func(_, after any) { s.notify(after) },
	})
	return s, errors.Join(err, s.informer.SetTransform(compact))
}

// Start implements manager.Runnable.
func (s *Store) Start(ctx context.Context) error {
	var waiting sync.WaitGroup
	defer waiting.Wait()
	waiting.Go(func() {
		if toolscache.WaitForCacheSync(ctx.Done(), s.informer.HasSynced) {
			s.changed(types.NamespacedName{}, "")
		}
	})
	s.informer.RunWithContext(ctx)
	return nil
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Store) NeedLeaderElection() bool { return false }

// Err says why the Store can neither read nor write Reports now. It is nil if it can.
func (s *Store) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil && !s.informer.HasSynced() {
		return ErrNotListed
	}
	return s.err
}

// OfTarget returns the findings of a GitTarget, in the order of the PolicyChecks' names. They must not be changed.
func (s *Store) OfTarget(target types.NamespacedName) []report.Report {
	var found []report.Report
	for _, r := range s.indexed(byTarget, target) {
		found = append(found, r.found)
	}
	slices.SortFunc(found, func(a, b report.Report) int { return cmp.Compare(a.PolicyCheck, b.PolicyCheck) })
	return found
}

// listWatch has the informer begin with a list, and not with a streaming watch, so that only list waits for the CRD.
type listWatch struct{ *toolscache.ListWatch }

// IsWatchListSemanticsUnSupported is what client-go asks a ListerWatcher.
func (listWatch) IsWatchListSemanticsUnSupported() bool { return true }

// list waits while the CRD is missing. The informer would log each attempt as an error.
func (s *Store) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	var list openreports.ReportList
	err := wait.PollUntilContextCancel(ctx, retryInterval, true, func(ctx context.Context) (bool, error) {
		err := s.client.List(ctx, &list, ownReports(options))
		switch {
		case apierrors.IsNotFound(err):
			s.setErr(ErrNotInstalled)
			return false, nil
		case apierrors.IsForbidden(err):
			s.setErr(fmt.Errorf("the hub may not list Reports; upgrade the chart, which gives it that right: %w", err))
			return false, nil
		case err != nil:
			s.setErr(fmt.Errorf("the hub cannot list Reports: %w", err))
			return false, err
		}
		s.setErr(nil)
		return true, nil
	})
	return &list, err
}

func (s *Store) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	return s.client.Watch(ctx, &openreports.ReportList{}, ownReports(options))
}

func ownReports(options metav1.ListOptions) *client.ListOptions {
	own := &client.ListOptions{Raw: &options, Limit: options.Limit, Continue: options.Continue}
	client.MatchingLabels(openreport.Labels()).ApplyToList(own)
	return own
}

func (s *Store) setErr(err error) {
	s.mu.Lock()
	isNew := fmt.Sprint(s.err) != fmt.Sprint(err)
	s.err = err
	s.mu.Unlock()
	if isNew {
		s.changed(types.NamespacedName{}, "")
	}
}

func (s *Store) notify(object any) {
	if gone, isTombstone := object.(toolscache.DeletedFinalStateUnknown); isTombstone {
		object = gone.Obj
	}
	if r, ok := object.(*stored); ok && r.found.PolicyCheck != "" {
		s.changed(r.checkKey(), r.targetKey().Name)
	}
}

func (s *Store) changed(check types.NamespacedName, target string) {
	if s.Changed != nil {
		s.Changed(check, target)
	}
}

func (s *Store) indexed(index string, key types.NamespacedName) (matches []*stored) {
	objects, _ := s.informer.GetIndexer().ByIndex(index, key.String())
	for _, object := range objects {
		matches = append(matches, object.(*stored))
	}
	return matches
}
