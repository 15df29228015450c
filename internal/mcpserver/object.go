package mcpserver

import (
	"context"
	"fmt"
	"net/url"

	"github.com/backflow-hub/backflow/internal/view"
)

func (s *server) addObjectTools() {
	tool[changeArguments, changeDetail]{
		name: "get_change", title: "Show one change", read: s.getChange,
		description: "Show what one commit did to one object: the diff, the commit's message, and the command " +
			"that would undo it. Copy commit, cluster, kind, namespace and name from an item of list_changes.",
	}.addTo(s)
	tool[objectArguments, objectHistory]{
		name: "get_object", title: "Show an object and its history", pageSize: 10, read: s.getObject,
		description: "Show one object of one cluster: its manifest, who last set each line, its versions, the " +
			"diff between two of them, whether other clusters have it the same, and the command that would " +
			`restore it. Use it for "who set this field?" and "what did it look like before?". It also finds a ` +
			"deleted object.",
	}.addTo(s)
}

type changeArguments struct {
	Commit string `json:"commit" jsonschema:"The change's commit: a hash, or the start of one."`
	objectName
}

type changeDetail struct {
	change
	Email     string `json:"email,omitempty"`
	Message   string `json:"message,omitempty"`
	CommitURL string `json:"commitURL,omitempty"`
	MovedFrom string `json:"movedFrom,omitempty"`
	Diff      diff   `json:"diff"`
	Undo      string `json:"undo,omitempty" jsonschema:"The command that restores the object as it was before."`
	// UndoFields is what most people mean by an undo.
	UndoFields string `json:"undoFields,omitempty" jsonschema:"The command that undoes this but no later edit."`
}

func (s *server) getChange(ctx context.Context, _ changeArguments, values url.Values) (changeDetail, error) {
	c, err := readView(ctx, s, values, view.ParseChangeQuery, view.ReadChange)
	answer := changeDetail{
		change: newChange(c.Change), Email: c.Email, Message: cutText(c.Message, maxMessageBytes),
		CommitURL: c.Links.Commit, MovedFrom: c.MovedFrom, Diff: newDiff(c.Diff, maxDiffBytes), Undo: c.Undo,
	}
	answer.File, answer.UndoFields = c.File, c.UndoFields
	return answer, err
}

type objectArguments struct {
	objectName
	To        string `json:"to,omitempty" jsonschema:"The commit of the version to show. The default is the newest."`
	From      string `json:"from,omitempty" jsonschema:"The commit to diff from. The default is the version before."`
	FirstLine int    `json:"firstLine,omitempty" jsonschema:"The line at which to go on with a long manifest."`
	page
}

type objectHistory struct {
	remarks
	To      change `json:"to" jsonschema:"The change that made the version that is shown."`
	From    string `json:"from,omitempty" jsonschema:"The commit of the version that the diff starts from."`
	Diff    diff   `json:"diff"`
	Restore string `json:"restore,omitempty" jsonschema:"The command that restores the version that is shown."`
	excerpt
	Versions []change `json:"versions" jsonschema:"The changes that made each version, newest first."`
	nextPage
	Elsewhere []peer `json:"elsewhere" jsonschema:"The same object on other clusters, those that differ first."`
}

type peer struct {
	Cluster string         `json:"cluster,omitempty"`
	File    string         `json:"file,omitempty"`
	State   view.PeerState `json:"state" jsonschema:"One of differs, deleted, unknown and same."`
}

func (s *server) getObject(ctx context.Context, arguments objectArguments, values url.Values) (objectHistory, error) {
	h, err := readView(ctx, s, values, view.ParseObjectQuery, view.ReadObjectHistory)
	if err != nil {
		return objectHistory{}, err
	}
	if arguments.FirstLine < 0 || arguments.FirstLine > max(1, len(h.Lines)) {
		return objectHistory{}, fmt.Errorf("firstLine: the manifest has the lines 1 to %d", len(h.Lines))
	}
	peers, more := first(h.Elsewhere, maxListedClusters)
	peersNote := ""
	if more > 0 || h.ElsewhereCut {
		peersNote = "More clusters have the object. Use compare_group to see all of them."
	}
	answer := objectHistory{
		remarks:  newRemarks(h.Progress, h.LinesNote, peersNote),
		To:       newChange(h.To),
		Diff:     newDiff(h.Diff, maxDiffBytes),
		Restore:  h.Restore,
		excerpt:  newExcerpt(h.Lines, max(1, arguments.FirstLine)),
		Versions: convert(h.Versions, newChange),
		nextPage: nextPage{h.Next},
		Elsewhere: convert(peers, func(p view.Peer) peer {
			return peer{Cluster: p.Latest.Cluster, File: p.File, State: p.State}
		}),
	}
	if h.From != nil {
		answer.From = h.From.Commit
	}
	return answer, nil
}
