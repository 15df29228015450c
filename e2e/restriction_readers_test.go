package e2e

import (
	"net/http"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/e2e/fleet"
)

func (r *replicatedScenario) startWithPage(name string) fleet.Page {
	r.t.Helper()
	replica := r.installed.Replica(r.ns + "-" + name)
	page, err := replica.StartWithPage(r.ctx, r.flags...)
	r.Expect(err).NotTo(HaveOccurred())
	r.keep(name, replica)
	return page
}

// freezeStatus keeps the hub from writing the status of GitProviders and GitTargets, until thaw is called.
func (r *replicatedScenario) freezeStatus() (thaw func()) {
	role := &rbacv1.ClusterRole{}
	r.Expect(r.hub.Get(r.ctx, client.ObjectKey{Name: "backflow"}, role)).To(Succeed())
	original := role.DeepCopy().Rules
	for _, rule := range role.Rules {
		for i, resource := range rule.Resources {
			if resource == "gitproviders/status" || resource == "gittargets/status" {
				rule.Resources[i] = "none"
			}
		}
	}
	r.Expect(r.hub.Update(r.ctx, role)).To(Succeed())
	r.Eventually(func() (bool, error) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:" + fleet.HubNamespace + ":backflow",
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: "update", Group: api.Group, Resource: "gittargets", Subresource: "status",
			},
		}}
		err := r.hub.Create(r.ctx, review)
		return review.Status.Allowed, err
	}).Should(BeFalse())
	return func() {
		role.Rules = original
		r.Expect(r.hub.Update(r.ctx, role)).To(Succeed())
	}
}

func TestNoReplicaReadsThroughARefusedProvider(t *testing.T) {
	r := newReplicatedScenario(t, 1, "--leader-elect", "--sink-allowed-hosts=127.0.0.1")
	member := r.members[0]
	timeline := func(page fleet.Page) ([]string, error) { return pageScenario{scenario: r.scenario}.objects(page, "") }
	r.set("a", "one")
	leader := r.start("leader")
	r.awaitFleet(map[string]string{"a": "one"})
	hook := r.startReceiver("hook", verifySignature)
	r.changeAlert("all", sinks("hook:webhook"))
	standby := r.startWithPage("standby")
	r.Eventually(timeline).WithArguments(standby).Should(ConsistOf(member + "/a"))

	// No status tells the standby of the refusal, so it must find that by itself.
	thaw := r.freezeStatus()
	r.restrictRepositories("", "git.example.com/platform/*")
	r.Eventually(func() string {
		// A branch that somebody looks at is fetched sooner.
		_, _ = timeline(standby)
		return r.replicas["standby"].Log()
	}).Should(MatchRegexp("cannot fetch the branch's history.*refused by the GitRestriction " + r.ns))
	thaw()
	r.awaitRestrictedProvider("git", "allowedRepositories", "spec.url")
	r.Eventually(timeline).WithArguments(standby).Should(BeEmpty())
	r.awaitMessage("ChangeAlert", "all", "Ready=False", ContainSubstring("Restricted"))

	var requests atomic.Int32
	r.repo.Intercept(func(w http.ResponseWriter, request *http.Request, next http.Handler) {
		requests.Add(1)
		next.ServeHTTP(w, request)
	})
	r.set("b", "one")
	r.Expect(leader.Terminate()).To(BeZero())
	r.awaitLeaseHolders("standby")
	// The status of a new generation has to come from the new leader.
	r.provider("allowedBranches: [main]")
	r.awaitRestrictedProvider("git", "allowedRepositories", "spec.url")
	r.Expect(requests.Load()).To(BeZero())
	r.Expect(hook.accepted()).To(BeEmpty())

	r.restrictRepositories("", r.repo.URL)
	r.Eventually(timeline).WithArguments(standby).Should(ConsistOf(member+"/a", member+"/b"))
	r.Eventually(hook.summaries).Should(Equal([]string{"b: created"}))
}
