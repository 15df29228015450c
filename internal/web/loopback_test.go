package web

import (
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyALoopbackHostIsAnswered(t *testing.T) {
	handler := OnlyLoopbackHosts(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for status, hosts := range map[int][]string{
		http.StatusOK: {"127.0.0.1:8080", "127.0.0.2", "localhost", "LocalHost:9000", "[::1]:8080", "[::1]"},
		http.StatusForbidden: {
			"", "example.com", "example.com:8080", "localhost.example.com", "127.0.0.1.example.com:8080",
			"192.0.2.1:8080", "0.0.0.0:8080", "[::]:8080", "localhost:80:80",
		},
	} {
		for _, host := range hosts {
			request := httptest.NewRequest(http.MethodGet, "/", nil)
			request.Host = host
			request.Header.Set("X-Forwarded-Host", "localhost")
			NewWithT(t).Expect(ask(handler, request).status).To(Equal(status), host)
		}
	}
}

func TestOnlyALoopbackAddressIsListenedOn(t *testing.T) {
	g := NewWithT(t)
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", "192.0.2.1:0", "host.invalid:0"} {
		g.Expect(ListenOnLoopback(t.Context(), address)).Error().To(MatchError(ContainSubstring("not a loopback")))
	}
	for _, address := range []string{"", "8080", "127.0.0.1", "http://127.0.0.1:8080"} {
		g.Expect(ListenOnLoopback(t.Context(), address)).Error().To(MatchError(ContainSubstring("not HOST:PORT")))
	}

	listener, err := ListenOnLoopback(t.Context(), "localhost:0")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(listener.Addr().String()).To(HavePrefix("127.0.0.1:"))
	g.Expect(listener.Close()).To(Succeed())
}
