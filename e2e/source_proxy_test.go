package e2e

import (
	"bufio"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// throughProxy makes the ClusterProvider $ns, which reaches the source through a proxy on loopback. The proxy
// edits each request and each response. It returns a function that cuts all open connections.
func (s *scenario) throughProxy(editRequest func(*http.Request), editResponse func(*http.Response)) (cut func()) {
	s.t.Helper()
	config := s.source.Config("")
	source, err := url.Parse(config.Host)
	s.Expect(err).NotTo(HaveOccurred())
	transport, err := rest.TransportFor(config)
	s.Expect(err).NotTo(HaveOccurred())
	quiet := log.New(io.Discard, "", 0)
	proxy := httptest.NewUnstartedServer(&httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: quiet,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(source)
			// Without the header, the transport hands over plain text.
			r.Out.Header.Del("Accept-Encoding")
			editRequest(r.Out)
		},
		ModifyResponse: func(r *http.Response) error {
			editResponse(r)
			return nil
		},
	})
	proxy.Config.ErrorLog = quiet
	proxy.StartTLS()
	// Close would wait for the hub's watches to end.
	s.t.Cleanup(func() { _ = proxy.Config.Close() })

	kubeconfig, err := clientcmd.Load(s.source.Kubeconfig(s.source.Token(fleet.Admin)))
	s.Expect(err).NotTo(HaveOccurred())
	cluster := kubeconfig.Clusters[s.source.Name]
	cluster.Server = proxy.URL
	certificate := &pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw}
	cluster.CertificateAuthorityData = pem.EncodeToMemory(certificate)
	data, err := clientcmd.Write(*kubeconfig)
	s.Expect(err).NotTo(HaveOccurred())
	s.cluster(data, "")
	return proxy.CloseClientConnections
}

// editLines edits a response as it streams. A list is one line, and so is each event of a watch.
func editLines(r *http.Response, edit func(line string) string) {
	original := r.Body
	edited, w := io.Pipe()
	r.Body, r.ContentLength = edited, -1
	r.Header.Del("Content-Length")
	go func() {
		defer func() { _ = original.Close() }()
		lines := bufio.NewReader(original)
		for {
			line, readErr := lines.ReadString('\n')
			_, writeErr := io.WriteString(w, edit(line))
			if readErr != nil || writeErr != nil {
				_ = w.CloseWithError(readErr)
				return
			}
		}
	}()
}
