package join

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/utils/ptr"

	"github.com/backflow-hub/backflow/internal/kube"
	"github.com/backflow-hub/backflow/providers"
	"github.com/backflow-hub/backflow/providers/token"
)

// endpoint is how the hub reaches the source. Nothing else is copied from the administrator's kubeconfig,
// because even the URL of a proxy may hold a password.
type endpoint struct {
	server, tlsServerName string
	// At most one of these is set. With neither, the hub trusts its system's CAs.
	caData []byte
	caFile string
}

// accountKubeconfig returns an account's kubeconfig for the hub, which lacks only its token.
func accountKubeconfig(admin *rest.Config, current *Membership, account string, options Options) ([]byte, error) {
	chosen, err := chooseEndpoint(admin, current, options)
	if err != nil {
		return nil, err
	}
	cluster := &clientcmdapi.Cluster{
		Server:                   chosen.server,
		TLSServerName:            chosen.tlsServerName,
		CertificateAuthorityData: chosen.caData,
	}
	if chosen.caFile != "" {
		cluster.CertificateAuthorityData, err = os.ReadFile(chosen.caFile)
		if err != nil {
			return nil, fmt.Errorf("reading the source's CA: %w", err)
		}
	}
	kubeconfig, err := kube.EncodeKubeconfig(current.Provider.Name, cluster, account, &clientcmdapi.AuthInfo{})
	if err != nil {
		return nil, err
	}
	if _, err := parseAsHub(kubeconfig); err != nil {
		return nil, fmt.Errorf("the hub would refuse the kubeconfig "+
			"(see --cluster-server and --cluster-ca-file): %w", err)
	}
	return kubeconfig, nil
}

// chooseEndpoint takes the address and the CA each from the first of these that has one: the options, the options of
// an earlier join, and the administrator's kubeconfig. An empty option discards what an earlier join was given.
func chooseEndpoint(admin *rest.Config, current *Membership, options Options) (endpoint, error) {
	stored, err := parseAsHub(current.Secret.Data[token.KubeconfigKey])
	keepServer := err == nil && options.Server == nil && current.annotation(ownServerAnnotation) == "true"
	keepCA := err == nil && options.CAFile == nil && current.annotation(ownCAAnnotation) == "true"

	chosen := endpoint{server: ptr.Deref(options.Server, ""), caFile: ptr.Deref(options.CAFile, "")}
	switch {
	case keepServer:
		chosen.server = stored.Host
	case chosen.server == "":
		chosen.server = admin.Host
		chosen.tlsServerName = admin.ServerName
	}
	if !strings.HasPrefix(chosen.server, "https://") {
		return endpoint{}, errors.New("the hub reaches a source only over TLS; " +
			"give its https:// address with --cluster-server")
	}

	switch {
	case chosen.caFile != "":
	case keepCA:
		chosen.caData = stored.CAData
	case admin.Insecure:
		return endpoint{}, errors.New("the source's kubeconfig skips TLS checks, which the hub does not; " +
			"give the source's CA with --cluster-ca-file")
	case len(admin.CAData) > 0:
		chosen.caData = admin.CAData
	default:
		chosen.caFile = admin.CAFile
	}
	return chosen, nil
}

// parseAsHub reads a kubeconfig as a hub with no insecure flags does.
func parseAsHub(kubeconfig []byte) (*rest.Config, error) {
	config, refusal := providers.Policy{}.Parse(kubeconfig)
	if refusal != nil {
		return nil, refusal
	}
	return config, nil
}
