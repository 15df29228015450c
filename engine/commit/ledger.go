package commit

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// maxTombstones is how many deletes are remembered, to make them again on a
// rewound branch, or after a restart if they could not be written.
const maxTombstones = 4096

// ledger is what the remote is known to hold of a target's objects.
type ledger struct {
	records map[manifest.ID]record
	// notable are the records that say more than "the remote holds it".
	notable map[manifest.ID]struct{}
	// tombstones is shared with checkpoints, and so is only ever appended to or copied.
	tombstones []uint64
}

func newLedger() ledger {
	return ledger{records: map[manifest.ID]record{}, notable: map[manifest.ID]struct{}{}}
}

type record struct {
	// object is the last state taken in, or nil if there is none.
	object *manifest.Object
	// held is true where a person changed the document after that.
	held       bool
	unverified bool
	retained   bool
	// removed is true where we removed the document. It is kept as a tombstone.
	removed bool
	failure *failure
}

type failure struct {
	change change
	author Author
	err    error
	// partial is true where all was written that ever will be.
	partial bool
}

// owed reports whether a change is still to be written.
func (r record) owed() bool { return r.failure != nil && !r.failure.partial }

func (l *ledger) set(id manifest.ID, r record) {
	// Only an object that comes or goes can change the tombstones.
	owed := r.failure != nil && r.object == nil && !r.failure.change.unobserved
	if old := l.records[id]; r.removed || owed || r.held || r.object != nil && old.object == nil {
		l.bury(id, r.removed || owed)
	}
	r.removed = false
	if delete(l.notable, id); r != (record{object: r.object}) {
		l.notable[id] = struct{}{}
	}
	if l.records[id] = r; r == (record{}) {
		delete(l.records, id)
	}
}

func (l *ledger) bury(id manifest.ID, dead bool) {
	if len(l.tombstones) == 0 && !dead {
		return
	}
	hash := hashID(id)
	switch at := slices.Index(l.tombstones, hash); {
	case dead && at < 0:
		l.tombstones = append(l.tombstones[max(0, len(l.tombstones)+1-maxTombstones):], hash)
	case !dead && at >= 0:
		l.tombstones = slices.Concat(l.tombstones[:at], l.tombstones[at+1:])
	}
}

// hashID is part of the checkpoint's format.
func hashID(id manifest.ID) uint64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s/%s/%s/%s/%s", id.Group, id.Version, id.Kind, id.Namespace, id.Name))
	return binary.BigEndian.Uint64(sum[:])
}
