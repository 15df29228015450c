package e2e

import (
	"io"
	"net/http"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// openStream returns what an open timeline receives. The buffer is closed when the hub ends the stream.
func (p pageScenario) openStream(page fleet.Page) *gbytes.Buffer {
	p.t.Helper()
	response, err := page.Open(p.ctx, "/live") //nolint:bodyclose // The goroutine closes it.
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(response).To(HaveHTTPStatus(http.StatusOK))
	received := gbytes.NewBuffer()
	go func() {
		_, _ = io.Copy(received, response.Body)
		_ = response.Body.Close()
		_ = received.Close()
	}()
	p.Eventually(received).Should(gbytes.Say("event: ready"))
	return received
}

// liveAndRevoked takes a right away in each of four ways at once. Every wait gives up after a minute.
func (p pageScenario) liveAndRevoked() {
	const onlyLab = "verbs: [get], resourceNames: [lab]"
	users := map[string]fleet.Page{
		"unbound":    p.leader.As(p.user("unbound", p.ns, onlyLab)),
		"deleted":    p.standby.As(p.user("deleted", p.ns, onlyLab)),
		"ungranted":  p.leader.As(p.user("ungranted", "pay", "verbs: [list]")),
		"unlabelled": p.standby.As(p.user("unlabelled", "labelled", "verbs: [list]")),
	}
	streams := map[string]*gbytes.Buffer{}
	for name, page := range users {
		streams[name] = p.openStream(page)
	}
	p.setAll("two")
	for _, name := range []string{"unbound", "deleted"} {
		p.Eventually(streams[name]).Should(gbytes.Say("locker"), name)
	}
	for _, name := range []string{"ungranted", "unlabelled"} {
		p.Eventually(streams[name]).Should(gbytes.Say("ledger"), name)
	}

	p.Expect(p.hub.Delete(p.ctx, &rbacv1.RoleBinding{ObjectMeta: p.meta("unbound")})).To(Succeed())
	p.Expect(p.hub.Delete(p.ctx, &corev1.ServiceAccount{ObjectMeta: p.meta("deleted")})).To(Succeed())
	p.putCluster("prod", labelledGrant)
	p.patch(p.source, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: p.ns + "-pay"}},
		"metadata: {labels: {team: null}}")
	p.Eventually(func(g Gomega) {
		for name, stream := range streams {
			g.Expect(stream.Closed()).To(BeTrue(), name)
		}
	}).Should(Succeed())

	hidden := map[string]string{
		"unbound": "ledger|basket", "deleted": "ledger|basket",
		"ungranted": "locker|basket", "unlabelled": "locker|basket",
	}
	for name, stream := range streams {
		p.Expect(string(stream.Contents())).
			To(And(ContainSubstring("event: ended"), Not(MatchRegexp(hidden[name]))), name)
		if name != "deleted" {
			p.Expect(p.objects(users[name], "")).To(BeEmpty(), name)
		}
	}
	p.get(users["deleted"], "/api/v1/changes", http.StatusUnauthorized)
}
