package watch

import (
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Sink takes what a subscription sees, in order. It must neither block nor call the source.
type Sink interface {
	Change(Change)
	Snapshot(Snapshot)
}

// Change is one live change.
type Change struct {
	Op Op
	// Object is the state after the change or, if it is gone, its last one.
	Object *manifest.Object
	// Old is the state before the change. It is nil for a new object, and unless the subscription's managers have
	// manifest.AllManagers.
	Old *manifest.Object
	// Gone is true if the object no longer exists. A Delete without it is of an object that is terminating, or is no
	// longer selected.
	Gone bool
	// Listed is true for a new object that was found in the first list of a new namespace or type.
	// It may have been written several times by then.
	Listed bool
	// Manager is the field manager that made the change, if that is known.
	Manager string
	// Write is what managedFields proves of the change.
	Write manifest.Write
	// Reason is that of the restore that made the change, if it gave one.
	Reason string
	// Previous is the resourceVersion before the change. It is empty for a new object.
	Previous string
	// Cause is set if the object is derived. It is the change of the Secret, whose Object has no content.
	Cause *Change
	// ObservedAt is when the change arrived, if it has waited for its author since. Otherwise it is zero.
	ObservedAt time.Time
}

// Snapshot is the state of one type.
type Snapshot struct {
	Type *catalog.Type
	// Version is the latest resourceVersion of the listings.
	Version string
	// Listed are the namespaces whose state is complete.
	Listed []Listing
	// Deleted are objects that are known to be deleted, though no live change said so. Deleting is false on one that
	// still exists, and is only no longer selected.
	Deleted []*manifest.Object
	// Dropped are namespaces that are no longer watched.
	Dropped []string
}

// Listing is all that exists of a type in one namespace.
type Listing struct {
	Namespace string
	Selected  []*manifest.Object
	// Others are the names of the objects that no rule selects, or that come after the snapshot as changes.
	Others []string
	// Only, if it is not empty, has the names that were read. The listing says nothing of any other.
	Only []string
	// Operations are those that any rule asks for.
	Operations Op
	// First is true for a namespace that was never mirrored, and Forced for a snapshot that was asked for.
	First, Forced bool
	// Doubtful is true while the cluster's identity cannot be read. The list may then be another cluster's, so
	// nothing may be removed for being absent from it. The field keeps its released name.
	Doubtful bool
	// ResumeFrom is the checkpoint's resourceVersion, in the first listing after a restart.
	ResumeFrom string
}
