// Package sink tells Slack, Alertmanager or a webhook of a DriftCheck's result.
//
// An address is a credential, so no error of this package quotes one, or anything that a server said.
package sink

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/internal/escape"
)

const (
	timeout = 15 * time.Second
	// longestWait keeps one wrong header from silencing a sink for good.
	longestWait = 24 * time.Hour
)

// The types of sink.
const (
	slack        = "slack"
	Alertmanager = "alertmanager"
	webhook      = "webhook"
)

// Message is what a sink is told. It is also a webhook's body.
type Message struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Target    string `json:"target"`
	// InSync is true where the drift has cleared.
	InSync  bool   `json:"inSync"`
	Summary string `json:"summary"`
	// Result is nil where an alert is kept alive while no check can finish.
	Result *fleetapi.DriftResult `json:"result"`
}

// escaped returns a copy in which no text from a cluster has a control or a direction character.
// A result that an earlier version stored in the status may still have them.
func (m Message) escaped() Message {
	m.Summary, m.Result = escape.Line(m.Summary), m.Result.DeepCopy()
	if m.Result == nil {
		return m
	}
	for i := range m.Result.Sample {
		d := &m.Result.Sample[i]
		d.Group, d.Kind = escape.Line(d.Group), escape.Line(d.Kind)
		d.Namespace, d.Name = escape.Line(d.Namespace), escape.Line(d.Name)
		for j, field := range d.Fields {
			d.Fields[j] = escape.Line(field)
		}
	}
	return m
}

// lines describes the sample, an object to a line.
func (m Message) lines() (lines []string) {
	if m.Result == nil {
		return nil
	}
	for _, d := range m.Result.Sample {
		line := fmt.Sprintf("%s: %s %s", d.State, d.Kind, strings.TrimPrefix(d.Namespace+"/"+d.Name, "/"))
		if len(d.Fields) > 0 {
			line += " (" + strings.Join(d.Fields, ", ") + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

// Config is a sink's type, and the content of its Secret.
type Config struct{ Type, Address, Token, HMACKey string }

// Sink is a receiver that may be reached.
type Sink struct {
	config Config
	url    *url.URL
}

// New checks a sink. It does not connect.
func New(c Config, allowed Hosts) (*Sink, error) {
	u, err := url.Parse(strings.TrimSpace(c.Address))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New("the Secret needs the key address, with an http or https URL")
	case !allowed.admit(u):
		return nil, errors.New("the address's host is not in the hub's --sink-allowed-hosts; ask its operator to add it")
	case c.Type == webhook && c.HMACKey == "":
		return nil, errors.New("the Secret needs the key hmacKey, with which requests are signed")
	case strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("the Secret's token must be printable ASCII, with no space")
	}
	return &Sink{c, u}, nil
}

// Send makes one attempt. With an error, it returns how long the receiver asked to be left alone.
func (s *Sink) Send(ctx context.Context, m Message) (retryAfter time.Duration, _ error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	m = m.escaped()
	address, now, payload := s.url, time.Now(), any(m)
	switch s.config.Type {
	case slack:
		payload = slackMessageOf(m)
	case Alertmanager:
		address, payload = alertsURL(address), []alert{alertOf(m, now)}
	}
	body, err := json.Marshal(payload)
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return 0, errors.New("the address is not a usable URL")
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"backflow"}}
	if s.config.Token != "" {
		request.Header.Set("Authorization", "Bearer "+s.config.Token)
	}
	if s.config.Type == webhook {
		sign(request.Header, s.config.HMACKey, now, body)
	}
	client := http.Client{
		// Go logs what a server sends on an idle connection, so none is kept.
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, errors.New(causeOf(err))
	}
	_ = response.Body.Close()
	switch code := response.StatusCode; code / 100 {
	case 2:
		return 0, nil
	case 3:
		return 0, fmt.Errorf("it answered %d, and redirects are not followed; put the final address in the Secret", code)
	default:
		return waitOf(response.Header.Get("Retry-After")), fmt.Errorf("it answered %d %s", code, http.StatusText(code))
	}
}

// causeOf has words of its own, since Go's quote the address.
func causeOf(err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case unresolved:
		return "its host name does not resolve"
	case untrusted:
		return "its TLS certificate is not trusted, or is for another name"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "it refused the connection"
	case errors.Is(err, context.DeadlineExceeded):
		return "it did not answer within " + timeout.String()
	case errors.Is(err, http.ErrSchemeMismatch):
		return "it speaks plain HTTP, and the address says https"
	}
	return "the connection failed"
}

// waitOf reads Retry-After, which is seconds or a date.
func waitOf(header string) (wait time.Duration) {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header); err == nil {
		wait = time.Until(at)
	}
	return min(max(wait, 0), longestWait)
}
