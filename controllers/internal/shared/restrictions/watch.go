package restrictions

import (
	"context"
	"errors"
	"maps"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
)

const (
	// crdInterval is how often a hub without the CRD looks for it.
	crdInterval = 2 * time.Second
	installHint = "run backflow crds | kubectl apply --server-side --force-conflicts -f -"
)

// WhenInstalled has a function called once the hub cluster serves the kind. Call it before SetupWithManager.
func (f *Finder) WhenInstalled(start func() error) { f.whenInstalled = append(f.whenInstalled, start) }

// SetupWithManager starts the watches, or a wait for the CRD if it is missing.
func (f *Finder) SetupWithManager(ctx context.Context, mgr manager.Manager) error {
	err := findKind(mgr)
	if err == nil {
		return f.watch(ctx, mgr)
	}
	if !apimeta.IsNoMatchError(err) {
		return err
	}
	mgr.GetLogger().Info("the CRD of GitRestriction is missing, so there is no restriction yet; " + installHint)
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		isInstalled := func(context.Context) (bool, error) { return findKind(mgr) == nil, nil }
		err := wait.PollUntilContextCancel(ctx, crdInterval, false, isInstalled)
		if err == nil {
			err = f.watch(ctx, mgr)
		}
		if ctx.Err() != nil {
			return nil
		}
		f.wakeAll(ctx)
		return err
	}))
}

func findKind(mgr manager.Manager) error {
	kind := schema.GroupKind{Group: fleetapi.Group, Kind: "GitRestriction"}
	_, err := mgr.GetRESTMapper().RESTMapping(kind, fleetapi.Version)
	return err
}

func (f *Finder) watch(ctx context.Context, mgr manager.Manager) error {
	f.installed.Store(true)
	restrictions, err := mgr.GetCache().GetInformer(ctx, &fleetapi.GitRestriction{})
	if err != nil {
		return err
	}
	namespaces, err := mgr.GetCache().GetInformer(ctx, index.Metadata("Namespace"))
	if err != nil {
		return err
	}
	_, restrictionsErr := restrictions.AddEventHandler(toolscache.ResourceEventHandlerDetailedFuncs{
		// Every object is reconciled after the first list anyway.
		AddFunc: func(_ any, isInInitialList bool) {
			if !isInInitialList {
				f.wakeAll(ctx)
			}
		},
		DeleteFunc: func(any) { f.wakeAll(ctx) },
		UpdateFunc: onUpdate(func(before, after client.Object) {
			if before.GetGeneration() != after.GetGeneration() || before.GetUID() != after.GetUID() {
				f.wakeAll(ctx)
			}
		}),
	})
	_, namespacesErr := namespaces.AddEventHandler(toolscache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(obj any, isInInitialList bool) {
			if namespace, ok := obj.(client.Object); ok && !isInInitialList {
				f.wakeNamespace(ctx, namespace.GetName())
			}
		},
		UpdateFunc: onUpdate(func(before, after client.Object) {
			if !maps.Equal(before.GetLabels(), after.GetLabels()) {
				f.wakeNamespace(ctx, after.GetName())
			}
		}),
	})
	err = errors.Join(restrictionsErr, namespacesErr)
	for _, start := range f.whenInstalled {
		err = errors.Join(err, start())
	}
	return err
}

func onUpdate(handle func(before, after client.Object)) func(before, after any) {
	return func(before, after any) {
		beforeObject, _ := before.(client.Object)
		afterObject, _ := after.(client.Object)
		handle(beforeObject, afterObject)
	}
}

func (f *Finder) wakeAll(ctx context.Context) {
	for _, q := range f.Queues {
		q.AddAll(ctx)
	}
}

func (f *Finder) wakeNamespace(ctx context.Context, name string) {
	for _, q := range f.Queues {
		q.AddInNamespace(ctx, name)
	}
}
