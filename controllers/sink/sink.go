// Package sink sends a DriftCheck's result, a ChangeAlert's changes, a PolicyCheck's findings or a FleetRestore's
// failures to Slack, Microsoft Teams, Alertmanager or a webhook.
//
// An address is a credential, so no error of this package quotes one, or anything that a server said.
package sink

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const timeout = 15 * time.Second

// The types of sink.
const (
	slack        = "slack"
	teams        = "teams"
	Alertmanager = "alertmanager"
	Webhook      = "webhook"
)

// Config is a sink's type, and the content of its Secret.
type Config struct{ Type, Address, Token, HMACKey string }

// Sink is a receiver that the hub may reach.
type Sink struct {
	config Config
	url    *url.URL
}

// New checks a sink's configuration. It does not connect.
func New(config Config, allowed Hosts) (*Sink, error) {
	address, err := url.Parse(strings.TrimSpace(config.Address))
	switch {
	case err != nil || !isHTTP(address):
		return nil, errors.New("the Secret needs the key address, with an http or https URL")
	case !allowed.admit(config.Type, address):
		return nil, errors.New("the address's host is not in the hub's --sink-allowed-hosts; " +
			"ask its operator to add it")
	case config.Type == Webhook && config.HMACKey == "":
		return nil, errors.New("the Secret needs the key hmacKey, with which requests are signed")
	case strings.ContainsFunc(config.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("the Secret's token must be printable ASCII, with no space")
	}
	return &Sink{config: config, url: address}, nil
}

func isHTTP(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

// Send makes one attempt. With an error, it returns how long the receiver asked the hub to wait, if it did.
func (s *Sink) Send(ctx context.Context, message Message) (retryAfter time.Duration, _ error) {
	body, err := message.escaped().encode(s.config.Type, time.Now())
	if err != nil {
		return 0, err
	}
	return s.post(ctx, body)
}

// SendDigest is Send for changes. It lists as many as the receiver takes, and counts the rest.
func (s *Sink) SendDigest(ctx context.Context, digest Digest) (retryAfter time.Duration, _ error) {
	body, err := digest.escaped().encode(s.config.Type, time.Now())
	if err != nil {
		return 0, err
	}
	return s.post(ctx, body)
}

// SendRestoreReport is Send for a FleetRestore.
func (s *Sink) SendRestoreReport(ctx context.Context, report RestoreReport) (retryAfter time.Duration, _ error) {
	body, err := report.escaped().encode(s.config.Type, time.Now())
	if err != nil {
		return 0, err
	}
	return s.post(ctx, body)
}

// SendFindings is Send for a PolicyCheck. It lists as many findings as the receiver takes, and counts the rest.
func (s *Sink) SendFindings(ctx context.Context, digest FindingDigest) (retryAfter time.Duration, _ error) {
	body, err := digest.escaped().encode(s.config.Type, time.Now())
	if err != nil {
		return 0, err
	}
	return s.post(ctx, body)
}

func (s *Sink) post(ctx context.Context, body []byte) (retryAfter time.Duration, _ error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := s.newRequest(ctx, body, time.Now())
	if err != nil {
		return 0, err
	}
	client := http.Client{
		Transport: &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			MaxResponseHeaderBytes: 64 << 10,
			// Go logs whatever a server sends on an idle connection, so none is kept.
			DisableKeepAlives: true,
		},
		// A redirect could lead to a host that is not allowed.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, connectionError(err)
	}
	_ = response.Body.Close()
	return checkResponse(response)
}

func (s *Sink) newRequest(ctx context.Context, body []byte, now time.Time) (*http.Request, error) {
	address := s.url
	if s.config.Type == Alertmanager {
		address = alertsURL(address)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the address is not a usable URL")
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"backflow"}}
	if s.config.Token != "" {
		request.Header.Set("Authorization", "Bearer "+s.config.Token)
	}
	if s.config.Type == Webhook {
		sign(request.Header, s.config.HMACKey, now, body)
	}
	return request, nil
}
