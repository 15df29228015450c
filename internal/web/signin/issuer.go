package signin

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"github.com/backflow-hub/backflow/internal/hosthttp"
)

const (
	issuerTimeout = 10 * time.Second
	// discoveryLasts is how long the issuer counts as up. A browser that is sent to one that is down cannot be offered
	// the form for a token.
	discoveryLasts = 10 * time.Second
)

// OIDC says how people sign in with an issuer.
type OIDC struct {
	IssuerURL string
	ClientID  string
	// ClientSecret is empty for a public client.
	ClientSecret string
	// CAs is nil for those of the system.
	CAs *x509.CertPool
	// Scopes are asked for besides openid. If there are none, they follow from what the issuer offers.
	Scopes []string
	Claims Claims
}

// issuer is the hub's client of an OIDC issuer.
type issuer struct {
	options     OIDC
	redirectURL string
	client      *http.Client
	// discovered is nil until the issuer has answered.
	discovered  atomic.Pointer[discovered]
	discovering singleflight.Group
}

type discovered struct {
	config   *oauth2.Config
	verifier *oidc.IDTokenVerifier
	asked    time.Time
}

func newIssuer(options OIDC, redirectURL string) *issuer {
	return &issuer{options: options, redirectURL: redirectURL, client: &http.Client{
		Transport:     hosthttp.NewRoundTripper(&tls.Config{RootCAs: options.CAs, MinVersion: tls.VersionTLS12}),
		CheckRedirect: hosthttp.CheckRedirect,
		Timeout:       issuerTimeout,
	}}
}

// discover reads the issuer's addresses, unless they were read less than maxAge ago.
func (i *issuer) discover(ctx context.Context, now time.Time, maxAge time.Duration) (*discovered, error) {
	if known := i.discovered.Load(); known != nil && now.Sub(known.asked) < maxAge {
		return known, nil
	}
	_, err, _ := i.discovering.Do("", func() (any, error) {
		// The provider keeps this context, to fetch the issuer's keys with.
		provider, err := oidc.NewProvider(oidc.ClientContext(context.WithoutCancel(ctx), i.client), i.options.IssuerURL)
		if err == nil {
			err = i.keep(provider, now)
		}
		return nil, err
	})
	return i.discovered.Load(), err
}

func (i *issuer) keep(provider *oidc.Provider, asked time.Time) error {
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err := provider.Claims(&offered); err != nil {
		return err
	}
	i.discovered.Store(&discovered{
		asked:    asked,
		verifier: provider.Verifier(&oidc.Config{ClientID: i.options.ClientID}),
		config: &oauth2.Config{
			ClientID:     i.options.ClientID,
			ClientSecret: i.options.ClientSecret,
			Endpoint:     provider.Endpoint(),
			RedirectURL:  i.redirectURL,
			Scopes:       i.options.scopes(offered.Scopes),
		},
	})
	return nil
}

// scopes asks for groups only where that is offered. Dex needs that scope, and Google and Entra ID refuse it.
func (o OIDC) scopes(offered []string) []string {
	wanted := slices.Clone(o.Scopes)
	if len(wanted) == 0 {
		wanted = []string{"email", "profile"}
		if o.Claims.Groups != "" && slices.Contains(offered, "groups") {
			wanted = append(wanted, "groups")
		}
	}
	wanted = slices.DeleteFunc(wanted, func(scope string) bool { return scope == oidc.ScopeOpenID })
	return append([]string{oidc.ScopeOpenID}, wanted...)
}

// authorizeURL returns where the browser goes to sign in.
func (i *issuer) authorizeURL(ctx context.Context, state string, started attempt, now time.Time) (string, error) {
	known, err := i.discover(ctx, now, discoveryLasts)
	if err != nil {
		return "", err
	}
	return known.config.AuthCodeURL(state, oidc.Nonce(started.Nonce), oauth2.S256ChallengeOption(started.Verifier)), nil
}

// redeem trades the code that the browser brought back for an ID token, and checks that.
func (i *issuer) redeem(
	ctx context.Context, code string, started attempt, now time.Time,
) (_ tokenClaims, expires time.Time, _ error) {
	known, err := i.discover(ctx, now, attemptLasts)
	if err != nil {
		return nil, expires, err
	}
	ctx = oidc.ClientContext(ctx, i.client)
	tokens, err := known.config.Exchange(ctx, code, oauth2.VerifierOption(started.Verifier))
	if refusal, isRefusal := errors.AsType[*oauth2.RetrieveError](err); isRefusal {
		// The rest of the answer may quote the code or the client's secret.
		return nil, expires, fmt.Errorf("the issuer answered %s, with the error %.50q",
			refusal.Response.Status, refusal.ErrorCode)
	}
	if err != nil {
		return nil, expires, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	if raw == "" {
		return nil, expires, errors.New("the issuer sent no ID token")
	}
	token, err := known.verifier.Verify(ctx, raw)
	if err != nil {
		return nil, expires, err
	}
	if subtle.ConstantTimeCompare([]byte(token.Nonce), []byte(started.Nonce)) != 1 {
		return nil, expires, errors.New("the ID token has the nonce of another sign-in")
	}
	var claims tokenClaims
	err = token.Claims(&claims)
	return claims, token.Expiry, err
}
