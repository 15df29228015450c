package hosts

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/backflow-hub/backflow/internal/forge"
	"github.com/backflow-hub/backflow/internal/giterr"
	"github.com/backflow-hub/backflow/internal/hosthttp"
)

const (
	// requestTimeout bounds one request, with its redirects and its reply.
	requestTimeout = 45 * time.Second
	// maxReply leaves room for a page of requests with the longest bodies that GitHub takes.
	maxReply = 32 << 20
)

// exchange carries each request of go-scm to the host. It returns a reply only for a success. For a failure it
// returns an error of the right kind, because go-scm would drop the host's message, or log it.
type exchange struct {
	kind   forge.Kind
	login  authenticator
	client *http.Client
	pacer  *pacer
	// hasAnswered is true once a request has succeeded, which shows that the URL is right.
	hasAnswered atomic.Bool
}

func newExchange(kind forge.Kind, login authenticator, transport http.RoundTripper) *exchange {
	return &exchange{
		kind:   kind,
		login:  login,
		client: &http.Client{Transport: transport, CheckRedirect: checkRedirect},
		pacer:  newPacer(kind),
	}
}

// checkRedirect keeps the token from another port too. A redirect that is not followed becomes the reply.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if hosthttp.CheckRedirect(next, via) != nil || next.URL.Host != via[0].URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

type ownScope struct{}

// withOwnScope marks a request that needs a scope which the others do not. Azure DevOps answers 401 to a token that
// lacks a scope, and that must not pause the others.
func withOwnScope(ctx context.Context) context.Context {
	return context.WithValue(ctx, ownScope{}, true)
}

func (e *exchange) RoundTrip(request *http.Request) (*http.Response, error) {
	// The bodies that go-scm sends are buffers, which need no closing.
	if err := e.pacer.wait(request); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(request.Context(), requestTimeout)
	defer cancel()
	response, err := e.login.send(e.prepare(ctx, request), e.client)
	if noToken, ok := errors.AsType[noTokenError](err); ok {
		return nil, noToken.error
	}
	if err != nil {
		return nil, e.connectionError(withoutURL(err))
	}
	body, readErr := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	_ = response.Body.Close()

	now := time.Now()
	if failure, failed := e.failure(response, body, now); failed {
		if failure.Code == http.StatusUnauthorized && ctx.Value(ownScope{}) != nil {
			return nil, failure
		}
		return nil, e.pacer.observe(failure, now)
	}
	e.hasAnswered.Store(true)
	e.pacer.observeSuccess(response, now)
	switch {
	case readErr != nil:
		return nil, giterr.Temporary(fmt.Errorf("the API's reply broke off: %w", readErr))
	case len(body) > maxReply:
		return nil, giterr.Refusal(fmt.Sprintf("the API's reply is larger than %d MiB", maxReply>>20))
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

func (e *exchange) prepare(ctx context.Context, request *http.Request) *http.Request {
	request = request.Clone(ctx)
	// go-scm sets Opaque to keep %2F in a path. RawPath does that too, and Opaque breaks a request through a proxy.
	request.URL.Opaque = ""
	header := request.Header
	header.Set("User-Agent", "backflow")
	header.Set("Accept", "application/json")
	switch e.kind {
	case forge.GitHub:
		header.Set("Accept", "application/vnd.github+json")
	case forge.BitbucketServer:
		// Without this, a write may be taken for one that a web page has forged.
		header.Set("X-Atlassian-Token", "no-check")
	case forge.Azure:
		// This asks for a 401 instead of the sign-in page.
		header.Set("X-TFS-FedAuthRedirect", "Suppress")
	}
	return request
}

// connectionError is temporary, unless the host has never been reached. Then the URL or the CA may be wrong.
func (e *exchange) connectionError(err error) error {
	if giterr.IsRefusal(err) {
		// The transport has not sent the request.
		return err
	}
	operation, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	unreached := untrusted || errors.Is(err, http.ErrSchemeMismatch) || operation != nil && operation.Op == "dial"
	err = fmt.Errorf("no answer from the API: %w", err)
	if unreached && !e.hasAnswered.Load() {
		return err
	}
	return giterr.Temporary(err)
}
