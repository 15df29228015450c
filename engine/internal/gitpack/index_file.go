package gitpack

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// An index of version 2 has a header and a fan-out table, and then a table each of hashes, CRCs and offsets. It ends
// in the pack's checksum and its own.
const (
	// IndexHeader starts an index.
	IndexHeader = "\xfftOc\x00\x00\x00\x02"
	// LargeOffset marks an object beyond 2 GiB, whose offset is in a further table.
	LargeOffset = 1 << 31

	hashSize = len(plumbing.Hash{})
)

// indexEntry is an object's place in a pack.
type indexEntry struct {
	offset int64
	crc    uint32
	hash   plumbing.Hash
}

// writeIndex sorts the entries. Of an object that is there twice, the earlier copy comes first.
func writeIndex(to io.Writer, entries []indexEntry, packChecksum plumbing.Hash) error {
	slices.SortFunc(entries, func(a, b indexEntry) int {
		return cmp.Or(bytes.Compare(a.hash[:], b.hash[:]), cmp.Compare(a.offset, b.offset))
	})
	checksum := newSHA1()
	// Flush returns the error of any write.
	w := bufio.NewWriter(io.MultiWriter(to, checksum))
	putNumber := func(n uint32) { _, _ = w.Write(binary.BigEndian.AppendUint32(w.AvailableBuffer(), n)) }

	_, _ = w.WriteString(IndexHeader)
	count := 0
	for firstByte := range 256 {
		for count < len(entries) && int(entries[count].hash[0]) == firstByte {
			count++
		}
		putNumber(uint32(count))
	}
	for i := range entries {
		_, _ = w.Write(entries[i].hash[:])
	}
	for _, e := range entries {
		putNumber(e.crc)
	}
	var largeOffsets []byte
	for _, e := range entries {
		if e.offset < LargeOffset {
			putNumber(uint32(e.offset))
			continue
		}
		putNumber(LargeOffset | uint32(len(largeOffsets)/8))
		largeOffsets = binary.BigEndian.AppendUint64(largeOffsets, uint64(e.offset))
	}
	_, _ = w.Write(append(largeOffsets, packChecksum[:]...))
	if err := w.Flush(); err != nil {
		return err
	}
	_, err := to.Write(checksum.Sum(nil))
	return err
}

// appendIndexEntries decodes the index of a pack below 2 GiB, and moves each offset by shift.
func appendIndexEntries(entries []indexEntry, index []byte, shift int64) ([]indexEntry, error) {
	const tablesStart, entrySize = len(IndexHeader) + 256*4, hashSize + 4 + 4
	size := len(index) - tablesStart - 2*hashSize
	count := size / entrySize
	if size < 0 || size%entrySize != 0 || binary.BigEndian.Uint32(index[tablesStart-4:]) != uint32(count) {
		return nil, errors.New("its index has the wrong size")
	}
	hashes := index[tablesStart:]
	crcs := hashes[count*hashSize:]
	offsets := crcs[count*4:]
	for i := range count {
		entries = append(entries, indexEntry{
			hash:   plumbing.Hash(hashes[i*hashSize:]),
			crc:    binary.BigEndian.Uint32(crcs[i*4:]),
			offset: int64(binary.BigEndian.Uint32(offsets[i*4:])) + shift,
		})
	}
	return entries, nil
}
