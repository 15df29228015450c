package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime/debug"

	"github.com/fluxcd/pkg/runtime/logger"
	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/backflow-hub/backflow/internal/agent"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/kube"
)

type agentCommand struct {
	options    agent.Options
	kubeconfig string
	authors    agentAuthorFlags
	log        logger.Options
}

func newAgentCommand() *cobra.Command {
	c := &agentCommand{}
	cmd := &cobra.Command{
		Use:   "agent",
		Short: "Run in a source cluster, and let the hub read it through a tunnel",
		Long: `Run in a source cluster, and let the hub read it through a tunnel.

The agent dials out to the hub over HTTPS, through HTTPS_PROXY if that is set. It registers once with a token from
backflow token create, and keeps its key in the Secret backflow-key-NAME. It forwards only discovery, lists, watches
and the read of the Namespace kube-system. It exits with an error if the hub refuses its token or revokes its key.

With --allow-restore, it also forwards the reads and writes of FleetRestores, as the ServiceAccount
backflow-restore-NAME in its namespace. It makes that account if it is missing and its own credential allows that.`,
		Example: "  backflow agent --hub-url https://backflow.example.com --name edge-1 --token-file token",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.StringVar(&c.options.HubURL, "hub-url", "", "https:// URL that leads to the hub's --agent-bind-address")
	flags.StringVar(&c.options.HubCAFile, "hub-ca-file", "", "CA of that URL's certificate (default: the system's)")
	flags.StringVar(&c.options.Name, "name", "", "name of this cluster's ClusterProvider on the hub")
	flags.StringVar(&c.options.TokenFile, "token-file", "", "file with the registration token; needed only to register")
	flags.StringVar(&c.options.Namespace, "namespace", "",
		"the agent's own namespace, which holds its key (default: POD_NAMESPACE, or that of the kubeconfig)")
	flags.StringVar(&c.kubeconfig, "kubeconfig", "",
		"kubeconfig of this cluster (default: KUBECONFIG, ~/.kube/config, or in-cluster)")
	flags.StringVar(&c.options.ProbeAddress, "health-probe-bind-address", "0",
		"address for /healthz and /readyz; 0 is off")
	flags.BoolVar(&c.options.AllowRestore, "allow-restore", false,
		"let the hub's FleetRestores write anything to this cluster, with a second account")
	flags.StringVar(&c.options.MirrorAccount, "mirror-service-account", "",
		"ServiceAccount in the agent's namespace as which the hub mirrors (default: the agent's own credential)")
	c.authors.bind(flags)
	c.log.BindFlags(flags)
	_ = cmd.MarkFlagRequired("hub-url")
	_ = cmd.MarkFlagRequired("name")
	return cmd
}

func (c *agentCommand) run(ctx context.Context) error {
	if err := c.loadKubeconfig(); err != nil {
		return err
	}
	// The heap is a few MiB, so at the usual pace a collection would delay every few writes that the webhook sees.
	// The soft limit keeps the memory small when much passes through the tunnel.
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(40 << 20)
	}
	logger.SetLogger(escape.Logger(logger.NewLogger(c.log)))
	return c.authors.runAgent(ctx, c.options)
}

// loadKubeconfig completes the options with the agent's cluster and its namespace.
func (c *agentCommand) loadKubeconfig() error {
	loader := kube.LoadKubeconfig(c.kubeconfig, clientcmd.ConfigOverrides{})
	config, err := loader.ClientConfig()
	if err != nil {
		return fmt.Errorf("finding the agent's cluster: %w", err)
	}
	config.UserAgent = kube.UserAgent + "-agent"
	// HTTPS_PROXY is there for the hub. A proxy outside the cluster could not reach the Service kubernetes.
	service := net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	if config.Host == "https://"+service {
		config.Proxy = http.ProxyURL(nil)
	}
	contextNamespace, _, _ := loader.Namespace()
	c.options.Cluster = config
	c.options.Namespace = cmp.Or(c.options.Namespace, os.Getenv("POD_NAMESPACE"), contextNamespace)
	return nil
}
