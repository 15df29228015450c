package e2e

import (
	"crypto/tls"
	"io"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

func TestMetricsNeedAuthorization(t *testing.T) {
	address := fleet.FreeAddress()
	s := newSoloScenario(t, "--metrics-bind-address", address)
	stranger, err := s.hub.ServiceAccountToken(s.ctx, s.ns, "stranger")
	s.Expect(err).NotTo(HaveOccurred())
	// The listener's certificate is self-signed.
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	for token, want := range map[string]int{"": 401, "wrong": 401, stranger: 403, s.hub.Token(fleet.Admin): 200} {
		request, _ := http.NewRequestWithContext(s.ctx, http.MethodGet, "https://"+address+"/metrics", nil)
		request.Header.Set("Authorization", "Bearer "+token)
		s.Eventually(func() (int, error) {
			response, err := client.Do(request)
			if err != nil {
				return 0, err
			}
			return response.StatusCode, response.Body.Close()
		}).Should(Equal(want))
	}
}
