package e2e

import (
	"fmt"
	"maps"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/e2e/fleet"
)

// authorCase is a scenario on the audited cluster.
type authorCase struct {
	*scenario
	audited    *auditedCluster
	alice, bob client.Client
}

func TestAuthors(t *testing.T) {
	t.Parallel()
	runAuthorCases(t, startAudited(t), map[string]func(authorCase){
		"unreliable facts": authorCase.unreliableEvents,
		"the undo runbook": authorCase.undoRunbook,
	})
}

func TestAuthorsFromAdmission(t *testing.T) {
	t.Parallel()
	runAuthorCases(t, startAdmitted(t), map[string]func(authorCase){
		"failed attempts": authorCase.failedAttempts,
		"many types":      authorCase.manyTypes,
		"scale":           authorCase.scale,
		"a race":          authorCase.race,
	})
}

// runAuthorCases runs the cases that hold for both kinds of fact, and those that are given.
func runAuthorCases(t *testing.T, cluster *auditedCluster, cases map[string]func(authorCase)) {
	maps.Copy(cases, map[string]func(authorCase){
		"interleaved creates":  authorCase.interleavedCreates,
		"one object in turn":   authorCase.oneObjectInTurn,
		"writes with no trace": authorCase.writesWithNoTrace,
		"deletes":              authorCase.deletes,
		"other verbs":          authorCase.otherVerbs,
		"identities":           authorCase.identities,
		"another cluster":      authorCase.anotherCluster,
		"secrets":              authorCase.secrets,
		"new namespaces":       authorCase.newNamespaces,
		"new types":            authorCase.newTypes,
		"an applied folder":    authorCase.appliedFolder,
		"commit requests":      authorCase.commitRequests,
	})
	for name, run := range cases {
		t.Run(name, func(t *testing.T) {
			// A target with appliedBy makes the hub list its types again, and what another case changes meanwhile
			// goes into a snapshot. The race changes something at every moment, so it too has the cluster to itself.
			if name != "an applied folder" && name != "a race" {
				t.Parallel()
			}
			s := startScenario(t, cluster.Cluster, cluster.Cluster)
			run(authorCase{s, cluster, cluster.Users[fleet.Alice], cluster.Users[fleet.Bob]})
		})
	}
}

// byKind returns the first text if the cluster sends audit events, and the second if it sends admission facts.
func (s authorCase) byKind(audit, admission string) string {
	if s.audited.agent == nil {
		return audit
	}
	return admission
}

func (s authorCase) filter(fn auditFilter) { s.audited.filters.Store(s.ns, fn) }

func (s authorCase) interleavedCreates() {
	s.provider("push: {commitWindow: 1s}")
	s.set("snapshot", "one")
	s.mirror("", "")
	users := []string{fleet.Alice, fleet.Bob}
	for i := range 40 {
		s.Expect(s.source.Users[users[i%2]].Create(s.ctx, s.configMap(numbered(i), "one"))).To(Succeed())
	}
	for i := range 40 {
		s.awaitAuthors(s.path(numbered(i)), users[i%2])
	}
	s.awaitAuthors(s.path("snapshot"), "GitOps Reverser")
	s.Expect(s.git("log", "-1", "--author=alice", "--format=%ae %cn %s", "main")).
		To(HavePrefix("alice@noreply.cluster.local GitOps Reverser " + s.source.Name + ": create "))

	s.Eventually(func() (api.ClusterProviderStatus, error) {
		provider := &api.ClusterProvider{}
		err := s.hub.Get(s.ctx, client.ObjectKey{Name: s.source.Name}, provider)
		return provider.Status, err
	}).Should(HaveField(s.byKind("LastAuditEventTime", "LastAdmissionTime"), Not(BeNil())))
}

func (s authorCase) oneObjectInTurn() {
	s.provider("push: {commitWindow: 2s}")
	s.set("a", "one")
	s.mirror("", "")
	s.patch(s.alice, s.configMap("a", ""), "data: {first: hers}")
	s.patch(s.bob, s.configMap("a", ""), "data: {second: his}")
	s.awaitAuthors(s.path("a"), "GitOps Reverser", "alice", "bob")
	s.Expect(s.git("blame", "main", "--", s.path("a"))).To(And(
		MatchRegexp(`\(alice .*first: hers`),
		MatchRegexp(`\(bob .*second: his`),
	))
}

func (s authorCase) writesWithNoTrace() {
	s.apply(s.source, deployment)
	s.mirror("", "{resources: [configmaps, deployments]}")
	s.upsert(s.alice, s.configMap("a", "one"))
	s.patch(s.alice, s.configMap("a", ""), "data: {value: two}")
	same := s.configMap("a", "")
	s.patch(s.bob, same, "data: {value: two}")
	s.Expect(s.bob.Update(s.ctx, same)).To(Succeed())
	s.awaitAuthors(s.path("a"), "alice", "alice")

	// Alice's events are dropped, so Bob would be named as the author if any of his requests counted as a change.
	// Her admission facts arrive, and any of his that fitted too would make the author unknown.
	her := s.byKind(unresolved, "alice")
	s.filter(func(e auditv1.Event) []auditv1.Event {
		if e.User.Username == fleet.Alice {
			return nil
		}
		return []auditv1.Event{e}
	})
	s.Expect(s.bob.Create(s.ctx, s.configMap("b", "one"), client.DryRunAll)).To(Succeed())
	s.Expect(s.alice.Create(s.ctx, s.configMap("b", "one"))).To(Succeed())
	s.Expect(s.bob.Create(s.ctx, s.configMap("b", "one"))).NotTo(Succeed())
	s.Expect(s.bob.Update(s.ctx, s.configMap("b", "one"), client.FieldOwner("another-tool"))).To(Succeed())
	s.Expect(s.bob.Delete(s.ctx, s.configMap("a", ""), client.DryRunAll)).To(Succeed())
	s.Expect(s.alice.Delete(s.ctx, s.configMap("a", ""))).To(Succeed())
	web := &appsv1.Deployment{ObjectMeta: s.meta("web")}
	s.patch(s.alice, web, "spec: {replicas: 3}")
	s.Expect(s.bob.Status().Update(s.ctx, web)).To(Succeed())
	s.awaitAuthors(s.path("b"), her)
	s.awaitAuthors(s.path("a"), "alice", "alice", her)
	s.awaitAuthors("live/$ns/apps/deployments/web.yaml", "GitOps Reverser", her)
	s.Expect(s.git("log", "-1", "--format=%ae", "main")).
		To(Equal(s.byKind("attribution-unresolved@gitops-reverser.invalid", "alice@noreply.cluster.local")))
}

func (s authorCase) deletes() {
	moreMetadata := map[string]string{
		"plain":   "",
		"held":    ", finalizers: [example.com/hold]",
		"leaving": "",
		"one":     "",
		"two":     ", finalizers: [example.com/hold]",
	}
	for name, metadata := range moreMetadata {
		s.set(name, "one")
		s.patch(s.source, s.configMap(name, ""), "metadata: {labels: {mirror: it, name: "+name+"}"+metadata+"}")
	}
	s.mirror("", "{resources: [configmaps], objectSelector: {matchLabels: {mirror: it}}}")

	s.Expect(s.bob.Delete(s.ctx, s.configMap("plain", ""))).To(Succeed())
	s.Expect(s.alice.Delete(s.ctx, s.configMap("held", ""))).To(Succeed())
	s.Expect(s.bob.Delete(s.ctx, s.configMap("held", ""))).To(Succeed())
	s.patch(s.bob, s.configMap("held", ""), "metadata: {finalizers: null}")
	s.patch(s.bob, s.configMap("leaving", ""), "metadata: {labels: {mirror: null}}")
	s.Expect(s.alice.DeleteAllOf(s.ctx, &corev1.ConfigMap{}, client.InNamespace(s.ns))).To(Succeed())
	deletedBy := map[string]string{
		"plain":   "bob",
		"held":    "alice",
		"leaving": "bob",
		"one":     "alice",
		"two":     "alice",
	}
	for name, author := range deletedBy {
		s.awaitAuthors(s.path(name), "GitOps Reverser", author)
	}
}

func (s authorCase) otherVerbs() {
	s.mirror("", "{resources: [configmaps, deployments]}")
	s.apply(s.alice, deployment)
	s.kubectl(s.source, fleet.Bob, "scale", "deployment/web", "--replicas=5")
	s.apply(s.alice, strings.Replace(deployment, "web:1", "web:2", 1))
	s.awaitAuthors("live/$ns/apps/deployments/web.yaml", "alice", "bob", "alice")

	generated := s.configMap("", "one")
	generated.GenerateName = "generated-"
	s.Expect(s.bob.Create(s.ctx, generated)).To(Succeed())
	s.awaitAuthors(s.path(generated.Name), "bob")
}

func (s authorCase) identities() {
	s.mirror("", "")
	last := func(format string) string { return s.git("log", "-1", "--format="+format, "main") }
	s.kubectl(s.source, fleet.Alice, "--as=carol@example.com", "--as-group=system:masters",
		"create", "configmap", "impersonated")
	s.awaitAuthors(s.path("impersonated"), "carol@example.com")
	// Admission is not told who impersonates a user.
	s.Expect(last("%ae %(trailers:key=Impersonated-By)")).
		To(Equal("carol@example.com" + s.byKind(" Impersonated-By: alice", "")))

	s.upsert(s.audited.oidcUser(s.scenario, "u123", "Dana Müller", "dana@example.com"), s.configMap("oidc", "one"))
	s.awaitAuthors(s.path("oidc"), "Dana Müller")
	s.Expect(last("%ae")).To(Equal("dana@example.com"))

	s.provider("push: {commitWindow: 10ms}")
	s.awaitReady("GitProvider", "git")
	s.requestSnapshot("after-the-new-window")
	hostile := "eve <root@example.com>\n\nSigned-off-by: root\ncommitter x"
	s.upsert(s.audited.oidcUser(s.scenario, hostile, hostile, "a>\n<b"), s.configMap("hostile", "one"))
	s.awaitValue("hostile", "one")
	s.Expect(last("%an")).To(HavePrefix("eve "))
	s.Expect(last("%ae")).To(HaveSuffix("@noreply.cluster.local"))
	s.Expect(s.git("cat-file", "commit", "main")).NotTo(MatchRegexp(`(?m)^(Signed-off-by|committer x)`))
}

func (s authorCase) unreliableEvents() {
	s.mirror("", "")
	withheld := make(chan auditv1.Event, 10)
	s.filter(func(e auditv1.Event) []auditv1.Event {
		if e.ObjectRef.Name == "duplicated" || e.User.Username == fleet.Bob {
			return []auditv1.Event{e, e}
		}
		if e.User.Username == fleet.Alice {
			withheld <- e
		}
		return nil
	})
	// The changes of one object keep their order, and do not delay those of another.
	s.Expect(s.alice.Create(s.ctx, s.configMap("delayed", "one"))).To(Succeed())
	s.patch(s.bob, s.configMap("delayed", ""), "data: {value: two}")
	s.Expect(s.alice.Create(s.ctx, s.configMap("duplicated", "one"))).To(Succeed())
	s.awaitAuthors(s.path("duplicated"), "alice")
	s.Expect(s.files()).NotTo(HaveKey(s.path("delayed")))
	s.audited.deliver(<-withheld)
	s.awaitAuthors(s.path("delayed"), "alice", "bob")

	// An audit event that comes after its change was committed must not name the author of the next change.
	s.patch(s.alice, s.configMap("delayed", ""), "data: {value: three}")
	s.awaitValue("delayed", "three")
	s.audited.deliver(<-withheld)
	s.set("delayed", "four")
	s.awaitAuthors(s.path("delayed"), "alice", "bob", unresolved, unresolved)
}

func (s authorCase) anotherCluster() {
	// The same server under a second name has the very same objects and versions, and no facts.
	s.cluster(s.source.Kubeconfig(s.source.Token(fleet.Admin)), "")
	s.mirror("", "")
	s.target("twin", "clusterProviderRef: {name: $ns}")
	s.rule("twin", "{resources: [configmaps]}")
	s.awaitReady("WatchRule", "twin")
	s.upsert(s.alice, s.configMap("a", "one"))
	s.awaitAuthors(s.path("a"), "alice")
	s.awaitAuthors("twin/$ns/configmaps/a.yaml", unresolved)

	// Only audit events can be shared.
	s.cluster(s.source.Kubeconfig(s.source.Token(fleet.Admin)), "attribution: {auditRoute: "+s.source.Name+"}")
	s.awaitReady("ClusterProvider", "$ns")
	s.upsert(s.bob, s.configMap("b", "one"))
	s.awaitAuthors("twin/$ns/configmaps/b.yaml", s.byKind("bob", unresolved))
}

func (s authorCase) secrets() {
	var bodies atomic.Int32
	s.filter(func(e auditv1.Event) []auditv1.Event {
		if e.ObjectRef.Resource == "secrets" && (e.RequestObject != nil || e.ResponseObject != nil) {
			bodies.Add(1)
		}
		return []auditv1.Event{e}
	})
	secret := func(name, value string) *corev1.Secret {
		obj := &corev1.Secret{ObjectMeta: s.meta(name), StringData: map[string]string{"password": plaintext + value}}
		obj.Labels = map[string]string{"name": name}
		return obj
	}
	for _, name := range []string{"edited", "deleted", "collected", "contested"} {
		s.upsert(s.source, secret(name, ""))
	}
	s.mirror(encryptedTo(s.ageKey()),
		"{resources: [secrets], objectSelector: {matchExpressions: [{key: name, operator: Exists}]}}")

	s.Expect(s.alice.Create(s.ctx, secret("made", ""))).To(Succeed())
	s.Expect(s.bob.Update(s.ctx, secret("edited", "2"), client.FieldOwner("rotate"))).To(Succeed())
	s.Expect(s.bob.Delete(s.ctx, secret("deleted", ""), client.DryRunAll)).To(Succeed())
	s.Expect(s.alice.Delete(s.ctx, secret("deleted", ""))).To(Succeed())
	collected := client.MatchingLabels{"name": "collected"}
	s.Expect(s.bob.DeleteAllOf(s.ctx, &corev1.Secret{}, client.InNamespace(s.ns), collected)).To(Succeed())
	// With no version in the events, Bob's write that changes nothing looks just like Alice's.
	s.patch(s.bob, secret("contested", ""), "metadata: {labels: {name: contested}}")
	s.patch(s.alice, secret("contested", ""), "metadata: {labels: {name: changed}}")

	s.awaitAuthors(s.secretPath("made"), "alice")
	s.awaitAuthors(s.secretPath("edited"), "GitOps Reverser", "bob")
	s.awaitAuthors(s.secretPath("deleted"), "GitOps Reverser", "alice")
	s.awaitAuthors(s.secretPath("collected"), "GitOps Reverser", "bob")
	s.awaitFile(s.secretPath("contested"), "name: changed")
	s.Expect(s.git("log", "-1", "--format=%an", "main", "--", s.secretPath("contested"))).
		To(BeElementOf(s.byKind(unresolved, "alice"), "alice"))
	s.Expect(bodies.Load()).To(BeZero())
	s.expectNoPlaintext()
}

func (s authorCase) commitRequests() {
	s.provider("push: {commitWindow: 1h}")
	s.mirror("", "")
	submit := func(c client.Client, name string) error {
		request := s.object("CommitRequest", name, "targetRef: {name: live}, message: "+name, "")
		request.SetAnnotations(map[string]string{"configbutler.ai/submitter": "alice"})
		return c.Create(s.ctx, request)
	}
	awaitReceived := s.startSecondTarget()
	s.upsert(s.alice, s.configMap("hers", "one"))
	awaitReceived("hers", "one")
	s.Expect(submit(s.alice, "unrecorded")).To(Succeed())
	s.awaitRequest("unrecorded", "Pushed=False/WindowMismatch")
	s.awaitCondition("CommitRequest", "unrecorded", "AuthorAttributed=False/CommitterFallback")

	s.registerWebhook(s.audited.admission, s.audited.audit.CA.PEM, "Ignore")
	attempt := 0
	s.Eventually(func() string {
		attempt++
		s.Expect(submit(s.bob, numbered(attempt))).To(Succeed())
		return fmt.Sprint(s.awaitRequest(numbered(attempt), "Pushed=False/WindowMismatch").Conditions)
	}).Should(ContainSubstring("submitted by bob"))

	s.upsert(s.bob, s.configMap("his", "one"))
	s.Expect(submit(s.alice, "saved")).To(Succeed())
	sha := s.awaitRequest("saved", "Pushed=True/Committed").SHA
	s.awaitCondition("CommitRequest", "saved", "AuthorAttributed=True/AttributedFromAdmission")
	s.Expect(s.git("show", "--format=%an %s", "--name-only", sha)).To(Equal("alice saved\n\n" + s.path("hers")))
	s.Expect(s.files()).To(HaveLen(1))
}
