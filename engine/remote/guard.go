package remote

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/remote/internal/transport"
	"github.com/backflow-hub/backflow/internal/hosthttp"
)

// Guard can keep a Remote from its host at any time. A request whose guard returns an error is not sent, and fails
// with that error. The methods may be called concurrently.
type Guard interface {
	// Allow is called before each connection, and again before a fetch or a push is sent over it.
	Allow(ctx context.Context) error
	// AllowRedirect is called before each HTTP request for another repository than the Remote's own. It is also
	// called for a repository on another host, although no such redirect is followed, so that the error can be its own.
	AllowRedirect(ctx context.Context, to URL) error
}

// NewGuarded is New for a repository whose every request a guard must allow.
func NewGuarded(u URL, c Credentials, guard Guard) (*Remote, error) {
	var (
		guarded *Remote
		err     error
	)
	if u.IsSSH() {
		guarded, err = New(u, c)
	} else {
		guarded = NewHTTP(u, c, redirectGuard{own: u, guard: guard, next: hosthttp.NewRoundTripper(c.TLS)})
	}
	guarded.transport = guardedTransport{guard: guard, next: guarded.transport}
	return guarded, err
}

type guardedTransport struct {
	guard Guard
	next  transport.Transport
}

func (t guardedTransport) Open(ctx context.Context, service transport.Service) (transport.Session, error) {
	if err := t.guard.Allow(ctx); err != nil {
		return nil, err
	}
	opened, err := t.next.Open(ctx, service)
	if err != nil {
		return nil, err
	}
	return guardedSession{Session: opened, allow: func() error { return t.guard.Allow(ctx) }}, nil
}

type guardedSession struct {
	transport.Session
	allow func() error
}

func (s guardedSession) Send(request ...[]byte) error {
	if err := s.allow(); err != nil {
		return err
	}
	return s.Session.Send(request...)
}

// redirectGuard looks at each request, because the one after a redirect goes straight to the new address.
type redirectGuard struct {
	own   URL
	guard Guard
	next  http.RoundTripper
}

func (g redirectGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	requested, own := repositoryOf(*request.URL), g.own.Address()
	if requested.String() != own.String() {
		if err := g.guard.AllowRedirect(request.Context(), URL{url: requested}); err != nil {
			if request.Body != nil {
				_ = request.Body.Close()
			}
			return nil, err
		}
	}
	response, err := g.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if moved, isMoved := movedToAnotherHost(response); isMoved {
		if err := g.guard.AllowRedirect(request.Context(), moved); err != nil {
			_ = response.Body.Close()
			return nil, err
		}
	}
	return response, nil
}

// movedToAnotherHost returns the repository on another host that a response redirects to. A sign-in page is none.
func movedToAnotherHost(response *http.Response) (_ URL, found bool) {
	location, err := response.Location()
	if err != nil || response.StatusCode/100 != 3 || location.Hostname() == response.Request.URL.Hostname() {
		return URL{}, false
	}
	repository := repositoryOf(*location)
	return URL{url: repository}, repository.Path != location.Path
}

// repositoryOf takes off what Git's protocol adds to a repository's URL. Anything else stays, for the guard to see.
func repositoryOf(request url.URL) url.URL {
	request.User = nil
	endings := []string{"/" + string(transport.UploadPack), "/" + string(transport.ReceivePack)}
	listsRefs := []string{"service=" + string(transport.UploadPack), "service=" + string(transport.ReceivePack)}
	if slices.Contains(listsRefs, request.RawQuery) {
		request.RawQuery, endings = "", []string{"/info/refs"}
	}
	for _, ending := range endings {
		if path, found := strings.CutSuffix(request.Path, ending); found {
			request.Path, request.RawPath = path, strings.TrimSuffix(request.RawPath, ending)
			break
		}
	}
	return request
}
