package notify

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

// maxEntries bounds the memory and the ConfigMaps that one PolicyCheck takes.
const maxEntries = 200_000

// entry is a finding that is open, or that some sink takes to be.
type entry struct {
	record
	// latest is the finding in its target's last verdict. It is nil if that has none, or if there is no verdict yet.
	latest *report.Entry
	// cleared is the cause for which the finding has cleared, and is empty until then.
	cleared string
	// sending counts the deliveries under way that have the entry.
	sending int
	// page is nil while no sink knows of the finding.
	page *page
}

// isDue reports whether a sink has yet to hear what became of the finding.
func (e *entry) isDue(to sinkID) bool {
	if slices.Contains(e.Sinks, to) {
		return e.cleared != ""
	}
	return e.latest != nil
}

// ledger has the entries of one PolicyCheck. It does no I/O.
type ledger struct {
	// targets has the entries by the name of their target.
	targets map[string]map[findingID]*entry
	// size counts the entries, and limit bounds them.
	size, limit int
	// leftOut counts, for each target, the findings that the limit keeps out.
	leftOut map[string]int
	// due has, for each sink, the entries that it has yet to hear of.
	due map[sinkID]sets.Set[*entry]
	// known counts, for each sink, the findings that it takes to be open. It is nil until setSinks is called.
	known map[sinkID]int
	// changes counts the times that an entry became due.
	changes int
	pages   pages
}

// newLedger takes the records that were stored. They count as open until their target has a verdict.
func newLedger(stored []storedPage) *ledger {
	l := &ledger{
		targets: map[string]map[findingID]*entry{}, limit: maxEntries, leftOut: map[string]int{},
		due: map[sinkID]sets.Set[*entry]{},
	}
	for _, loaded := range stored {
		into := l.pages.numbered(loaded.Number)
		for _, r := range loaded.Records {
			// A crash between two writes can leave a record on two pages.
			if l.targets[r.Target][r.id()] != nil {
				into.isChanged = true
				continue
			}
			into.add(l.add(r))
		}
	}
	return l
}

func (l *ledger) add(r record) *entry {
	if l.targets[r.Target] == nil {
		l.targets[r.Target] = map[findingID]*entry{}
	}
	added := &entry{record: r}
	l.targets[r.Target][r.id()] = added
	l.size++
	return added
}

// all yields every entry. The caller may call refresh meanwhile.
func (l *ledger) all(yield func(*entry) bool) {
	for _, entries := range l.targets {
		for _, e := range entries {
			if !yield(e) {
				return
			}
		}
	}
}

// setSinks forgets what other sinks know. A new sink is due every open finding.
func (l *ledger) setSinks(ids []sinkID) {
	if l.known != nil && sets.KeySet(l.due).Equal(sets.New(ids...)) {
		return
	}
	l.due, l.known = map[sinkID]sets.Set[*entry]{}, map[sinkID]int{}
	for _, id := range ids {
		l.due[id] = sets.New[*entry]()
	}
	isGone := func(id sinkID) bool { return l.due[id] == nil }
	for e := range l.all {
		if slices.ContainsFunc(e.Sinks, isGone) {
			e.Sinks = slices.DeleteFunc(slices.Clone(e.Sinks), isGone)
			l.pages.update(e)
		}
		for _, id := range e.Sinks {
			l.known[id]++
		}
		l.refresh(e)
	}
}

// update takes a target's new verdict.
func (l *ledger) update(verdict *Verdict) {
	found := make(map[findingID]*report.Entry, len(verdict.Entries))
	for i := range verdict.Entries {
		if finding := &verdict.Entries[i]; finding.Result == policy.Fail {
			found[verdict.recordOf(finding).id()] = finding
		}
	}
	unknown := verdict.unknowns()
	for id, e := range l.targets[verdict.Target] {
		e.latest = nil
		switch finding := found[id]; {
		case finding != nil && finding.Exception != nil:
			e.cleared = sink.Excepted
		case finding != nil:
			e.latest, e.cleared = finding, ""
			l.pages.move(e, locationOf(finding))
		case e.Cluster != verdict.Cluster || !slices.Contains(verdict.Checks, e.Check):
			e.cleared = sink.Unselected
		case !unknown.leaveOpen(e.record):
			e.cleared = sink.Fixed
		}
		l.refresh(e)
	}
	delete(l.leftOut, verdict.Target)
	for id, finding := range found {
		switch {
		case finding.Exception != nil || l.targets[verdict.Target][id] != nil:
		case l.size >= l.limit:
			l.leftOut[verdict.Target]++
		default:
			added := l.add(verdict.recordOf(finding))
			added.latest = finding
			l.refresh(added)
		}
	}
}

// targetNames returns the targets that have findings.
func (l *ledger) targetNames() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(l.targets)), maps.Keys(l.leftOut))
}

// unselect clears the findings of a target that the PolicyCheck no longer selects.
func (l *ledger) unselect(target string) {
	delete(l.leftOut, target)
	for _, e := range l.targets[target] {
		if e.cleared == "" {
			e.latest, e.cleared = nil, sink.Unselected
			l.refresh(e)
		}
	}
}

// refresh works out for which sinks an entry is due, and drops it if nothing is left to say about it.
func (l *ledger) refresh(e *entry) {
	for to, due := range l.due {
		if !e.isDue(to) {
			due.Delete(e)
		} else if !due.Has(e) {
			due.Insert(e)
			l.changes++
		}
	}
	if e.latest != nil || len(e.Sinks) > 0 || e.sending > 0 {
		return
	}
	delete(l.targets[e.Target], e.id())
	l.size--
	if len(l.targets[e.Target]) == 0 {
		delete(l.targets, e.Target)
	}
}
