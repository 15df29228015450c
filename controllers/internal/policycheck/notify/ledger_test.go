package notify

import (
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backflow-hub/backflow/controllers/internal/shared/owned"
	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

const hook sinkID = "webhook/hook"

func failing(name string) report.Entry {
	return report.Entry{
		Finding: policy.Finding{Check: "images", Rule: "forbidLatest", Result: policy.Fail},
		Object:  manifest.ID{Group: "apps", Version: "v1", Kind: "Deployment", Namespace: "shop", Name: name},
		File:    name + ".yaml",
	}
}

func manyFailing(count int) (entries []report.Entry) {
	for i := range count {
		entries = append(entries, failing(fmt.Sprint("app-", i)))
	}
	return entries
}

func verdictOf(entries ...report.Entry) *Verdict {
	return &Verdict{Target: "live", Cluster: "east", Checks: []string{"images"}, Entries: entries}
}

func ledgerFor(ids ...sinkID) *ledger {
	l := newLedger(nil)
	l.setSinks(ids)
	return l
}

// send has a sink take its next message.
func (l *ledger) send(to sinkID, sinkType string) sink.FindingDigest {
	b := l.nextBatch(to, sinkType)
	l.finish(b, true)
	return b.digest
}

// disk stands for the ConfigMaps.
type disk map[int][]byte

func (d disk) save(g Gomega, l *ledger) {
	for _, changed := range l.pages.takeChanged() {
		data, err := new(owned.Encoder).Encode(changed)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(len(data)).To(BeNumerically("<=", owned.MaxDataBytes))
		d[changed.Number] = data
	}
}

func (d disk) load(g Gomega, ids ...sinkID) *ledger {
	var stored []storedPage
	for _, data := range d {
		loaded, err := owned.Decode[storedPage](data)
		g.Expect(err).NotTo(HaveOccurred())
		stored = append(stored, loaded)
	}
	l := newLedger(stored)
	l.setSinks(ids)
	return l
}

func TestWhatClearsAFindingAfterARestart(t *testing.T) {
	unknown := func(e report.Entry, check string) report.Entry {
		e.Finding = policy.Finding{Check: check, Result: policy.Unknown}
		return e
	}
	excepted, moved := failing("api"), failing("api")
	excepted.Exception = &policy.Exception{}
	moved.File, moved.Field, moved.Object.Version = "other.yaml", "spec.other", "v2"
	for name, c := range map[string]struct {
		verdict *Verdict
		cause   string
	}{
		"it still holds":                 {verdictOf(failing("api")), ""},
		"it has moved":                   {verdictOf(moved), ""},
		"its object is unknown":          {verdictOf(unknown(failing("api"), "images")), ""},
		"its file is broken":             {verdictOf(unknown(report.Entry{File: "api.yaml"}, "")), ""},
		"its check cannot run":           {verdictOf(unknown(report.Entry{}, "images")), ""},
		"it is gone":                     {verdictOf(), sink.Fixed},
		"another object is unknown":      {verdictOf(unknown(failing("web"), "images")), sink.Fixed},
		"another file is broken":         {verdictOf(unknown(report.Entry{File: "web.yaml"}, "")), sink.Fixed},
		"another check cannot run":       {verdictOf(unknown(report.Entry{}, "policyRef")), sink.Fixed},
		"it is excepted":                 {verdictOf(excepted), sink.Excepted},
		"its check was removed":          {&Verdict{Target: "live", Cluster: "east"}, sink.Unselected},
		"its target has another cluster": {&Verdict{Target: "live", Checks: []string{"images"}}, sink.Unselected},
	} {
		t.Run(name, func(t *testing.T) {
			g, stored, l := NewWithT(t), disk{}, ledgerFor(hook)
			l.update(verdictOf(failing("api")))
			id := l.send(hook, sink.Webhook).Findings[0].ID
			stored.save(g, l)

			l = stored.load(g, hook)
			g.Expect(l.due[hook]).To(BeEmpty())
			l.update(c.verdict)
			if c.cause == "" {
				g.Expect(l.due[hook]).To(BeEmpty())
				return
			}
			g.Expect(l.send(hook, sink.Webhook).Findings).To(ConsistOf(And(
				HaveField("ID", id), HaveField("Name", "api"),
				HaveField("State", sink.Cleared), HaveField("Cause", c.cause))))
			g.Expect(l.size).To(BeZero())
		})
	}
}

// Verdicts change while messages are under way, deliveries fail, and the hub restarts between two messages.
func TestEachSinkHearsOfEachChangeOnce(t *testing.T) {
	ids := []sinkID{hook, "webhook/other"}
	for seed := range uint64(30) {
		g, random := NewWithT(t), rand.New(rand.NewPCG(seed, 0))
		l, stored, open := ledgerFor(ids...), disk{}, sets.New[string]()
		known := map[sinkID]sets.Set[string]{ids[0]: {}, ids[1]: {}}
		sending := map[sinkID]*batch{}
		judge := func() {
			var entries []report.Entry
			for name := range open {
				entries = append(entries, failing(name))
			}
			l.update(verdictOf(entries...))
		}
		finish := func(to sinkID, wasTaken bool) {
			l.finish(sending[to], wasTaken)
			for _, finding := range sending[to].digest.Findings {
				g.Expect(known[to].Has(finding.Name)).To(Equal(finding.State == sink.Cleared), "seed %d", seed)
				if wasTaken {
					known[to] = known[to].SymmetricDifference(sets.New(finding.Name))
				}
			}
			delete(sending, to)
		}
		for range 200 {
			switch to, step := ids[random.IntN(2)], random.IntN(10); {
			case step < 4:
				open = open.SymmetricDifference(sets.New(fmt.Sprint(random.IntN(5))))
				judge()
			case step == 4 && len(sending) == 0:
				stored.save(g, l)
				l = stored.load(g, ids...)
			case sending[to] == nil:
				sending[to] = l.nextBatch(to, sink.Webhook)
			default:
				finish(to, random.IntN(3) > 0)
			}
		}
		judge()
		for _, to := range slices.Collect(maps.Keys(sending)) {
			finish(to, true)
		}
		for _, to := range ids {
			sending[to] = l.nextBatch(to, sink.Webhook)
			finish(to, true)
			g.Expect(known[to]).To(Equal(open), "seed %d", seed)
			g.Expect(l.known[to]).To(Equal(len(open)), "seed %d", seed)
		}
		g.Expect(l.size).To(Equal(len(open)), "seed %d", seed)
	}
}

func TestThousandsOfFindingsAreAFewMessages(t *testing.T) {
	g, l := NewWithT(t), ledgerFor(hook, "slack/chat")
	l.update(verdictOf(manyFailing(2500)...))

	chat := l.send("slack/chat", "slack")
	g.Expect(chat.Counts.Appeared).To(Equal(2500))
	g.Expect(chat.Findings).To(HaveLen(maxChatFindings))
	g.Expect(l.due["slack/chat"]).To(BeEmpty())

	listed := sets.New[string]()
	for _, size := range []int{1000, 1000, 500} {
		digest := l.send(hook, sink.Webhook)
		g.Expect(digest.Findings).To(HaveLen(size))
		g.Expect(digest.Counts.Appeared).To(Equal(size))
		for _, finding := range digest.Findings {
			listed.Insert(finding.ID)
		}
	}
	g.Expect(listed).To(HaveLen(2500))
}

func TestAFindingKeepsItsAlertUntilItClears(t *testing.T) {
	const alerts sinkID = "alertmanager/alerts"
	g, stored, l := NewWithT(t), disk{}, ledgerFor(alerts)
	entries := manyFailing(maxAlerts + 5)
	l.update(verdictOf(entries...))
	first := l.send(alerts, sink.Alertmanager)
	g.Expect(first.Findings).To(HaveLen(maxAlerts))
	g.Expect(first.Counts.Appeared).To(Equal(maxAlerts + 5))

	stored.save(g, l)
	l = stored.load(g, alerts)
	g.Expect(l.send(alerts, sink.Alertmanager)).To(Equal(first), "alerts keep firing before there is a verdict")
	g.Expect(l.pages.anyChanged()).To(BeFalse())

	fixed := first.Findings[0].Name
	l.update(verdictOf(slices.DeleteFunc(entries, func(e report.Entry) bool { return e.Object.Name == fixed })...))
	next := l.send(alerts, sink.Alertmanager)
	g.Expect(next.Counts).To(Equal(sink.FindingCounts{Appeared: maxAlerts + 4, Cleared: 1}))
	g.Expect(next.Findings).To(HaveLen(maxAlerts + 1))
	g.Expect(next.Findings[maxAlerts]).To(And(HaveField("Name", fixed), HaveField("State", sink.Cleared)))
	g.Expect(sets.New(next.Findings...).HasAll(first.Findings[1:]...)).To(BeTrue())
}

func TestANewSinkHearsOfWhatIsOpenAndARemovedOneIsForgotten(t *testing.T) {
	g, l := NewWithT(t), ledgerFor(hook)
	l.update(verdictOf(failing("api")))
	l.send(hook, sink.Webhook)
	l.setSinks([]sinkID{"slack/hook"})
	g.Expect(l.pages.takeChanged()).To(ConsistOf(HaveField("Records", BeEmpty())))
	g.Expect(l.send("slack/hook", "slack").Counts.Appeared).To(Equal(1))
	l.unselect("live")
	g.Expect(l.send("slack/hook", "slack").Findings).To(ConsistOf(HaveField("Cause", sink.Unselected)))
}

func TestFindingsPastTheLimitAreCounted(t *testing.T) {
	g, l := NewWithT(t), ledgerFor(hook)
	l.limit = 3
	l.update(verdictOf(manyFailing(5)...))
	g.Expect(l.due[hook]).To(HaveLen(3))
	g.Expect(l.leftOut).To(Equal(map[string]int{"live": 2}))
	l.update(verdictOf(manyFailing(2)...))
	g.Expect(l.due[hook]).To(HaveLen(2))
	g.Expect(l.leftOut).To(BeEmpty())
}

func TestAChangeRewritesOnlyItsPage(t *testing.T) {
	g, stored, l := NewWithT(t), disk{}, ledgerFor("slack/chat")
	entries, random := manyFailing(2000), rand.NewChaCha8([32]byte{})
	for i := range entries {
		subject := make([]byte, 250)
		_, _ = random.Read(subject)
		entries[i].Subject = hex.EncodeToString(subject)
	}
	l.update(verdictOf(entries...))
	l.send("slack/chat", "slack")
	stored.save(g, l)
	g.Expect(len(stored)).To(BeNumerically(">", 1))

	l = stored.load(g, "slack/chat")
	l.update(verdictOf(entries[1:]...))
	g.Expect(l.send("slack/chat", "slack").Counts).To(Equal(sink.FindingCounts{Cleared: 1}))
	g.Expect(l.pages.takeChanged()).To(HaveLen(1))
}
