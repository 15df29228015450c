package join

import (
	"encoding/pem"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/cert"
)

const (
	adminServer = "https://admin.example"
	ownServer   = "https://own.example"
	newServer   = "https://new.example"
)

func newCA(g Gomega) []byte {
	chain, _, err := cert.GenerateSelfSignedCertKey("ca.example", nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	first, _ := pem.Decode(chain)
	return pem.EncodeToMemory(first)
}

func TestChooseEndpoint(t *testing.T) {
	g := NewWithT(t)
	adminCA, ownCA := []byte("admin's CA"), newCA(g)
	admin := rest.Config{
		Host:            adminServer,
		TLSClientConfig: rest.TLSClientConfig{CAData: adminCA, ServerName: "kubernetes"},
	}
	fromAdmin := endpoint{server: adminServer, tlsServerName: "kubernetes", caData: adminCA}
	insecure := rest.Config{Host: adminServer, TLSClientConfig: rest.TLSClientConfig{Insecure: true}}

	first := newMembership("hub", "east")
	first.Account = "account"
	own := &rest.Config{Host: ownServer, TLSClientConfig: rest.TLSClientConfig{CAData: ownCA}}
	stored, err := accountKubeconfig(own, first, first.Account, Options{})
	g.Expect(err).NotTo(HaveOccurred())
	joinedWith := func(kubeconfig []byte, options Options) *Membership {
		membership := first.deepCopy()
		membership.record("id", kubeconfig, options)
		return membership
	}
	both := Options{Server: new(ownServer), CAFile: new("own.pem")}

	for name, test := range map[string]struct {
		admin   rest.Config
		current *Membership
		options Options
		want    endpoint
		err     string
	}{
		"a first join": {admin: admin, current: first, want: fromAdmin},
		"options come first": {
			admin: admin, current: joinedWith(stored, both),
			options: Options{Server: new(newServer), CAFile: new("new.pem")},
			want:    endpoint{server: newServer, caFile: "new.pem"},
		},
		"earlier options stay": {
			admin: admin, current: joinedWith(stored, both),
			want: endpoint{server: ownServer, caData: ownCA},
		},
		"each earlier option stays by itself": {
			admin: admin, current: joinedWith(stored, Options{Server: both.Server}),
			want: endpoint{server: ownServer, caData: adminCA},
		},
		"empty options discard earlier ones": {
			admin: admin, current: joinedWith(stored, both), options: Options{Server: new(""), CAFile: new("")},
			want: fromAdmin,
		},
		"what no option gave is read again": {admin: admin, current: joinedWith(stored, Options{}), want: fromAdmin},
		"a damaged Secret is not used":      {admin: admin, current: joinedWith([]byte("{"), both), want: fromAdmin},
		"the administrator's CA is a file": {
			admin:   rest.Config{Host: adminServer, TLSClientConfig: rest.TLSClientConfig{CAFile: "admin.pem"}},
			current: first, want: endpoint{server: adminServer, caFile: "admin.pem"},
		},
		"plain HTTP":    {admin: rest.Config{Host: "http://admin.example"}, current: first, err: "only over TLS"},
		"no TLS checks": {admin: insecure, current: first, err: "skips TLS checks"},
		"no TLS checks, but a CA is given": {
			admin: insecure, current: first, options: Options{CAFile: new("new.pem")},
			want: endpoint{server: adminServer, caFile: "new.pem"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			got, err := chooseEndpoint(&test.admin, test.current, test.options)
			if test.err != "" {
				g.Expect(err).To(MatchError(ContainSubstring(test.err)))
				return
			}
			g.Expect(got, err).To(Equal(test.want))
		})
	}
}

func TestTheKubeconfigHasNoneOfTheAdministratorsCredentials(t *testing.T) {
	g := NewWithT(t)
	membership := newMembership("hub", "east")
	membership.Account = "account"
	admin := &rest.Config{Host: adminServer, BearerToken: "private", Username: "private", Password: "private"}

	kubeconfig, err := accountKubeconfig(admin, membership, membership.Account, Options{})
	g.Expect(string(kubeconfig), err).NotTo(ContainSubstring("private"))
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	g.Expect(config, err).To(HaveField("Host", adminServer))

	_, err = accountKubeconfig(&rest.Config{Host: "https://me:private@admin.example"}, membership, "account", Options{})
	g.Expect(err).To(MatchError(ContainSubstring("the hub would refuse")))
}
