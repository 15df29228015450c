package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"

	"github.com/backflow-hub/backflow/controllers"
)

// agentListenerFlags configure the listener that agents dial.
type agentListenerFlags struct {
	address  string
	certPath string
}

func (f *agentListenerFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&f.address, "agent-bind-address", "0", "address for agents; 0 is off")
	flags.StringVar(&f.certPath, "agent-cert-path", "", "folder with that listener's tls.crt and tls.key")
}

// newAgents returns nil without --agent-bind-address.
func (f *agentListenerFlags) newAgents() (*controllers.Agents, error) {
	off := f.address == "0" || f.address == ""
	switch {
	case off && f.certPath == "":
		return nil, nil
	case off:
		return nil, errors.New("--agent-cert-path needs --agent-bind-address")
	case f.certPath == "":
		return nil, errors.New("--agent-bind-address needs --agent-cert-path")
	}
	if _, _, err := net.SplitHostPort(f.address); err != nil {
		return nil, fmt.Errorf("--agent-bind-address: %q is not host:port", f.address)
	}
	certificate, err := watchCertificate(f.certPath)
	if err != nil {
		return nil, fmt.Errorf("--agent-cert-path: %w", err)
	}
	return &controllers.Agents{Address: f.address, Certificate: certificate, PodIP: podIP()}, nil
}

func watchCertificate(dir string) (*certwatcher.CertWatcher, error) {
	return certwatcher.New(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"))
}

// podIP returns POD_IP, or else the address of the interface with the default route, or else "".
func podIP() string {
	if ip := os.Getenv("POD_IP"); ip != "" {
		return ip
	}
	if ip, err := utilnet.ChooseHostInterface(); err == nil {
		return ip.String()
	}
	return ""
}
