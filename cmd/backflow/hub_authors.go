package main

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/backflow-hub/backflow/controllers"
	"github.com/backflow-hub/backflow/engine/author"
)

// authorFlags are the hub's flags for its two listeners that name people.
type authorFlags struct {
	controllers.Attribution
	enabled, insecure, admission    bool
	certPath, clientCAPath          string
	admissionAddress, admissionCert string
}

func (a *authorFlags) bind(f *pflag.FlagSet) {
	f.BoolVar(&a.enabled, "author-attribution", false, "name each commit's author, from the sources' audit events")
	f.DurationVar(&a.Grace, "author-attribution-grace", 3*time.Second, "how long a change waits for its audit event")
	f.DurationVar(&a.TTL, "author-attribution-ttl", 10*time.Minute, "how long an audit event waits for its change")
	f.StringVar(&a.RouteAnnotation, "author-attribution-audit-route-annotation-key", "", "annotation that names each event's route on the bare /audit-webhook")
	f.StringVar(&a.Address, "audit-bind-address", ":9444", "address for audit events")
	f.BoolVar(&a.insecure, "audit-insecure", false, "take audit events over plain HTTP, from anyone")
	f.StringVar(&a.certPath, "audit-cert-path", "", "folder with the audit listener's tls.crt and tls.key")
	f.StringVar(&a.clientCAPath, "audit-client-ca-path", "", "CA of the API servers' client certificates: a file, or a folder with ca.crt")
	f.Int64Var(&a.MaxBody, "audit-max-request-body-bytes", 32<<20, "largest batch of audit events")
	f.BoolVar(&a.admission, "admission-webhook", false, "serve the webhook that notes who creates each CommitRequest")
	f.StringVar(&a.admissionAddress, "admission-webhook-bind-address", ":9443", "address for that webhook")
	f.StringVar(&a.admissionCert, "admission-webhook-cert-path", "", "folder with that webhook's tls.crt and tls.key")
}

// attribution returns nil if it is off.
func (a *authorFlags) attribution() (_ *controllers.Attribution, err error) {
	switch {
	case !a.enabled:
		return nil, nil
	case a.Grace < 0 || a.TTL <= a.Grace || a.MaxBody <= 0:
		return nil, errors.New("--author-attribution-grace must be from 0 to less than --author-attribution-ttl, and --audit-max-request-body-bytes more than 0")
	case a.insecure:
	case a.certPath == "" || a.clientCAPath == "":
		return nil, errors.New("--author-attribution needs --audit-cert-path and --audit-client-ca-path, or --audit-insecure")
	default:
		a.TLS, err = author.MutualTLS(a.certPath, a.clientCAPath)
	}
	return &a.Attribution, err
}

// webhookServer returns nil if it is off.
func (a *authorFlags) webhookServer() (webhook.Server, error) {
	if !a.admission {
		return nil, nil
	}
	if a.admissionCert == "" {
		return nil, errors.New("--admission-webhook needs --admission-webhook-cert-path")
	}
	host, portText, _ := net.SplitHostPort(a.admissionAddress)
	port, err := strconv.Atoi(portText)
	if err != nil {
		return nil, fmt.Errorf("--admission-webhook-bind-address: %q is not host:port", a.admissionAddress)
	}
	return webhook.NewServer(webhook.Options{Host: host, Port: port, CertDir: a.admissionCert}), nil
}
