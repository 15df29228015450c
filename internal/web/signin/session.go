package signin

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	"github.com/backflow-hub/backflow/internal/web/reader"
)

const (
	sessionCookie = "backflow-session"
	// maxSession ends a session whose token lasts longer.
	maxSession = 12 * time.Hour
)

// session is what a person's cookie holds.
type session struct {
	ID      string    `json:"id"`
	Expires time.Time `json:"expires"`
	// User is set after OIDC. Token is set otherwise, and is reviewed again and again, so that it can be revoked.
	User  User   `json:"user,omitzero"`
	Token string `json:"token,omitempty"`
}

// startSession gives the browser a session that ends at its Expires, if that is set and soon enough.
func (g *Gate) startSession(w http.ResponseWriter, r *http.Request, started session) error {
	now := g.now()
	started.ID = rand.Text()
	if latest := now.Add(maxSession); started.Expires.IsZero() || started.Expires.After(latest) {
		started.Expires = latest
	}
	return writeCookie(g.cookies, w, r, sessionCookie, started, started.Expires.Sub(now))
}

func (g *Gate) readSession(r *http.Request) (session, error) {
	current, found, err := readCookie[session](g.cookies, r, sessionCookie)
	if err != nil {
		g.options.Log.Error(err, "cannot read a session")
		return session{}, fmt.Errorf("%w: the hub cannot read the key of its sessions", reader.ErrUnavailable)
	}
	if _, ended := g.signedOut.Get(current.ID); !found || ended {
		return session{}, reader.ErrSignedOut
	}
	if !g.now().Before(current.Expires) {
		return session{}, fmt.Errorf("%w: your session has ended", reader.ErrSignedOut)
	}
	return current, nil
}

func (g *Gate) serveSignOut(w http.ResponseWriter, r *http.Request) {
	if current, err := g.readSession(r); err == nil {
		g.signedOut.Add(current.ID, true, maxSession)
	}
	g.cookies.remove(w, r, sessionCookie, 0)
	// The page for signing in would go straight to the issuer, which would sign the person in again.
	http.Redirect(w, r, signedOutPath, http.StatusSeeOther)
}
