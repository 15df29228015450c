package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/engine/seal"
)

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
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = k.kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &k.overrides)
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

// parseScope reads objects as kubectl names them: TYPE/NAME..., or TYPE[,TYPE] [NAME...].
func parseScope(args, namespaces []string, selector string) (s restore.Scope, err error) {
	for _, namespace := range namespaces {
		if namespace = strings.TrimSpace(namespace); namespace == "" {
			return s, errors.New("--namespace must not be empty")
		}
		s.Namespaces = append(s.Namespaces, namespace)
	}
	if s.Selector, err = labels.Parse(selector); err != nil {
		return s, fmt.Errorf("--selector: %w", err)
	}
	for i, arg := range args {
		kind, name, paired := strings.Cut(arg, "/")
		switch {
		case paired != strings.Contains(args[0], "/") || kind == "" || paired && name == "":
			return s, fmt.Errorf("%q names no object here; write TYPE/NAME for each, or TYPE and then names", arg)
		case paired:
			s.Refs = append(s.Refs, restore.Ref{Type: kind, Name: name})
		case i > 0 || len(args) == 1:
			if i > 0 {
				name = arg
			}
			for kind := range strings.SplitSeq(args[0], ",") {
				s.Refs = append(s.Refs, restore.Ref{Type: kind, Name: name})
			}
		}
	}
	return s, nil
}

// objectJSON is how every command's JSON names an object.
type objectJSON struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func objectOf(id manifest.ID) objectJSON {
	return objectJSON{strings.TrimPrefix(id.Group+"/"+id.Version, "/"), id.Kind, id.Namespace, id.Name}
}

const keyHint = "set SOPS_AGE_KEY or SOPS_AGE_KEY_FILE"

// openerFromEnvironment returns nil if the environment names no key.
func openerFromEnvironment() (*seal.Opener, error) {
	var keys []string
	if key := os.Getenv("SOPS_AGE_KEY"); key != "" {
		keys = append(keys, key)
	}
	if name := os.Getenv("SOPS_AGE_KEY_FILE"); name != "" {
		data, err := os.ReadFile(name) //nolint:gosec // The user names their own key file.
		if err != nil {
			return nil, fmt.Errorf("SOPS_AGE_KEY_FILE: %w", err)
		}
		keys = append(keys, string(data))
	}
	if len(keys) == 0 {
		return nil, nil
	}
	opener, err := seal.NewOpener(keys...)
	if err != nil {
		return nil, fmt.Errorf("SOPS_AGE_KEY or SOPS_AGE_KEY_FILE is %w", err)
	}
	return opener, nil
}
