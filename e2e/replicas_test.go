package e2e

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// replicatedScenario is a scenario on a hub cluster of its own. Its FleetMirror writes each member to a folder of
// that member's name.
type replicatedScenario struct {
	*scenario
	installed *fleet.Hub
	flags     []string
	members   []string
	replicas  map[string]*fleet.Hub
}

func newReplicatedScenario(t *testing.T, members int, flags ...string) *replicatedScenario {
	t.Parallel()
	hub, err := world.StartCluster(t.Context(), fleet.ClusterOptions{Name: strings.ToLower(t.Name())})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(hub.Stop)
	installed, err := hub.InstallHub(t.Context(), world.binary)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	r := &replicatedScenario{
		scenario:  startScenario(t, hub, world.east),
		installed: installed,
		flags:     flags,
		replicas:  map[string]*fleet.Hub{},
	}
	for i := range members {
		r.addMember(fmt.Sprint(i), "", "")
		r.members = append(r.members, fmt.Sprint(r.ns, "-", i))
	}
	r.fleetMirror("{cluster}", "")
	return r
}

func (r *replicatedScenario) start(name string, flags ...string) *fleet.Hub {
	r.t.Helper()
	replica := r.installed.Replica(r.ns + "-" + name)
	r.Expect(replica.Start(r.ctx, append(flags, r.flags...)...)).To(Succeed())
	r.keep(name, replica)
	return replica
}

// keep records a replica that has started, and checks its log at the end.
func (r *replicatedScenario) keep(name string, replica *fleet.Hub) {
	r.replicas[name] = replica
	r.t.Cleanup(func() {
		replica.Kill()
		if r.t.Failed() {
			r.t.Log(name, tail(replica.Log()))
		}
		r.Expect(checkLog(replica.Log())).To(Succeed())
	})
}

// awaitLeaseHolders waits until these are the replicas, and each cluster's Lease belongs to the
// one with the highest hash for that cluster. It returns the Leases by cluster.
func (r *replicatedScenario) awaitLeaseHolders(replicas ...string) (byCluster map[string]coordinationv1.Lease) {
	r.t.Helper()
	r.Eventually(func(g Gomega) {
		identities := r.identities(replicas...)
		g.Expect(identities).To(HaveLen(len(replicas)))
		byCluster = map[string]coordinationv1.Lease{}
		leases := r.leases("claim")
		for _, member := range r.members {
			var lease coordinationv1.Lease
			g.Expect(leases).To(ContainElement(HaveField("Name", HavePrefix("backflow-cluster-"+member+"-")), &lease))
			g.Expect(*lease.Spec.HolderIdentity).To(Equal(identityFor(member, identities)))
			byCluster[member] = lease
		}
	}).Should(Succeed())
	return byCluster
}

// identities returns the names that those of the replicas which have a Lease go by.
func (r *replicatedScenario) identities(replicas ...string) (identities []string) {
	for _, lease := range r.leases("replica") {
		if slices.Contains(replicas, r.holder(lease)) {
			identities = append(identities, *lease.Spec.HolderIdentity)
		}
	}
	return identities
}

// identityFor returns the identity with the highest hash for a cluster.
func identityFor(cluster string, identities []string) string {
	score := func(identity string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(identity+"/"+cluster))) }
	return slices.MaxFunc(identities, func(a, b string) int { return strings.Compare(score(a), score(b)) })
}

// addMembersToEach gives each replica so many clusters, in a scenario that has none.
// Identities are random, so it picks names that hash well.
func (r *replicatedScenario) addMembersToEach(count int, replicas ...string) {
	r.t.Helper()
	r.Eventually(func() []string { return r.identities(replicas...) }).Should(HaveLen(len(replicas)))
	identities, added := r.identities(replicas...), map[string]int{}
	for i := 0; len(r.members) < count*len(replicas); i++ {
		member := fmt.Sprint(r.ns, "-", i)
		if identity := identityFor(member, identities); added[identity] < count {
			added[identity]++
			r.addMember(fmt.Sprint(i), "", "")
			r.members = append(r.members, member)
		}
	}
	r.awaitLeaseHolders(replicas...)
}

func (r *replicatedScenario) leases(role string) []coordinationv1.Lease {
	var leases coordinationv1.LeaseList
	r.Expect(r.hub.List(r.ctx, &leases, client.MatchingLabels{"backflow.dev/lease": role})).To(Succeed())
	return leases.Items
}

func (r *replicatedScenario) holder(lease coordinationv1.Lease) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(*lease.Spec.HolderIdentity, r.ns+"-"), "_")
	return name
}

// awaitFleet waits until every member's folder holds exactly these ConfigMaps.
func (r *replicatedScenario) awaitFleet(values map[string]string) {
	r.t.Helper()
	want := map[string]string{}
	for _, member := range r.members {
		for name, value := range values {
			want[member+"/"+r.ns+"/configmaps/"+name+".yaml"] = r.document(name, value)
		}
	}
	r.Eventually(r.files).Should(Equal(want))
}

// expectHistory fails if any member's object went through other values than these, or in another order.
func (r *replicatedScenario) expectHistory(name string, allowed ...string) {
	r.t.Helper()
	for _, member := range r.members {
		rest := allowed
		path := member + "/" + r.ns + "/configmaps/" + name + ".yaml"
		patches := r.git("log", "--reverse", "--patch", "--format=", "main", "--", path)
		for line := range strings.Lines(patches) {
			if value, added := strings.CutPrefix(strings.TrimSpace(line), "+  value: "); added {
				r.Expect(rest).To(ContainElement(value), member)
				rest = rest[slices.Index(rest, value)+1:]
			}
		}
	}
}

func TestShardsSurviveAKill(t *testing.T) {
	r := newReplicatedScenario(t, 8, "--sharding")
	r.set("changed", "one")
	r.set("deleted", "one")
	r.start("a")
	r.start("b")
	before := r.awaitLeaseHolders("a", "b")
	r.awaitClusterCounts(8, 8)

	r.start("c")
	r.set("changed", "two")
	after := r.awaitLeaseHolders("a", "b", "c")
	for member, lease := range after {
		r.Expect(lease.UID == before[member].UID || r.holder(lease) == "c").
			To(BeTrue(), "only the new replica's share moves")
	}
	r.awaitFleet(map[string]string{"changed": "two", "deleted": "one"})

	r.set("changed", "three")
	r.replicas[r.holder(after[r.members[0]])].Kill()
	killed := time.Now()
	r.set("changed", "four")
	r.unset("deleted")
	r.set("made", "one")
	r.awaitFleet(map[string]string{"changed": "four", "made": "one"})
	t.Logf("Git was equal to every cluster %s after the kill", time.Since(killed))
	r.expectHistory("changed", "one", "two", "three", "four")
	r.awaitClusterCounts(8, 8)
}

func TestAPausedLeaderIsFenced(t *testing.T) {
	r := newReplicatedScenario(t, 2, "--leader-elect")
	r.set("app", "one")
	a := r.start("a")
	r.awaitClusterCounts(2, 2)
	b := r.start("b")

	// Replica a is paused with changes that it could not push.
	r.repo.Intercept(unavailable)
	r.set("app", "two")
	r.awaitClusterCounts(2, 0)
	r.awaitLeaseHolders("a")
	a.Pause()
	r.repo.Intercept(nil)
	r.set("app", "three")
	r.awaitFleet(map[string]string{"app": "three"})
	r.awaitLeaseHolders("b")
	a.Resume()
	r.Eventually(a.Log).Should(ContainSubstring("took this one for dead"))

	// It is a standby now, and takes over when replica b resigns.
	r.Expect(b.Terminate()).To(BeZero())
	r.set("app", "four")
	r.awaitFleet(map[string]string{"app": "four"})
	r.expectHistory("app", "one", "three", "four")
	r.addMember("new", "", "")
	r.awaitClusterCounts(3, 3)

	// An idle replica still notices that a cluster is deleted.
	containsNewCluster := ContainElement(HaveField("Name", HavePrefix("backflow-cluster-"+r.ns+"-new-")))
	r.Expect(r.leases("claim")).To(containsNewCluster)
	r.Expect(r.hub.Delete(r.ctx, r.named("ClusterProvider", "$ns-new"))).To(Succeed())
	r.Eventually(r.leases).WithArguments("claim").ShouldNot(containsNewCluster)
}

func TestALatePushIsPutRight(t *testing.T) {
	s := newSoloScenario(t)
	s.set("app", "one")
	s.set("edited", "live")
	s.mirror("", "")
	s.push(map[string]string{s.path("edited"): s.document("edited", "by-hand")})
	s.barrier()
	// A push is delayed on its way, and reaches the remote only after its hub has died.
	late := make(chan func(), 1)
	var once sync.Once
	s.repo.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "git-receive-pack") {
			next.ServeHTTP(w, r)
			return
		}
		once.Do(func() { late <- func() { next.ServeHTTP(httptest.NewRecorder(), r.WithContext(s.ctx)) } })
		unavailable(w, r, next)
	})
	s.set("app", "two")
	var land func()
	s.Eventually(late).Should(Receive(&land))
	world.soloHub.Kill()
	s.repo.Intercept(nil)
	s.set("app", "one")
	s.startHub()
	s.rule("live", "{resources: [configmaps, services]}")
	s.awaitReady("WatchRule", "live")

	land()
	s.awaitValue("app", "two")
	s.barrier()
	s.awaitValue("app", "one")
	s.awaitValue("edited", "by-hand")
}

func TestAHubThatCannotFillItsCacheStillStops(t *testing.T) {
	r := newReplicatedScenario(t, 0)
	role := &rbacv1.Role{}
	r.Expect(r.hub.Get(r.ctx, client.ObjectKey{Namespace: fleet.HubNamespace, Name: "backflow"}, role)).To(Succeed())
	role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.Resources, "leases")
	})
	r.Expect(r.hub.Update(r.ctx, role)).To(Succeed())

	// It will never be ready, so that is not waited for.
	impatient, cancel := context.WithTimeout(r.ctx, time.Millisecond)
	defer cancel()
	r.Expect(r.installed.Start(impatient, "--leader-elect")).NotTo(Succeed())
	defer r.installed.Kill()
	r.Eventually(r.installed.Log).Should(MatchRegexp("leases.* is forbidden"))
	exited := make(chan int, 1)
	go func() { exited <- r.installed.Terminate() }()
	r.Eventually(exited).Should(Receive(BeZero()))
}

func TestAttributionWithReplicasNeedsValkey(t *testing.T) {
	for _, flag := range []string{"--leader-elect", "--sharding"} {
		out, err := exec.Command(world.binary, "hub", "--author-attribution", "--audit-insecure", flag).CombinedOutput()
		NewWithT(t).Expect(err).To(HaveOccurred())
		NewWithT(t).Expect(string(out)).To(ContainSubstring("needs --redis-addr"))
	}
}
