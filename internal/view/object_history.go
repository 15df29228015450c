package view

import (
	"time"

	"github.com/backflow-hub/backflow/internal/web/link"
)

// ObjectQuery asks for the history of one object.
type ObjectQuery struct {
	// Object needs a kind and a name. The rest may be left out where only one object fits.
	Object link.Ref
	// To is the commit of the version to show. It is the newest by default.
	To string
	// From is the commit of the version to compare it with. It is the one before To by default.
	From string
	// Limit and Cursor page the versions.
	Limit  int
	Cursor string
	// DeferPeers leaves many peers to ReadPeers, because comparing them takes longer than all the rest.
	DeferPeers bool
}

// ObjectHistory is one version of an object, among its other versions and its peers on other clusters.
type ObjectHistory struct {
	// Latest is the object's last change, which also names it. Its action tells whether the object still exists.
	Latest Change `json:"latest"`
	// Versions are the changes that made each version, newest first. Next is the cursor of their next page.
	Versions []Change `json:"versions"`
	Next     string   `json:"next"`

	// To made the version that is shown. From made the one that Diff compares it with, and is nil if there is none.
	To   Change   `json:"to"`
	From *Change  `json:"from,omitempty"`
	Diff TextDiff `json:"diff"`
	// Lines are the version's YAML. For a delete, they are those of the version that was deleted.
	Lines []Line `json:"lines"`
	// LinesNote says why some lines have no author, or are left out.
	LinesNote string `json:"linesNote,omitempty"`
	// Restore is the command that restores what Lines show. It is empty if there are none, and for a reader
	// who may not know where the repository is.
	Restore string `json:"restore,omitempty"`

	Peers
	// DeferredPeers is the number of peers that DeferPeers has left out: all or none.
	DeferredPeers int `json:"-"`
	Progress
}

// Peers are the objects of the same name on other clusters.
type Peers struct {
	// Elsewhere has those that differ first. ElsewhereCut is true if there are more.
	Elsewhere    []Peer `json:"elsewhere"`
	ElsewhereCut bool   `json:"elsewhereCut,omitempty"`
}

// Line is a line of YAML, and who last set it.
type Line struct {
	Text string `json:"text"`
	// SetBy is nil if that is not known.
	SetBy *Origin `json:"setBy,omitempty"`
}

// Origin is the change that last set a line. Lines that one change set share it.
type Origin struct {
	Commit string    `json:"commit"`
	Time   time.Time `json:"time"`
	Author string    `json:"author"`
	Tool   string    `json:"tool,omitempty"`
	// Link is the change's path on the page.
	Link string `json:"link"`
}

// Peer is the same object on another cluster, as it is now.
type Peer struct {
	// Latest is its last change there.
	Latest Change `json:"latest"`
	// File is set where no cluster tells the two apart.
	File  string    `json:"file,omitempty"`
	State PeerState `json:"state"`
	// Diff leads from the version that is shown to the peer.
	Diff TextDiff `json:"diff"`
}

// PeerState says how a peer compares with the version that is shown.
type PeerState string

// The states. A peer is PeerUnknown if it cannot be read, or if only encrypted values could differ.
const (
	PeerDiffers PeerState = "differs"
	PeerDeleted PeerState = "deleted"
	PeerUnknown PeerState = "unknown"
	PeerSame    PeerState = "same"
)
