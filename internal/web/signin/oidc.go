package signin

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/backflow-hub/backflow/internal/web/reader"
)

// CallbackPath is where the issuer sends a browser back to.
const CallbackPath = reader.AuthPrefix + "callback"

const (
	// Each attempt has a cookie that is named after its state, so that several tabs can sign in at once.
	attemptCookie = "backflow-attempt-"
	attemptLasts  = 15 * time.Minute
	// maxAttempts keeps a browser's headers small enough for a proxy.
	maxAttempts = 5
)

// attempt is what a browser keeps while it is at the issuer.
type attempt struct {
	Nonce    string    `json:"nonce"`
	Verifier string    `json:"verifier"`
	Next     string    `json:"next"`
	Expires  time.Time `json:"expires"`
}

// startOIDC sends the browser to the issuer.
func (g *Gate) startOIDC(w http.ResponseWriter, r *http.Request, next string) {
	state := rand.Text()
	started := attempt{
		Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Next: next, Expires: g.now().Add(attemptLasts),
	}
	address, err := g.issuer.authorizeURL(r.Context(), state, started, g.now())
	if err != nil {
		g.failOIDC(w, http.StatusServiceUnavailable, next, "The hub cannot reach the sign-in service. "+seeLog, err)
		return
	}
	g.dropOldAttempts(w, r)
	if err := writeCookie(g.cookies, w, r, attemptCookie+state, started, attemptLasts); err != nil {
		g.failOIDC(w, http.StatusServiceUnavailable, next, "The hub cannot start a session. "+seeLog, err)
		return
	}
	// The request may come from a form of filters, and the page's policy lets no form be redirected to another site.
	if r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		w.Header().Set("Refresh", "0; url="+address)
		writePage(w, http.StatusOK, "Sign in", signInPage{Continue: address})
		return
	}
	http.Redirect(w, r, address, http.StatusFound)
}

// dropOldAttempts makes room for one more. A browser sends its oldest cookies first.
func (g *Gate) dropOldAttempts(w http.ResponseWriter, r *http.Request) {
	var names []string
	for _, cookie := range r.Cookies() {
		if strings.HasPrefix(cookie.Name, g.cookies.prefix()+attemptCookie) {
			names = append(names, cookie.Name)
		}
	}
	for _, name := range names[:max(len(names)+1-maxAttempts, 0)] {
		g.cookies.set(w, name, "", -1)
	}
}

func (g *Gate) serveCallback(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	name := attemptCookie + query.Get("state")
	started, found, err := readCookie[attempt](g.cookies, r, name)
	if !found || !g.now().Before(started.Expires) {
		g.failOIDC(w, http.StatusBadRequest, "/",
			"This sign-in took too long, or did not start in this browser. The page needs cookies.", err)
		return
	}
	g.cookies.remove(w, r, name, 0)
	if code := query.Get("error"); code != "" {
		problem := fmt.Sprintf("The sign-in service refused: %.100s. %.300s", code, query.Get("error_description"))
		g.failOIDC(w, http.StatusForbidden, started.Next, problem, nil)
		return
	}
	claims, expires, err := g.issuer.redeem(r.Context(), query.Get("code"), started, g.now())
	if err != nil {
		g.failOIDC(w, http.StatusBadGateway, started.Next, "The hub could not confirm the sign-in. "+seeLog, err)
		return
	}
	g.finishOIDC(w, r, claims, expires, started.Next)
}

// finishOIDC starts a session that ends with the ID token, as the user's access to the API server would.
func (g *Gate) finishOIDC(w http.ResponseWriter, r *http.Request, claims tokenClaims, expires time.Time, next string) {
	options := g.issuer.options
	user, err := options.Claims.userOf(options.IssuerURL, claims)
	if err != nil {
		g.failOIDC(w, http.StatusForbidden, next, "You cannot sign in, because "+err.Error()+".", err)
		return
	}
	if options.Claims.hasGroupsElsewhere(claims) {
		g.options.Log.Info("the issuer left a user's groups out of the ID token, so no binding of a group applies",
			"user", user.Username)
	}
	err = g.startSession(w, r, session{User: user, Expires: expires})
	switch {
	case errors.Is(err, errTooLarge):
		problem := fmt.Sprintf("Your %d groups do not fit in a browser's cookies. "+
			"Ask for the sign-in service to send only the groups that Kubernetes uses.", len(user.Groups))
		g.failOIDC(w, http.StatusForbidden, next, problem, err)
	case err != nil:
		g.failOIDC(w, http.StatusServiceUnavailable, next, "The hub cannot start a session. "+seeLog, err)
	default:
		g.options.Count("oidc", true)
		http.Redirect(w, r, next, http.StatusSeeOther)
	}
}

// failOIDC also offers the form for a token, since an incident may have taken the issuer down. The cause may be nil.
func (g *Gate) failOIDC(w http.ResponseWriter, status int, next, problem string, cause error) {
	g.options.Count("oidc", false)
	if cause != nil {
		g.options.Log.Error(cause, "a sign-in with OIDC failed", "issuer", g.issuer.options.IssuerURL)
	}
	writePage(w, status, "Sign in", g.formPage(next, problem))
}
