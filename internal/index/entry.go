package index

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"slices"
)

// entry is what a query needs to know of a change before it reads its row.
type entry struct {
	// time is in Unix seconds.
	time int64
	// These are the ids of rows.
	id, commit, section, object, author int32
	// traits has movedBit. Its other bits are a hash of the containers whose images the change set, if it set any.
	traits uint32
}

// movedBit is set for a change that put its object into another place.
const movedBit = 1

func traitsOf(c changeRecord) (traits uint32) {
	if len(c.containers) > 0 {
		traits = (crc32.ChecksumIEEE([]byte(joinNames(c.containers))) | 1) << 1
	}
	if c.MovedFrom != "" {
		traits |= movedBit
	}
	return traits
}

// images is zero unless the change set an image. It is the same for changes that set those of the same containers.
func (e entry) images() uint32 { return e.traits >> 1 }

// newestFirst orders entries by time, and those of one second as the branch does.
func newestFirst(a, b entry) int { return cmp.Or(cmp.Compare(b.time, a.time), inBranchOrder(a, b)) }

func inBranchOrder(a, b entry) int { return cmp.Compare(a.id, b.id) }

func idOf(e entry) int32 { return e.id }

func commitOf(e entry) int32 { return e.commit }

const (
	packedEntrySize = 32
	checksumSize    = 4
)

// pack adds a checksum, since SQLite would not notice damage within a value.
func pack(entries []entry) []byte {
	packed := make([]byte, 0, len(entries)*packedEntrySize+checksumSize)
	for _, e := range entries {
		packed = binary.LittleEndian.AppendUint64(packed, uint64(e.time))
		for _, number := range [...]int32{e.id, e.commit, e.section, e.object, e.author, int32(e.traits)} {
			packed = binary.LittleEndian.AppendUint32(packed, uint32(number))
		}
	}
	return binary.LittleEndian.AppendUint32(packed, crc32.ChecksumIEEE(packed))
}

// unpack appends what pack was given.
func unpack(entries []entry, packed []byte) ([]entry, error) {
	end := len(packed) - checksumSize
	if end%packedEntrySize != 0 || crc32.ChecksumIEEE(packed[:end]) != binary.LittleEndian.Uint32(packed[end:]) {
		return nil, errDamaged
	}
	for data := range slices.Chunk(packed[:end], packedEntrySize) {
		at := func(offset int) int32 { return int32(binary.LittleEndian.Uint32(data[offset:])) }
		entries = append(entries, entry{
			time: int64(binary.LittleEndian.Uint64(data)),
			id:   at(8), commit: at(12), section: at(16), object: at(20), author: at(24), traits: uint32(at(28)),
		})
	}
	return entries, nil
}

// mergeEntries adds entries to a list that is newest first, in place.
func mergeEntries(sorted, added []entry) []entry {
	slices.SortFunc(added, newestFirst)
	if len(sorted) == 0 {
		return added
	}
	end := len(sorted)
	sorted = append(sorted, added...)
	for i, e := range slices.Backward(added) {
		at, _ := slices.BinarySearchFunc(sorted[:end], e, newestFirst)
		copy(sorted[at+i+1:], sorted[at:end])
		sorted[at+i], end = e, at
	}
	return sorted
}
