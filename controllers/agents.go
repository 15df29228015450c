package controllers

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/backflow-hub/backflow/controllers/internal/clusterprovider"
	"github.com/backflow-hub/backflow/internal/registration"
	"github.com/backflow-hub/backflow/internal/tunnel"
)

// Agents configures the listener that agents dial.
type Agents struct {
	// Address is where the listener binds.
	Address string
	// Certificate is started by the manager, and then follows its files.
	Certificate *certwatcher.CertWatcher
	// PodIP is where other replicas reach this one, if Address names no host. It may be empty.
	PodIP string
}

// addAgentListener makes the manager listen for agents, and returns the hub's end of their tunnels.
func addAgentListener(mgr manager.Manager, hub Options, deps dependencies) (*tunnel.Hub, error) {
	options := hub.Agents
	listener, err := tunnel.Listen(options.Address, options.Certificate.GetCertificate)
	if err != nil {
		return nil, fmt.Errorf("listening for agents: %w", err)
	}
	deps.coordinator.SetEndpoint(listener.Endpoint(options.PodIP))
	tunnels := tunnel.NewHub(&clusterprovider.AgentClusters{
		Cache:       mgr.GetClient(),
		APIReader:   mgr.GetAPIReader(),
		Registrar:   registration.NewRegistrar(mgr.GetClient(), mgr.GetAPIReader()),
		Coordinator: deps.coordinator,
	}, deps.provider.ProbeNow)
	tunnels.RelayForLeader(listener, deps.coordinator.LeaderEndpoint)
	if hub.AllowRestore {
		tunnels.AllowRestore()
	}
	return tunnels, errors.Join(
		tunnels.RegisterMetrics(ctrlmetrics.Registry),
		mgr.Add(options.Certificate),
		mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			return tunnels.Serve(log.IntoContext(ctx, mgr.GetLogger().WithName("agents")), listener)
		})),
	)
}
