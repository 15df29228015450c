package standby

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/rewrite"
)

// maxReadByName is the most objects that are read one by one. For more, listing their types is cheaper.
const maxReadByName = 100

// Settings say how a folder's documents become a cluster's objects.
type Settings struct {
	Rules rewrite.Rules
	// Move renames namespaces.
	Move map[string]string
	// Keys are the texts of age key files.
	Keys []string
	// Sensitive are the types, besides the well-known ones, whose values must not be shown.
	Sensitive catalog.Names
}

// load returns the documents that fit, decrypted and rewritten, and what the rules have not matched.
func (s Settings) load(snapshot *Snapshot, fits func(*objects.Object) bool) (*objects.Folder, []string, error) {
	opener, err := seal.NewOpener(s.Keys...)
	if err != nil {
		return nil, nil, err
	}
	f, err := snapshot.folder.LoadPart(fits, opener)
	if err != nil {
		return nil, nil, err
	}
	f.MarkSensitive(s.Sensitive)
	for _, o := range f.Objects {
		// Nothing gives values for Flux's variables, and a mirrored shell script must arrive as it is.
		o.MarkPlain()
	}
	notes, err := s.Rules.Apply(f)
	return f, notes, err
}

// movesIn returns the moves of the namespaces that a snapshot has. One that was deleted on the primary must not stop
// the standby.
func (s Settings) movesIn(snapshot *Snapshot) map[string]string {
	move := maps.Clone(s.Move)
	maps.DeleteFunc(move, func(from, _ string) bool {
		return !slices.ContainsFunc(snapshot.folder.Objects, func(o *objects.Object) bool { return o.BelongsTo(from) })
	})
	return move
}

// moved returns the identity that a document's object has in the cluster.
func (s Settings) moved(id manifest.ID) manifest.ID {
	id.Namespace = cmp.Or(s.Move[id.Namespace], id.Namespace)
	if objects.IsNamespace(id) {
		id.Name = cmp.Or(s.Move[id.Name], id.Name)
	}
	return id
}

// compare compares what has changed since the last snapshot, or else the whole folder.
func (r Request) compare(ctx context.Context) (*live.Comparison, folderView, error) {
	query := live.Query{Move: r.Settings.Move, KeepVerdicts: r.Inventory.isCreating()}
	if r.IsProven {
		query.Move = r.Settings.movesIn(r.Snapshot)
	}
	view := folderView{commit: r.Snapshot.Commit.String(), now: time.Now(), isWhole: r.Since == nil}
	fits := func(*objects.Object) bool { return true }
	if !view.isWhole {
		changed := changesBetween(r.Since.folder.Objects, r.Snapshot.folder.Objects, query.Move)
		fits = func(o *objects.Object) bool { return changed.compared[objects.Key(o.ID)] }
		query.ByName = len(changed.compared) <= maxReadByName
		for _, key := range changed.removed {
			view.absent = append(view.absent, r.Settings.moved(key))
		}
	}
	f, notes, err := r.Settings.load(r.Snapshot, fits)
	if err != nil {
		return nil, view, err
	}
	if view.isWhole {
		view.notes = append(notes, r.Snapshot.omissions()...)
	}
	comparison, err := r.Cluster.Compare(ctx, f, query)
	if err != nil {
		return nil, view, err
	}
	for _, o := range comparison.Folder.Objects {
		view.present = append(view.present, o.ID)
	}
	view.excludes = comparison.Folder.Excludes
	return comparison, view, nil
}
