package notify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/sinks"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/controllers/sink"
)

// Options are what the Notifiers of a hub share.
type Options struct {
	Store   *Store
	Secrets *secrets.Reader
	// Hosts are those that sinks may reach.
	Hosts sink.Hosts
	// FindingsURL is where people see findings on the page. It may be empty.
	FindingsURL string
	// Attempted is called after each attempt to send a message.
	Attempted func(sinkType string, err error)
}

// News is what a PolicyCheck knows now.
type News struct {
	// Verdicts has an entry for the name of each selected target, which is nil while there is nothing to say about it.
	// If the map is nil, it is not known which targets are selected.
	Verdicts map[string]*Verdict
	// IsStarting is true while some targets wait for their first verdict.
	IsStarting bool
}

// Notifier tells the sinks of one PolicyCheck. It is not safe for concurrent use.
type Notifier struct {
	options Options
	check   checkRef
	enqueue func()

	// ledger is nil until it has been loaded. It has the verdicts that are in taken.
	ledger *ledger
	taken  map[string]*Verdict
	// sinks are in the order of the spec. They start from the status, and then run ahead of it.
	sinks []*sinkState
	// storage loads the ledger, and saves it.
	storage storage
}

// NewNotifier takes a function that has the PolicyCheck reconciled.
func NewNotifier(options Options, check *fleetapi.PolicyCheck, enqueue func()) *Notifier {
	n := &Notifier{
		options: options, check: checkRef{client.ObjectKeyFromObject(check), check.UID}, enqueue: enqueue,
		taken: map[string]*Verdict{},
	}
	for _, stored := range check.Status.Sinks {
		n.sinks = append(n.sinks, &sinkState{status: stored})
	}
	return n
}

// Deliver starts the deliveries that are due, and returns when to call it again. A zero time means never.
func (n *Notifier) Deliver(ctx context.Context, specs []fleetapi.Sink, news News) (next time.Time) {
	n.collectStorage()
	for _, current := range n.sinks {
		n.collectDelivery(current)
	}
	n.setSinks(specs)
	if n.ledger != nil && len(specs) > 0 {
		n.take(news)
	}
	next = n.startStorage(ctx)
	for i, current := range n.sinks {
		next = job.Earliest(next, n.deliverTo(ctx, specs[i], current, news.IsStarting))
	}
	return next
}

// setSinks makes the sinks match their specs.
func (n *Notifier) setSinks(specs []fleetapi.Sink) {
	previous := n.sinks
	n.sinks = nil
	var ids []sinkID
	for _, spec := range specs {
		current := &sinkState{status: fleetapi.ChangeSinkStatus{Name: spec.Name, Type: spec.Type}}
		if i := slices.IndexFunc(previous, func(old *sinkState) bool { return old.id() == current.id() }); i >= 0 {
			current = previous[i]
			previous = slices.Delete(previous, i, i+1)
		}
		n.sinks, ids = append(n.sinks, current), append(ids, current.id())
	}
	for _, removed := range previous {
		if removed.delivery != nil {
			removed.delivery.Cancel()
			n.ledger.finish(removed.sending, false)
		}
	}
	if n.ledger != nil {
		n.ledger.setSinks(ids)
	}
}

// take gives the ledger the verdicts that it has not had.
func (n *Notifier) take(news News) {
	if news.Verdicts == nil {
		return
	}
	isUnselected := func(target string, _ *Verdict) bool {
		_, isSelected := news.Verdicts[target]
		return !isSelected
	}
	maps.DeleteFunc(n.taken, isUnselected)
	for _, target := range n.ledger.targetNames() {
		if isUnselected(target, nil) {
			n.ledger.unselect(target)
		}
	}
	for target, verdict := range news.Verdicts {
		hasRoomNow := n.ledger.leftOut[target] > 0 && n.ledger.size < n.ledger.limit
		if verdict != nil && (verdict != n.taken[target] || hasRoomNow) {
			n.taken[target] = verdict
			n.ledger.update(verdict)
		}
	}
}

// Report sets the SinksReady condition, and returns the sinks for the status.
func (n *Notifier) Report(report *status.Report) (sent []fleetapi.ChangeSinkStatus) {
	var failures []string
	if err := n.storage.err; err != nil {
		failures = append(failures, fmt.Sprintf("messages wait, because the hub cannot keep what the sinks know "+
			"in its ConfigMaps: %v", err))
	}
	if leftOut := n.leftOut(); leftOut > 0 {
		failures = append(failures, fmt.Sprintf("%d findings are not sent, because sinks are told of at most %d; "+
			"split the targets among several PolicyChecks", leftOut, maxEntries))
	}
	for _, current := range n.sinks {
		sent = append(sent, current.status)
		if current.status.Error != "" {
			failures = append(failures, current.status.Name+": "+current.status.Error)
		}
	}
	if len(n.sinks) > 0 {
		report.Set(fleetapi.SinksReadyCondition, sinks.Ready(failures))
	}
	return sent
}

func (n *Notifier) leftOut() (total int) {
	if n.ledger != nil {
		for _, count := range n.ledger.leftOut {
			total += count
		}
	}
	return total
}

// Stop cancels what is under way.
func (n *Notifier) Stop() {
	n.storage.running.Cancel()
	for _, current := range n.sinks {
		current.delivery.Cancel()
	}
}
