package signin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/backflow-hub/backflow/internal/web/reader"
)

// site is a Gate in front of pages that say who reads them, and a browser.
type site struct {
	*WithT
	url     string
	gate    *Gate
	browser *http.Client
	log     *gbytes.Buffer
	// ahead is how far the Gate's clock is ahead.
	ahead atomic.Int64
	// owners has the user's name for each token that is valid.
	owners      sync.Map
	reviews     atomic.Int64
	reviewsFail atomic.Bool
}

func newSite(t *testing.T, issuer *OIDC) *site {
	s := &site{WithT: NewWithT(t), log: gbytes.NewBuffer()}
	routes := http.NewServeMux()
	server := httptest.NewTLSServer(routes)
	t.Cleanup(server.Close)
	s.url, s.browser = server.URL, server.Client()
	s.browser.Jar, _ = cookiejar.New(nil)
	key := []byte(strings.Repeat(rand.Text(), 2)[:KeySize])
	s.gate = New(Options{
		URL: s.url, Secure: true, OIDC: issuer, ReviewToken: s.review, Count: func(string, bool) {},
		Key: func(context.Context) ([]byte, error) { return key, nil },
		Log: funcr.New(func(_, line string) { _, _ = fmt.Fprintln(s.log, line) }, funcr.Options{}),
	})
	s.gate.now = func() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }
	routes.Handle(reader.AuthPrefix, s.gate.Handler())
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		user, err := s.gate.Identify(r)
		if err != nil {
			status, text := reader.Explain(err)
			http.Error(w, text, status)
			return
		}
		_, _ = fmt.Fprintf(w, "%s in %d groups at %s", user.Username, len(user.Groups), r.URL)
	})
	return s
}

func (s *site) review(_ context.Context, token string) (status authenticationv1.TokenReviewStatus, _ error) {
	s.reviews.Add(1)
	if s.reviewsFail.Load() {
		return status, errors.New("cannot review " + token)
	}
	owner, _ := s.owners.Load(token)
	status.User.Username, status.Authenticated = owner.(string)
	return status, nil
}

// send returns the status and the body as one text. The headers are pairs of a name and a value.
func (s *site) send(method, address string, form url.Values, headers ...string) string {
	if strings.HasPrefix(address, "/") {
		address = s.url + address
	}
	request, err := http.NewRequest(method, address, strings.NewReader(form.Encode()))
	s.Expect(err).NotTo(HaveOccurred())
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.browser.Do(request)
	s.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	s.Expect(err).NotTo(HaveOccurred())
	return fmt.Sprintf("%d %s", response.StatusCode, body)
}

func (s *site) get(address string, headers ...string) string {
	return s.send(http.MethodGet, address, nil, headers...)
}

func (s *site) paste(token string, headers ...string) string {
	return s.send(http.MethodPost, reader.SignInPath, url.Values{"token": {token}, "next": {"/fleet"}}, headers...)
}

func (s *site) cookies() []*http.Cookie {
	address, _ := url.Parse(s.url)
	return s.browser.Jar.Cookies(address)
}
