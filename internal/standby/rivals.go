package standby

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// Rival is another folder that is applied to the same cluster.
type Rival struct {
	Name      string
	Inventory Inventory
	// IsOlder is true if the rival gets the objects that both folders have.
	IsOlder bool
}

// Rivals are sorted with the oldest first.
type Rivals []Rival

// ownerOf returns the name of the older rival that gets an object, or "".
func (r Rivals) ownerOf(id manifest.ID) string {
	for _, rival := range r {
		if rival.IsOlder && rival.Inventory.Claims(id) {
			return rival.Name
		}
	}
	return ""
}

// anyClaims reports whether any rival's folder has an object, which then must not be pruned.
func (r Rivals) anyClaims(id manifest.ID) bool {
	return slices.ContainsFunc(r, func(rival Rival) bool { return rival.Inventory.Claims(id) })
}

// Conflict is an object that is left to an older rival.
type Conflict struct {
	ID    manifest.ID
	Owner string
}

// Conflicts returns the objects of an inventory that older rivals get, sorted.
func (r Rivals) Conflicts(own Inventory) []Conflict {
	if !slices.ContainsFunc(r, func(rival Rival) bool { return rival.IsOlder }) {
		return nil
	}
	var conflicts []Conflict
	for key, e := range own.entries {
		if owner := r.ownerOf(key); owner != "" && e.Place == inFolder {
			conflicts = append(conflicts, Conflict{key, owner})
		}
	}
	slices.SortFunc(conflicts, func(a, b Conflict) int { return compareIDs(a.ID, b.ID) })
	return conflicts
}
