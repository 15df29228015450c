package web

import (
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

func TestEveryAnswerHasTheSecurityHeaders(t *testing.T) {
	g := NewWithT(t)
	s := newSite(view.Access{}, Options{SignIn: http.NotFoundHandler()})
	for _, address := range []string{"/", "/missing", "/part/changes", "/live?since=x", "/api/v1/changes", "/auth/x"} {
		header := s.get(address).header
		g.Expect(header.Get("Content-Security-Policy")).
			To(And(HavePrefix("default-src 'none'"), Not(ContainSubstring("unsafe"))), address)
		g.Expect(header.Get("X-Content-Type-Options")).To(Equal("nosniff"), address)
		g.Expect(header.Get("Cache-Control")).To(Equal("no-store"), address)
	}
}

func TestOnlySigningInTakesOtherMethodsThanGetAndHead(t *testing.T) {
	g := NewWithT(t)
	accept := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) })
	s := newSite(view.Access{}, Options{SignIn: accept})
	for _, address := range []string{"/", "/live", "/images", "/api/v1/changes"} {
		g.Expect(ask(s, httptest.NewRequest(http.MethodHead, address, nil)).status).To(Equal(http.StatusOK), address)
		for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodOptions} {
			refusal := ask(s, httptest.NewRequest(method, address, nil))
			g.Expect(refusal.status).To(Equal(http.StatusMethodNotAllowed), "%s %s", method, address)
			g.Expect(refusal.header.Get("Allow")).To(Equal("GET, HEAD"))
		}
	}
	g.Expect(ask(s, httptest.NewRequest(http.MethodPost, reader.SignOutPath, nil)).status).
		To(Equal(http.StatusAccepted))
}

func TestAssetsAreCompressedAndKeptAndNeedNoSignIn(t *testing.T) {
	g := NewWithT(t)
	s := newSite(view.Access{}, Options{})
	page := s.get("/")
	s.become(view.Access{}, reader.ErrSignedOut)

	for pattern, contentType := range map[string]string{
		`rel="stylesheet" href="([^"]+)"`: "text/css", `<script [^>]*src="([^"]+)"`: "text/javascript",
	} {
		request := httptest.NewRequest(http.MethodGet, page.find(t, pattern), nil)
		plain := ask(s, request)
		g.Expect(plain.header.Get("Content-Type")).To(HavePrefix(contentType))
		g.Expect(plain.header.Get("Cache-Control")).To(ContainSubstring("immutable"))

		request.Header.Set("Accept-Encoding", "gzip, zstd")
		unpacked, err := gzip.NewReader(strings.NewReader(ask(s, request).html))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(io.ReadAll(unpacked)).To(BeEquivalentTo(plain.html))
	}
	// Another version's file must not be kept under this address.
	stale := s.get("/assets/backflow-000000000000.css")
	g.Expect(stale.status).To(Equal(http.StatusNotFound))
	g.Expect(stale.header.Get("Cache-Control")).NotTo(ContainSubstring("immutable"))
}

func TestAReaderWhoIsSignedOutIsSentToSignIn(t *testing.T) {
	g := NewWithT(t)
	s := newSite(view.Access{}, Options{})
	s.become(view.Access{}, reader.ErrSignedOut)

	page := s.get("/object?kind=Role&name=a")
	g.Expect(page.status).To(Equal(http.StatusSeeOther))
	g.Expect(page.header.Get("Location")).To(Equal("/auth/sign-in?next=%2Fobject%3Fkind%3DRole%26name%3Da"))
	for _, address := range []string{"/live", "/part/changes", "/part/suggestions?field=name", "/api/v1/changes"} {
		g.Expect(s.get(address).status).To(Equal(http.StatusUnauthorized), address)
	}
}

func TestTheCauseOfAFailureGoesOnlyToTheLog(t *testing.T) {
	g := NewWithT(t)
	s := newSite(view.Access{}, Options{})
	s.become(view.Access{}, errors.New("cannot read the folder of another team"))

	for _, address := range []string{"/", "/live", "/part/histogram"} {
		s.logged.Store(nil)
		failed := s.get(address)
		g.Expect(failed.status).To(Equal(http.StatusInternalServerError))
		g.Expect(failed.html).NotTo(ContainSubstring("another team"))
		g.Expect(s.logged.Load()).To(HaveValue(ContainSubstring("another team")))
	}
	g.Expect(s.get("/?kind=Role").link(t, "Try again")).To(Equal("/?kind=Role"))
}
