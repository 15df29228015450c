// Package signin tells who sent a request to the hub's page, in the terms of Kubernetes.
//
// A program sends a Kubernetes token, which the API server reviews. A person signs in with OIDC, or pastes such a
// token, and then has a cookie. The cookie holds the whole session, sealed with a key that the replicas share, so the
// hub stores nothing. No token or cookie is ever logged, or put in an error.
package signin

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	utilcache "k8s.io/apimachinery/pkg/util/cache"

	"github.com/backflow-hub/backflow/internal/web/reader"
)

// User is a user as the API server knows them.
type User = authenticationv1.UserInfo

// Options configure a Gate.
type Options struct {
	// URL is where people reach the page, with no slash at its end. Only OIDC needs it.
	URL string
	// Secure is true if people reach the page over HTTPS. Browsers then send the cookies over nothing else.
	Secure bool
	// OIDC is nil if people can sign in only with a token.
	OIDC *OIDC
	// Key returns the KeySize bytes that seal the cookies. A new key ends all sessions.
	Key func(context.Context) ([]byte, error)
	// ReviewToken asks the API server whose token it is.
	ReviewToken func(ctx context.Context, token string) (authenticationv1.TokenReviewStatus, error)
	// Count is told of each attempt to sign in. The method is oidc or token.
	Count func(method string, succeeded bool)
	Log   logr.Logger
}

// Gate signs people in and out, and identifies requests. It is safe for concurrent use.
type Gate struct {
	options Options
	now     func() time.Time
	cookies cookies
	tokens  *tokenReviews
	// issuer is nil without OIDC.
	issuer *issuer
	// signedOut has the IDs of the sessions that were ended at this replica. That also ends their live streams.
	signedOut *utilcache.LRUExpireCache
}

// maxSignedOut bounds the memory for sessions that have ended.
const maxSignedOut = 10_000

// New returns a Gate. It sends no request, so an issuer that is down does not keep the hub from starting.
func New(options Options) *Gate {
	gate := &Gate{
		options:   options,
		now:       time.Now,
		cookies:   cookies{key: options.Key, secure: options.Secure},
		tokens:    newTokenReviews(options.ReviewToken, options.Log),
		signedOut: utilcache.NewLRUExpireCache(maxSignedOut),
	}
	if options.OIDC != nil {
		gate.issuer = newIssuer(*options.OIDC, options.URL+CallbackPath)
		// A session has the names that its claims gave, which other settings might not give.
		gate.cookies.settings = fmt.Sprintf("%q %q %q",
			options.OIDC.IssuerURL, options.OIDC.ClientID, options.OIDC.Claims)
	}
	return gate
}

// Identify returns the user of a request. The error wraps reader.ErrSignedOut or reader.ErrUnavailable.
func (g *Gate) Identify(r *http.Request) (User, error) {
	// Another scheme may be meant for a proxy in front of the hub.
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return g.tokens.identify(r.Context(), strings.TrimSpace(token), g.now())
	}
	current, err := g.readSession(r)
	switch {
	case err != nil:
		return User{}, err
	case current.Token != "":
		return g.tokens.identify(r.Context(), current.Token, g.now())
	}
	return current.User, nil
}

// Handler serves the paths under reader.AuthPrefix.
func (g *Gate) Handler() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+reader.SignInPath, g.serveSignIn)
	routes.HandleFunc("POST "+reader.SignInPath, g.servePastedToken)
	routes.HandleFunc("GET "+tokenFormPath, g.serveTokenForm)
	routes.HandleFunc("POST "+reader.SignOutPath, g.serveSignOut)
	routes.HandleFunc("GET "+signedOutPath, serveSignedOut)
	if g.issuer != nil {
		routes.HandleFunc("GET "+CallbackPath, g.serveCallback)
	}
	// Another site must not sign a person out, nor in as someone else.
	return http.NewCrossOriginProtection().Handler(routes)
}
