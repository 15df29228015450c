package clonecache

import (
	"cmp"
	"context"
	"slices"
)

const (
	// maxSmallPacks is how many small packs a folder may have. A reader looks for each object in one after the other.
	maxSmallPacks = 12
	// A pack is small below both of these, which bound the memory and the time of a merge.
	smallPackObjects = 50_000
	smallPackBytes   = 32 << 20
)

// chooseToMerge returns the smallest packs, if there are too many. It adds a pack only if that is not much larger than
// the others together, so that each object is copied only a few times.
func chooseToMerge(packs []pack) []pack {
	small := slices.DeleteFunc(slices.Clone(packs), func(p pack) bool {
		return p.Objects >= smallPackObjects || p.Bytes >= smallPackBytes
	})
	if len(small) <= maxSmallPacks {
		return nil
	}
	slices.SortStableFunc(small, func(a, b pack) int { return cmp.Compare(a.Bytes, b.Bytes) })
	var sum pack
	for i, p := range small {
		isFull := sum.Objects >= smallPackObjects || sum.Bytes >= smallPackBytes
		if i >= 2 && (isFull || p.Bytes > 2*sum.Bytes) {
			return small[:i]
		}
		sum.Objects += p.Objects
		sum.Bytes += p.Bytes
	}
	return small
}

// compact merges small packs. The copy is as good without that, so a failure is left to the next Update.
func (f *fetched) compact(ctx context.Context) {
	have, _ := f.readState(ctx)
	sources := chooseToMerge(have.Packs)
	if len(sources) == 0 {
		return
	}
	merged := pack{Name: newName()}
	if err := f.folder.packs.Merge(merged.Name, namesOf(sources)); err != nil {
		f.discard(merged)
		f.folder.suspectDamage()
		return
	}
	for _, source := range sources {
		merged.Objects += source.Objects
	}
	merged.Bytes = f.folder.packs.Size(merged.Name)
	isSource := func(p pack) bool { return slices.Contains(sources, p) }
	_, _ = f.store(ctx, merged, func(current state) state {
		others := slices.DeleteFunc(slices.Clone(current.Packs), isSource)
		if len(others)+len(sources) != len(current.Packs) {
			return current
		}
		current.Packs = append(others, merged)
		return current
	})
}
