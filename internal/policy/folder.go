package policy

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// Folder gives a check the other objects of the same cluster. Its results must not be changed.
type Folder interface {
	// Get looks for an object, whatever the version in its identity. The object is nil unless it is Found.
	Get(id manifest.ID) (*Object, Presence)
	// List returns the folder's objects of a kind in one namespace, sorted by name. The namespace is empty for a
	// cluster-scoped kind. The presence is Found if the list is complete, also if it is empty, and else NotMirrored or
	// Undecided.
	List(kind schema.GroupKind, namespace string) ([]*Object, Presence)
	// CRD returns the CustomResourceDefinition of a kind, or nil if the folder has none. See Object.Defines.
	CRD(kind schema.GroupKind) *Object
}

// Presence is what is known about whether an object exists. A mirror leaves some objects out, so one that Git lacks may
// still be in the cluster.
type Presence uint8

const (
	// Undecided means that the answer is not known: a file is broken or hidden, or the source has not answered.
	Undecided Presence = iota
	// Found means that the folder has the object, or that the source was asked and has it.
	Found
	// Absent means that the source was asked, and lacks the object.
	Absent
	// NotInFolder means that the folder mirrors the object's type and lacks the object, and that there is no source to
	// ask, as in a command or at an older commit.
	NotInFolder
	// NotMirrored means that the folder does not mirror the object's type in its namespace.
	NotMirrored
)
