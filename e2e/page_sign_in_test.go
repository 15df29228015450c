package e2e

import (
	"crypto/tls"
	"net/http"
	"net/http/cookiejar"
	"net/url"

	"github.com/oauth2-proxy/mockoidc"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// browser returns both replicas' pages for a client that keeps cookies. A cookie is for a host, whatever its port.
func (p pageScenario) browser() (leader, standby fleet.Page) {
	jar, err := cookiejar.New(nil)
	p.Expect(err).NotTo(HaveOccurred())
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: p.issuer.Server.TLSConfig.RootCAs}}
	p.t.Cleanup(transport.CloseIdleConnections)
	client := &http.Client{Jar: jar, Transport: transport}
	return fleet.Page{URL: p.leader.URL, Client: client}, fleet.Page{URL: p.standby.URL, Client: client}
}

func (p pageScenario) post(page fleet.Page, path string, form url.Values) *http.Response {
	p.t.Helper()
	response, err := page.Client.PostForm(page.URL+path, form)
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(response.Body.Close()).To(Succeed())
	return response
}

//nolint:bodyclose // post closes each body.
func (p pageScenario) signIn() {
	for _, path := range []string{"/api/v1/changes", "/api/v1/fleet", "/live"} {
		p.get(p.leader.As(""), path, http.StatusUnauthorized)
		p.get(p.leader.As(plaintext), path, http.StatusUnauthorized)
	}

	// With OIDC, a pasted address opens after the issuer, and the groups have the API server's prefix.
	p.bind("operators", p.ns, "verbs: [get], resourceNames: [lab]", "{kind: Group, name: 'sso:operators'}")
	p.bind("unprefixed", p.ns, "verbs: [get]", "{kind: Group, name: operators}")
	p.issuer.QueueUser(&mockoidc.MockUser{
		Subject: "1", Email: "carol@example.com", EmailVerified: true, Groups: []string{"operators", "system:masters"},
	})
	leader, standby := p.browser()
	response, err := leader.Open(p.ctx, "/?q=locker")
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(response.Request.URL.String()).To(Equal(leader.URL + "/?q=locker"))
	p.Expect(response).To(HaveHTTPBody(And(ContainSubstring("carol@example.com"), ContainSubstring("locker"))))
	p.Expect(p.objects(standby, "")).To(ConsistOf(vaultObject))

	p.Expect(p.post(leader, "/auth/sign-out", nil)).To(HaveField("Request.URL.Path", "/auth/signed-out"))
	p.get(standby, "/api/v1/changes", http.StatusUnauthorized)

	// A token in the form gives a session too, until the key is deleted.
	token := p.user("pasted", p.ns, "verbs: [get], resourceNames: [prod]")
	p.Expect(p.post(standby, "/auth/sign-in", url.Values{"token": {plaintext}})).
		To(HaveHTTPStatus(http.StatusUnauthorized))
	p.Expect(p.post(standby, "/auth/sign-in", url.Values{"token": {token}, "next": {"/fleet"}})).
		To(HaveField("Request.URL.Path", "/fleet"))
	p.Expect(p.objects(leader, "")).To(ConsistOf(payObject, shopObject))
	key := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: fleet.HubNamespace, Name: "backflow-ui-sessions"}}
	p.Expect(p.hub.Delete(p.ctx, key)).To(Succeed())
	p.Eventually(func() (int, error) {
		status, _, err := leader.Get(p.ctx, "/api/v1/changes")
		return status, err
	}).Should(Equal(http.StatusUnauthorized))
}
