package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// loadKubeconfig finds a kubeconfig as kubectl does. The file may be empty.
func loadKubeconfig(file string, overrides clientcmd.ConfigOverrides) clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = file
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &overrides)
}

// encodeKubeconfig makes a kubeconfig of one cluster and one user. Its context is named like the cluster.
func encodeKubeconfig(name string, cluster *clientcmdapi.Cluster, username string, user *clientcmdapi.AuthInfo) ([]byte, error) {
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{username: user},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: username}},
		CurrentContext: name,
	})
}

// adminClient reaches a cluster with the credential of whoever runs the command.
type adminClient struct {
	client.Client
	config *rest.Config
}

func newAdminClient(kubeconfig, context string) (*adminClient, error) {
	log.SetLogger(logr.Discard())
	config, err := loadKubeconfig(kubeconfig, clientcmd.ConfigOverrides{CurrentContext: context}).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS, config.UserAgent, config.Timeout, config.WarningHandler = -1, "backflow", 30*time.Second, rest.NoWarnings{}
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), api.AddToScheme(scheme), fleetapi.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	c, err := client.New(config, client.Options{Scheme: scheme})
	return &adminClient{c, config}, err
}

// hubAccess is how a command finds the hub.
type hubAccess struct{ kubeconfig, context, namespace string }

func (h *hubAccess) bind(f *pflag.FlagSet) {
	f.StringVar(&h.kubeconfig, "kubeconfig", "", "kubeconfig of the hub cluster (default: KUBECONFIG, or ~/.kube/config)")
	f.StringVar(&h.context, "context", "", "context of the hub cluster (default: the current one)")
	f.StringVar(&h.namespace, "hub-namespace", "backflow-system", "namespace that the hub runs in")
}

func (h *hubAccess) connect() (*adminClient, error) {
	c, err := newAdminClient(h.kubeconfig, h.context)
	if err != nil {
		return nil, fmt.Errorf("finding the hub cluster: %w", err)
	}
	return c, nil
}

// hubReadError words a failed read of the hub cluster.
func hubReadError(err error) error {
	if apimeta.IsNoMatchError(err) {
		return errors.New("the hub cluster lacks Backflow's CRDs; check --kubeconfig and --context, or install the hub first")
	}
	return fmt.Errorf("reading the hub cluster: %w", err)
}

// sourceAccess is how a command finds a source.
type sourceAccess struct{ kubeconfig, context string }

func (s *sourceAccess) bind(f *pflag.FlagSet) {
	f.StringVar(&s.kubeconfig, "cluster-kubeconfig", "", "an administrator's kubeconfig of the source, which is never stored (default: that of the hub)")
	f.StringVar(&s.context, "cluster-context", "", "context of the source (default: the current one)")
}

// given is false where the source would be the hub's cluster by mere default.
func (s *sourceAccess) given() bool { return s.kubeconfig != "" || s.context != "" }

func (s *sourceAccess) connect(hub hubAccess) (*adminClient, error) {
	c, err := newAdminClient(cmp.Or(s.kubeconfig, hub.kubeconfig), s.context)
	if err != nil {
		return nil, fmt.Errorf("finding the source cluster: %w", err)
	}
	return c, nil
}

// kubeFlags are kubectl's connection flags, and its -n.
type kubeFlags struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
	namespaces []string
}

func (k *kubeFlags) bind(cmd *cobra.Command) {
	names := clientcmd.RecommendedConfigOverrideFlags("")
	// A password is never an argument, and -n may be given several times.
	names.ContextOverrideFlags.Namespace.LongName, names.AuthOverrideFlags.Username.LongName, names.AuthOverrideFlags.Password.LongName = "", "", ""
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	clientcmd.BindOverrideFlags(&k.overrides, cmd.Flags(), names)
	cmd.Flags().StringVar(&k.kubeconfig, "kubeconfig", "", "kubeconfig of the cluster (default: KUBECONFIG, or ~/.kube/config)")
	cmd.Flags().StringSliceVarP(&k.namespaces, "namespace", "n", nil, "only these namespaces")
}

// connection returns how to reach the cluster, and its context's namespace.
func (k *kubeFlags) connection() (*rest.Config, string, error) {
	loader := loadKubeconfig(k.kubeconfig, k.overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("there is no cluster to reach; set --kubeconfig or KUBECONFIG")
	} else if err != nil {
		return nil, "", fmt.Errorf("finding the cluster: %w", err)
	}
	config.UserAgent = "backflow"
	namespace, _, err := loader.Namespace()
	return config, namespace, err
}
