// Package kube connects the commands to Kubernetes clusters through kubeconfigs.
package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/watch"
)

// UserAgent names Backflow in requests to API servers.
const UserAgent = "backflow"

const requestTimeout = 30 * time.Second

// Client reaches a cluster with the credential of whoever runs the command. It knows Backflow's kinds.
type Client struct {
	client.Client
	Config *rest.Config
}

// NewClient makes a client for a context of a kubeconfig. An empty argument means kubectl's default.
func NewClient(kubeconfig, contextName string) (*Client, error) {
	config, err := LoadKubeconfig(kubeconfig, clientcmd.ConfigOverrides{CurrentContext: contextName}).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	config.UserAgent = UserAgent
	config.Timeout = requestTimeout
	config.WarningHandler = rest.NoWarnings{}

	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, api.AddToScheme, fleetapi.AddToScheme,
		openreports.Install)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, err
	}
	typed, err := client.New(config, client.Options{Scheme: scheme})
	if err != nil {
		return nil, err
	}
	return &Client{Client: typed, Config: config}, nil
}

// ReadClusterID returns the identity that the hub gives a source: the UID of its Namespace kube-system.
func ReadClusterID(ctx context.Context, source client.Reader) (string, error) {
	var system corev1.Namespace
	err := source.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system)
	if client.IgnoreNotFound(err) != nil {
		return "", fmt.Errorf("reading the source cluster: %w", err)
	}
	return cmp.Or(string(system.UID), watch.NoSystemNamespace), nil
}

// HubReadError explains a failed read of the hub cluster.
func HubReadError(err error) error {
	if apimeta.IsNoMatchError(err) {
		return errors.New("the hub cluster lacks Backflow's CRDs; " +
			"check --kubeconfig and --context, or install the hub first")
	}
	return fmt.Errorf("reading the hub cluster: %w", err)
}
