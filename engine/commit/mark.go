package commit

import "slices"

// Mark returns a sequence number that covers every change and snapshot that has arrived.
func (t *Target) Mark() uint64 {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	return t.writer.queue.seq
}

// Flush closes every window, and returns the current mark.
func (t *Target) Flush() uint64 {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	t.flush()
	return t.writer.queue.seq
}

// Reached reports whether nothing up to the mark is still pending.
func (t *Target) Reached(mark uint64) bool {
	t.writer.mu.Lock()
	defer t.writer.mu.Unlock()
	return t.reached(mark)
}

func (t *Target) reached(mark uint64) bool {
	return !slices.ContainsFunc(t.pending(), func(b *batch) bool { return b.seq <= mark })
}

// pending lists all the target's batches that the remote has not acknowledged, including those of open windows.
// One more stands for the held changes.
func (t *Target) pending() []*batch {
	batches := slices.Clone(t.firstSnapshot.batches)
	if t.hotfixes != nil {
		batches = append(batches, t.hotfixes.proposed...)
	}
	if held := t.oldestHeld(); held != nil {
		batches = append(batches, held)
	}
	for _, win := range t.windows {
		batches = append(batches, &win.batch)
	}
	for _, b := range t.writer.queue.batches {
		if t.owns(b) {
			batches = append(batches, b)
		}
	}
	return batches
}
