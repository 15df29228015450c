package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"time"

	"github.com/fluxcd/pkg/runtime/logger"
	"github.com/spf13/cobra"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/backflow-hub/backflow/controllers"
	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/internal/escape"
)

type hubFlags struct {
	controllers.Options
	authors                               authorFlags
	replicas                              replicaFlags
	log                                   logger.Options
	kubeconfig, metrics, probes, profiler string
	committer                             string
	metricsInsecure                       bool
	sensitive, sinkHosts                  []string
	backlog                               resource.QuantityValue
}

func newHubCommand() *cobra.Command {
	h := &hubFlags{backlog: resource.QuantityValue{Quantity: resource.MustParse("64Mi")}}
	cmd := &cobra.Command{
		Use:   "hub",
		Short: "Run the controller that mirrors clusters into Git",
		Long: "Run the controller that mirrors clusters into Git.\n\n" +
			"Its own namespace, which holds kubeconfigs and checkpoints, is POD_NAMESPACE, or else that of its kubeconfig.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return h.run(cmd.Context()) },
	}
	f := cmd.Flags()
	f.StringVar(&h.kubeconfig, "kubeconfig", "", "kubeconfig of the hub cluster (default: KUBECONFIG, ~/.kube/config, or in-cluster)")
	f.StringVar(&h.metrics, "metrics-bind-address", "0", "address for metrics; 0 is off")
	f.BoolVar(&h.metricsInsecure, "metrics-insecure", false, "serve metrics over plain HTTP, to anyone")
	f.StringVar(&h.probes, "health-probe-bind-address", ":8081", "address for /healthz and /readyz")
	f.StringVar(&h.profiler, "pprof-bind-address", "0", "address for Go profiles; 0 is off")
	f.Float32Var(&h.QPS, "source-cluster-qps", 20, "list requests a second to each remote source")
	f.IntVar(&h.Burst, "source-cluster-burst", 30, "burst of list requests to each remote source")
	f.BoolVar(&h.Kubeconfig.Exec, "insecure-kubeconfig-exec", false, "let sources' kubeconfigs run exec plugins")
	f.BoolVar(&h.Kubeconfig.InsecureTLS, "insecure-kubeconfig-tls", false, "let sources' kubeconfigs skip TLS checks, or use http://")
	f.StringVar(&h.KnownHostsConfigMap, "default-known-hosts-configmap", "", "ConfigMap in the hub's namespace with SSH host keys for providers that have none")
	f.BoolVar(&h.AllowMissingKnownHosts, "insecure-allow-missing-known-hosts", false, "trust any SSH host where no host keys are given")
	f.StringSliceVar(&h.sensitive, "additional-sensitive-resources", nil, "types to treat like Secrets, as resource or group/resource")
	f.Var(&h.backlog, "branch-buffer-max-size", "history that may wait for one branch")
	f.DurationVar(&h.Commit.PushInterval, "push-interval", time.Second, "least time between pushes to a branch")
	f.StringSliceVar(&h.sinkHosts, "sink-allowed-hosts", []string{"hooks.slack.com:443"}, "hosts that DriftChecks may send to, as host, host:port, *.domain or *")
	f.StringVar(&h.committer, "default-committer", "", `committer of GitProviders that name none, as "Name <email>" `+
		"(default: GitOps Reverser <noreply@configbutler.ai>)")
	h.authors.bind(f)
	h.replicas.bind(f)
	h.log.BindFlags(f)
	return cmd
}

var typeName = regexp.MustCompile(`^([a-z0-9.-]*/)?[a-z0-9-]+$`)

func parseTypeNames(list []string) (names catalog.Names, _ error) {
	for _, name := range list {
		// A name that matched nothing would leave its type in the clear.
		if name = strings.ToLower(strings.TrimSpace(name)); typeName.MatchString(name) {
			names = append(names, name)
		} else if name != "" {
			return nil, fmt.Errorf("--additional-sensitive-resources: write %q as resource or group/resource", name)
		}
	}
	return names, nil
}

func (h *hubFlags) validate() (err error) {
	if h.Sensitive, err = parseTypeNames(h.sensitive); err != nil {
		return err
	}
	if h.SinkHosts, err = sink.ParseHosts(h.sinkHosts); err != nil {
		return fmt.Errorf("--sink-allowed-hosts: %w", err)
	}
	if h.DefaultCommitter, err = parseCommitter(h.committer); err != nil {
		return fmt.Errorf("--default-committer: %w", err)
	}
	if h.Attribution, err = h.authors.attribution(); err != nil {
		return err
	}
	if err := h.replicas.configure(&h.Options); err != nil {
		return err
	}
	if h.Commit.MaxBacklog = h.backlog.Value(); h.Commit.MaxBacklog <= 0 {
		return errors.New("--branch-buffer-max-size must be more than 0")
	}
	if h.QPS <= 0 || h.Burst <= 0 {
		return errors.New("--source-cluster-qps and --source-cluster-burst must be more than 0")
	}
	if h.Commit.PushInterval < 0 {
		return errors.New("--push-interval must not be negative")
	}
	return nil
}

func (h *hubFlags) run(ctx context.Context) error {
	if err := h.validate(); err != nil {
		return err
	}
	webhooks, err := h.authors.webhookServer()
	if err != nil {
		return err
	}
	// A hub is idle most of the time, so it spends some CPU to keep its heap small.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(45)
	}
	logger.SetLogger(escape.Logger(logger.NewLogger(h.log)))
	loader := loadKubeconfig(h.kubeconfig, clientcmd.ConfigOverrides{})
	config, err := loader.ClientConfig()
	if err != nil {
		return fmt.Errorf("finding the hub cluster: %w", err)
	}
	// The API server's own flow control is what limits the hub.
	config.QPS, config.UserAgent = -1, "backflow"
	namespace, _, _ := loader.Namespace()
	h.Namespace = cmp.Or(os.Getenv("POD_NAMESPACE"), namespace)
	if h.Replica != nil {
		h.Replica.Namespace = h.Namespace
	}

	metrics := metricsserver.Options{BindAddress: h.metrics, SecureServing: !h.metricsInsecure}
	if metrics.SecureServing {
		metrics.FilterProvider = authorizedScrapes
	}
	base := ctrl.Options{Metrics: metrics, HealthProbeBindAddress: h.probes, PprofBindAddress: h.profiler, WebhookServer: webhooks}
	mapper, err := awaitHubCluster(ctx, config, h.probes)
	if ctx.Err() != nil {
		// A hub that is stopped while it waits has nothing to push.
		return nil
	} else if err != nil {
		return err
	}
	base.MapperProvider = func(*rest.Config, *http.Client) (apimeta.RESTMapper, error) { return mapper, nil }
	mgr, err := controllers.NewManager(ctx, config, base, h.Options)
	if apimeta.IsNoMatchError(err) {
		return errNoCRDs
	} else if err != nil {
		return err
	}
	started := mgr.GetLocalManager().Elected()
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("caches", synced(started))); err != nil {
		return err
	}
	return runManager(ctx, started, mgr.Start)
}

func synced(started <-chan struct{}) healthz.Checker {
	return func(*http.Request) error {
		select {
		case <-started:
			return nil
		default:
			return errors.New("the hub has not read its objects yet")
		}
	}
}

// runManager does not wait for a manager that is stopped before it has started. One whose
// caches cannot sync, for want of a permission say, never returns, and it has nothing to push.
func runManager(ctx context.Context, started <-chan struct{}, start func(context.Context) error) error {
	done := make(chan error, 1)
	go func() { done <- start(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case <-started:
		return <-done
	default:
		return nil
	}
}
