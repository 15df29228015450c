package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/healthz"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/cause"
)

const (
	discoveryTimeout  = 15 * time.Second
	longestStartRetry = 5 * time.Second
)

var errNoCRDs = errors.New("the hub cluster lacks Backflow's CRDs; " +
	"run backflow crds | kubectl apply --server-side -f -")

// awaitHubCluster waits until the hub cluster has said which types it serves, and returns them. A manager cannot
// be set up without them, so until then the probes are answered here: alive, and not ready.
func awaitHubCluster(ctx context.Context, config *rest.Config, probeAddress string) (apimeta.RESTMapper, error) {
	config = rest.CopyConfig(config)
	config.Timeout = discoveryTimeout
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("finding the hub cluster: %w", err)
	}
	stopProbes, err := serveWaitingProbes(probeAddress)
	if err != nil {
		return nil, fmt.Errorf("--health-probe-bind-address: %w", err)
	}
	defer stopProbes()

	var mapper apimeta.RESTMapper
	var logged error
	try := func(ctx context.Context) (done bool, err error) {
		mapper, err = discoverHubTypes(ctx, config, httpClient)
		if err == nil || errors.Is(err, errNoCRDs) {
			return true, err
		}
		if ctx.Err() == nil && !cause.Same(logged, err) {
			ctrl.Log.Info("waiting for the hub cluster", "server", config.Host, "error", err.Error())
			logged = err
		}
		return false, nil
	}
	pauses := wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.1, Steps: 10, Cap: longestStartRetry}
	// A RESTMapper takes no context, and a request that hangs must not delay a signal.
	finished := make(chan error, 1)
	go func() { finished <- pauses.DelayFunc().Until(ctx, true, true, try) }()
	select {
	case err := <-finished:
		return mapper, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// discoverHubTypes returns a mapper that knows every API group that the hub needs. It asks for none of them again.
func discoverHubTypes(ctx context.Context, config *rest.Config, httpClient *http.Client) (apimeta.RESTMapper, error) {
	server, err := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	// An API server that is starting does not list its CRDs yet. One that is not ready may still work, though,
	// so this matters only if a type is missing.
	readyErr := server.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	surelyUp := readyErr == nil || apierrors.IsNotFound(readyErr) || apierrors.IsForbidden(readyErr)

	mapper, err := apiutil.NewDynamicRESTMapper(config, httpClient)
	if err != nil {
		return nil, err
	}
	for _, kind := range []schema.GroupVersionKind{
		corev1.SchemeGroupVersion.WithKind("Secret"),
		coordinationv1.SchemeGroupVersion.WithKind("Lease"),
		{Group: api.Group, Version: api.Version, Kind: "GitTarget"},
		{Group: fleetapi.Group, Version: fleetapi.Version, Kind: "FleetMirror"},
	} {
		_, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
		switch {
		case apimeta.IsNoMatchError(err) && surelyUp:
			return nil, errNoCRDs
		case apimeta.IsNoMatchError(err):
			return nil, fmt.Errorf("it is not ready, and does not serve the kind %s yet", kind.Kind)
		case err != nil:
			return nil, err
		}
	}
	return mapper, nil
}

// serveWaitingProbes serves /healthz and a failing /readyz. Its address is free again once stop has returned.
func serveWaitingProbes(address string) (stop func(), _ error) {
	if address == "" || address == "0" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	waiting := func(*http.Request) error { return errors.New("the hub cluster has not answered yet") }
	mux := http.NewServeMux()
	for path, checks := range map[string]map[string]healthz.Checker{
		"/healthz": {"ping": healthz.Ping},
		"/readyz":  {"hub-cluster": waiting},
	} {
		handler := http.StripPrefix(path, &healthz.Handler{Checks: checks})
		mux.Handle(path, handler)
		mux.Handle(path+"/", handler)
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		// It returns an error after Close too. After any other, the liveness probe fails.
		_ = server.Serve(listener)
	}()
	return func() {
		_ = server.Close()
		<-stopped
	}, nil
}
