package main

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/spf13/pflag"

	"github.com/backflow-hub/backflow/controllers"
)

// hubUIFlags configure the hub's page, and the copies of branches that it shares with ChangeAlerts.
type hubUIFlags struct {
	address  string
	certPath string
	url      string
	cacheDir string
	oidc     oidcFlags
}

func (f *hubUIFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&f.address, "ui-bind-address", "0", "address for the page of the fleet's history; 0 is off")
	flags.StringVar(&f.certPath, "ui-cert-path", "",
		"folder with the page's tls.crt and tls.key (default: plain HTTP, for a proxy that ends TLS)")
	flags.StringVar(&f.url, "ui-url", "", "where people reach the page, as https://HOST; for OIDC and links in alerts")
	flags.StringVar(&f.cacheDir, "cache-dir", "",
		"folder for the history that the page, ChangeAlerts and PolicyChecks read (default: a temporary one)")
	f.oidc.bind(flags)
}

// parse sets the options of the page and of the cache.
func (f *hubUIFlags) parse(options *controllers.Options) (err error) {
	options.CacheDir = f.cacheDir
	options.UIURL, err = parseUIURL(f.url)
	if err != nil {
		return fmt.Errorf("--ui-url: %w", err)
	}
	if f.address == "0" || f.address == "" {
		return nil
	}
	if _, _, err := net.SplitHostPort(f.address); err != nil {
		return fmt.Errorf("--ui-bind-address: %q is not host:port", f.address)
	}
	ui := &controllers.UI{Address: f.address}
	if f.certPath != "" {
		ui.Certificate, err = watchCertificate(f.certPath)
		if err != nil {
			return fmt.Errorf("--ui-cert-path: %w", err)
		}
	}
	ui.OIDC, err = f.oidc.parse()
	if err != nil {
		return err
	}
	if ui.OIDC != nil && options.UIURL == "" {
		return errors.New("--oidc-issuer-url needs --ui-url, which the issuer sends people back to")
	}
	options.UI = ui
	return nil
}

// parseUIURL returns a scheme and a host. Its errors do not quote the text, which may have a password.
func parseUIURL(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	parsed, err := url.Parse(text)
	switch {
	case err != nil, parsed.Scheme != "https" && parsed.Scheme != "http", parsed.Hostname() == "":
		return "", errors.New("give https://HOST or http://HOST, with or without a port")
	case parsed.User != nil, parsed.RawQuery != "", parsed.Fragment != "":
		return "", errors.New("it must have no user, query or fragment")
	case strings.Trim(parsed.Path, "/") != "":
		return "", errors.New("it must have no path; the page needs a host of its own")
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host), nil
}
