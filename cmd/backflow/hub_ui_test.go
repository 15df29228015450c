package main

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"

	"github.com/backflow-hub/backflow/controllers"
)

func parseHubUIFlags(g Gomega, args string) (options controllers.Options, _ error) {
	var ui hubUIFlags
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	ui.bind(flags)
	g.Expect(flags.Parse(strings.Fields(args))).To(Succeed())
	if err := ui.parse(&options); err != nil {
		return controllers.Options{}, err
	}
	return options, nil
}

func TestTheHubsPageIsOffByDefault(t *testing.T) {
	g := NewWithT(t)
	g.Expect(parseHubUIFlags(g, "--ui-url=HTTPS://History.example.com:8443/")).
		To(And(HaveField("UI", BeNil()), HaveField("UIURL", "https://history.example.com:8443")))
}

func TestBadFlagsOfTheHubsPage(t *testing.T) {
	const (
		page = "--ui-bind-address=127.0.0.1:0 "
		oidc = page + "--ui-url=https://a.example.com --oidc-client-id=a --oidc-issuer-url=https://id.example.com "
	)
	for args, want := range map[string]string{
		"--ui-bind-address=8090":                           "not host:port",
		"--ui-url=example.com":                             "https://HOST",
		"--ui-url=https://example.com/backflow":            "no path",
		"--ui-url=https://alice:hunter2@example.com":       "no user",
		page + "--ui-cert-path=" + t.TempDir():             "--ui-cert-path",
		page + "--oidc-issuer-url=https://id.example.com":  "need each other",
		oidc + "--ui-url=":                                 "needs --ui-url",
		oidc + "--oidc-issuer-url=http://id.example.com":   "https://",
		oidc + "--oidc-username-claim=":                    "must not be empty",
		oidc + "--oidc-groups-prefix=system:":              "reserved",
		oidc + "--oidc-required-claim=hd":                  "NAME=VALUE",
		oidc + "--oidc-ca-file=" + t.TempDir() + "/ca.crt": "--oidc-ca-file",
	} {
		g := NewWithT(t)
		g.Expect(parseHubUIFlags(g, args)).Error().
			To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("hunter2")))), args)
	}
}
