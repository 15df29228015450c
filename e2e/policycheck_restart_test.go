package e2e

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

func TestARestartRepeatsNoFindingAndLosesNone(t *testing.T) {
	metrics := fleet.FreeAddress()
	flags := []string{"--sink-allowed-hosts=127.0.0.1", "--metrics-bind-address=" + metrics, "--metrics-insecure"}
	s := newSoloScenario(t, flags...)
	var isMended atomic.Bool
	good := s.startReceiver("good", verifySignature)
	dead := s.startReceiver("dead", func(w http.ResponseWriter, _ *http.Request, _ []byte) bool {
		if !isMended.Load() {
			http.Error(w, plaintext, http.StatusServiceUnavailable)
			return false
		}
		return true
	})
	s.runImage("stays", "shop/api", "")
	s.runImage("fixed", "shop/api", "")
	s.mirror("", "{resources: [deployments]}")
	s.putRules(sinks("dead:webhook", "good:webhook"))
	t.Cleanup(func() { _ = s.hub.Delete(context.Background(), s.named("PolicyCheck", "rules")) })
	s.Eventually(good.findingNews).Should(Equal([]string{"fixed appeared", "stays appeared"}))
	s.awaitCondition("PolicyCheck", "rules", "SinksReady=False/SinkFailed")
	s.awaitReady("PolicyCheck", "rules")
	s.Eventually(s.sinkRecords).Should(HaveLen(1))

	response, err := http.Get("http://" + metrics + "/metrics")
	s.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = response.Body.Close() }()
	s.Expect(io.ReadAll(response.Body)).To(And(
		ContainSubstring(`backflow_policy_results{check="images",policycheck="%s/rules",result="finding"} 2`, s.ns),
		ContainSubstring(`backflow_policy_targets{policycheck="%s/rules",state="failing"} 1`, s.ns),
		ContainSubstring(`backflow_policy_messages_total{result="success",type="webhook"} 1`),
	))

	world.soloHub.Kill()
	s.runImage("fixed", "shop/api:1.0", "")
	s.runImage("new", "shop/api", "")
	s.startHub(flags...)
	s.Eventually(good.findingNews).
		Should(ConsistOf("fixed appeared", "stays appeared", "new appeared", "fixed cleared fixed"))

	// The other sink hears only of what is still open. A new address ends its backoff.
	isMended.Store(true)
	s.secret("dead", map[string]string{"address": dead.address + "/mended", "hmacKey": "signing-key"})
	s.Eventually(dead.findingNews).Should(ConsistOf("stays appeared", "new appeared"))
	s.awaitCondition("PolicyCheck", "rules", "SinksReady=True")
}
