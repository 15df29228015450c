// Package page serves the fleet's history on a hub.
//
// It joins three things. A list has every GitTarget whose history can be read, and keeps the index level with
// them. Package signin says who sent a request, and package permission which of the targets they may see. Each replica
// does all of this by itself, whether or not it leads, from the manager's cache and from Git.
package page

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"

	"github.com/backflow-hub/backflow/controllers/internal/page/permission"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/reports"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web"
	"github.com/backflow-hub/backflow/internal/web/pages"
	"github.com/backflow-hub/backflow/internal/web/signin"
	"github.com/backflow-hub/backflow/providers/lease"
)

// Server serves the page and its API.
type Server struct {
	Listener net.Listener
	// URL, Secure and OIDC are those of [signin.Options].
	URL    string
	Secure bool
	OIDC   *signin.OIDC

	HubNamespace string
	// Sensitive are the types, besides the well-known ones, whose values are masked.
	Sensitive   catalog.Names
	Client      client.Client
	Secrets     *secrets.Reader
	Cache       *branches.CacheDir
	Branches    *branches.Set
	Reports     *reports.Store
	Engine      *engine.Engine
	Sources     multicluster.Provider
	Coordinator *lease.Coordinator

	log       logr.Logger
	metrics   *metrics
	apiReader client.Reader
	gate      *signin.Gate
	reviewer  *permission.Reviewer
	targets   *targetList
	index     *index.Index
	holdings  *view.Holdings
	// releaseCache lets a temporary cache folder be removed.
	releaseCache func()
}

// SetupWithManager opens the index, and has the manager run the server.
func (s *Server) SetupWithManager(ctx context.Context, mgr manager.Manager) error {
	s.log, s.metrics, s.holdings = mgr.GetLogger().WithName("page"), newMetrics(), view.NewHoldings()
	s.apiReader = mgr.GetAPIReader()
	hub, err := newReviews(mgr.GetConfig(), mgr.GetHTTPClient(), s.metrics)
	if err != nil {
		return err
	}
	s.reviewer = permission.NewReviewer(hub.access)
	s.gate = signin.New(signin.Options{
		URL: s.URL, Secure: s.Secure, OIDC: s.OIDC,
		Key: s.sessionKey, ReviewToken: hub.token, Count: s.metrics.countSignIn, Log: s.log,
	})
	dir, err := s.Cache.Folder("hub-index")
	if err != nil {
		return err
	}
	if s.index, err = index.Open(dir); err != nil {
		return fmt.Errorf("opening the index in %s: %w", dir, err)
	}
	s.releaseCache = s.Cache.Hold()

	labels := sourceLabels{
		client: s.Client, secrets: s.Secrets, sources: s.Sources,
		coordinator: s.Coordinator, hubNamespace: s.HubNamespace,
	}
	s.targets = &targetList{
		cache: s.Client, sourceLabels: labels, sensitive: s.Sensitive, log: s.log, stale: make(chan struct{}, 1),
		indexer: &indexer{index: s.index, branches: s.Branches, filling: s.metrics.filling, log: s.log},
	}
	return errors.Join(
		s.metrics.register(ctrlmetrics.Registry, s.index),
		labels.setupWithManager(mgr),
		s.targets.watch(ctx, mgr.GetCache()),
		mgr.Add(s),
	)
}

// Start implements manager.Runnable.
func (s *Server) Start(ctx context.Context) error {
	defer s.releaseCache()
	defer s.index.Close()
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// Requests wait in the listener's queue meanwhile, so that none is told that there is nothing to see.
	s.targets.refresh(ctx)
	running.Go(func() { s.targets.run(ctx) })
	s.log.Info("serving the page", "address", s.Listener.Addr().String())
	handler := web.NewHandler(web.Options{
		Identify: s.identify, Fleet: s.readFleet, SignIn: s.gate.Handler(), Log: s.log,
	})
	return web.Serve(ctx, s.Listener, s.metrics.measure(handler, pages.LivePath))
}
