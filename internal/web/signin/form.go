package signin

import (
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"
	"unicode"

	"github.com/backflow-hub/backflow/internal/web/reader"
)

const (
	// tokenFormPath has the form also on a hub with OIDC, for those whom the issuer does not let in.
	tokenFormPath = reader.AuthPrefix + "token"

	maxFormBytes = 64 << 10
	maxNextBytes = 4 << 10
)

func (g *Gate) serveSignIn(w http.ResponseWriter, r *http.Request) {
	if g.issuer == nil {
		g.serveTokenForm(w, r)
		return
	}
	g.startOIDC(w, r, localAddress(r.URL.Query().Get("next")))
}

func (g *Gate) serveTokenForm(w http.ResponseWriter, r *http.Request) {
	writePage(w, http.StatusOK, "Sign in", g.formPage(localAddress(r.URL.Query().Get("next")), ""))
}

func (g *Gate) servePastedToken(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	next := localAddress(r.PostFormValue("next"))
	status, problem := g.signInWithToken(w, r, strings.TrimSpace(r.PostFormValue("token")))
	g.options.Count("token", problem == "")
	if problem != "" {
		writePage(w, status, "Sign in", g.formPage(next, problem))
		return
	}
	http.Redirect(w, r, next, http.StatusSeeOther) //nolint:gosec // localAddress allows only a path of this site.
}

// signInWithToken starts a session, or returns what to tell the person.
func (g *Gate) signInWithToken(w http.ResponseWriter, r *http.Request, token string) (status int, problem string) {
	_, err := g.tokens.identify(r.Context(), token, g.now())
	switch {
	case errors.Is(err, reader.ErrSignedOut):
		return http.StatusUnauthorized, "The hub's cluster does not accept that token. It may have expired."
	case err != nil:
		return http.StatusServiceUnavailable, "The hub cannot check the token now. Try again in a moment."
	}
	if err := g.startSession(w, r, session{Token: token}); err != nil {
		g.options.Log.Error(err, "cannot start a session")
		return http.StatusServiceUnavailable, "The hub cannot start a session. " + seeLog
	}
	return http.StatusOK, ""
}

// localAddress returns next if it is one of this site's pages, and else the first page.
func localAddress(next string) string {
	// A browser reads a backslash as a slash, and skips tabs and line ends.
	beforeQuery, _, _ := strings.Cut(next, "?")
	isPlain := !strings.ContainsFunc(next, unicode.IsControl) && !strings.Contains(beforeQuery, `\`)
	if !isPlain || len(next) > maxNextBytes || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") {
		return "/"
	}
	parsed, err := url.Parse(next)
	if err != nil || strings.HasPrefix(path.Clean(parsed.Path)+"/", reader.AuthPrefix) {
		return "/"
	}
	return next
}
