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
	for _, refused := range [][2]string{
		{http.MethodDelete, list}, {http.MethodGet, RestorePrefix + list}, {http.MethodPatch, RestorePrefix + list},
	} {
		owner.Expect(owner.read(refused[0], refused[1])).Error().To(MatchError(errNotARead))
		leader.Expect(leader.read(refused[0], refused[1])).Error().To(MatchError(errNotARead))
		// The replica that has the tunnel does not rely on the leader's own check.
		request, err := http.NewRequestWithContext(leader.ctx, refused[0], URL(cluster)+readPrefix+refused[1], nil)
		leader.Expect(err).NotTo(HaveOccurred())
		response, err := leader.hub.leader.sendToReplica(owner.listener.Endpoint(""), cluster, request)
		if !leader.Expect(err).To(HaveOccurred()) {
			_ = response.Body.Close()
		}
	}
	other.Expect(other.read(http.MethodGet, list)).Error().To(MatchError(ContainSubstring("only the elected replica")))
}
