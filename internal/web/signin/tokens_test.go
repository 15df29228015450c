package signin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/web/reader"
)

func TestABearerTokenIsReviewedAgainAndAgain(t *testing.T) {
	s := newSite(t, nil)
	s.owners.Store("hunter2", "alice")
	get := func(header string) string { return s.get("/", "Authorization", header) }
	s.Expect(get("Bearer hunter2")).To(HavePrefix("200 alice"))
	s.Expect(get("bearer  hunter2")).To(HavePrefix("200 alice"))
	for _, header := range []string{"", "Bearer", "Basic hunter2", "Bearer " + strings.Repeat("a", maxTokenBytes+1)} {
		s.Expect(get(header)).To(HavePrefix("401"))
	}
	s.Expect(s.reviews.Load()).To(BeEquivalentTo(1))

	s.ahead.Add(int64(reviewLasts))
	s.reviewsFail.Store(true)
	s.Expect(get("Bearer hunter2")).To(And(HavePrefix("503"), ContainSubstring("cannot ask Kubernetes")))
	s.Expect(s.log.Contents()).To(And(ContainSubstring("cannot review"), Not(ContainSubstring("hunter2"))))
	s.reviewsFail.Store(false)
	s.owners.Clear()
	s.Expect(get("Bearer hunter2")).To(HavePrefix("401"))
}

func TestManyWrongTokensReachNeitherTheAPIServerNorKnownUsers(t *testing.T) {
	s, now := newSite(t, nil), time.Now()
	s.owners.Store("hunter2", "alice")
	s.Expect(s.gate.tokens.identify(t.Context(), "hunter2", now)).To(HaveField("Username", "alice"))
	now = now.Add(reviewLasts)
	for i := range 10 * newTokenBurst {
		s.Expect(s.gate.tokens.identify(t.Context(), fmt.Sprint(i), now)).Error().To(HaveOccurred())
	}
	s.Expect(s.reviews.Load()).To(BeEquivalentTo(1 + newTokenBurst))
	s.Expect(s.gate.tokens.identify(t.Context(), "hunter2", now)).To(HaveField("Username", "alice"))
}

func TestAPastedTokenGivesASessionUntilItIsRevoked(t *testing.T) {
	s := newSite(t, nil)
	s.owners.Store("hunter2", "alice")
	s.Expect(s.get(reader.SignInPath + "?next=/%3Fq%3D%22><b>")).
		To(And(ContainSubstring(`name="token"`), Not(ContainSubstring("<b>"))))
	s.Expect(s.paste("hunter3")).
		To(And(HavePrefix("401"), ContainSubstring("does not accept"), Not(ContainSubstring("hunter"))))
	s.Expect(s.paste("hunter2", "Sec-Fetch-Site", "cross-site")).To(HavePrefix("403"))
	s.Expect(s.paste(" hunter2\r\n")).To(Equal("200 alice in 0 groups at /fleet"))
	s.Expect(s.get("/", "Authorization", "Bearer wrong")).To(HavePrefix("401"), "a wrong token is not passed over")

	s.owners.Clear()
	s.ahead.Add(int64(reviewLasts))
	s.Expect(s.get("/")).To(HavePrefix("401"))
}

func TestASessionEnds(t *testing.T) {
	s := newSite(t, nil)
	s.owners.Store("hunter2", "alice")
	s.paste("hunter2")
	cookie := s.cookies()[0]
	identify := func(value string) error {
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		request.Header.Set("Cookie", cookie.Name+"="+value)
		_, err := s.gate.Identify(request)
		return err
	}
	s.Expect(identify(cookie.Value)).To(Succeed())
	for _, damaged := range []string{"AAAA" + cookie.Value[4:], cookie.Value[:8], "not*base64"} {
		s.Expect(identify(damaged)).To(MatchError(reader.ErrSignedOut))
	}

	s.ahead.Store(int64(maxSession))
	s.Expect(identify(cookie.Value)).To(MatchError(ContainSubstring("session has ended")))
	s.ahead.Store(0)
	s.Expect(s.send(http.MethodPost, reader.SignOutPath, nil, "Sec-Fetch-Site", "cross-site")).To(HavePrefix("403"))
	s.Expect(s.send(http.MethodPost, reader.SignOutPath, nil)).To(ContainSubstring("You have signed out"))
	s.Expect(s.cookies()).To(BeEmpty())
	s.Expect(identify(cookie.Value)).To(MatchError(reader.ErrSignedOut), "an open stream still has the cookie")
}

func TestOnlyThisSitesPagesAreReturnedTo(t *testing.T) {
	g := NewWithT(t)
	for _, next := range []string{"/", "/object?name=a%2Fb&q=x+y", "/?q=https://example.com", `/?q=a\b`} {
		g.Expect(localAddress(next)).To(Equal(next))
	}
	for _, next := range []string{
		"", "fleet", "https://example.com", "//example.com", `/\example.com`, "/\t/example.com", "javascript:alert(1)",
		"/a\r\nSet-Cookie: a=b", "/auth/sign-in", "/a/../auth/callback", "/%zz",
		"/" + strings.Repeat("a", maxNextBytes),
	} {
		g.Expect(localAddress(next)).To(Equal("/"), next)
	}
}
