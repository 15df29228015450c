package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// receiver is a sink on loopback. Its path is a secret, as that of Slack's webhooks is.
type receiver struct {
	address  string
	mu       sync.Mutex
	attempts []time.Time
	bodies   []string
}

// acceptFunc decides whether a receiver takes a message. If it refuses one, it writes the response itself.
type acceptFunc func(w http.ResponseWriter, r *http.Request, body []byte) bool

// startReceiver starts a sink, and stores its address in a Secret of the given name.
func (s *scenario) startReceiver(name string, accept acceptFunc) *receiver {
	rec := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		rec.mu.Lock()
		defer rec.mu.Unlock()
		rec.attempts = append(rec.attempts, time.Now())
		accepted := accept(w, r, body)
		if accepted {
			rec.bodies = append(rec.bodies, string(body))
		}
	}))
	s.t.Cleanup(server.Close)
	rec.address = server.URL + "/" + plaintext
	s.secret(name, map[string]string{"address": rec.address + "\n", "hmacKey": "signing-key"})
	return rec
}

func (r *receiver) accepted() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.bodies)
}

func (r *receiver) tried() []time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.attempts)
}

// hubsSlackLink is the only markup that a message may have.
var hubsSlackLink = regexp.MustCompile(`^<https?://[^<>| ]+\|(Show the [a-z]+|Commit [0-9a-f]{7})>$`)

// slackTexts returns a message's texts, or false if it breaks Slack's limits or could hold markup.
func slackTexts(body []byte) (texts []string, ok bool) {
	var m struct {
		Text   string
		Blocks []struct {
			Type     string
			Text     struct{ Type, Text string }
			Elements []struct{ Text string }
		}
	}
	parsed := json.Unmarshal(body, &m) == nil
	withinLimits := m.Text != "" && len(m.Text) <= 40000 && len(m.Blocks) <= 50
	ok = parsed && withinLimits && !strings.ContainsAny(m.Text, "<>")
	for _, b := range m.Blocks {
		if b.Type == "context" {
			ok = ok && len(b.Elements) > 0 && len(b.Elements) <= 10
			for _, element := range b.Elements {
				ok = ok && hubsSlackLink.MatchString(element.Text)
			}
			continue
		}
		length := utf8.RuneCountInString(b.Text.Text)
		isPlain := b.Text.Type == "plain_text" && !strings.ContainsAny(b.Text.Text, "<>")
		ok = ok && isPlain && length > 0 && length <= 3000
		texts = append(texts, b.Text.Text)
	}
	return texts, ok
}

// startSlack starts a sink that takes one message a second, as Slack does. It rate-limits the first message too.
func (s *scenario) startSlack() *receiver {
	var next time.Time
	return s.startReceiver("slack", func(w http.ResponseWriter, _ *http.Request, body []byte) bool {
		if next.IsZero() {
			next = time.Now().Add(4 * time.Second)
		}
		if wait := time.Until(next); wait > 0 {
			w.Header().Set("Retry-After", fmt.Sprint(int(wait.Seconds())+1))
			http.Error(w, "rate_limited", http.StatusTooManyRequests)
			return false
		}
		_, ok := slackTexts(body)
		next = time.Now().Add(time.Second)
		if !ok {
			http.Error(w, "invalid_blocks", http.StatusBadRequest)
		}
		return ok
	})
}

func verifySignature(w http.ResponseWriter, r *http.Request, body []byte) bool {
	mac := hmac.New(sha256.New, []byte("signing-key"))
	mac.Write(append([]byte(r.Header.Get("X-Backflow-Timestamp")+"."), body...))
	ok := r.Header.Get("X-Backflow-Signature") == fmt.Sprintf("sha256=%x", mac.Sum(nil))
	if !ok {
		w.WriteHeader(http.StatusUnauthorized)
	}
	return ok
}

// sinks returns spec.sinks for a list of "name:type" pairs. Each sink uses the Secret of its own name.
func sinks(list ...string) string {
	for i, item := range list {
		name, kind, _ := strings.Cut(item, ":")
		list[i] = fmt.Sprintf("{name: %[1]s, type: %s, secretRef: {name: %[1]s}}", name, kind)
	}
	return "sinks: [" + strings.Join(list, ",") + "]"
}

func (s *scenario) awaitSinkError(name, cause string) {
	s.t.Helper()
	failedSink := And(HaveField("Name", name), HaveField("Error", ContainSubstring(cause)))
	s.Eventually(s.driftStatus).Should(HaveField("Sinks", ContainElement(failedSink)))
}

func (s *scenario) awaitSent(hash string) {
	s.t.Helper()
	upToDate := And(HaveField("SentHash", hash), HaveField("Error", ""))
	s.Eventually(s.driftStatus).Should(HaveField("Sinks", HaveEach(upToDate)))
}

func TestDriftIsSentOnceAlsoOverARestart(t *testing.T) {
	const flag = "--sink-allowed-hosts=127.0.0.1"
	s := newSoloScenario(t, flag)
	slack, hook := s.startSlack(), s.startReceiver("hook", verifySignature)
	s.set("app", "one")
	s.mirror("", "")
	s.driftCheck(sinks("slack:slack", "hook:webhook"))
	s.checkNow("True/NoDrift")

	// A document's name can be anything, and there are more of them than a message shows.
	odd := s.document(`"<!channel> & <https://example.com|*click*>"`, "one")
	for i := range 60 {
		odd += "---\n" + s.document(fmt.Sprintf(`"x%d%s"`, i, strings.Repeat("&", 1000)), "one")
	}
	s.push(map[string]string{"live/odd.yaml": odd})
	first, _ := s.checkNow("False/Drifted")
	s.Expect(first.Missing).To(BeEquivalentTo(61))
	s.awaitSinkError("slack", "429")
	s.awaitSent(first.Hash)
	tried := slack.tried()
	s.Expect(tried).To(HaveLen(2))
	s.Expect(tried[1].Sub(tried[0])).To(BeNumerically(">=", 4*time.Second))
	texts, _ := slackTexts([]byte(slack.accepted()[0]))
	s.Expect(texts).To(And(
		HaveLen(11),
		ContainElement(ContainSubstring("&lt;!channel&gt; &amp; &lt;https://example.com|*click*&gt;")),
	))

	world.soloHub.Kill()
	s.startHub(flag)
	s.barrier()
	s.awaitReady("GitTarget", "live")
	s.checkNow("False/Drifted")
	s.push(map[string]string{"live/broken.yaml": "data: [\n"})
	s.checkNow("Unknown/FolderUnusable")
	s.push(map[string]string{"live/broken.yaml": ""})
	s.checkNow("False/Drifted")

	s.push(map[string]string{"live/odd.yaml": s.document("planned", "one")})
	second, _ := s.checkNow("False/Drifted")
	s.awaitSent(second.Hash)
	s.push(map[string]string{"live/odd.yaml": ""})
	s.checkNow("True/NoDrift")
	s.awaitSent("")
	s.checkNow("True/NoDrift")
	s.Expect(hook.accepted()).To(HaveExactElements(
		ContainSubstring(first.Hash),
		ContainSubstring(second.Hash),
		ContainSubstring(`"inSync":true`),
	))
	s.Expect(slack.accepted()).To(HaveExactElements(
		ContainSubstring("61 missing"),
		ContainSubstring(" 1 missing"),
		ContainSubstring("in sync again"),
	))
}

func TestDriftSinksFailAlone(t *testing.T) {
	s := newScenario(t)
	good, elsewhere := s.startReceiver("good", verifySignature), s.startReceiver("barred", verifySignature)
	s.secret("barred", map[string]string{"address": strings.Replace(elsewhere.address, "127.0.0.1", "localhost", 1)})
	s.startReceiver("moved", func(w http.ResponseWriter, r *http.Request, _ []byte) bool {
		http.Redirect(w, r, elsewhere.address, http.StatusTemporaryRedirect)
		return false
	})
	// This sink fails three times, and then until the test has seen its error.
	var attempts int
	var noticed atomic.Bool
	flaky := s.startReceiver("flaky", func(w http.ResponseWriter, _ *http.Request, _ []byte) bool {
		attempts++
		if attempts <= 3 || !noticed.Load() {
			http.Error(w, plaintext, http.StatusInternalServerError)
			return false
		}
		return true
	})
	s.startReceiver("silent", func(_ http.ResponseWriter, r *http.Request, _ []byte) bool {
		select {
		case <-r.Context().Done():
		case <-s.ctx.Done():
		}
		return false
	})
	closed := fleet.FreeAddress()
	s.secret("closed", map[string]string{"address": "http://" + closed + "/" + plaintext})
	s.secret("unsigned", map[string]string{"address": elsewhere.address})

	s.set("app", "one")
	s.mirror("", "")
	s.push(map[string]string{s.path("app"): s.document("app", "two")})
	s.driftCheck(sinks(
		"silent:slack",
		"barred:slack",
		"moved:slack",
		"flaky:slack",
		"closed:alertmanager",
		"unsigned:webhook",
		"absent:slack",
		"good:webhook",
	))
	s.awaitCondition("DriftCheck", "drift", "InSync=False")
	s.Eventually(good.accepted, 10*time.Second).Should(HaveLen(1))
	causes := map[string]string{
		"barred":   "--sink-allowed-hosts",
		"moved":    "redirects are not followed",
		"flaky":    "500",
		"closed":   "refused the connection",
		"unsigned": "hmacKey",
		"absent":   "does not exist",
	}
	for name, cause := range causes {
		s.awaitSinkError(name, cause)
	}
	s.awaitCondition("DriftCheck", "drift", "SinksReady=False/SinkFailed")
	s.awaitReady("DriftCheck", "drift")
	seen := fmt.Sprintf("%+v", s.driftStatus())
	noticed.Store(true)

	s.Eventually(flaky.accepted).Should(HaveLen(1))
	tried := flaky.tried()
	for i, least := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
		s.Expect(tried[i+1].Sub(tried[i])).To(BeNumerically(">=", least))
	}
	s.awaitSinkError("silent", "did not answer")
	s.Expect(elsewhere.tried()).To(BeEmpty())

	s.secret("absent", map[string]string{"address": flaky.address})
	s.Eventually(flaky.accepted).Should(HaveLen(2))

	var events corev1.EventList
	s.Eventually(func() ([]corev1.Event, error) {
		err := s.hub.List(s.ctx, &events, client.InNamespace(s.ns))
		return events.Items, err
	}).Should(ContainElement(HaveField("Reason", "Drifted")))
	seen += fmt.Sprintf("%+v%+v", s.driftStatus(), events.Items)
	s.Expect(seen).NotTo(Or(ContainSubstring(plaintext), ContainSubstring("127.0.0.1"), ContainSubstring("localhost")))
	s.Expect(world.hub.Log()).NotTo(Or(ContainSubstring(plaintext), ContainSubstring(closed)))
}

func TestDriftIsSentByOneReplica(t *testing.T) {
	r := newReplicatedScenario(t, 0, "--leader-elect", "--sink-allowed-hosts=127.0.0.1")
	hook := r.startReceiver("hook", verifySignature)
	r.set("app", "one")
	r.cluster(r.source.Kubeconfig(r.source.Token(fleet.Admin)), "")
	active := r.start("active")
	r.mirror("clusterProviderRef: {name: $ns}", "")
	r.start("standby")
	r.push(map[string]string{r.path("planned"): r.document("planned", "one")})
	r.driftCheck(sinks("hook:webhook"))
	result, _ := r.checkNow("False/Drifted")
	r.awaitSent(result.Hash)

	r.Expect(active.Terminate()).To(BeZero())
	r.barrier()
	r.awaitReady("GitTarget", "live")
	r.checkNow("False/Drifted")
	r.push(map[string]string{r.path("planned"): ""})
	r.checkNow("True/NoDrift")
	r.awaitSent("")
	r.Expect(hook.accepted()).To(HaveExactElements(ContainSubstring(result.Hash), ContainSubstring(`"inSync":true`)))
}
