package watch

import (
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Sink takes what a subscription sees, in order. It is called under the source's
// lock, so it must neither block nor call back.
type Sink interface {
	Change(Change)
	Snapshot(Snapshot)
}

// Change is one live change.
type Change struct {
	Op Op
	// Object is the state after the change or, if it is gone, its last one.
	Object *manifest.Object
	// Gone is true where the object no longer exists. A Delete without it is an
	// object that is terminating or no longer selected.
	Gone bool
	// Listed is true for a new object that was found in the first list of a new namespace or type.
	// It may have been written several times by then.
	Listed bool
	// Manager is the field manager that made the change, if that is known.
	Manager string
	// Write is what managedFields proves of the change, and Previous the version
	// before it, which is empty for a new object.
	Write    manifest.Write
	Previous string
}

// Snapshot is the state of one type.
type Snapshot struct {
	Type    *catalog.Type
	Version string
	// Listed are the namespaces whose state is complete.
	Listed []Listing
	// Deleted are objects that were seen to be deleted, though not as it happened.
	// Deleting is false on one that still exists, and is only no longer selected.
	Deleted []*manifest.Object
	// Dropped are namespaces that are no longer watched.
	Dropped []string
}

// Listing is all that exists of a type in one namespace.
type Listing struct {
	Namespace string
	Selected  []*manifest.Object
	// Others are the names of the objects that no rule selects, or that follow as changes.
	Others []string
	// Operations are those that any rule asks for.
	Operations Op
	// First is true for a namespace that was never mirrored, and Forced for a
	// snapshot that was asked for.
	First, Forced bool
	// Doubtful is true where the cluster can no longer be told from another, so absences prove nothing.
	Doubtful bool
	// ResumeFrom is the checkpoint's version, in the first listing after a restart.
	ResumeFrom string
}
