package commit

import "github.com/backflow-hub/backflow/engine/watch"

// Tally counts a target's commits that the remote has taken, and the documents in them.
type Tally struct{ Commits, Created, Updated, Deleted int }

func (t *Tally) add(commit []change) {
	t.Commits++
	for _, c := range commit {
		switch c.op {
		case watch.Create:
			t.Created++
		case watch.Delete:
			t.Deleted++
		default:
			t.Updated++
		}
	}
}

// Objects counts the live objects that the remote holds. Unlike Status, it visits them all.
func (t *Target) Objects() (count int) {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	for _, r := range t.records {
		if r.object != nil && r.failure == nil {
			count++
		}
	}
	return count
}
