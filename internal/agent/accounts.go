package agent

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/oauth2"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
)

// tokenLifetime is the least that an API server may set as its limit. A token is replaced after half of it.
const tokenLifetime = time.Hour

// account is a ServiceAccount in the agent's namespace. The agent asks for its tokens with its own credential, and
// keeps them only in memory, so that no account that reads Secrets can find one.
type account struct {
	cluster         kubernetes.Interface
	namespace, name string
	// create makes the account if it is missing. It may be nil.
	create func(context.Context) error
}

// accountError says that the agent may not use an account, or that the account does not exist.
type accountError struct{ message string }

func (e *accountError) Error() string { return e.message }

// Token implements oauth2.TokenSource.
func (a *account) Token() (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(context.Background(), secretTimeout)
	defer cancel()
	token, err := a.requestToken(ctx)
	if apierrors.IsNotFound(err) && a.create != nil {
		if err = a.create(ctx); err == nil {
			token, err = a.requestToken(ctx)
		}
	}
	switch {
	case apierrors.IsNotFound(err) || apierrors.IsForbidden(err):
		return nil, &accountError{fmt.Sprintf("there is no token for the ServiceAccount %s/%s (%v); it must exist, "+
			"and the agent must be allowed to create its tokens, as the agent's chart arranges with allowRestore=true",
			a.namespace, a.name, err)}
	case err != nil:
		return nil, fmt.Errorf("asking for a token of the ServiceAccount %s/%s: %w", a.namespace, a.name, err)
	}
	return &oauth2.Token{AccessToken: token, Expiry: time.Now().Add(tokenLifetime / 2)}, nil
}

func (a *account) requestToken(ctx context.Context) (string, error) {
	wanted := &authenticationv1.TokenRequest{}
	wanted.Spec.ExpirationSeconds = new(int64(tokenLifetime.Seconds()))
	accounts := a.cluster.CoreV1().ServiceAccounts(a.namespace)
	reply, err := accounts.CreateToken(ctx, a.name, wanted, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return reply.Status.Token, nil
}

// newTransport returns a transport that signs in as the account. It has no part of the agent's own credential,
// because an API server prefers a client certificate to a token.
func (a *account) newTransport(config *rest.Config) (http.RoundTripper, error) {
	anonymous, err := newTransport(rest.AnonymousClientConfig(config))
	if err != nil {
		return nil, err
	}
	return transport.ResettableTokenSourceWrapTransport(transport.NewCachedTokenSource(a))(anonymous), nil
}
