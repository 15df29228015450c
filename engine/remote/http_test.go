package remote

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestHTTPCredentials(t *testing.T) {
	f := newFixture(t)
	password := f.server.Password
	check(t, connect(t, f.repo.URL, Credentials{Password: password}).Check(t.Context()))
	check(t, connect(t, f.repo.URL+"/", Credentials{BearerToken: password}).Check(t.Context()))
	check(t, connect(t, strings.Replace(f.repo.URL, "//", "//user:"+password+"@", 1), Credentials{}).Check(t.Context()))

	for text, r := range map[string]*Remote{
		"wrong credentials": connect(t, f.repo.URL, Credentials{Password: "mistyped"}),
		"check the URL":     connect(t, f.server.URL+"/absent.git", Credentials{Password: password}),
	} {
		err := r.Check(t.Context())
		if wantError(t, err, text); !errors.As(err, new(Refusal)) {
			t.Errorf("%v is no Refusal", err)
		}
	}
}

func TestErrorsHoldNoCredential(t *testing.T) {
	const secret = "hunter2-hunter2"
	for name, handler := range map[string]http.HandlerFunc{
		"an echo": func(w http.ResponseWriter, r *http.Request) {
			user, password, _ := r.BasicAuth()
			http.Error(w, fmt.Sprint(r.Header.Get("Authorization"), " ", user, " ", password), http.StatusUnauthorized)
		},
		"a hang-up":    func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"a login page": func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<html>Sign in") },
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(handler)
			defer server.Close()
			for sent, r := range map[string]*Remote{
				"user:" + secret: connect(t, server.URL, Credentials{Username: "user", Password: secret}),
				secret:           connect(t, server.URL, Credentials{BearerToken: secret}),
				"url:" + secret:  connect(t, strings.Replace(server.URL, "//", "//url:"+secret+"@", 1), Credentials{}),
				// GitHub takes a token as the user name.
				secret + ":": connect(t, strings.Replace(server.URL, "//", "//"+secret+"@", 1), Credentials{}),
			} {
				err := r.Check(t.Context())
				if err == nil || strings.Contains(err.Error(), secret) || strings.Contains(err.Error(), base64.StdEncoding.EncodeToString([]byte(sent))) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}

func TestARenamedRepositoryIsFollowed(t *testing.T) {
	f := newFixture(t)
	old, err := f.server.NewRepo("old")
	check(t, err)
	old.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, strings.Replace(r.URL.RequestURI(), "old.git", "repo.git", 1), http.StatusMovedPermanently)
	})
	f.remote = connect(t, old.URL, Credentials{Password: f.server.Password})
	f.push(Head{}, files{"a": "1"})
	f.fetch(Commit{})
}
