package changealert

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/engine/git"
)

func at(second int64) time.Time { return time.Unix(1_800_000_000+second, 0) }

func commitAt(second int64) position { return position{git.Hash{byte(second)}, at(second).Unix()} }

func oneChange(name string) findings {
	return findings{changes: []sink.Change{{Name: name}}, counts: sink.Counts{Changed: 1}}
}

func alertWith(sinks ...string) *fleetapi.ChangeAlert {
	alert := &fleetapi.ChangeAlert{}
	alert.Generation, alert.CreationTimestamp = int64(len(sinks)), metav1.NewTime(at(0))
	for _, name := range sinks {
		alert.Spec.Sinks = append(alert.Spec.Sinks, fleetapi.Sink{Name: name, Type: "slack"})
	}
	return alert
}

// selecting returns a selection of targets on the branch whose ID is zero.
func selecting(clusters ...string) selection {
	branch := &source{}
	for _, cluster := range clusters {
		branch.targets = append(branch.targets, targetOf(cluster))
	}
	return selection{sources: map[branchID]*source{{}: branch}}
}

func TestWhenAMessageIsDue(t *testing.T) {
	type stored = fleetapi.ChangeSinkStatus
	sent := stored{Messages: 1, SentTime: metav1.NewTime(at(90))}
	for name, test := range map[string]struct {
		status, stored stored
		last, want     int64
	}{
		"one change":               {last: 100, want: 102},
		"a short burst":            {last: 105, want: 107},
		"a long burst":             {last: 109, want: 110},
		"soon after a message":     {status: sent, stored: sent, last: 100, want: 120},
		"after a failure":          {status: stored{RetryTime: metav1.NewTime(at(500))}, last: 100, want: 500},
		"before the last is saved": {status: sent, last: 100},
	} {
		state := sinkState{status: test.status}
		state.waiting.add(backlog{findings: oneChange("a"), first: at(100), last: at(test.last)})
		due, needed := state.dueTime([]stored{test.stored}, 30*time.Second)
		g := NewWithT(t)
		g.Expect(needed).To(Equal(test.want != 0), name)
		if needed {
			g.Expect(due).To(Equal(at(test.want)), name)
		}
	}
	_, needed := (&sinkState{}).dueTime(nil, time.Second)
	NewWithT(t).Expect(needed).To(BeFalse())
}

func TestEachSinkRestartsWhereItWasLastTold(t *testing.T) {
	g := NewWithT(t)
	alert := alertWith("good", "dead")
	state := newAlertState(alert, nil)
	state.update(alert, selecting("east"), at(5))
	good, dead := state.sinks[0], state.sinks[1]
	g.Expect(good.told()).To(Equal(positions{{}: {unix: at(0).Unix()}}), "a new alert starts from its creation")

	state.take(branchID{}, result{from: good.read[branchID{}], to: commitAt(1)}, at(5))
	state.take(branchID{}, result{findings: oneChange("a"), from: commitAt(1), to: commitAt(2)}, at(6))
	for _, current := range state.sinks {
		current.sending, current.waiting = current.waiting, backlog{}
	}
	state.take(branchID{}, result{findings: oneChange("b"), from: commitAt(2), to: commitAt(3)}, at(7))
	g.Expect(good.told()).To(Equal(positions{{}: commitAt(1)}))

	good.finishDelivery(deliveryResult{}, at(8))
	dead.finishDelivery(deliveryResult{err: errors.New("busy"), retryAfter: time.Minute}, at(8))
	g.Expect(good.waiting.changes).To(Equal([]sink.Change{{Name: "b"}}))
	g.Expect(dead.waiting.changes).To(Equal([]sink.Change{{Name: "a"}, {Name: "b"}}))
	g.Expect(dead.status.RetryTime.Time).To(Equal(at(69)))

	reportState(alert, status.NewReport(alert, ""), state, selecting("east"), at(8))
	alert.Status.ObservedGeneration = alert.Generation
	alert.Spec.Sinks, alert.Generation = alertWith("new", "dead", "good").Spec.Sinks, 3
	restarted := newAlertState(alert, nil)
	restarted.update(alert, selecting("east"), at(50))
	g.Expect(restarted.sinks[0].read).To(Equal(positions{{}: {unix: at(50).Unix()}}))
	g.Expect(restarted.sinks[1].read).To(Equal(positions{{}: commitAt(1)}))
	g.Expect(restarted.sinks[1].status.RetryTime.Time).To(Equal(at(69)))
	g.Expect(restarted.sinks[2].read).To(Equal(positions{{}: commitAt(2)}))
}

func TestThePositionIsStoredSeldomWhileNothingIsSent(t *testing.T) {
	g := NewWithT(t)
	alert := alertWith("chat")
	state := newAlertState(alert, nil)
	state.update(alert, selecting("east"), at(0))
	first := state.position(at(0))
	state.take(branchID{}, result{from: state.sinks[0].read[branchID{}], to: commitAt(1)}, at(1))
	state.update(alert, selecting("east"), at(1))
	g.Expect(state.position(at(59))).To(Equal(first))
	g.Expect(state.position(at(60))).NotTo(Equal(first))
}

func TestTheSelectionChanges(t *testing.T) {
	g := NewWithT(t)
	alert, before := alertWith("chat"), selecting("east")
	before.unselected = sets.New[types.UID]("west")
	state := newAlertState(alert, nil)
	state.update(alert, before, at(0))
	branch := state.branches[branchID{}]
	branch.needsFetch = false
	state.noteUpToDate(branchID{})

	state.update(alert, selecting("east", "created", "west"), at(9))
	g.Expect(branch.joined).To(Equal(map[types.UID]time.Time{"west": at(9)}))
	g.Expect(branch.finishStart()).To(BeFalse(), "the branch must be fetched first")

	state.update(alert, selecting(), at(10))
	g.Expect(state.branches).To(BeEmpty())
	g.Expect(state.sinks[0].read).To(HaveLen(1), "a target that cannot be read for now keeps its position")
	state.update(alert, selection{}, at(11))
	g.Expect(state.sinks[0].read).To(BeEmpty())
}

func TestADamagedPositionIsSaid(t *testing.T) {
	alert := alertWith("chat")
	alert.Status.Position, alert.Status.Sinks = "damaged", []fleetapi.ChangeSinkStatus{{Name: "chat", Type: "slack"}}
	notices := newAlertState(alert, nil).sinks[0].waiting.notices
	NewWithT(t).Expect(notices).To(ConsistOf(ContainSubstring("starts again from now")))
}

func TestReadyWarnsOfWhatPeopleMissesWithoutAttribution(t *testing.T) {
	g := NewWithT(t)
	warns := ContainSubstring("add unknown to spec.authors")
	g.Expect(readyMessage([]string{"People", "!ci-*"}, false)).To(warns)
	g.Expect(readyMessage([]string{"people"}, true)).NotTo(warns)
	g.Expect(readyMessage([]string{"people", "unknown"}, false)).NotTo(warns)
	g.Expect(readyMessage(nil, false)).NotTo(warns)
}

func TestReadyNeedsOneSinkThatWorks(t *testing.T) {
	failing := fleetapi.ChangeSinkStatus{Error: "no"}
	good, dead, unusable := &sinkState{}, &sinkState{status: failing}, &sinkState{status: failing, isUnusable: true}
	for want, states := range map[status.Severity][]*sinkState{
		status.SeverityNone:        {unusable, good, dead},
		status.SeverityReconciling: {dead, unusable},
		status.SeverityStalled:     {unusable},
	} {
		alert := alertWith()
		report := status.NewReport(alert, "")
		reportSinks(alert, report, states)
		g := NewWithT(t)
		g.Expect(report.Ready().Severity).To(Equal(want))
		g.Expect(status.IsTrue(alert, fleetapi.SinksReadyCondition)).To(BeFalse())
	}
}
