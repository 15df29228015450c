package controllers

import (
	"crypto/tls"
	"fmt"
	"net"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/backflow-hub/backflow/controllers/internal/page"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/internal/web/signin"
)

// UI configures the page of the fleet's history.
type UI struct {
	// Address is where the listener binds.
	Address string
	// Certificate is nil for plain HTTP. It is started by the manager, and then follows its files.
	Certificate *certwatcher.CertWatcher
	// OIDC is nil if people sign in only with Kubernetes tokens. It needs Options.UIURL.
	OIDC *OIDC
}

// OIDC says how people sign in with an issuer.
type OIDC = signin.OIDC

// newPage opens the page's listener, so that a port that is taken stops the hub at its start.
func newPage(mgr manager.Manager, options Options, deps dependencies, reader *secrets.Reader) (*page.Server, error) {
	ui := options.UI
	listener, err := net.Listen("tcp", ui.Address)
	if err != nil {
		return nil, fmt.Errorf("listening for the page: %w", err)
	}
	if ui.Certificate != nil {
		listener = tls.NewListener(listener, &tls.Config{
			GetCertificate: ui.Certificate.GetCertificate,
			MinVersion:     tls.VersionTLS12,
			// Over HTTP/1.1, a browser has six connections to a host, and each open timeline takes one.
			NextProtos: []string{"h2", "http/1.1"},
		})
		if err := mgr.Add(ui.Certificate); err != nil {
			return nil, err
		}
	}
	return &page.Server{
		Listener:     listener,
		URL:          options.UIURL,
		Secure:       strings.HasPrefix(options.UIURL, "https:") || options.UIURL == "" && ui.Certificate != nil,
		OIDC:         ui.OIDC,
		HubNamespace: options.Namespace,
		Sensitive:    options.Sensitive,
		Client:       mgr.GetClient(),
		Secrets:      reader,
		Cache:        deps.cacheDir,
		Branches:     deps.branches,
		Reports:      deps.reports,
		Engine:       deps.engine,
		Sources:      deps.provider,
		Coordinator:  deps.coordinator,
	}, nil
}
