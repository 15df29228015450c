package providers

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// Policy says which unsafe kubeconfigs the operator allows.
type Policy struct{ Exec, InsecureTLS bool }

// KubeconfigError says why a kubeconfig is refused. It never quotes a credential.
type KubeconfigError struct{ Reason, Message string }

func (e *KubeconfigError) Error() string { return e.Message }

func refuse(reason, format string, args ...any) *KubeconfigError {
	return &KubeconfigError{reason, fmt.Sprintf(format, args...)}
}

// Parse reads a kubeconfig that a tenant may have written. It refuses what would
// make the hub read a file or run a program, rather than dropping it in silence.
func (p Policy) Parse(data []byte) (*rest.Config, *KubeconfigError) {
	kubeconfig, err := clientcmd.Load(data)
	if err != nil {
		return nil, refuse(api.KubeConfigInvalidReason, "it does not parse as a kubeconfig; store the output of kubectl config view --minify --flatten")
	}
	if kubeconfig.CurrentContext == "" && len(kubeconfig.Contexts) == 1 {
		for kubeconfig.CurrentContext = range kubeconfig.Contexts {
			break
		}
	}
	if err := clientcmdapi.MinifyConfig(kubeconfig); err != nil {
		return nil, refuse(api.KubeConfigInvalidReason, "%v", err)
	}
	for _, cluster := range kubeconfig.Clusters {
		if refusal := p.checkCluster(cluster); refusal != nil {
			return nil, refusal
		}
	}
	for _, user := range kubeconfig.AuthInfos {
		if refusal := p.checkUser(user); refusal != nil {
			return nil, refusal
		}
		user.Token = strings.TrimSpace(user.Token)
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err == nil {
		_, err = rest.TLSConfigFor(config)
	}
	if err != nil {
		return nil, refuse(api.KubeConfigInvalidReason, "%v", err)
	}
	return config, nil
}

func (p Policy) checkCluster(c *clientcmdapi.Cluster) *KubeconfigError {
	const allow = "or start the hub with --insecure-kubeconfig-tls"
	switch {
	case c.CertificateAuthority != "":
		return refuseFile("certificate-authority", "certificate-authority-data")
	case !isURL(c.Server, "https", "http") || strings.Contains(c.Server, "@"):
		return refuse(api.KubeConfigInvalidReason, "the server must be an https:// URL with no user or password in it")
	case c.ProxyURL != "" && !isURL(c.ProxyURL, "https", "http", "socks5"):
		// client-go's own error would quote the proxy's password.
		return refuse(api.KubeConfigInvalidReason, "proxy-url must be an http://, https:// or socks5:// URL")
	case p.InsecureTLS:
		return nil
	case c.InsecureSkipTLSVerify:
		return refuse(api.KubeConfigInsecureTLSNotAllowedReason, "it sets insecure-skip-tls-verify; use certificate-authority-data, %s", allow)
	case !strings.HasPrefix(strings.ToLower(c.Server), "https://"):
		return refuse(api.KubeConfigInsecureTLSNotAllowedReason, "the server is plain http; use https://, %s", allow)
	}
	return nil
}

func isURL(text string, schemes ...string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && slices.Contains(schemes, u.Scheme)
}

func (p Policy) checkUser(u *clientcmdapi.AuthInfo) *KubeconfigError {
	switch {
	case u.TokenFile != "":
		return refuse(api.KubeConfigFileReferenceNotAllowedReason, "tokenFile names a file; put its content in token")
	case u.ClientCertificate != "":
		return refuseFile("client-certificate", "client-certificate-data")
	case u.ClientKey != "":
		return refuseFile("client-key", "client-key-data")
	case u.Exec != nil && !p.Exec:
		return refuse(api.KubeConfigExecNotAllowedReason, "it uses an exec plugin; use a token or a certificate, or start the hub with --insecure-kubeconfig-exec")
	case u.AuthProvider != nil:
		return refuse(api.KubeConfigInvalidReason, "it uses an auth-provider; use a token or a certificate")
	case u.Impersonate != "" || u.ImpersonateUID != "" || len(u.ImpersonateGroups) > 0 || len(u.ImpersonateUserExtra) > 0:
		return refuse(api.KubeConfigInvalidReason, "it uses impersonation (as, as-uid, as-groups or as-user-extra); use that user's own credential")
	}
	return nil
}

func refuseFile(field, inline string) *KubeconfigError {
	return refuse(api.KubeConfigFileReferenceNotAllowedReason, "%s names a file; use %s, as kubectl config view --flatten writes it", field, inline)
}
