package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/engine/author"
	"github.com/backflow-hub/backflow/engine/catalog"
)

type auditConfigFlags struct {
	server, dir, outputDir string
	sensitive              []string
	shared                 bool
}

func newAuditConfigCommand() *cobra.Command {
	a := &auditConfigFlags{}
	cmd := &cobra.Command{
		Use:   "audit-config CLUSTER",
		Short: "Print what a cluster's API server needs to send audit events to the hub",
		Long: "Print the audit policy, the webhook's kubeconfig and the API server's flags for a cluster.\n\n" +
			"CLUSTER is the ClusterProvider's name, or its spec.attribution.auditRoute if it has one.",
		Example: "  backflow audit-config east --server https://backflow.example.com:9444 --output-dir ./east",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.run(cmd, args[0]) },
	}
	f := cmd.Flags()
	f.StringVar(&a.server, "server", "https://backflow.backflow-system.svc:9444", "the hub's audit listener, as the API server reaches it")
	f.StringVar(&a.dir, "dir", "/etc/kubernetes/backflow", "where the API server will find these files, and ca.crt, tls.crt and tls.key")
	f.StringVar(&a.outputDir, "output-dir", "", "write policy.yaml and webhook.yaml here, and print only the flags")
	f.StringSliceVar(&a.sensitive, "additional-sensitive-resources", nil, "the hub's flag of that name, each as group/resource")
	f.BoolVar(&a.shared, "route-by-annotation", false, "post to the bare route, for a server that holds many logical clusters")
	return cmd
}

func (a *auditConfigFlags) run(cmd *cobra.Command, route string) error {
	if len(validation.IsDNS1123Subdomain(route)) > 0 {
		return fmt.Errorf("%q is no ClusterProvider's name or audit route; those are lower-case DNS names", route)
	}
	sensitive, err := parseTypeNames(a.sensitive)
	if err != nil {
		return err
	}
	policy, err := author.Policy(catalog.Sensitive(sensitive...))
	if err != nil {
		return err
	}
	policyYAML, err := yaml.Marshal(policy)
	if err != nil {
		return err
	}
	kubeconfig, err := a.kubeconfig(route)
	if err != nil {
		return err
	}
	flags := []string{
		"--audit-policy-file=" + path.Join(a.dir, "policy.yaml"),
		"--audit-webhook-config-file=" + path.Join(a.dir, "webhook.yaml"),
		// By default a batch waits 30 s and a retry 10 s, and only 10 batches go in a second.
		"--audit-webhook-batch-max-wait=50ms",
		"--audit-webhook-initial-backoff=500ms",
		"--audit-webhook-batch-throttle-enable=false",
		// This splits a batch that would be past the hub's limit.
		"--audit-webhook-truncate-enabled=true",
		"--audit-webhook-truncate-max-event-size=8388608",
	}
	text := fmt.Sprintf("# %s\n%s---\n# %s\n%s\n# Flags for kube-apiserver:\n#   %s", path.Join(a.dir, "policy.yaml"), policyYAML,
		path.Join(a.dir, "webhook.yaml"), kubeconfig, strings.Join(flags, "\n#   "))
	if a.outputDir != "" {
		text = strings.Join(flags, "\n")
		if err := errors.Join(os.MkdirAll(a.outputDir, 0o750), os.WriteFile(filepath.Join(a.outputDir, "policy.yaml"), policyYAML, 0o600),
			os.WriteFile(filepath.Join(a.outputDir, "webhook.yaml"), kubeconfig, 0o600)); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), text)
	return err
}

func (a *auditConfigFlags) kubeconfig(route string) ([]byte, error) {
	server, err := url.Parse(a.server)
	if err != nil || server.Host == "" || server.Scheme != "https" && server.Scheme != "http" {
		return nil, errors.New("--server must be a URL such as https://backflow.example.com:9444")
	}
	if server = server.JoinPath("audit-webhook"); !a.shared {
		server = server.JoinPath(route)
	}
	cluster, user := &clientcmdapi.Cluster{Server: server.String()}, &clientcmdapi.AuthInfo{}
	if server.Scheme == "https" {
		cluster.CertificateAuthority = path.Join(a.dir, "ca.crt")
		user.ClientCertificate, user.ClientKey = path.Join(a.dir, "tls.crt"), path.Join(a.dir, "tls.key")
	}
	return encodeKubeconfig("backflow", cluster, route, user)
}
