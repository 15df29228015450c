//go:build interop

package browsertest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/backflow-hub/backflow/internal/web"
	"github.com/backflow-hub/backflow/internal/web/reader"
	"github.com/backflow-hub/backflow/internal/web/signin"
)

// The forms must get past the security policy, and past the server's check of where a POST comes from.
func TestInteropSigningInWithATokenAndOut(t *testing.T) {
	gate := signin.New(signin.Options{
		Key: func(context.Context) ([]byte, error) { return make([]byte, signin.KeySize), nil },
		ReviewToken: func(_ context.Context, token string) (authenticationv1.TokenReviewStatus, error) {
			user := signin.User{Username: "alice"}
			return authenticationv1.TokenReviewStatus{Authenticated: token == "valid", User: user}, nil
		},
		Count: func(string, bool) {},
	})
	server := httptest.NewServer(web.NewHandler(web.Options{
		SignIn: gate.Handler(),
		Identify: func(r *http.Request) (reader.Reader, error) {
			user, err := gate.Identify(r)
			return reader.Reader{Name: user.Username}, err
		},
	}))
	t.Cleanup(server.Close)
	b := newTab(t, server.URL)

	b.open("/?kind=Role")
	b.leave(typeInto("#token", "expired"+kb.Enter))
	b.Expect(b.text(".notice")()).To(ContainSubstring("does not accept that token"))
	b.checkLook("sign-in")

	b.leave(typeInto("#token", "valid"+kb.Enter))
	b.Expect(b.parameter("kind")).To(Equal("Role"))
	b.Expect(b.text(".user")()).To(HavePrefix("alice"))

	b.leave(click(".user button"))
	b.Expect(b.text("h1")()).To(Equal("Signed out"))
	b.open("/")
	b.Expect(b.text("h1")()).To(Equal("Sign in"))
}
