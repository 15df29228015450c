package standby

import (
	"encoding/json"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// pruner follows a folder of nine objects as Sync does, and is restarted at each step.
type pruner struct {
	*WithT
	inventory Inventory
	now       time.Time
	approved  []string
}

func newPruner(t *testing.T) *pruner {
	return &pruner{WithT: NewWithT(t), inventory: inventoryOf("a b c d e f g h i", ""), now: time.Unix(1e9, 0)}
}

// step returns the question, or nil if it has pruned.
func (p *pruner) step(pause time.Duration, present string) *LargePrune {
	p.now = p.now.Add(pause)
	view := whole(present)
	view.now = p.now
	next := after(p.inventory, view)
	for _, id := range view.present {
		next.edit(id, func(e *entry) { e.UID = "uid" })
	}
	verdict := decidePrune(next, PruneOptions{Enabled: true, Approved: p.approved}, nil)
	if verdict.proceed {
		keys := next.keysIn(removed)
		for _, key := range keys {
			delete(next.entries, key)
		}
		next = next.countPrune(len(keys), verdict, p.now).settled()
	}
	data, err := json.Marshal(next)
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(json.Unmarshal(data, &p.inventory)).To(Succeed())
	return verdict.ask
}

func TestSmallPrunesCountTogether(t *testing.T) {
	p := newPruner(t)
	for _, present := range []string{"a b c d e f g h", "a b c d e f g", "a b c d e f"} {
		p.Expect(p.step(40*time.Minute, present)).To(BeNil(), present)
	}
	ask := p.step(40*time.Minute, "a b c d e")
	p.Expect(ask).To(And(HaveField("Objects", ids("f")), HaveField("Earlier", 3), HaveField("Total", 9)))
	p.Expect(p.step(24*time.Hour, "a b c d e")).To(Equal(ask), "the question does not lapse")

	p.approved = []string{ask.Code}
	p.Expect(p.step(0, "a b c d e")).To(BeNil())
	p.Expect(p.step(0, "a b c d")).To(BeNil(), "the count starts anew")
}

func TestPrunesFarApartDoNotCountTogether(t *testing.T) {
	p := newPruner(t)
	p.Expect(p.step(0, "a b c d e f")).To(BeNil())
	before := p.inventory
	p.Expect(p.step(seriesGap, "a b c d e f")).To(BeNil())
	p.Expect(p.inventory.Equal(before)).To(BeTrue(), "an idle interval stores nothing")
	p.Expect(p.step(0, "a b c d")).To(BeNil())
}

func TestObjectsThatAreReplacedAreNoLoss(t *testing.T) {
	p := newPruner(t)
	for _, last := range []string{"j k", "l m", "n o", "p q"} {
		p.Expect(p.step(time.Minute, "a b c d e f g "+last)).To(BeNil(), last)
	}
}
