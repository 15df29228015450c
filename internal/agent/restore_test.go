package agent

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/backflow-hub/backflow/internal/tunnel"
)

func TestCheckRestoreRequest(t *testing.T) {
	const (
		pods  = "/api/v1/namespaces/shop/pods"
		roles = "/apis/rbac.authorization.k8s.io/v1/clusterroles"
	)
	for request, refusal := range map[string]string{
		"GET /version":                           "",
		"GET /apis/apps/v1":                      "",
		"GET " + pods + "?watch=true":            "",
		"GET " + pods + "/web":                   "",
		"GET /api/v1/namespaces/shop":            "",
		"POST /api/v1/namespaces":                "",
		"POST " + pods + "?dryRun=All":           "",
		"PUT " + roles + "/Team:My%20role":       "",
		"PATCH " + pods + "/web?fieldManager=me": "",
		"DELETE " + pods + "/web":                "",

		"CONNECT " + pods:                            "the method is CONNECT",
		"DELETE " + pods:                             "the path",
		"DELETE " + pods + "/":                       "the path",
		"DELETE /api/v1/namespaces":                  "the path",
		"DELETE /api/v1/namespaces/kube-system/pods": "the path",
		"POST " + pods + "/web":                      "the path",
		"GET " + pods + "/web/exec":                  "the path",
		"GET " + pods + "/web%2Fexec":                "the path",
		"GET " + pods + "/..":                        "the path",
		"GET /api/v1/nodes/a/proxy":                  "the path",
		"GET /api/v1/proxy/nodes":                    "the path",
		"GET /metrics":                               "the path",
		"PUT /api/v1/namespaces/shop/finalize":       "the path",
		"GET " + pods + "/web?command=sh":            `the parameter "command"`,

		"POST /api/v1/namespaces/shop/serviceaccounts/default/token": "the path",
	} {
		method, target, _ := strings.Cut(request, " ")
		r := httptest.NewRequest(http.MethodGet, target, nil)
		r.Method = method
		if err := checkRestoreRequest(r); refusal == "" {
			NewWithT(t).Expect(err).NotTo(HaveOccurred(), request)
		} else {
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(refusal)), request)
		}
	}
	r := httptest.NewRequest(http.MethodPost, pods, nil)
	r.Header.Set("Impersonate-User", "alice")
	NewWithT(t).Expect(checkRestoreRequest(r)).To(MatchError("it has the header Impersonate-User"))
}

func TestOnlyARestoreUsesTheRestoreAccount(t *testing.T) {
	g := NewWithT(t)
	received := make(chan string, 9)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		received <- r.Header.Get("Authorization") + " " + r.Method + " " + r.RequestURI
	}))
	defer server.Close()
	as := func(token string) http.RoundTripper {
		transport, err := newTransport(&rest.Config{Host: server.URL, BearerToken: token})
		g.Expect(err).NotTo(HaveOccurred())
		return transport
	}
	send := func(accounts transports, method, target string) *httptest.ResponseRecorder {
		handler, err := newHandler(&rest.Config{Host: server.URL}, accounts, nil)
		g.Expect(err).NotTo(HaveOccurred())
		recorder := httptest.NewRecorder()
		ctx := log.IntoContext(t.Context(), logr.Discard())
		handler.ServeHTTP(recorder, httptest.NewRequestWithContext(ctx, method, target, nil))
		return recorder
	}
	const list = "/api/v1/namespaces"

	readOnly := transports{mirror: as("mirror")}
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		g.Expect(send(readOnly, method, tunnel.RestorePrefix+list)).To(And(HaveHTTPStatus(http.StatusForbidden),
			HaveHTTPBody(ContainSubstring(tunnel.RestoreNotAllowedMessage))))
	}
	both := transports{mirror: as("mirror"), restore: as("restore")}
	g.Expect(send(both, http.MethodPost, list)).To(HaveHTTPStatus(http.StatusForbidden))
	g.Expect(received).To(BeEmpty())

	send(both, http.MethodGet, list)
	g.Expect(received).To(Receive(Equal("Bearer mirror GET " + list)))
	send(both, http.MethodPost, tunnel.RestorePrefix+list+"?dryRun=All")
	g.Expect(received).To(Receive(Equal("Bearer restore POST " + list + "?dryRun=All")))
}

func TestCheckAccounts(t *testing.T) {
	g := NewWithT(t)
	g.Expect(checkAccounts(Options{Name: "edge", AllowRestore: true, MirrorAccount: "reader"})).To(Succeed())
	for want, options := range map[string]Options{
		"at most 236 characters":           {Name: strings.Repeat("a", 237), AllowRestore: true},
		"must not mirror":                  {Name: "edge", MirrorAccount: RestoreAccountName("edge")},
		"not the name of a ServiceAccount": {Name: "edge", MirrorAccount: "a/b"},
	} {
		g.Expect(checkAccounts(options)).To(MatchError(ContainSubstring(want)))
	}
}
