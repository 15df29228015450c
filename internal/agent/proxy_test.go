package agent

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

func TestHandler(t *testing.T) {
	g := NewWithT(t)
	received := make(chan *http.Request, 9)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		received <- r
		w.Header().Set("Set-Cookie", "session=secret")
		w.Header().Set("ETag", "two")
	}))
	defer server.Close()
	ca, err := cert.EncodeCertificates(server.Certificate())
	g.Expect(err).NotTo(HaveOccurred())
	config := &rest.Config{Host: server.URL + "/clusters/a", BearerToken: "own", UserAgent: "agent"}
	config.CAData = ca
	transport, err := newTransport(config)
	g.Expect(err).NotTo(HaveOccurred())
	own := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "own") })
	handler, err := newHandler(config, transports{mirror: transport}, map[string]http.Handler{"/backflow/own": own})
	g.Expect(err).NotTo(HaveOccurred())
	send := func(method, target string, header http.Header) *httptest.ResponseRecorder {
		r := httptest.NewRequestWithContext(log.IntoContext(t.Context(), logr.Discard()), method, target, nil)
		r.Header = header
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, r)
		return recorder
	}

	reply := send(http.MethodGet, "http://elsewhere.invalid/api/v1/pods?limit=1", http.Header{
		"Accept": {"application/json"}, "Accept-Encoding": {"gzip"}, "If-None-Match": {"one"},
		"User-Agent": {"hub"}, "X-Remote-User": {"admin"}, "Cookie": {"a=b"}, "X-Forwarded-For": {"10.0.0.1"},
	})
	g.Expect(reply.Header()).To(And(HaveKey("Etag"), Not(HaveKey("Set-Cookie"))))
	forwarded := <-received
	g.Expect(forwarded.RequestURI).To(Equal("/clusters/a/api/v1/pods?limit=1"))
	g.Expect(forwarded.Header).To(Equal(http.Header{
		"Accept": {"application/json"}, "Accept-Encoding": {"gzip"}, "If-None-Match": {"one"},
		"User-Agent": {"agent"}, "Authorization": {"Bearer own"},
	}))

	g.Expect(send(http.MethodDelete, "/api/v1/pods", nil)).To(And(HaveHTTPStatus(http.StatusForbidden),
		HaveHTTPBody(ContainSubstring(`"message":"the agent does not forward this request: the method is DELETE"`))))
	g.Expect(send(http.MethodPost, "/backflow/own", nil)).To(HaveHTTPBody("own"))
	g.Expect(send(http.MethodGet, "/backflow/other", nil)).To(HaveHTTPStatus(http.StatusNotFound))
	send(http.MethodGet, "/backflow/../api/v1/nodes/a", nil)
	g.Expect(received).To(BeEmpty())

	server.Close()
	g.Expect(send(http.MethodGet, "/version", http.Header{})).To(And(HaveHTTPStatus(http.StatusServiceUnavailable),
		HaveHTTPBody(ContainSubstring("the agent cannot reach its API server"))))
}
