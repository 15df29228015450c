package gitpack

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// packEntries is what a scan found in a pack. Git allows the entries in any order, so the index is built by going
// from each base to its deltas. It takes 40 bytes for an object, since a long history has a million of them.
type packEntries struct {
	checksum plumbing.Hash
	// entries are in the pack's order. A delta has no hash until it has been applied.
	entries []indexEntry
	links   []deltaLinks
	// deltasByBaseHash has the deltas that name their base by its hash, and have not been applied yet.
	deltasByBaseHash map[plumbing.Hash][]int32
	resolved         int
}

// deltaLinks lists the deltas that name an entry by its offset. Both fields are places in entries. The first entry
// cannot be such a delta, so zero means none.
type deltaLinks struct{ firstDelta, nextSibling int32 }

func newPackEntries(count uint32) *packEntries {
	// The count is only what the pack announces.
	room := min(count, 1<<20)
	return &packEntries{
		entries:          make([]indexEntry, 0, room),
		links:            make([]deltaLinks, 0, room),
		deltasByBaseHash: map[plumbing.Hash][]int32{},
	}
}

// add takes the zero hash for a delta.
func (p *packEntries) add(header *packfile.ObjectHeader, crc uint32, hash plumbing.Hash) {
	place := int32(len(p.entries))
	var links deltaLinks
	switch header.Type {
	case plumbing.OFSDeltaObject:
		base, found := slices.BinarySearchFunc(p.entries, header.OffsetReference,
			func(e indexEntry, offset int64) int { return cmp.Compare(e.offset, offset) })
		if found {
			links.nextSibling, p.links[base].firstDelta = p.links[base].firstDelta, place
		}
	case plumbing.REFDeltaObject:
		p.deltasByBaseHash[header.Reference] = append(p.deltasByBaseHash[header.Reference], place)
	default:
		p.resolved++
	}
	p.entries = append(p.entries, indexEntry{offset: header.Offset, crc: crc, hash: hash})
	p.links = append(p.links, links)
}

// takeDeltas removes the deltas on a base, and adds them to a stack.
func (p *packEntries) takeDeltas(stack []pendingDelta, base int32, data []byte, chainLength int) []pendingDelta {
	for place := p.links[base].firstDelta; place != 0; place = p.links[place].nextSibling {
		stack = append(stack, pendingDelta{place, data, chainLength})
	}
	p.links[base].firstDelta = 0
	for _, place := range p.deltasByBaseHash[p.entries[base].hash] {
		stack = append(stack, pendingDelta{place, data, chainLength})
	}
	delete(p.deltasByBaseHash, p.entries[base].hash)
	return stack
}

// applyDeltas gives each delta its hash.
func (p *packEntries) applyDeltas(pack io.ReadSeeker) error {
	scanner := packfile.NewScanner(pack)
	for i := range p.entries {
		hash := p.entries[i].hash
		// A delta that has a hash has no deltas left, so this finds only whole objects.
		if hash.IsZero() || p.links[i].firstDelta == 0 && len(p.deltasByBaseHash[hash]) == 0 {
			continue
		}
		if err := p.applyDeltasOn(scanner, int32(i)); err != nil {
			return err
		}
	}
	if p.resolved < len(p.entries) {
		return fmt.Errorf("%w: a delta's base is not in it", packfile.ErrMalformedPackFile)
	}
	return nil
}

// applyDeltasOn applies all that is built on one whole object.
func (p *packEntries) applyDeltasOn(scanner *packfile.Scanner, root int32) error {
	kind, data, err := inflateAt(scanner, p.entries[root].offset)
	if err != nil {
		return err
	}
	for stack := p.takeDeltas(nil, root, data, 1); len(stack) > 0; {
		next := stack[len(stack)-1]
		// Delete clears the slot, so that a base is freed once its last delta has been applied.
		stack = slices.Delete(stack, len(stack)-1, len(stack))
		entry := &p.entries[next.place]
		data, err := next.apply(scanner, entry.offset)
		if err != nil {
			return err
		}
		entry.hash = HashObject(kind, data)
		p.resolved++
		stack = p.takeDeltas(stack, next.place, data, next.chainLength+1)
	}
	return nil
}

// pendingDelta is a delta whose base is known.
type pendingDelta struct {
	place       int32
	base        []byte
	chainLength int
}

func (d pendingDelta) apply(scanner *packfile.Scanner, offset int64) ([]byte, error) {
	if d.chainLength > MaxDeltaChain {
		return nil, fmt.Errorf("%w: a chain of more than %d deltas", packfile.ErrMalformedPackFile, MaxDeltaChain)
	}
	_, delta, err := inflateAt(scanner, offset)
	if err != nil {
		return nil, err
	}
	return packfile.PatchDelta(d.base, delta)
}

func inflateAt(scanner *packfile.Scanner, offset int64) (plumbing.ObjectType, []byte, error) {
	header, err := scanner.SeekObjectHeader(offset)
	if err != nil {
		return 0, nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, header.Length))
	_, _, err = scanner.NextObject(data)
	return header.Type, data.Bytes(), err
}
