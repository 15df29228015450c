package signin

import (
	"crypto/rand"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/web/reader"
)

const signInForImages = reader.SignInPath + "?next=%2Fimages%3Fq%3Dapi"

func newOIDCSite(t *testing.T) (*site, *mockoidc.MockOIDC) {
	g := NewWithT(t)
	issuer, err := mockoidc.NewServer(nil)
	g.Expect(err).NotTo(HaveOccurred())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(issuer.Start(listener, nil)).To(Succeed())
	t.Cleanup(func() { _ = issuer.Server.Close() })
	return newSite(t, &OIDC{
		IssuerURL: issuer.Issuer(), ClientID: issuer.ClientID, ClientSecret: issuer.ClientSecret,
		Claims: Claims{Username: "email", Groups: "groups"},
	}), issuer
}

// startAttempt opens the sign-in as a link on the site does, and returns the address at the issuer.
func (s *site) startAttempt() *url.URL {
	request, _ := http.NewRequest(http.MethodGet, s.url+signInForImages, nil)
	request.Header.Set("Sec-Fetch-Site", "same-origin")
	response, err := s.browser.Do(request)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(response.Body.Close()).To(Succeed())
	s.Expect(response.Cookies()).To(HaveEach(And(
		HaveField("Name", HavePrefix("__Host-")), HaveField("Secure", true), HaveField("HttpOnly", true),
		HaveField("SameSite", http.SameSiteLaxMode))))
	address, err := url.Parse(strings.TrimPrefix(response.Header.Get("Refresh"), "0; url="))
	s.Expect(err).NotTo(HaveOccurred())
	return address
}

func TestASessionLastsAsLongAsTheIDToken(t *testing.T) {
	s, issuer := newOIDCSite(t)
	s.Expect(s.get(signInForImages)).To(Equal("200 jane.doe@example.com in 3 groups at /images?q=api"))
	s.Expect(s.cookies()).To(HaveLen(1))
	s.ahead.Store(int64(issuer.AccessTTL - time.Minute))
	s.Expect(s.get("/")).To(HavePrefix("200"))
	s.ahead.Store(int64(issuer.AccessTTL))
	s.Expect(s.get("/")).To(HavePrefix("401"))
}

func TestAnIssuerThatWasDownIsTriedAgain(t *testing.T) {
	s, issuer := newOIDCSite(t)
	issuer.QueueError(&mockoidc.ServerError{Code: http.StatusBadGateway})
	s.Expect(s.get(signInForImages)).
		To(And(HavePrefix("503"), ContainSubstring("Try again"), ContainSubstring(`name="token"`)))
	s.Expect(s.log.Contents()).To(ContainSubstring("502"))
	s.Expect(s.get(signInForImages)).To(HavePrefix("200 jane.doe"))
}

func TestAnIssuerThatGoesDownLeavesTheFormForAToken(t *testing.T) {
	s, issuer := newOIDCSite(t)
	s.Expect(s.get(signInForImages)).To(HavePrefix("200 jane.doe"))
	s.Expect(issuer.Server.Close()).To(Succeed())
	s.ahead.Store(int64(discoveryLasts))
	s.Expect(s.get(signInForImages)).To(And(HavePrefix("503"), ContainSubstring(`name="token"`)))
}

func TestATokenCanBePastedWhileTheIssuerIsUp(t *testing.T) {
	s, _ := newOIDCSite(t)
	s.owners.Store("hunter2", "alice")
	s.Expect(s.get(tokenFormPath)).
		To(And(HavePrefix("200"), ContainSubstring(`name="token"`), ContainSubstring(">Continue to the sign-in")))
	s.Expect(s.paste("hunter2")).To(HavePrefix("200 alice"))
}

func TestAnAnswerToAnotherAttemptIsRefused(t *testing.T) {
	s, issuer := newOIDCSite(t)
	for parameter, want := range map[string]string{"state": "400", "nonce": "502", "code_challenge": "502"} {
		address := s.startAttempt()
		query := address.Query()
		s.Expect(query.Get("code_challenge_method")).To(Equal("S256"))
		query.Set(parameter, rand.Text())
		address.RawQuery = query.Encode()
		issuer.QueueCode("the-code-of-" + parameter)
		s.Expect(s.get(address.String())).To(HavePrefix(want), parameter)
		s.Expect(s.get("/")).To(HavePrefix("401"), parameter)
	}
	s.Expect(s.log.Contents()).To(And(
		ContainSubstring("nonce"), Not(ContainSubstring("the-code-of")), Not(ContainSubstring(issuer.ClientSecret))))

	late := s.startAttempt()
	s.ahead.Store(int64(attemptLasts))
	s.Expect(s.get(late.String())).To(And(HavePrefix("400"), ContainSubstring("took too long")))
}

func TestARefusalIsExplained(t *testing.T) {
	s, _ := newOIDCSite(t)
	refusal := url.Values{
		"state": {s.startAttempt().Query().Get("state")}, "error": {"access_denied"}, "error_description": {"<b>no"},
	}
	s.Expect(s.get(CallbackPath + "?" + refusal.Encode())).
		To(And(HavePrefix("403"), ContainSubstring("access_denied. &lt;b&gt;no")))
}

func TestSeveralTabsSignInAtOnce(t *testing.T) {
	s, _ := newOIDCSite(t)
	var tabs []*url.URL
	for range 2 * maxAttempts {
		tabs = append(tabs, s.startAttempt())
	}
	s.Expect(s.cookies()).To(HaveLen(maxAttempts))
	for _, tab := range tabs[maxAttempts:] {
		s.Expect(s.get(tab.String())).To(HavePrefix("200 jane.doe"))
	}
}

func TestManyGroups(t *testing.T) {
	s, issuer := newOIDCSite(t)
	signIn := func(groups int) string {
		user := mockoidc.DefaultUser()
		user.Groups = nil
		for range groups {
			user.Groups = append(user.Groups, rand.Text())
		}
		issuer.QueueUser(user)
		return s.get(signInForImages)
	}
	s.Expect(signIn(500)).To(ContainSubstring("in 501 groups"))
	s.Expect(len(s.cookies())).To(BeNumerically(">", 1))
	for _, cookie := range s.cookies() {
		s.Expect(len(cookie.String())).To(BeNumerically("<", 4000))
	}
	s.Expect(signIn(1)).To(ContainSubstring("in 2 groups"), "no part of the longer cookie is left")
	s.Expect(signIn(2000)).To(And(HavePrefix("403"), ContainSubstring("do not fit")))
}
