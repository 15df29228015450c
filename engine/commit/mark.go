package commit

import (
	"maps"
	"slices"
)

// Mark returns a mark for everything taken in so far.
func (t *Target) Mark() uint64 {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	return t.writer.seq
}

// Flush closes every window, and returns a mark for everything taken in so far.
func (t *Target) Flush() uint64 {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	t.flush()
	return t.writer.seq
}

// Reached reports whether nothing up to the mark is still waiting.
func (t *Target) Reached(mark uint64) bool {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	return t.reached(mark)
}

func (t *Target) reached(mark uint64) bool {
	return !slices.ContainsFunc(t.pending(), func(b *batch) bool { return b.seq <= mark })
}

// pending lists the target's open windows and queued batches.
func (t *Target) pending() []*batch {
	batches := slices.AppendSeq(slices.Clone(t.delayed), maps.Values(t.windows))
	for _, b := range t.writer.queue {
		if b.target == t {
			batches = append(batches, b)
		}
	}
	return batches
}
