package standby

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// Inventory is what a folder has put into one cluster. It has names and UIDs, and no content. One that a function has
// returned is never changed, so it may be shared.
type Inventory struct {
	// entries are by objects.Key, in the cluster's names.
	entries map[manifest.ID]entry
	// removal is set while some applied objects are no longer in the folder.
	removal removal
	series  series
}

// entry is a stored format.
type entry struct {
	Version string `json:"version"`
	// UID is that of the object which was created or changed. It is empty for one that never needed a write.
	UID types.UID `json:"uid,omitempty"`
	// Creating is true from just before a create until its UID is known.
	Creating bool  `json:"creating,omitempty"`
	Place    place `json:"place,omitempty"`
}

// place says whether the folder still gives an object.
type place string

const (
	inFolder place = ""
	removed  place = "removed"
	// leftOut is for an object that Git still has, in a file that the folder does not use.
	leftOut place = "leftOut"
)

// removal is how things stood when the first of the removed objects left the folder. It is a stored format.
type removal struct {
	// Total is how many objects the folder had. Later additions must not make a large prune look small.
	Total  int    `json:"total"`
	Commit string `json:"commit"`
}

func (i Inventory) clone() Inventory {
	entries := make(map[manifest.ID]entry, len(i.entries))
	maps.Copy(entries, i.entries)
	return Inventory{entries: entries, removal: i.removal, series: i.series}
}

// Equal reports whether two inventories would be stored alike.
func (i Inventory) Equal(other Inventory) bool {
	return i.removal == other.removal && i.series == other.series && maps.Equal(i.entries, other.entries)
}

// Claims reports whether the folder has an object.
func (i Inventory) Claims(id manifest.ID) bool {
	e, found := i.entries[objects.Key(id)]
	return found && e.Place == inFolder
}

// keysIn returns the keys of the objects in a place, sorted.
func (i Inventory) keysIn(where place) []manifest.ID {
	var keys []manifest.ID
	for key, e := range i.entries {
		if e.Place == where {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, compareIDs)
	return keys
}

func (i Inventory) countClaims() (count int) {
	for _, e := range i.entries {
		if e.Place == inFolder {
			count++
		}
	}
	return count
}

func (i Inventory) isCreating() bool {
	for _, e := range i.entries {
		if e.Creating {
			return true
		}
	}
	return false
}

// edit changes the entry of an object that the inventory has.
func (i Inventory) edit(id manifest.ID, change func(*entry)) {
	if e, found := i.entries[objects.Key(id)]; found {
		change(&e)
		i.entries[objects.Key(id)] = e
	}
}

// storedInventory is a stored format.
type storedInventory struct {
	Objects []storedEntry `json:"objects"`
	Removal removal       `json:"removal,omitzero"`
	Series  series        `json:"series,omitzero"`
}

type storedEntry struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	entry
}

// MarshalJSON implements json.Marshaler.
func (i Inventory) MarshalJSON() ([]byte, error) {
	stored := storedInventory{Removal: i.removal, Series: i.series}
	for _, key := range slices.SortedFunc(maps.Keys(i.entries), compareIDs) {
		stored.Objects = append(stored.Objects,
			storedEntry{key.Group, key.Kind, key.Namespace, key.Name, i.entries[key]})
	}
	return json.Marshal(stored)
}

// UnmarshalJSON implements json.Unmarshaler.
func (i *Inventory) UnmarshalJSON(data []byte) error {
	var stored storedInventory
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	entries := make(map[manifest.ID]entry, len(stored.Objects))
	*i = Inventory{entries: entries, removal: stored.Removal, series: stored.Series}
	for _, o := range stored.Objects {
		i.entries[manifest.ID{Group: o.Group, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}] = o.entry
	}
	return nil
}
