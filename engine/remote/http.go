package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

type httpTransport struct {
	client *http.Client
	url    url.URL
	auth   *httpAuth
}

func newHTTP(u URL, c Credentials) *httpTransport {
	t := &httpTransport{url: u.url, auth: newHTTPAuth(u.url, c), client: &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         dial,
			TLSClientConfig:     c.TLS,
			TLSHandshakeTimeout: dialTimeout,
			// Less than idleTimeout, so that a connection is never reused as it expires.
			IdleConnTimeout: idleTimeout / 2,
		},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			first := via[0]
			downgraded := first.URL.Scheme == "https" && next.URL.Scheme != "https"
			if len(via) > 5 || first.Method != http.MethodGet || next.URL.Hostname() != first.URL.Hostname() || downgraded {
				return errors.New("the remote redirects elsewhere; check the credentials, or use the URL that it redirects to")
			}
			return nil
		},
	}}
	// Errors quote the URL, so credentials must not stay in it.
	t.url.User = nil
	return t
}

type httpSession struct {
	io.ReadCloser
	post func(request [][]byte) (*http.Response, error)
}

func (t *httpTransport) open(ctx context.Context, service string) (session, error) {
	refs := t.url.JoinPath("info/refs")
	refs.RawQuery = "service=" + service
	response, err := t.do(ctx, http.MethodGet, refs.String(), service, nil)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "application/x-"+service+"-advertisement") {
		_ = response.Body.Close()
		return nil, errors.New("the server does not answer as a Git server; check the URL and the credentials")
	}
	if service == receivePack {
		t.auth.accepted()
	}
	// A redirect of the first request moves the whole repository.
	base, _, _ := strings.Cut(response.Request.URL.String(), "/info/refs?")
	return &httpSession{response.Body, func(request [][]byte) (*http.Response, error) {
		return t.do(ctx, http.MethodPost, base+"/"+service, service, request)
	}}, nil
}

func (s *httpSession) send(request ...[]byte) error {
	_ = s.Close()
	response, err := s.post(request) //nolint:bodyclose // The session's Close does.
	if err == nil {
		s.ReadCloser = response.Body
	}
	return err
}

// do returns a response whose status is 200, or an error.
func (t *httpTransport) do(ctx context.Context, method, address, service string, body [][]byte) (*http.Response, error) {
	for retried := false; ; retried = true {
		request, err := newRequest(ctx, method, address, service, body)
		if err != nil {
			return nil, err
		}
		authorization := t.auth.header()
		if authorization != "" {
			request.Header.Set("Authorization", authorization)
		}
		response, err := t.client.Do(request)
		if err != nil || response.StatusCode == http.StatusOK {
			return response, err
		}
		failure := t.explain(response, authorization)
		_ = response.Body.Close()
		if failure.code != http.StatusUnauthorized || !failure.retryAt.IsZero() {
			return nil, failure
		}
		challenge := strings.Join(response.Header.Values("WWW-Authenticate"), ", ")
		if again := t.auth.refused(authorization, challenge); !again || retried {
			return nil, failure
		}
	}
}

func newRequest(ctx context.Context, method, address, service string, body [][]byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	// Some hosts speak Git only to an agent that starts like this.
	request.Header.Set("User-Agent", "git/2.0 (backflow)")
	if body != nil {
		// With GetBody, a request is sent again if its idle connection had just been closed.
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(new(net.Buffers(slices.Clone(body)))), nil }
		request.Body, _ = request.GetBody()
		for _, part := range body {
			request.ContentLength += int64(len(part))
		}
		request.Header.Set("Content-Type", "application/x-"+service+"-request")
		request.Header.Set("Accept", "application/x-"+service+"-result")
	}
	return request, nil
}

func (t *httpTransport) explain(response *http.Response, authorization string) statusError {
	var said words
	if !strings.Contains(response.Header.Get("Content-Type"), "html") {
		_, _ = io.Copy(&said, io.LimitReader(response.Body, maxWords))
	}
	message := strings.TrimSuffix(fmt.Sprintf("the remote answered %s: %s", response.Status, &said), ": ")
	return newStatusError(response.StatusCode, response.Header, t.auth.redact(message, authorization), time.Now())
}
