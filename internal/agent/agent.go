// Package agent runs in a source cluster, and lets the hub read that cluster through a tunnel.
//
// The agent does not trust the hub. It keeps the cluster's credential to itself, and forwards only the requests that
// allow.go names. It holds no objects and no watches of its own: after a broken tunnel, the hub resumes each watch.
//
// An agent that allows restores also forwards the requests that restore_allow.go names. They have a path of their own,
// and only they are sent as the restore account.
package agent

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/internal/startup"
	"github.com/backflow-hub/backflow/internal/tunnel"
)

const (
	secretTimeout = 30 * time.Second
	// healthyTunnelTime is how long a tunnel must last for the pause before the next one to be the shortest again.
	healthyTunnelTime = 5 * time.Second
)

// ErrRevoked means that the hub no longer accepts the agent's key.
var ErrRevoked = errors.New("the hub has revoked this agent's key")

// Options configure an agent.
type Options struct {
	// Name is that of the cluster's ClusterProvider on the hub.
	Name string
	// Cluster reaches the agent's own API server, and Namespace holds its key there.
	Cluster   *rest.Config
	Namespace string

	// AllowRestore forwards the requests of restores, as the ServiceAccount that RestoreAccountName names.
	AllowRestore bool
	// MirrorAccount is a ServiceAccount in Namespace, as which all other requests are sent. If it is empty, they are
	// sent with the credential of Cluster.
	MirrorAccount string

	HubURL string
	// HubCAFile is empty if the system's authorities vouch for the hub.
	HubCAFile string
	// TokenFile holds the registration token. It is read only if the agent has to register.
	TokenFile string

	// Routes are served to the hub. Each key is a pattern of http.ServeMux, with a path under /backflow/.
	Routes map[string]http.Handler
	// Services start when the first tunnel is open, so an agent that the hub refuses starts none. An error of one
	// ends the agent. If the key is revoked, the cause of their context is ErrRevoked.
	Services []func(context.Context) error
	// ProbeAddress serves /healthz and /readyz. It is off if it is empty or "0".
	ProbeAddress string
}

type agent struct {
	options Options
	hub     *tunnel.Client
	store   *keyStore
	handler http.Handler
	// key is the one in use. It is nil until the agent has registered, or has read its Secret.
	key ed25519.PrivateKey
	// started is true from the first tunnel on.
	started atomic.Bool
}

// Run keeps a tunnel to the hub open. It returns nil when ctx ends, and an error that needs a person before that.
func Run(ctx context.Context, options Options) error {
	a, err := newAgent(options)
	if err != nil {
		return err
	}
	stopProbes, err := startup.ServeProbes(options.ProbeAddress, "tunnel", a.checkReady)
	if err != nil {
		return fmt.Errorf("serving the health probes: %w", err)
	}
	defer stopProbes()
	return a.run(ctx)
}

func newAgent(options Options) (*agent, error) {
	secretName := KeySecretName(options.Name)
	switch {
	case len(validation.IsDNS1123Subdomain(options.Name)) > 0 || len(validation.IsDNS1123Subdomain(secretName)) > 0:
		return nil, fmt.Errorf("the cluster's name %q must be a lower-case DNS name of at most %d characters, "+
			"such as prod-eu-1", options.Name, validation.DNS1123SubdomainMaxLength-len(KeySecretName("")))
	case len(validation.IsDNS1123Label(options.Namespace)) > 0:
		return nil, fmt.Errorf("%q is not the name of a namespace", options.Namespace)
	}
	if err := checkAccounts(options); err != nil {
		return nil, err
	}
	hub, err := tunnel.NewClient(options.HubURL, options.HubCAFile, options.Name)
	if err != nil {
		return nil, err
	}
	transport, err := newTransport(options.Cluster)
	if err != nil {
		return nil, fmt.Errorf("using the cluster's credential: %w", err)
	}
	ownClient := &http.Client{Transport: transport, Timeout: secretTimeout}
	cluster, err := kubernetes.NewForConfigAndClient(options.Cluster, ownClient)
	if err != nil {
		return nil, err
	}
	secrets := cluster.CoreV1().Secrets(options.Namespace)
	store := &keyStore{secrets: secrets, namespace: options.Namespace, name: secretName}
	a := &agent{options: options, hub: hub, store: store}
	return a, a.setUpHandler(cluster, transport)
}

// checkAccounts refuses names that no ServiceAccount can have, and one account for both purposes.
func checkAccounts(options Options) error {
	restore := RestoreAccountName(options.Name)
	switch {
	case options.AllowRestore && len(restore) > validation.DNS1123SubdomainMaxLength:
		return fmt.Errorf("with --allow-restore, --name can have at most %d characters",
			validation.DNS1123SubdomainMaxLength-len(RestoreAccountName("")))
	case options.MirrorAccount == restore:
		return fmt.Errorf("--mirror-service-account: %s is the restore account, which must not mirror", restore)
	case options.MirrorAccount != "" && len(validation.IsDNS1123Subdomain(options.MirrorAccount)) > 0:
		return fmt.Errorf("--mirror-service-account: %q is not the name of a ServiceAccount", options.MirrorAccount)
	}
	return nil
}

// setUpHandler chooses the account for each sort of request. Both arguments have the agent's own credential.
func (a *agent) setUpHandler(cluster kubernetes.Interface, own http.RoundTripper) (err error) {
	options := a.options
	accounts := transports{mirror: own}
	if options.MirrorAccount != "" {
		mirror := &account{cluster: cluster, namespace: options.Namespace, name: options.MirrorAccount}
		if accounts.mirror, err = mirror.newTransport(options.Cluster); err != nil {
			return err
		}
	}
	if options.AllowRestore {
		restore := newRestoreAccount(cluster, options)
		if accounts.restore, err = restore.newTransport(options.Cluster); err != nil {
			return err
		}
		a.options.Services = append(slices.Clone(options.Services), restore.announce)
	}
	a.handler, err = newHandler(options.Cluster, accounts, options.Routes)
	return err
}

// checkReady keeps passing while the hub is down, because the cluster's own requests to the agent still work then.
func (a *agent) checkReady(*http.Request) error {
	if !a.started.Load() {
		return errors.New("the agent has not reached the hub yet")
	}
	return nil
}

func (a *agent) run(ctx context.Context) error {
	first, err := retry(ctx, a.openFirst)
	if first == nil {
		return err
	}
	a.started.Store(true)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return a.keepTunnel(ctx, first) })
	for _, service := range a.options.Services {
		group.Go(func() error { return service(ctx) })
	}
	return group.Wait()
}

// keepTunnel serves one tunnel after another. It returns nil when ctx ends.
func (a *agent) keepTunnel(ctx context.Context, current *tunnel.Tunnel) error {
	backoff := newBackoff()
	for {
		log.FromContext(ctx).Info("opened the tunnel to the hub", "cluster", a.options.Name)
		openedAt := time.Now()
		err := current.Serve(ctx, a.handler)
		if time.Since(openedAt) > healthyTunnelTime {
			backoff = newBackoff()
		}
		if ctx.Err() != nil {
			return nil
		}
		log.FromContext(ctx).Info("lost the tunnel to the hub", "cause", err.Error())
		if !sleep(ctx, backoff.Step()) {
			return nil
		}
		if current, err = retry(ctx, a.openAgain); current == nil {
			return err
		}
	}
}

// openAgain makes one attempt at a tunnel, with a key that the hub has accepted before.
func (a *agent) openAgain(ctx context.Context) (*tunnel.Tunnel, error) {
	opened, err := a.hub.Open(ctx, a.key)
	if tunnel.IsRefusal(err) {
		return nil, a.revoked()
	}
	return opened, err
}

func (a *agent) revoked() error {
	return final(fmt.Errorf("%w: the ClusterProvider %s is gone, or has another key; "+
		"to register again, give the agent a new token", ErrRevoked, a.options.Name))
}
