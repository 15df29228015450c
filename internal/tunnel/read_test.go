package tunnel

import (
	"io"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
)

// read returns the body of the reply to a request through ReadTransport.
func (f *fixture) read(method, path string) (string, error) {
	request, err := http.NewRequestWithContext(f.ctx, method, URL(cluster)+path, nil)
	f.Expect(err).NotTo(HaveOccurred())
	response, err := f.hub.ReadTransport(cluster).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestTheLeaderOnlyReadsThroughAReadOnlyReplica(t *testing.T) {
	leader, other, _ := newReplicas(t)
	owner := newReadOnlyReplica(t, leader)
	owner.serve(owner.client(), http.HandlerFunc(echo))
	for _, replica := range []*fixture{leader, other} {
		replica.clusters.change(func() { replica.clusters.owner = Owner{Endpoint: owner.listener.Endpoint("")} })
	}
	other.hub.leader.certificate = other.listener.relayCertificate

	const list = "/api/v1/secrets?fieldSelector=metadata.name%3Da"
	owner.Expect(owner.read(http.MethodGet, list)).To(Equal("GET " + list + " "))
	leader.Expect(leader.read(http.MethodGet, list)).To(Equal("GET " + list + " "))
	leader.Expect(leader.read(http.MethodDelete, list)).Error().To(HaveOccurred())
	leader.Expect(leader.read(http.MethodGet, RestorePrefix+list)).Error().To(HaveOccurred())
	other.Expect(other.read(http.MethodGet, list)).Error().To(MatchError(ContainSubstring("only the elected replica")))
}
