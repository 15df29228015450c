package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/backflow-hub/backflow/providers"
)

// endpoint is how the hub reaches the source. Of the administrator's kubeconfig it
// takes only the address and the CA: even a proxy's URL may hold a password.
func (j *joinFlags) endpoint(admin *rest.Config, m *membership) (_ *clientcmdapi.Cluster, err error) {
	stored, refusal := providers.Policy{}.Parse(m.secret.Data[providers.KubeconfigKey])
	// What a flag gave stays until that flag is given again, also with no value.
	kept := func(flag, value, annotation string) bool {
		if j.given(flag) {
			m.note(annotation, strconv.FormatBool(value != ""))
			return false
		}
		return refusal == nil && m.noted(annotation) == "true"
	}
	c, from := &clientcmdapi.Cluster{Server: admin.Host, TLSServerName: admin.ServerName}, admin
	if kept("cluster-server", j.server, ownServerAnnotation) {
		c.Server, c.TLSServerName = stored.Host, ""
	} else if j.server != "" {
		c.Server, c.TLSServerName = j.server, ""
	}
	if kept("cluster-ca-file", j.caFile, ownCAAnnotation) {
		from = stored
	}
	c.CertificateAuthorityData = from.CAData
	switch {
	case !strings.HasPrefix(c.Server, "https://"):
		return nil, errors.New("the hub reaches a source only over TLS; give its https:// address with --cluster-server")
	case j.caFile != "":
		c.CertificateAuthorityData, err = os.ReadFile(j.caFile)
	case from.Insecure:
		return nil, errors.New("the source's kubeconfig skips TLS checks, which the hub does not; give the source's CA with --cluster-ca-file")
	case len(from.CAData) == 0 && from.CAFile != "":
		c.CertificateAuthorityData, err = os.ReadFile(from.CAFile)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the source's CA: %w", err)
	}
	return c, nil
}

// accountKubeconfig lacks only its token.
func accountKubeconfig(endpoint *clientcmdapi.Cluster, name, account string) ([]byte, error) {
	data, err := encodeKubeconfig(name, endpoint, account, &clientcmdapi.AuthInfo{})
	if err != nil {
		return nil, err
	}
	if _, refusal := (providers.Policy{}).Parse(data); refusal != nil {
		return nil, fmt.Errorf("the hub would refuse the kubeconfig (see --cluster-server and --cluster-ca-file): %w", refusal)
	}
	return data, nil
}
