package sink

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
)

func TestSinksGetNoControlCharacters(t *testing.T) {
	g := NewWithT(t)
	bodies := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
	}))
	defer server.Close()
	hosts, err := ParseHosts([]string{server.Listener.Addr().String()})
	g.Expect(err).NotTo(HaveOccurred())

	const name = "a\x1b\n\u202eb"
	sample := []fleetapi.Difference{{Kind: "Role", Namespace: name, Name: name, Fields: []string{name}}}
	message := Message{Summary: name, Result: &fleetapi.DriftResult{Sample: sample}}
	for _, sinkType := range []string{slack, teams, Alertmanager, Webhook} {
		receiver, err := New(Config{Type: sinkType, Address: server.URL, HMACKey: "key"}, hosts)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(receiver.Send(t.Context(), message)).To(BeZero())
		body := string(<-bodies)
		g.Expect(body).To(And(ContainSubstring(`a\\x1b\\n\\u202eb`), Not(ContainSubstring(`\u001b`))), sinkType)
	}
	g.Expect(sample[0].Name).To(Equal(name), "the caller's result must not change")
}
