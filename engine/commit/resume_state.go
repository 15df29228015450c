package commit

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/internal/hotfix"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// ResumeState is what a target needs after a restart, and cannot read from Git. Objects appear in it as hashes of
// their IDs. Its JSON is a stored format.
type ResumeState struct {
	// Commit is the head of the branch that the other fields describe.
	Commit string `json:"commit,omitempty"`
	// Held are the documents that a person edited, each with a digest of its object at the time.
	// The edit stays for as long as the object has that digest. The field keeps its released name.
	Held map[uint64]uint64 `json:"held,omitempty"`
	// Deleted are the tombstones of the latest documents that were removed, oldest first.
	Deleted []uint64 `json:"deleted,omitempty"`
	// Refused are the latest versions that the remote refused, oldest first.
	Refused []uint64 `json:"refused,omitempty"`
	// Unproven is true while nothing shows that the folder is this cluster's.
	Unproven bool `json:"unproven,omitempty"`
	// Hotfixes say what became of the hand edits that the cluster still has, in a folder with an applier.
	Hotfixes hotfix.Marks `json:"hotfixes,omitempty"`
}

// ResumeState returns the target's state for a checkpoint. It reports false unless the remote has everything up to the
// mark. Resuming says that snapshots after a restart were still to come when the mark was taken. Once it is false, the
// target forgets the checkpoint that it started from.
func (t *Target) ResumeState(mark uint64, resuming bool) (ResumeState, bool) {
	state, edited, reached := t.readResumeState(mark, resuming)
	if reached {
		// Thousands of digests can take seconds, and the cluster's events would wait for the lock meanwhile.
		state.Held = edited.digests()
	}
	return state, reached
}

// readResumeState returns the state without Held, and what that is made from. It takes the lock.
func (t *Target) readResumeState(mark uint64, resuming bool) (_ ResumeState, _ editedDocuments, reached bool) {
	w := t.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	running := t.initialized && !t.closed
	mayBeForeign := t.ownership.Foreign != nil || t.ownership.outdated
	if !running || mayBeForeign || w.movingHead || !t.reached(mark) {
		return ResumeState{}, editedDocuments{}, false
	}
	var marks hotfix.Marks
	if t.hotfixes != nil {
		if len(t.hotfixes.proposed) > 0 {
			// The marks count these edits as handled, and no branch has them yet.
			return ResumeState{}, editedDocuments{}, false
		}
		marks = t.hotfixes.memory.Marks(resuming)
	}
	if !resuming {
		t.resumed = nil
	}
	// A target with an applier does not check whose its folder is, and may lose the applier later.
	unproven := t.options.Source != nil && !t.ownership.Proven || t.options.Applier != hotfix.NoApplier
	return ResumeState{
		Commit:   w.head.Hash.String(),
		Deleted:  slices.Clip(t.records.tombstones),
		Refused:  slices.Clip(t.refusals.versions),
		Unproven: unproven,
		Hotfixes: marks,
	}, t.editedDocuments(), true
}

// editedDocuments is a copy of what a target knows about the documents that a person edited.
type editedDocuments struct {
	// objects has nil for a document without an object.
	objects map[manifest.ID]*manifest.Object
	// stored are the digests in the checkpoint that the target started from.
	stored      map[uint64]uint64
	config      folder.Config
	isSensitive func(catalog.Type) bool
}

// editedDocuments needs the lock.
func (t *Target) editedDocuments() editedDocuments {
	edited := editedDocuments{
		objects: map[manifest.ID]*manifest.Object{}, config: t.settings.folder, isSensitive: t.isSensitive,
	}
	if t.resumed != nil {
		edited.stored = maps.Clone(t.resumed.state.Held)
	}
	for id, r := range t.records.flagged() {
		if r.edited {
			edited.objects[id] = r.object
		}
	}
	return edited
}

// digests returns the digest of each document's object.
func (e editedDocuments) digests() map[uint64]uint64 {
	digests := map[uint64]uint64{}
	maps.Copy(digests, e.stored)
	for id, obj := range e.objects {
		key := hashID(id)
		// Until its type is listed, a record has no object. It keeps its digest from the last checkpoint.
		if obj != nil || digests[key] == 0 {
			digests[key] = digest(e.config, e.isSensitive, obj)
		}
	}
	return digests
}

// restore starts a new target from a checkpoint.
func (t *Target) restore(state ResumeState) {
	t.resumed = &resumeHistory{state: state}
	t.records.tombstones = state.Deleted
	t.refusals.versions = state.Refused
	t.ownership.checked = true
	t.ownership.Proven = !state.Unproven
}

// These are sentinel values. A digest of content has its top bit set, so it is never one of them, or zero.
const (
	digestOfNoObject = 1
	// digestWithoutKey is that of any sensitive object while the target has no key.
	digestWithoutKey = 2
)

// digest stands for an object's content, without its ignored fields. A sensitive object's is keyed, so that readers of
// the checkpoint cannot test guesses. Checkpoints store it, so its result must never change.
func digest(config folder.Config, isSensitive func(catalog.Type) bool, obj *manifest.Object) uint64 {
	if obj == nil {
		return digestOfNoObject
	}
	obj = obj.WithoutWrittenAs()
	text := obj.YAML()
	if len(config.Ignore) > 0 {
		view, _ := config.View(obj, nil)
		text = manifest.Encode(view)
	}
	sum := sha256.Sum256([]byte(text))
	if config.Sensitive.Has(*obj.Type) || isSensitive(*obj.Type) {
		if config.Sealer == nil {
			return digestWithoutKey
		}
		sum = [sha256.Size]byte(config.Sealer.Digest("held", text))
	}
	return binary.BigEndian.Uint64(sum[:]) | 1<<63
}
