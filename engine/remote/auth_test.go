package remote

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// readable spells out a Basic header as user:password.
func readable(header string) string {
	if encoded, ok := strings.CutPrefix(header, "Basic "); ok {
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		return string(decoded)
	}
	return header
}

func TestAHostedServiceGetsATokenAsItDocuments(t *testing.T) {
	password, token := Credentials{Password: "t"}, Credentials{BearerToken: "t"}
	for _, c := range []struct {
		host        string
		credentials Credentials
		want        string
	}{
		{"github.com", password, "x-access-token:t"},
		{"GitHub.com:443", token, "x-access-token:t"},
		{"acme.ghe.com", token, "x-access-token:t"},
		{"t@github.com", Credentials{}, "x-access-token:t"},
		{"github.com", Credentials{Username: "me", Password: "t"}, "me:t"},
		{"github.com", Credentials{}, ""},
		{"gitlab.com", password, "oauth2:t"},
		{"gitlab.com", token, "oauth2:t"},
		{"gitlab.com", Credentials{Username: "deploy", BearerToken: "t"}, "deploy:t"},
		{"me@gitlab.com", password, "me:t"},
		{"bitbucket.org", password, "x-token-auth:t"},
		{"bitbucket.org", token, "x-token-auth:t"},
		{"bitbucket.org", Credentials{Password: "ATATT3"}, "x-bitbucket-api-token-auth:ATATT3"},
		{"notgithub.com", password, ":t"},
		{"dev.azure.com", token, "Bearer t"},
	} {
		u, err := ParseURL("https://" + c.host + "/a/b.git")
		check(t, err)
		if got := readable(newHTTPAuth(u.url, c.credentials).header()); got != c.want {
			t.Errorf("%s gets %q for %+v, want %q", c.host, got, c.credentials, c.want)
		}
	}
}

func TestASelfHostedServerGetsAnotherFormOnlyAfterA401(t *testing.T) {
	password, token := Credentials{Password: "t"}, Credentials{BearerToken: "t"}
	for name, c := range map[string]struct {
		realm, accepts string
		credentials    Credentials
		// want is what three checks send.
		want string
	}{
		"Bearer works":        {"GitLab", "Bearer t", token, "Bearer t, Bearer t, Bearer t"},
		"an empty name works": {"", ":t", password, ":t, :t, :t"},
		"GitHub": {"GitHub", "x-access-token:t", token,
			"Bearer t, x-access-token:t, x-access-token:t, x-access-token:t"},
		"GitLab":               {"GitLab", "oauth2:t", password, ":t, oauth2:t, oauth2:t, oauth2:t"},
		"Bitbucket":            {"Atlassian Bitbucket", "Bearer t", password, ":t, Bearer t, Bearer t, Bearer t"},
		"unknown":              {"git", "x-token-auth:t", token, "Bearer t, x-token-auth:t, x-token-auth:t, x-token-auth:t"},
		"revoked on GitLab":    {"GitLab", "", token, "Bearer t, oauth2:t, oauth2:t, oauth2:t"},
		"revoked on Bitbucket": {"Atlassian Bitbucket", "", token, "Bearer t, Bearer t, Bearer t"},
		"revoked elsewhere":    {"git", "", token, "Bearer t, x-token-auth:t, Bearer t, x-token-auth:t"},
		"a wrong password":     {"GitLab", "", Credentials{Username: "me", Password: "t"}, "me:t, me:t, me:t"},
	} {
		t.Run(name, func(t *testing.T) {
			var mu sync.Mutex
			var sent []string
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				got := readable(r.Header.Get("Authorization"))
				if sent = append(sent, got); got != c.accepts {
					w.Header().Set("WWW-Authenticate", `Basic realm="`+c.realm+`"`)
					w.WriteHeader(http.StatusUnauthorized)
				}
				w.Header().Set("Content-Type", "application/x-git-receive-pack-advertisement")
			}))
			defer server.Close()
			// The transport is asked alone, since a Remote would pause after a refusal.
			transport := connect(t, server.URL, c.credentials).transport
			for range 3 {
				s, err := transport.open(t.Context(), receivePack)
				if (err == nil) != (c.accepts != "") {
					t.Fatalf("got %v", err)
				} else if err == nil {
					check(t, s.Close())
				}
			}
			mu.Lock()
			defer mu.Unlock()
			if got := strings.Join(sent, ", "); got != c.want {
				t.Errorf("sent %s; want %s", got, c.want)
			}
		})
	}
}

func TestOnlyGitHubHasADefaultMinInterval(t *testing.T) {
	for address, want := range map[string]time.Duration{
		"https://github.com/a/b":             10 * time.Second,
		"git@github.com:a/b.git":             10 * time.Second,
		"ssh://git@ssh.github.com:443/a/b":   10 * time.Second,
		"https://gitlab.com/a/b":             0,
		"https://github.com.example.com/a/b": 0,
	} {
		u, err := ParseURL(address)
		check(t, err)
		if got := (&Remote{url: u}).DefaultMinInterval(); got != want {
			t.Errorf("%s has %s, want %s", address, got, want)
		}
	}
}
