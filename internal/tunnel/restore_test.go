package tunnel

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
)

// newReplicas returns two hubs that allow restores, and the endpoint of the leader. The second owns the cluster.
func newReplicas(t *testing.T) (leader, owner *fixture, elected *atomic.Value) {
	elected = &atomic.Value{}
	allow := func(h *Hub) {
		h.RelayForLeader(&Listener{}, func(context.Context) string { return elected.Load().(string) })
		h.AllowRestore()
	}
	leader, owner = newFixture(t, allow), newFixture(t, allow)
	leader.hub.leader.certificate = leader.listener.relayCertificate
	leader.clusters.change(func() { leader.clusters.owner = Owner{Endpoint: owner.listener.Endpoint("")} })
	elected.Store(leader.listener.Endpoint(""))
	return leader, owner, elected
}

// restore returns the reply to a write of a restore.
func (f *fixture) restore() (string, error) {
	config := f.hub.RestoreConfig(cluster)
	target := config.Host + "/a/b%20c?d=e"
	request, err := http.NewRequestWithContext(f.ctx, http.MethodPut, target, strings.NewReader("f"))
	f.Expect(err).NotTo(HaveOccurred())
	response, err := config.Transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, body), err
}

// echo answers with a status that the other replica uses too, which must not be taken for that one's.
func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.WriteHeader(http.StatusServiceUnavailable)
	_, _ = fmt.Fprintf(w, "%s %s %s", r.Method, r.RequestURI, body)
}

func TestARestoreReachesTheTunnelOnAnyReplica(t *testing.T) {
	leader, owner, elected := newReplicas(t)
	leader.Expect(leader.restore()).Error().To(MatchError(ErrNotConnected))

	owner.serve(owner.client(), http.HandlerFunc(echo))
	const want = "503 PUT " + RestorePrefix + "/a/b%20c?d=e f"
	owner.Expect(owner.restore()).To(Equal(want))
	leader.Expect(leader.restore()).To(Equal(want))

	for _, endpoint := range []string{owner.listener.Endpoint(""), ""} {
		elected.Store(endpoint)
		leader.Expect(leader.restore()).Error().To(MatchError(ContainSubstring("only the elected replica")))
	}
}

func TestARestoreNeedsTheLeadersCertificate(t *testing.T) {
	_, owner, _ := newReplicas(t)
	owner.serve(owner.client(), http.HandlerFunc(echo))
	asAgent, err := owner.client().newHTTPClient()
	owner.Expect(err).NotTo(HaveOccurred())
	asReplica := &http.Client{Transport: relayTransport(hashOf(owner.listener.relayCertificate.Certificate[0]))}
	for client, want := range map[*http.Client]int{asAgent: http.StatusNotFound, asReplica: http.StatusForbidden} {
		request, err := http.NewRequest(http.MethodPut, "https://"+owner.address()+RestorePrefix+"/a", nil)
		owner.Expect(err).NotTo(HaveOccurred())
		request.Header.Set(clusterHeader, cluster)
		response, err := client.Do(request)
		owner.Expect(err).NotTo(HaveOccurred())
		owner.Expect(response).To(HaveHTTPStatus(want))
		_ = response.Body.Close()
	}
}

func TestAReadOnlyReplicaSendsNoRestore(t *testing.T) {
	leader, _, _ := newReplicas(t)
	readOnly := newReadOnlyReplica(t, leader)
	readOnly.serve(readOnly.client(), http.HandlerFunc(echo))
	readOnly.Expect(readOnly.restore()).Error().To(MatchError(errHubReadOnly))
	leader.clusters.change(func() { leader.clusters.owner = Owner{Endpoint: readOnly.listener.Endpoint("")} })
	leader.Expect(leader.restore()).Error().To(MatchError(ContainSubstring(errHubReadOnly.Error())))
}

func newReadOnlyReplica(t *testing.T, leader *fixture) *fixture {
	return newFixture(t, func(h *Hub) {
		h.RelayForLeader(&Listener{}, func(context.Context) string { return leader.listener.Endpoint("") })
	})
}
