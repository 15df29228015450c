package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const viaProxy = "clusterProviderRef: {name: $ns}"

func TestAnOversizedObjectCostsOnlyItself(t *testing.T) {
	s := newScenario(t)
	// etcd stores no such object, but a server may add to one as it reads.
	huge := strings.Repeat("x", 17<<20)
	s.throughProxy(func(*http.Request) {}, func(r *http.Response) {
		editLines(r, func(line string) string { return strings.ReplaceAll(line, "INFLATED", huge) })
	})
	skipped := func() []string {
		if skipped := s.status().Skipped; skipped != nil {
			return skipped.Sample
		}
		return nil
	}
	s.set("listed", "INFLATED")
	s.set("watched", "one")
	s.push(map[string]string{s.path("listed"): s.document("listed", "earlier")})
	s.mirror(viaProxy+", prune: {mode: Always}", "")
	s.target("other", viaProxy)
	s.rule("other", "{resources: [configmaps], objectSelector: {matchLabels: {selects: nothing}}}")
	s.awaitReady("WatchRule", "other")

	s.set("watched", "INFLATED")
	s.barrier()
	s.requestSnapshot("sweep")
	s.Eventually(skipped).Should(ConsistOf(MatchRegexp("/listed: .*16 MiB"), MatchRegexp("/watched: .*16 MiB")))
	s.awaitValue("listed", "earlier")
	s.awaitValue("watched", "one")
	other := s.named("GitTarget", "other")
	s.Expect(s.hub.Get(s.ctx, client.ObjectKeyFromObject(other), other)).To(Succeed())
	s.Expect(other.Object["status"]).NotTo(HaveKey("skipped"))

	s.set("watched", "two")
	s.unset("listed")
	s.awaitValue("watched", "two")
	s.awaitGone(s.path("listed"))
	s.Eventually(skipped).Should(BeEmpty())
}

// withoutListVersions serves ConfigMaps as OpenShift serves Projects: a list has no resourceVersion, and a watch
// cannot start from one. With initialEvents, a watch first tells of all that exists, as kube-apiserver's does.
func (s *scenario) withoutListVersions(initialEvents bool) (cut func()) {
	listVersion := regexp.MustCompile(`("kind":"ConfigMapList","apiVersion":"v1","metadata":)\{[^}]*\}`)
	return s.throughProxy(func(r *http.Request) {
		query := r.URL.Query()
		if !strings.HasSuffix(r.URL.Path, "/configmaps") || !query.Has("watch") {
			return
		}
		query.Del("resourceVersion")
		if !initialEvents {
			query.Set("sendInitialEvents", "false")
			query.Set("resourceVersionMatch", "NotOlderThan")
		}
		r.URL.RawQuery = query.Encode()
	}, func(r *http.Response) {
		editLines(r, func(line string) string { return listVersion.ReplaceAllString(line, "${1}{}") })
	})
}

func TestAListWithoutAResourceVersion(t *testing.T) {
	for name, initialEvents := range map[string]bool{"initial events": true, "only later events": false} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			cut := s.withoutListVersions(initialEvents)
			s.set("changed", "one")
			s.set("deleted", "one")
			s.mirror(viaProxy, "")
			s.Expect(s.files()).To(HaveLen(2))

			s.set("changed", "two")
			s.unset("deleted")
			s.awaitValue("changed", "two")
			s.awaitGone(s.path("deleted"))

			cut()
			s.set("changed", "three")
			s.awaitValue("changed", "three")
			s.barrier()
			s.Expect(s.commits(s.path("changed"))).To(Equal(3))
			s.awaitReady("GitTarget", "live")
		})
	}
}

func TestARestartWithoutResourceVersionsKeepsAPersonsEdit(t *testing.T) {
	s := newSoloScenario(t)
	s.withoutListVersions(false)
	s.set("edited", "one")
	s.set("changed", "one")
	s.mirror(viaProxy, "")
	s.Expect(world.soloHub.Terminate()).To(BeZero())

	s.push(map[string]string{s.path("edited"): s.document("edited", "by-hand")})
	s.set("changed", "two")
	s.startHub()
	s.awaitValue("changed", "two")
	s.barrier()
	s.awaitValue("edited", "by-hand")
	s.awaitReady("GitTarget", "live")
}

func TestDiscoveryOfOlderServers(t *testing.T) {
	for name, servesBeta := range map[string]bool{"beta": true, "none": false} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			var groupRequests atomic.Int32
			s.throughProxy(func(r *http.Request) {
				switch r.URL.Path {
				case "/apis/batch/v1":
					groupRequests.Add(1)
				case "/api", "/apis":
					accept := discovery.AcceptV1
					if servesBeta && strings.Contains(r.Header.Get("Accept"), "v=v2beta1") {
						accept = discovery.AcceptV2
					}
					r.Header.Set("Accept", accept)
				}
			}, func(r *http.Response) {
				r.Header.Set("Content-Type", strings.Replace(r.Header.Get("Content-Type"), "v=v2;", "v=v2beta1;", 1))
			})
			group := name + ".discovery.example.com"
			s.mirror(viaProxy, `{resources: [configmaps]}, {apiGroups: [`+group+`], resources: ["*"]}`)

			// The second is in a group version that the server lists already.
			for _, kind := range []string{"Bolt", "Nut"} {
				s.defineKind(s.source, group, kind, "v1")
				s.apply(s.source, "apiVersion: "+group+"/v1\nkind: "+kind+"\nmetadata: {name: a, namespace: $ns}")
				s.awaitFile("live/$ns/"+group+"/"+strings.ToLower(kind)+"s/a.yaml", "name: a")
			}
			s.Expect(groupRequests.Load() == 0).To(Equal(servesBeta),
				"only a server with no aggregated discovery is asked by group")
		})
	}
}
