package clonecache

import (
	"crypto/rand"
	"slices"

	"github.com/backflow-hub/backflow/engine/git"
)

// stateFormat is raised when the folder's layout changes. A folder of another format counts as empty.
const stateFormat = 1

// state is what a folder has of the branch. The zero state has nothing.
type state struct {
	Format int
	// Copy is new whenever the branch is fetched anew. A pack of one copy is of no use to another.
	Copy   string
	Branch string
	Tip    git.Hash
	// Shallow are the commits of which a parent is missing. None is more than Depth commits away from the tip.
	Shallow []git.Hash
	Depth   int
	// Complete is true if the host has no earlier commits.
	Complete bool
	Packs    []pack
}

type pack struct {
	Name    string
	Objects int
	Bytes   int64
}

func newName() string { return rand.Text() }

func (s state) isEmpty() bool { return s.Tip.IsZero() }

func (s state) bytes() (total int64) {
	for _, p := range s.Packs {
		total += p.Bytes
	}
	return total
}

func (s state) with(added pack) state {
	if added.Objects > 0 {
		s.Packs = append(slices.Clone(s.Packs), added)
	}
	return s
}

// hasSameCommits reports whether a reader could not tell two states apart.
func (s state) hasSameCommits(other state) bool {
	return s.Copy == other.Copy && s.Branch == other.Branch && s.Tip == other.Tip &&
		slices.Equal(s.Shallow, other.Shallow)
}

func (s state) equal(other state) bool {
	return s.hasSameCommits(other) && s.Depth == other.Depth && s.Complete == other.Complete &&
		slices.Equal(s.Packs, other.Packs)
}

func namesOf(packs []pack) []string {
	names := make([]string, len(packs))
	for i, p := range packs {
		names[i] = p.Name
	}
	return names
}
