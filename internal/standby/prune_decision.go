package standby

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/phrase"
)

// folderView is what one sync knows of the folder, in the cluster's names.
type folderView struct {
	commit string
	now    time.Time
	// present are the objects that were read. If isWhole is false, only those in absent have left the folder.
	present, absent []manifest.ID
	isWhole         bool
	// excludes reports whether Git has an object in a file that the folder does not use.
	excludes func(manifest.ID) bool
	// notes are for Result.Notes.
	notes []string
}

// follow returns the inventory for another state of the folder. An object that has left the folder keeps its entry
// only if it may be pruned some day. Kept are the applied ones that never will be, since they hold data.
func (i Inventory) follow(view folderView, rivals Rivals) (_ Inventory, kept []manifest.ID) {
	next := i.clone()
	present := make(map[manifest.ID]bool, len(view.present))
	for _, id := range view.present {
		// A record is a part of its release.
		if key := objects.Key(id); !helm.IsRecord(id) {
			present[key] = true
			e := next.entries[key]
			e.Version, e.Place = id.Version, inFolder
			next.entries[key] = e
		}
	}
	absent := make(map[manifest.ID]bool, len(view.absent))
	for _, id := range view.absent {
		absent[objects.Key(id)] = true
	}
	for key, e := range next.entries {
		switch {
		case present[key] || !view.isWhole && !absent[key] && e.Place != removed:
			if rivals.ownerOf(key) != "" {
				next.entries[key] = entry{Version: e.Version, Place: e.Place}
			}
		case e.UID == "" || rivals.anyClaims(key):
			delete(next.entries, key)
		case restore.HoldsData(objects.KindOf(key)):
			delete(next.entries, key)
			kept = append(kept, key)
		case view.excludes(key):
			next.entries[key] = entry{Version: e.Version, UID: e.UID, Place: leftOut}
		default:
			next.entries[key] = entry{Version: e.Version, UID: e.UID, Place: removed}
		}
	}
	if next.removal == (removal{}) && len(next.keysIn(removed)) > 0 {
		next.removal = removal{Total: i.countClaims(), Commit: view.commit}
		// A series ends only here, so that a question does not lapse, and an idle interval changes nothing.
		if next.series.isOver(view.now) {
			next.series = series{}
		}
	}
	slices.SortFunc(kept, compareIDs)
	return next.settled(), kept
}

// settled forgets a removal that is over.
func (i Inventory) settled() Inventory {
	if len(i.keysIn(removed)) == 0 {
		i.removal = removal{}
	}
	return i
}

// PruneOptions say what may be deleted.
type PruneOptions struct {
	Enabled bool
	// Approved are the codes of the large prunes that a person has approved.
	Approved []string
}

// LargePrune is a prune of more than a third, which waits for a person.
type LargePrune struct {
	// Code stands for exactly these objects, after this change of the folder.
	Code    string
	Objects []manifest.ID
	// Total is how many objects the folder had.
	Total int
	// Earlier is how many of those were pruned already, if the prune is large only together with them.
	Earlier int
}

// pruneVerdict says whether the removed objects are deleted. At most one of proceed, ask and refusal is set.
type pruneVerdict struct {
	proceed bool
	ask     *LargePrune
	refusal error
	// isApproved is true if the prune proceeds because a person said so.
	isApproved bool
}

// decidePrune takes what Folder.Unsearched returns.
func decidePrune(inventory Inventory, options PruneOptions, unsearched []string) pruneVerdict {
	keys := inventory.keysIn(removed)
	switch {
	case len(keys) == 0 || !options.Enabled:
		return pruneVerdict{}
	case len(unsearched) > 0:
		return pruneVerdict{refusal: fmt.Errorf("the %s is not pruned, since a part of the folder that could hold it "+
			"was not read: %s", keys[0], phrase.Abridge(unsearched, 1))}
	}
	large := &LargePrune{Objects: keys, Total: inventory.removal.Total}
	if !exceedsAThird(len(keys), large.Total) {
		large.Total, large.Earlier = max(large.Total, inventory.series.Total), inventory.series.Pruned
		// Objects that are replaced one by one, such as ConfigMaps with a hash in their names, are no loss.
		lost := min(large.Earlier+len(keys), large.Total-inventory.countClaims())
		if !exceedsAThird(lost, large.Total) {
			return pruneVerdict{proceed: true}
		}
	}
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, inventory.removal.Commit)
	for _, key := range keys {
		_, _ = fmt.Fprintf(hash, "%q %q %q %q\n", key.Group, key.Kind, key.Namespace, key.Name)
	}
	// The letter keeps YAML from taking a code for a number.
	large.Code = fmt.Sprintf("p%.5x", hash.Sum(nil))
	if slices.Contains(options.Approved, large.Code) {
		return pruneVerdict{proceed: true, isApproved: true}
	}
	return pruneVerdict{ask: large}
}

func exceedsAThird(part, total int) bool { return 3*part > total }
