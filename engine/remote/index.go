package remote

import (
	"bytes"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// packIndexer finds the name of each object in a pack. go-git's parser fails where a delta names its base and comes
// before it, if that base is a delta too. Git allows any order, so this one works from each base to its deltas.
type packIndexer struct {
	checksum Hash
	// whole are the objects that are no deltas.
	whole []indexEntry
	// byOffset and byName are the deltas that are not resolved yet, by their base.
	byOffset map[int64][]indexEntry
	byName   map[Hash][]indexEntry
}

// indexEntry has no name and no kind while it is an unresolved delta.
type indexEntry struct {
	offset int64
	crc    uint32
	name   Hash
	kind   plumbing.ObjectType
}

func (x *packIndexer) add(header *packfile.ObjectHeader, crc uint32, name Hash) {
	e := indexEntry{offset: header.Offset, crc: crc}
	switch header.Type {
	case plumbing.OFSDeltaObject:
		x.byOffset[header.OffsetReference] = append(x.byOffset[header.OffsetReference], e)
	case plumbing.REFDeltaObject:
		x.byName[header.Reference] = append(x.byName[header.Reference], e)
	default:
		e.name, e.kind = name, header.Type
		x.whole = append(x.whole, e)
	}
}

// takeDeltas returns the deltas on a base, each only once.
func (x *packIndexer) takeDeltas(base indexEntry) []indexEntry {
	deltas := append(x.byOffset[base.offset], x.byName[base.name]...)
	delete(x.byOffset, base.offset)
	delete(x.byName, base.name)
	return deltas
}

// index resolves the deltas, and returns the pack's index.
func (x *packIndexer) index(pack io.ReadSeeker) (*idxfile.MemoryIndex, error) {
	var index idxfile.Writer
	scanner := packfile.NewScanner(pack)
	for _, e := range x.whole {
		index.Add(e.name, uint64(e.offset), e.crc)
		if err := x.resolve(scanner, e, &index); err != nil {
			return nil, err
		}
	}
	if len(x.byOffset)+len(x.byName) > 0 {
		return nil, fmt.Errorf("%w: a delta's base is not in it", packfile.ErrMalformedPackFile)
	}
	if err := index.OnFooter(x.checksum); err != nil {
		return nil, err
	}
	return index.Index()
}

// resolve indexes all that is built on one whole object. A base stays in memory until its last delta is applied.
func (x *packIndexer) resolve(scanner *packfile.Scanner, whole indexEntry, index *idxfile.Writer) error {
	type pending struct {
		indexEntry
		base  []byte
		chain int
	}
	var stack []pending
	push := func(deltas []indexEntry, base []byte, chain int) {
		for _, e := range deltas {
			stack = append(stack, pending{e, base, chain})
		}
	}
	if deltas := x.takeDeltas(whole); len(deltas) > 0 {
		base, err := inflateAt(scanner, whole.offset)
		if err != nil {
			return err
		}
		push(deltas, base, 1)
	}
	for len(stack) > 0 {
		last := len(stack) - 1
		e := stack[last]
		stack[last], stack = pending{}, stack[:last]
		if e.chain > maxReadChain {
			return fmt.Errorf("%w: a chain of more than %d deltas", packfile.ErrMalformedPackFile, maxReadChain)
		}
		delta, err := inflateAt(scanner, e.offset)
		if err != nil {
			return err
		}
		data, err := packfile.PatchDelta(e.base, delta)
		if err != nil {
			return err
		}
		e.name = hashOf(whole.kind, data)
		index.Add(e.name, uint64(e.offset), e.crc)
		push(x.takeDeltas(e.indexEntry), data, e.chain+1)
	}
	return nil
}

func inflateAt(scanner *packfile.Scanner, offset int64) ([]byte, error) {
	header, err := scanner.SeekObjectHeader(offset)
	if err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, header.Length))
	_, _, err = scanner.NextObject(data)
	return data.Bytes(), err
}
