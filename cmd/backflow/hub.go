package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"
	"time"

	"github.com/fluxcd/pkg/runtime/logger"
	"github.com/spf13/cobra"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/backflow-hub/backflow/controllers"
	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/engine/seal/kms"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/kube"
	"github.com/backflow-hub/backflow/internal/metricsauth"
	"github.com/backflow-hub/backflow/internal/startup"
)

type hubCommand struct {
	// options has the flags that need no parsing. The method parseFlags fills in the rest.
	options  controllers.Options
	agents   agentListenerFlags
	authors  authorFlags
	webhook  hubWebhookFlags
	replicas replicaFlags
	identity identityFlags
	ui       hubUIFlags
	log      logger.Options

	kubeconfig      string
	metricsAddress  string
	metricsInsecure bool
	probeAddress    string
	pprofAddress    string
	committer       string
	sensitive       []string
	sinkHosts       []string
	kmsKeys         []string
	maxBacklog      resource.QuantityValue
}

func newHubCommand() *cobra.Command {
	c := &hubCommand{maxBacklog: resource.QuantityValue{Quantity: resource.MustParse("64Mi")}}
	cmd := &cobra.Command{
		Use:   "hub",
		Short: "Run the controller that mirrors clusters into Git",
		Long: `Run the controller that mirrors clusters into Git.

Its own namespace, which holds kubeconfigs and checkpoints, is POD_NAMESPACE, or else that of its kubeconfig.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.StringVar(&c.kubeconfig, "kubeconfig", "",
		"kubeconfig of the hub cluster (default: KUBECONFIG, ~/.kube/config, or in-cluster)")
	flags.StringVar(&c.metricsAddress, "metrics-bind-address", "0", "address for metrics; 0 is off")
	flags.BoolVar(&c.metricsInsecure, "metrics-insecure", false, "serve metrics over plain HTTP, to anyone")
	flags.StringVar(&c.probeAddress, "health-probe-bind-address", ":8081", "address for /healthz and /readyz")
	flags.StringVar(&c.pprofAddress, "pprof-bind-address", "0", "address for Go profiles; 0 is off")

	flags.Float32Var(&c.options.QPS, "source-cluster-qps", 20, "list requests a second to each remote source")
	flags.IntVar(&c.options.Burst, "source-cluster-burst", 30, "burst of list requests to each remote source")
	flags.BoolVar(&c.options.Kubeconfig.Exec, "insecure-kubeconfig-exec", false,
		"let sources' kubeconfigs run exec plugins")
	flags.BoolVar(&c.options.Kubeconfig.InsecureTLS, "insecure-kubeconfig-tls", false,
		"let sources' kubeconfigs skip TLS checks, or use http://")
	flags.BoolVar(&c.options.AllowRestore, "allow-restore", false,
		"let FleetRestores write to the clusters that allow it too; without it, the hub only reads its sources")
	flags.StringSliceVar(&c.sensitive, "additional-sensitive-resources", nil,
		"types to treat like Secrets, as resource or group/resource")
	flags.StringSliceVar(&c.kmsKeys, "kms-allowed-keys", nil,
		"KMS keys that a namespace's GitTargets may encrypt to, as NAMESPACE=PREFIX; * is every namespace")

	flags.BoolVar(&c.options.RequireGitRestriction, "require-git-restriction", false,
		"refuse the GitProviders and GitTargets of a namespace that no GitRestriction applies to")
	flags.StringVar(&c.options.KnownHostsConfigMap, "default-known-hosts-configmap", "",
		"ConfigMap in the hub's namespace with SSH host keys for providers that have none")
	flags.BoolVar(&c.options.AllowMissingKnownHosts, "insecure-allow-missing-known-hosts", false,
		"trust any SSH host where no host keys are given")
	flags.Var(&c.maxBacklog, "branch-buffer-max-size", "history that may wait for one branch")
	flags.DurationVar(&c.options.Commit.PushInterval, "push-interval", time.Second,
		"least time between pushes to a branch")
	flags.StringVar(&c.committer, "default-committer", "",
		`committer of GitProviders that name none, as "Name <email>" `+
			"(default: GitOps Reverser <noreply@configbutler.ai>)")

	flags.StringSliceVar(&c.sinkHosts, "sink-allowed-hosts",
		[]string{"hooks.slack.com:443", "teams=*.environment.api.powerplatform.com:443"},
		"hosts that DriftChecks, ChangeAlerts and PolicyChecks may send to, as host, host:port, *.domain or *; "+
			"TYPE=host is for one type of sink")
	c.agents.bind(flags)
	c.authors.bind(flags)
	c.webhook.bind(flags)
	c.replicas.bind(flags)
	c.identity.bind(flags)
	c.ui.bind(flags)
	c.log.BindFlags(flags)
	return cmd
}

func (c *hubCommand) run(ctx context.Context) error {
	if err := c.parseFlags(); err != nil {
		return err
	}
	managerOptions, err := c.newManagerOptions()
	if err != nil {
		return err
	}
	// A hub is idle most of the time, so it spends some CPU to keep its heap small.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(45)
	}
	logger.SetLogger(escape.Logger(logger.NewLogger(c.log)))

	config, namespace, err := c.loadKubeconfig()
	if err != nil {
		return err
	}
	c.options.Namespace = namespace
	if c.options.Replica != nil {
		c.options.Replica.Namespace = namespace
	}

	mapper, err := startup.WaitForHubCluster(ctx, config, c.probeAddress)
	if ctx.Err() != nil {
		// A hub that is stopped while it waits has nothing to push.
		return nil
	}
	if err != nil {
		return err
	}
	defaultWebhookURL(ctx, c.options.AuthorWebhook, config)
	managerOptions.MapperProvider = func(*rest.Config, *http.Client) (apimeta.RESTMapper, error) { return mapper, nil }
	manager, err := controllers.NewManager(ctx, config, managerOptions, c.options)
	if apimeta.IsNoMatchError(err) {
		return startup.ErrNoCRDs
	}
	if err != nil {
		return err
	}
	return startup.RunManager(ctx, manager)
}

// parseFlags checks the flags, and completes the options from them.
func (c *hubCommand) parseFlags() (err error) {
	options := &c.options
	options.Sensitive, err = parseSensitiveTypes(c.sensitive)
	if err != nil {
		return err
	}
	options.KMSAllowedKeys, err = kms.ParseAllowlist(c.kmsKeys)
	if err != nil {
		return fmt.Errorf("--kms-allowed-keys: %w", err)
	}
	if err := c.identity.parse(options); err != nil {
		return err
	}
	if err := c.ui.parse(options); err != nil {
		return err
	}
	options.SinkHosts, err = sink.ParseHosts(c.sinkHosts)
	if err != nil {
		return fmt.Errorf("--sink-allowed-hosts: %w", err)
	}
	options.DefaultCommitter, err = parseCommitter(c.committer)
	if err != nil {
		return fmt.Errorf("--default-committer: %w", err)
	}
	options.Agents, err = c.agents.newAgents()
	if err != nil {
		return err
	}
	options.Attribution, err = c.authors.newAttribution()
	if err != nil {
		return err
	}
	options.Valkey, err = c.replicas.newValkey()
	if err != nil {
		return err
	}
	if c.replicas.enabled() && options.Valkey == nil {
		if err := c.authors.checkWithoutValkey(); err != nil {
			return err
		}
	}
	options.Replica, err = c.replicas.newReplica()
	if err != nil {
		return err
	}
	options.AuthorWebhook, err = c.webhook.newAuthorWebhook(options)
	if err != nil {
		return err
	}
	options.Commit.MaxBacklog = c.maxBacklog.Value()

	switch {
	case options.Commit.MaxBacklog <= 0:
		return errors.New("--branch-buffer-max-size must be more than 0")
	case options.QPS <= 0 || options.Burst <= 0:
		return errors.New("--source-cluster-qps and --source-cluster-burst must be more than 0")
	case options.Commit.PushInterval < 0:
		return errors.New("--push-interval must not be negative")
	}
	return nil
}

// newManagerOptions says which servers the manager runs.
func (c *hubCommand) newManagerOptions() (ctrl.Options, error) {
	webhookServer, err := c.authors.newWebhookServer()
	if err != nil {
		return ctrl.Options{}, err
	}
	metrics := metricsserver.Options{BindAddress: c.metricsAddress}
	if !c.metricsInsecure {
		metrics.SecureServing = true
		metrics.FilterProvider = metricsauth.NewFilter
	}
	return ctrl.Options{
		Metrics:                metrics,
		HealthProbeBindAddress: c.probeAddress,
		PprofBindAddress:       c.pprofAddress,
		WebhookServer:          webhookServer,
	}, nil
}

// loadKubeconfig returns how to reach the hub cluster, and the hub's own namespace.
func (c *hubCommand) loadKubeconfig() (config *rest.Config, namespace string, err error) {
	loader := kube.LoadKubeconfig(c.kubeconfig, clientcmd.ConfigOverrides{})
	config, err = loader.ClientConfig()
	if err != nil {
		return nil, "", fmt.Errorf("finding the hub cluster: %w", err)
	}
	// The API server's own flow control limits the hub.
	config.QPS = -1
	config.UserAgent = kube.UserAgent
	contextNamespace, _, _ := loader.Namespace()
	return config, cmp.Or(os.Getenv("POD_NAMESPACE"), contextNamespace), nil
}
