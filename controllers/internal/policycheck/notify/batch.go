package notify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/controllers/sink"
)

const (
	// maxChatFindings is more than fit a message to Slack or Teams.
	maxChatFindings    = 100
	maxWebhookFindings = 1000
	// maxAlerts bounds what one PolicyCheck has Alertmanager keep and pass on.
	maxAlerts = 200
)

// batch is one message to one sink.
type batch struct {
	to sinkID
	// appeared and cleared are what the sink learns from it, whether listed or only counted.
	appeared, cleared []*entry
	digest            sink.FindingDigest
}

func (b *batch) hasNews() bool { return len(b.appeared)+len(b.cleared) > 0 }

// nextBatch returns the next message for a sink. The caller must end it with finish.
func (l *ledger) nextBatch(to sinkID, sinkType string) *batch {
	b := &batch{to: to}
	for e := range l.due[to] {
		// A program reads a webhook's messages, so what does not fit one waits for the next.
		if sinkType == sink.Webhook && b.digest.Counts.Total() == maxWebhookFindings {
			break
		}
		e.sending++
		if e.cleared == "" {
			b.appeared = append(b.appeared, e)
		} else {
			b.cleared = append(b.cleared, e)
		}
		b.digest.Counts = sink.FindingCounts{Appeared: len(b.appeared), Cleared: len(b.cleared)}
	}
	listed := slices.Concat(b.appeared, b.cleared)
	switch sinkType {
	case sink.Alertmanager:
		listed, b.digest.Counts.Appeared = l.alerts(to)
	case sink.Webhook:
	default:
		listed = listed[:min(len(listed), maxChatFindings)]
	}
	for _, e := range listed {
		b.digest.Findings = append(b.digest.Findings, e.finding())
	}
	slices.SortFunc(b.digest.Findings, compareFindings)
	return b
}

// alerts returns the entries whose alerts an Alertmanager must be sent, and counts all that are open. An entry keeps
// its alert until it clears, because an alert that ends looks like a finding that has cleared.
func (l *ledger) alerts(to sinkID) (listed []*entry, open int) {
	var candidates []*entry
	room := maxAlerts
	for e := range l.all {
		isKnown := slices.Contains(e.Sinks, to)
		if e.HasAlert && e.cleared == "" {
			room--
		}
		if !isKnown && e.latest == nil {
			continue
		}
		if e.cleared == "" {
			open++
		}
		switch {
		case e.HasAlert:
			listed = append(listed, e)
		case e.latest != nil && len(candidates) < maxAlerts:
			candidates = append(candidates, e)
		}
	}
	for _, e := range candidates[:max(0, min(len(candidates), room))] {
		e.HasAlert = true
		l.pages.update(e)
		listed = append(listed, e)
	}
	return listed, open
}

// finish records whether the sink took a message.
func (l *ledger) finish(b *batch, wasTaken bool) {
	if wasTaken {
		l.known[b.to] += len(b.appeared) - len(b.cleared)
	}
	for i, e := range slices.Concat(b.appeared, b.cleared) {
		e.sending--
		if wasTaken {
			e.Sinks = slices.DeleteFunc(slices.Clone(e.Sinks), func(id sinkID) bool { return id == b.to })
			if i < len(b.appeared) {
				e.Sinks = append(e.Sinks, b.to)
			}
			l.pages.update(e)
		}
		l.refresh(e)
	}
}

func (e *entry) finding() sink.Finding {
	finding := sink.Finding{ID: fmt.Sprintf("%016x", e.id()), State: sink.Appeared, PolicyFinding: e.describe(e.latest)}
	if e.cleared != "" {
		finding.State, finding.Cause = sink.Cleared, e.cleared
	}
	return finding
}

func compareFindings(a, b sink.Finding) int {
	return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.Cluster, b.Cluster),
		cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.Check, b.Check), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Field, b.Field),
		cmp.Compare(a.ID, b.ID))
}
