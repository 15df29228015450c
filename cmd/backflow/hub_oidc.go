package main

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/client-go/util/cert"

	"github.com/backflow-hub/backflow/controllers"
)

// oidcFlags say how people sign in to the hub's page. Those that kube-apiserver has too mean the same as there.
type oidcFlags struct {
	options  controllers.OIDC
	caFile   string
	required []string
}

func (f *oidcFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&f.options.IssuerURL, "oidc-issuer-url", "",
		"issuer that people sign in to the page with (default: they paste a Kubernetes token)")
	flags.StringVar(&f.options.ClientID, "oidc-client-id", "",
		"the page's client at the issuer; its secret, if it has one, is OIDC_CLIENT_SECRET")
	flags.StringVar(&f.caFile, "oidc-ca-file", "", "CA of the issuer's certificate (default: the system's)")
	flags.StringSliceVar(&f.options.Scopes, "oidc-scopes", nil,
		"scopes besides openid (default: email, profile, and groups if they are used and offered)")
	claims := &f.options.Claims
	flags.StringVar(&claims.Username, "oidc-username-claim", "sub", "claim that names a user")
	flags.StringVar(&claims.UsernamePrefix, "oidc-username-prefix", "",
		`prefix of users' names; - is none (default: the issuer's URL and "#", but none for the claim email)`)
	flags.StringVar(&claims.Groups, "oidc-groups-claim", "", "claim that lists a user's groups")
	flags.StringVar(&claims.GroupsPrefix, "oidc-groups-prefix", "", "prefix of groups' names")
	flags.StringArrayVar(&f.required, "oidc-required-claim", nil, "claim that a user must have, as NAME=VALUE")
}

// parse returns nil without an issuer.
func (f *oidcFlags) parse() (*controllers.OIDC, error) {
	options := f.options
	switch {
	case options.IssuerURL == "" && options.ClientID == "":
		return nil, nil
	case options.IssuerURL == "" || options.ClientID == "":
		return nil, errors.New("--oidc-issuer-url and --oidc-client-id need each other")
	case !isIssuerURL(options.IssuerURL):
		return nil, errors.New("--oidc-issuer-url must be an https:// URL with no user, query or fragment")
	case options.Claims.Username == "":
		return nil, errors.New("--oidc-username-claim must not be empty")
	}
	for _, prefix := range []string{options.Claims.UsernamePrefix, options.Claims.GroupsPrefix} {
		if strings.HasPrefix(strings.ToLower(prefix), "system:") {
			return nil, fmt.Errorf("the OIDC prefix %q is reserved for Kubernetes", prefix)
		}
	}
	options.Claims.Required = map[string]string{}
	for _, pair := range f.required {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return nil, fmt.Errorf("--oidc-required-claim: %q is not NAME=VALUE", pair)
		}
		options.Claims.Required[name] = value
	}
	if f.caFile != "" {
		var err error
		if options.CAs, err = cert.NewPool(f.caFile); err != nil {
			return nil, fmt.Errorf("--oidc-ca-file: %w", err)
		}
	}
	// A Secret that was made from a file often ends in a newline.
	options.ClientSecret = strings.TrimSpace(os.Getenv("OIDC_CLIENT_SECRET"))
	return &options, nil
}

// isIssuerURL allows plain HTTP only on this machine, where nobody else can answer in the issuer's place.
func isIssuerURL(text string) bool {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
		return false
	}
	isLocal := parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback()
	return parsed.Scheme == "https" || parsed.Scheme == "http" && isLocal
}
