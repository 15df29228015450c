package view

import (
	"cmp"
	"context"
	"slices"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/index"
)

// The limits of an object's peers.
const (
	maxPeers           = 500
	maxUndeferredPeers = 5
	// maxPeerBytes is the most YAML that is decoded to compare them, and maxPeerDiffBytes the size of all their diffs.
	maxPeerBytes     = 4 << 20
	maxPeerDiffBytes = 1 << 20
)

// ReadPeers returns only the peers of ReadObjectHistory.
func ReadPeers(ctx context.Context, access Access, query ObjectQuery) (Peers, error) {
	r, err := access.findObject(ctx, query)
	if err != nil {
		return Peers{}, err
	}
	r.content = access.newContentReader(ctx)
	defer r.content.close()

	row, err := r.findShown(ctx, query)
	if err != nil {
		return Peers{}, err
	}
	shown, err := r.content.read(row)
	if err != nil {
		return Peers{}, err
	}
	return r.readPeers(shown.Object(), r.choosePeers())
}

// readPeers compares a version with the same object on other clusters. The rows are its last changes there.
func (r *objectReader) readPeers(shown *history.Version, rows []index.Change) (Peers, error) {
	peers := []Peer{}
	comparer := &peerComparer{shown: namedVersion{cmp.Or(r.latest.Cluster, "here"), shown}}
	r.content.buildTime = 0
	for _, row := range rows[:min(len(rows), maxPeers)] {
		peer := Peer{Latest: r.access.newChange(row)}
		peer.File = peer.Latest.Ref.File
		peer.State, peer.Diff = r.readPeer(comparer, row)
		peers = append(peers, peer)
	}
	order := []PeerState{PeerDiffers, PeerDeleted, PeerUnknown, PeerSame}
	slices.SortStableFunc(peers, func(a, b Peer) int {
		return cmp.Compare(slices.Index(order, a.State), slices.Index(order, b.State))
	})
	return Peers{Elsewhere: peers, ElsewhereCut: len(rows) > maxPeers}, r.content.ctx.Err()
}

func (r *objectReader) readPeer(comparer *peerComparer, row index.Change) (PeerState, TextDiff) {
	switch {
	case row.Action == history.Deleted:
		return PeerDeleted, TextDiff{}
	case row.Action == history.Unreadable:
		return PeerUnknown, TextDiff{Note: "Its document or its kustomization is broken."}
	case comparer.bytes > maxPeerBytes, row.Indirect && r.content.buildTime > maxBuildTime:
		return PeerUnknown, TextDiff{Note: "It takes too long to compare with so many clusters. Compare these two."}
	}
	// One branch that cannot be read costs only its own clusters.
	unread := TextDiff{Note: "It cannot be read at the moment."}
	change, err := r.content.read(row)
	if err != nil {
		return PeerUnknown, unread
	}
	viewer := viewerOf(r.source, r.access.Sources[row.Area])
	state, diff, err := comparer.compare(viewer, namedVersion{cmp.Or(row.Cluster, "there"), change.After})
	if err != nil {
		return PeerUnknown, unread
	}
	return state, diff
}

// choosePeers returns one row for each other cluster, in order of name. Of a cluster's two targets, one that still
// has the object counts, since it may have gone from one to the other. Otherwise it is the one that changed last.
func (r *objectReader) choosePeers() []index.Change {
	rows := keepRows(r.namesakes, func(row index.Change) bool {
		isOwn := row.Cluster == r.latest.Cluster && (row.Cluster != "" || slices.Contains(r.filter.Places, row.Place))
		return hasIdentity(row, r.latest.ID) && !isOwn
	})
	byName := func(a, b index.Change) int {
		return cmp.Or(compareNames(a.Cluster, b.Cluster), compareNames(placeWithoutCluster(a), placeWithoutCluster(b)))
	}
	slices.SortStableFunc(rows, func(a, b index.Change) int { return cmp.Or(byName(a, b), presentFirst(a, b)) })
	return slices.CompactFunc(rows, func(a, b index.Change) bool { return byName(a, b) == 0 })
}

// presentFirst orders the last changes to one object in several folders: deletes last, and otherwise newest first.
func presentFirst(a, b index.Change) int {
	switch aDeletes, bDeletes := a.Action == history.Deleted, b.Action == history.Deleted; {
	case aDeletes == bDeletes:
		return b.Time.Compare(a.Time)
	case aDeletes:
		return 1
	}
	return -1
}

// peerComparer compares one version with many, within the limits.
type peerComparer struct {
	shown            namedVersion
	bytes, diffBytes int
}

// compare decides as backflow diff does, so that a stated default or another spelling is no difference.
func (c *peerComparer) compare(viewer history.Viewer, other namedVersion) (PeerState, TextDiff, error) {
	ours, theirs := c.shown.version, other.version
	c.bytes += len(theirs.Text)
	switch {
	case ours.Text == theirs.Text:
		return PeerSame, TextDiff{}, nil
	case isTooLarge(ours) || isTooLarge(theirs):
		return PeerUnknown, TextDiff{Note: tooLargeNote}, nil
	}
	c.bytes += len(ours.Text)
	state := PeerUnknown
	ourSet, theirSet := []*objects.Object{{Document: ours.Document}}, []*objects.Object{{Document: theirs.Document}}
	for d := range compare.Sets(ourSet, theirSet, compare.Options{ControllerFields: true}) {
		switch d.State {
		case compare.Unchanged:
			return PeerSame, TextDiff{}, nil
		case compare.Changed:
			state = PeerDiffers
		}
	}
	if c.diffBytes > maxPeerDiffBytes {
		return state, TextDiff{Note: "There are too many diffs to show them all. Compare the two clusters."}, nil
	}
	diff, err := diffVersions(viewer, ours.ID, c.shown, other)
	c.diffBytes += len(diff.Unified)
	return state, diff, err
}
