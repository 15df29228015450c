package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// addDeadStandby is addStandby for a cluster that takes requests and never answers.
func (s *scenario) addDeadStandby(name string) {
	server := httptest.NewUnstartedServer(nil)
	s.t.Cleanup(func() { _ = server.Listener.Close() })
	kubeconfig := []byte(`{apiVersion: v1, kind: Config, current-context: a, users: [{name: a, user: {token: a}}],
  contexts: [{name: a, context: {cluster: a, user: a}}],
  clusters: [{name: a, cluster: {server: "https://` + server.Listener.Addr().String() + `"}}]}`)
	s.addMemberWith(kubeconfig, name, "standby: $ns", "")
	s.Expect(world.soloHub.SetRestoreKubeconfig(s.ctx, s.ns+"-"+name, kubeconfig)).To(Succeed())
}

func TestAFailureStopsTheRollout(t *testing.T) {
	address := fleet.FreeAddress()
	flags := []string{"--allow-restore", "--metrics-bind-address", address, "--metrics-insecure"}
	s := newSoloScenario(t, flags...)
	s.pushValues("live", texts{"a": "one", "b": "one", "c": "one", "d": "one"})
	s.addDeadStandby("0")
	s.addStandby("1", world.east)
	s.addStandby("2", world.west)
	s.standbyOf("$ns", "prune: true")
	s.Eventually(s.standbyReasons).Should(And(HaveKeyWithValue("1", "Succeeded"), HaveKeyWithValue("2", "Succeeded")))
	good := s.repo.Head("main")

	s.patch(world.east, &corev1.ConfigMap{ObjectMeta: s.meta("a")}, "immutable: true")
	s.pushValues("live", texts{"a": "two"})
	stopped := And(HaveKeyWithValue("1", "RestoreFailed"), HaveKeyWithValue("2", "RolloutStopped"))
	s.Eventually(s.standbyReasons).Should(stopped)
	s.Expect(s.getFleetRestore().Status.Standbys[0]).To(And(HaveField("Cluster", s.ns+"-1"), HaveField("Commit", good),
		HaveField("BehindSince", Not(BeZero())), HaveField("Failure", ContainSubstring("immutable"))))
	s.Eventually(func() (string, error) {
		response, err := http.Get("http://" + address + "/metrics")
		if err != nil {
			return "", err
		}
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}).Should(And(
		ContainSubstring(s.expand(`backflow_restore_failing{cluster="$ns-1",fleetrestore="$ns"} 1`)),
		MatchRegexp(s.expand(`backflow_restore_lag_seconds{cluster="$ns-2",fleetrestore="$ns"} [1-9]`))))

	// After a restart, the stop holds even for a rollout of all clusters at once.
	s.Expect(world.soloHub.Terminate()).To(BeZero())
	s.standbyOf("$ns", "prune: true, maxUnavailable: 100%")
	s.startHub(flags...)
	s.awaitStalled("FleetRestore", "$ns", "Ready=False/RestoreFailed")
	s.Expect(s.standbyReasons()).To(stopped)
	s.Expect(s.valuesOn(world.west)).To(HaveKeyWithValue("a", "one"))

	// A new commit mends it, and prunes what was applied before the restart.
	s.Expect(world.east.Delete(s.ctx, s.configMap("a", ""))).To(Succeed())
	s.pushValues("live", texts{"a": "three", "d": ""})
	for _, cluster := range []*fleet.Cluster{world.east, world.west} {
		s.awaitValuesOn(cluster, Equal(texts{"a": "three", "b": "one", "c": "one"}))
	}
}

func TestSmallPrunesAddUpAcrossLeaders(t *testing.T) {
	r := newReplicatedScenario(t, 0, "--leader-elect", "--allow-restore")
	first := r.start("a")
	r.pushValues("live", texts{"a": "x", "b": "x", "c": "x", "d": "x", "e": "x", "f": "x"})
	r.addStandbyTo(r.installed, "west", world.west)
	r.standbyOf("$ns", "prune: true")
	r.awaitReady("FleetRestore", "$ns")
	r.start("b")
	for _, name := range []string{"f", "e"} {
		r.pushValues("live", texts{name: ""})
		r.syncNow("$ns")
		r.Expect(r.valuesOn(world.west)).NotTo(HaveKey(name))
	}

	r.Expect(first.Terminate()).To(BeZero())
	r.pushValues("live", texts{"a": "two", "d": ""})
	r.Expect(r.awaitStalled("FleetRestore", "$ns", "Ready=False/PruneNeedsApproval")).
		To(ContainSubstring("1 of 6 objects after the 2"))
	r.Expect(r.valuesOn(world.west)).To(Equal(texts{"a": "two", "b": "x", "c": "x", "d": "x"}))
	r.approvePrune()
	r.awaitValuesOn(world.west, Equal(texts{"a": "two", "b": "x", "c": "x"}))
}

// pushBackdated commits the files of the branch draft to main, with a date long ago.
func (s *scenario) pushBackdated() {
	command := exec.Command("git", "-C", s.repo.Dir, "-c", "user.name=a", "-c", "user.email=a@example.com",
		"commit-tree", "-p", "main", "-m", "backdated", "draft^{tree}")
	command.Env = append(command.Environ(), "GIT_COMMITTER_DATE=2001-01-01T00:00:00Z")
	commit, err := command.Output()
	s.Expect(err).NotTo(HaveOccurred())
	s.git("update-ref", "refs/heads/main", string(commit[:40]))
}

func TestADelayedStandbyWaits(t *testing.T) {
	s := newScenario(t)
	s.pushValues("live", texts{"a": "one"})
	s.addStandby("west", world.west)
	s.standbyOf("$ns", restoreSource("lvie")+", delay: 1h")
	s.Expect(s.awaitStalled("FleetRestore", "$ns", "Ready=False/FolderUnusable")).To(ContainSubstring("lvie"))
	s.standbyOf("$ns", "delay: 1h")
	s.awaitCondition("FleetRestore", "$ns", "Ready=False/WaitingForDelay")

	s.Expect(s.repo.Commit("draft", texts{"live/a.yaml": s.document("a", "two")})).To(Succeed())
	s.pushBackdated()
	s.syncNow("$ns")
	s.Expect(s.getFleetRestore().Status.RedatedCommits).To(ConsistOf(HaveField("Commit", s.repo.Head("main"))))
	s.Expect(s.valuesOn(world.west)).To(BeEmpty())

	// Nothing but the end of the delay brings the next commit.
	s.standbyOf("$ns", "delay: 2s")
	s.awaitValuesOn(world.west, Equal(texts{"a": "two"}))
	s.pushValues("live", texts{"a": "three"})
	s.syncNow("$ns")
	s.awaitValuesOn(world.west, Equal(texts{"a": "three"}))
}

func TestARehearsalTellsItsSinks(t *testing.T) {
	s := newScenario(t)
	s.pushValues("live", texts{"a": "one"})
	s.push(texts{"live/widget.yaml": "{apiVersion: none.example.com/v1, kind: Widget, metadata: {name: a}}"})
	s.namespace(world.west, s.ns, "")
	s.addStandby("west", world.west)
	hook := s.startReceiver("hook", verifySignature)
	s.standbyOf("$ns", "mode: Rehearse, interval: 1s, sinks: [{name: hook, type: webhook, secretRef: {name: hook}}]")
	s.Expect(s.awaitStalled("FleetRestore", "$ns", "Ready=False/RehearsalFailed")).To(ContainSubstring("Widget"))
	failed := And(ContainSubstring(`"passed":false`), ContainSubstring("Widget"), ContainSubstring(s.ns+"-west"))
	s.Eventually(hook.accepted).Should(HaveExactElements(failed))
	s.syncNow("$ns")

	s.push(texts{"live/widget.yaml": ""})
	s.syncNow("$ns")
	s.awaitReady("FleetRestore", "$ns")
	s.Eventually(hook.accepted).Should(HaveExactElements(failed, ContainSubstring(`"passed":true`)))
	s.Expect(s.valuesOn(world.west)).To(BeEmpty())
}

func TestMistakesInAFleetRestoreFailAtApply(t *testing.T) {
	s := newScenario(t)
	for spec, want := range (texts{
		"clusters: []":                 "clusters",
		"mode: apply":                  "mode",
		"interval: 0s":                 "at least 1s",
		"delay: 2d":                    "delay must be",
		"delay: -1h":                   "delay must be",
		"maxUnavailable: 0":            "at least 1",
		"maxUnavailable: '101%'":       "percentage",
		"namespaceMap: {a: Not_A_One}": "namespaceMap.a",
		"namespaceMap: {A: b}":         "each key",
		"patches: [{target: {}}]":      "patch",
		"decryption: {}":               "secretRef",
		restoreSource("../a"):          "must not contain",
		restoreSource("{name}"):        "the only variables",
	}) {
		obj := s.object("FleetRestore", "$ns", restoreSource("a")+", clusters: [{clusterName: none}]", spec)
		s.Expect(s.try(obj)).To(MatchError(ContainSubstring(want)), spec)
	}
}
