package packreader

import (
	"bytes"
	"encoding/binary"
	"runtime/debug"
	"sort"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/exp/mmap"

	"github.com/backflow-hub/backflow/engine/internal/gitpack"
)

// An index of version 2 has a header and a fan-out table, and then a table each of hashes, CRCs and offsets.
const (
	indexHeader = gitpack.IndexHeader
	fanoutSize  = 256 * 4
	hashesStart = len(indexHeader) + fanoutSize

	hashSize   = len(plumbing.Hash{})
	crcSize    = 4
	offsetSize = 4
)

// packIndex searches an .idx file that is mapped into memory, so that opening it costs the same for any size.
type packIndex struct {
	file   *mmap.ReaderAt
	fanout [fanoutSize]byte
	count  int
	// packID is the start of the pack's checksum.
	packID uint64
}

func openIndex(name string) (*packIndex, bool) {
	file, err := mmap.Open(name)
	if err != nil {
		return nil, false
	}
	x := &packIndex{file: file}
	if !x.readHeader() {
		_ = file.Close()
		return nil, false
	}
	return x, true
}

// surviveFault is deferred by each function that reads the file, with the result of debug.SetPanicOnFault. If the
// file has been truncated since it was mapped, the memory fault would otherwise end the process.
func surviveFault(panicOnFault bool) {
	debug.SetPanicOnFault(panicOnFault)
	_ = recover()
}

func (x *packIndex) readHeader() bool {
	defer surviveFault(debug.SetPanicOnFault(true))
	var header, checksum [8]byte
	_, _ = x.file.ReadAt(header[:], 0)
	_, _ = x.file.ReadAt(x.fanout[:], int64(len(header)))
	_, _ = x.file.ReadAt(checksum[:], int64(x.file.Len()-trailerSize))
	x.count, x.packID = int(binary.BigEndian.Uint32(x.fanout[fanoutSize-4:])), binary.BigEndian.Uint64(checksum[:])
	return string(header[:]) == indexHeader && x.file.Len() >= hashesStart+x.count*(hashSize+crcSize+offsetSize)
}

// countBelow counts the hashes whose first byte is less than the given one.
func (x *packIndex) countBelow(firstByte int) int {
	if firstByte == 0 {
		return 0
	}
	return min(x.count, int(binary.BigEndian.Uint32(x.fanout[(firstByte-1)*4:])))
}

func (x *packIndex) hashAt(i int) (hash plumbing.Hash) {
	_, _ = x.file.ReadAt(hash[:], int64(hashesStart+i*hashSize))
	return hash
}

// search returns the place of the first hash that is not less than the given one.
func (x *packIndex) search(hash plumbing.Hash) (place int, found bool) {
	start, end := x.countBelow(int(hash[0])), x.countBelow(int(hash[0])+1)
	i, found := sort.Find(end-start, func(i int) int {
		other := x.hashAt(start + i)
		return bytes.Compare(hash[:], other[:])
	})
	return start + i, found
}

func (x *packIndex) offsetOf(hash plumbing.Hash) (int64, bool) {
	defer surviveFault(debug.SetPanicOnFault(true))
	i, found := x.search(hash)
	if !found {
		return 0, false
	}
	var number [8]byte
	offsets := hashesStart + x.count*(hashSize+crcSize)
	_, err := x.file.ReadAt(number[:offsetSize], int64(offsets+i*offsetSize))
	offset := int64(binary.BigEndian.Uint32(number[:]))
	if offset >= gitpack.LargeOffset {
		_, err = x.file.ReadAt(number[:], int64(offsets+x.count*offsetSize)+(offset-gitpack.LargeOffset)*8)
		offset = int64(binary.BigEndian.Uint64(number[:]))
	}
	return offset, err == nil
}

func (x *packIndex) hashesWithPrefix(prefix []byte) (hashes []plumbing.Hash) {
	defer surviveFault(debug.SetPanicOnFault(true))
	var least plumbing.Hash
	copy(least[:], prefix)
	for i, _ := x.search(least); i < x.count; i++ {
		hash := x.hashAt(i)
		if !bytes.HasPrefix(hash[:], prefix) {
			break
		}
		hashes = append(hashes, hash)
	}
	return hashes
}
