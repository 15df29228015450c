package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/e2e/fleet"
)

func acceptAll(http.ResponseWriter, *http.Request, []byte) bool { return true }

// changeAlert applies an alert, and waits until it misses nothing.
func (s *scenario) changeAlert(name, spec string) {
	s.t.Helper()
	s.put("ChangeAlert", name, "digestInterval: 1s", spec)
	s.awaitReady("ChangeAlert", name)
}

func (s *scenario) alertStatus(name string) (fleetapi.ChangeAlertStatus, error) {
	var alert fleetapi.ChangeAlert
	err := s.hub.Get(s.ctx, client.ObjectKey{Namespace: s.ns, Name: name}, &alert)
	return alert.Status, err
}

// setWith makes or changes a ConfigMap on the source, under the name of a tool.
func (s *scenario) setWith(tool, name, value string) {
	s.t.Helper()
	s.upsert(client.WithFieldOwner(s.source, tool), s.configMap(name, value))
}

// summaries returns those of all changes that a webhook has taken.
func (r *receiver) summaries() (summaries []string, _ error) {
	for _, body := range r.accepted() {
		var digest sink.Digest
		if err := json.Unmarshal([]byte(body), &digest); err != nil {
			return nil, err
		}
		for _, change := range digest.Changes {
			summaries = append(summaries, change.Summary)
		}
	}
	return summaries, nil
}

func TestAHandEditReachesEverySink(t *testing.T) {
	s := newScenario(t)
	receivers := map[string]*receiver{
		"slack": s.startSlack(), "teams": s.startReceiver("teams", acceptAll),
		"alerts": s.startReceiver("alerts", acceptAll), "hook": s.startReceiver("hook", verifySignature),
	}
	deletes := s.startReceiver("deletes", verifySignature)
	s.setWith("kubectl-create", "app", "one")
	s.mirror("", "")
	s.setWith("kubectl-create", "earlier", "one")
	s.awaitValue("earlier", "one")
	s.changeAlert("by-hand",
		"authors: [people], "+sinks("slack:slack", "teams:teams", "alerts:alertmanager", "hook:webhook"))
	s.Expect(s.awaitCondition("ChangeAlert", "by-hand", "Ready=True")).To(ContainSubstring("has attribution off"))
	s.changeAlert("deletes", "kinds: [cm], namespaces: [$ns], operations: [DELETE], "+sinks("deletes:webhook"))

	s.setWith("kustomize-controller", "applied", "one")
	s.setWith("kubectl-edit", "app", plaintext)
	s.awaitValue("app", plaintext)
	commitURL := strings.TrimSuffix(s.repo.URL, ".git") + "/commit/" + s.git("rev-parse", "main")
	s.unset("earlier")

	for name, rec := range receivers {
		s.Eventually(rec.accepted).Should(ConsistOf(And(
			ContainSubstring("on east with kubectl-edit"),
			ContainSubstring("ConfigMap %s/app: ", s.ns),
			ContainSubstring(commitURL),
			Not(MatchRegexp(plaintext+"|applied|earlier")),
		)), name)
	}
	s.Eventually(deletes.summaries).Should(Equal([]string{"earlier: deleted"}))
	s.Eventually(s.alertStatus).WithArguments("by-hand").Should(And(
		HaveField("Targets", BeEquivalentTo(1)),
		HaveField("Sinks", HaveEach(And(HaveField("Messages", BeEquivalentTo(1)), HaveField("Error", "")))),
	))
}

func TestABurstIsOneDigestAndARewriteIsSaid(t *testing.T) {
	s := newScenario(t)
	hook, chat := s.startReceiver("hook", verifySignature), s.startReceiver("chat", acceptAll)
	s.set("app", "one")
	spec := sinks("hook:webhook", "chat:slack")
	s.changeAlert("all", spec+", digestInterval: 1h")
	s.awaitCondition("ChangeAlert", "all", "Ready=True/NoMatchingTargets")
	s.mirror("", "")
	s.awaitCondition("ChangeAlert", "all", "Ready=True/Succeeded")
	s.set("first", "one")
	s.Eventually(hook.summaries).Should(Equal([]string{"first: created"}))
	s.Eventually(chat.accepted).Should(HaveLen(1))

	const burst = 40
	for i := range burst {
		s.set(fmt.Sprint("burst-", i), "one")
	}
	s.awaitValue(fmt.Sprint("burst-", burst-1), "one")
	s.Expect(hook.accepted()).To(HaveLen(1))
	s.changeAlert("all", spec)
	s.Eventually(hook.summaries).Should(HaveLen(1 + burst))
	s.Expect(hook.accepted()).To(HaveLen(2))
	s.Eventually(chat.accepted).Should(HaveExactElements(Not(BeEmpty()),
		And(ContainSubstring("all: 40 changes"), MatchRegexp(`and \d+ more, left out for length`))))

	dropped := s.git("rev-parse", "main")
	s.git("update-ref", "refs/heads/main", "main~1")
	s.barrier()
	s.Eventually(hook.accepted).Should(ContainElement(ContainSubstring("no longer has the commit " + dropped[:7])))
	s.Eventually(hook.summaries).Should(ContainElement("barrier: created"))
	s.Eventually(s.alertStatus).WithArguments("all").Should(HaveField("LastRewriteTime", Not(BeZero())))
}

func TestAnAlertCoversOnlyItsOwnTargets(t *testing.T) {
	s := newScenario(t)
	hook := s.startReceiver("hook", verifySignature)
	s.set("app", "one")
	s.mirror("", "")

	// Another namespace has the same repository, and a target that names the same folder.
	other := *s
	other.ns = s.ns + "-other"
	other.namespace(s.hub, other.ns, "")
	other.secret("git", map[string]string{"username": fleet.GitUser, "password": world.Git.Password})
	other.provider("")
	otherHook := other.startReceiver("hook", verifySignature)
	other.target("own", "")
	other.target("live", "")
	t.Cleanup(func() {
		for _, name := range []string{"own", "live"} {
			_ = s.hub.Delete(context.Background(), other.named("GitTarget", name))
		}
	})
	other.awaitReady("GitTarget", "own")
	other.awaitStalled("GitTarget", "live", "Validated=False/TargetConflict")
	other.changeAlert("all", sinks("hook:webhook"))
	s.Expect(other.awaitCondition("ChangeAlert", "all", "TargetsReadable=False/TargetUnreadable")).
		To(ContainSubstring("live, because it is not Validated (TargetConflict)"))

	spec := "targetSelector: {matchLabels: {alert: prod}}, " + sinks("hook:webhook")
	s.changeAlert("labelled", spec)
	s.set("unselected", "one")
	s.awaitValue("unselected", "one")
	s.patch(s.hub, s.named("GitTarget", "live"), "metadata: {labels: {alert: prod}}")
	s.awaitCondition("ChangeAlert", "labelled", "Ready=True/Succeeded")
	s.set("selected", "one")
	s.Eventually(hook.summaries).Should(Equal([]string{"selected: created"}))

	s.put("ChangeAlert", "labelled", "suspend: true", spec)
	s.awaitCondition("ChangeAlert", "labelled", "Ready=False/Suspended")
	s.set("suspended", "one")
	s.awaitValue("suspended", "one")
	s.changeAlert("labelled", spec)
	s.push(map[string]string{"own/planned.yaml": s.document("planned", "one")})
	s.set("resumed", "one")
	s.Eventually(hook.summaries).Should(Equal([]string{"selected: created", "resumed: created"}))
	s.Eventually(otherHook.summaries).Should(Equal([]string{"planned: created"}))
}

func TestARestartAndADeadSinkLoseNoChange(t *testing.T) {
	metrics := fleet.FreeAddress()
	flags := []string{
		"--sink-allowed-hosts=127.0.0.1", "--ui-url=https://backflow.example.com",
		"--metrics-bind-address=" + metrics, "--metrics-insecure",
	}
	s := newSoloScenario(t, flags...)
	var isMended atomic.Bool
	good := s.startReceiver("good", verifySignature)
	dead := s.startReceiver("dead", func(w http.ResponseWriter, _ *http.Request, _ []byte) bool {
		if !isMended.Load() {
			w.Header().Set("Retry-After", "4")
			http.Error(w, plaintext, http.StatusServiceUnavailable)
			return false
		}
		return true
	})
	s.set("app", "one")
	s.mirror("", "{resources: [configmaps]}")
	s.changeAlert("all", sinks("dead:webhook", "good:webhook"))

	s.set("before", "one")
	s.Eventually(s.alertStatus).WithArguments("all").Should(HaveField("Sinks", HaveExactElements(
		HaveField("Error", "it answered 503 Service Unavailable"), HaveField("Messages", BeEquivalentTo(1)))))
	s.awaitCondition("ChangeAlert", "all", "SinksReady=False/SinkFailed")
	s.awaitReady("ChangeAlert", "all")
	s.Expect(good.accepted()).To(ConsistOf(ContainSubstring("https://backflow.example.com/change?cluster=east")))
	response, err := http.Get("http://" + metrics + "/metrics")
	s.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = response.Body.Close() }()
	s.Expect(io.ReadAll(response.Body)).To(And(
		ContainSubstring(`backflow_alert_messages_total{result="success",type="webhook"} 1`),
		ContainSubstring(`backflow_alert_waiting_changes{changealert="%s/all",sink="dead"} 1`, s.ns),
	))

	// The hub dies with one change in Git that it has not sent, and misses another.
	s.put("ChangeAlert", "all", "digestInterval: 1h", sinks("dead:webhook", "good:webhook"))
	s.awaitReady("ChangeAlert", "all")
	s.set("unsent", "one")
	s.awaitValue("unsent", "one")
	world.soloHub.Kill()
	s.set("missed", "one")
	s.put("ChangeAlert", "all", "digestInterval: 1s", sinks("dead:webhook", "good:webhook"))
	isMended.Store(true)
	s.startHub(flags...)

	want := []string{"before: created", "unsent: created", "missed: created"}
	s.Eventually(good.summaries).Should(Equal(want))
	s.Eventually(dead.summaries).Should(Equal(want))
	s.Expect(dead.tried()[1].Sub(dead.tried()[0])).To(BeNumerically(">=", 4*time.Second))
	s.awaitCondition("ChangeAlert", "all", "SinksReady=True")
}

func TestChangesAreSentByOneShard(t *testing.T) {
	r := newReplicatedScenario(t, 4, "--sharding", "--sink-allowed-hosts=127.0.0.1")
	hook := r.startReceiver("hook", verifySignature)
	r.set("app", "one")

	// The chart was upgraded before the CRDs were.
	manifest := readFiles(r, "charts/backflow/crds", "_changealerts.yaml")
	crd := r.crd("")
	crd.SetName("changealerts.backflow.dev")
	r.Expect(r.hub.Delete(r.ctx, crd)).To(Succeed())
	r.Eventually(r.hub.Get).WithArguments(r.ctx, client.ObjectKeyFromObject(crd), crd).ShouldNot(Succeed())
	early := r.start("early")
	r.awaitFleet(map[string]string{"app": "one"})
	r.Expect(early.Log()).To(MatchRegexp("a CRD is missing.*ChangeAlert"))
	r.Expect(early.Terminate()).To(BeZero())
	for _, text := range manifest {
		r.Expect(fleet.ApplyYAML(r.ctx, r.hub, text)).To(Succeed())
	}
	r.Eventually(r.try).WithArguments(r.object("ChangeAlert", "all", "", sinks("hook:webhook"))).Should(Succeed())

	leader := r.start("a")
	r.changeAlert("all", sinks("hook:webhook"))
	r.start("b")
	r.awaitLeaseHolders("a", "b")
	r.Eventually(r.alertStatus).WithArguments("all").Should(HaveField("Targets", BeEquivalentTo(4)))
	r.awaitReady("ChangeAlert", "all")

	r.set("shared", "one")
	r.Eventually(hook.summaries).Should(And(HaveLen(4), HaveEach("shared: created")))
	r.Eventually(r.alertStatus).WithArguments("all").
		Should(HaveField("Sinks", HaveEach(HaveField("Messages", BeEquivalentTo(len(hook.accepted()))))))
	r.Expect(leader.Terminate()).To(BeZero())
	r.set("later", "one")
	r.Eventually(hook.summaries).Should(ConsistOf(slices.Repeat([]string{"shared: created", "later: created"}, 4)))
}
