package remote

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"os"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	indexHeader = "\xfftOc\x00\x00\x00\x02"
	namesAt     = len(indexHeader) + 256*4
	// A pack keeps up to twice this much of objects, and of its own blocks.
	cacheSize = 32 << 20
	blockSize = 64 << 10
	// maxReadChain is the longest that Git writes. It also ends a cycle.
	maxReadChain = 4095
)

// storedPack reads a pack on disk, as gitformat-pack(5) describes it. go-git's reader
// took three quarters of a log's time. Whatever this one cannot read is left to that.
type storedPack struct {
	index []byte
	count int
	file  blockReader

	inflate      io.Reader
	recent, aged map[int64]storedObject
	cached       int
}

type storedObject struct {
	kind plumbing.ObjectType
	data []byte
}

// openPack returns nil for a pack that it does not understand.
func openPack(indexFile string) *storedPack {
	index, _ := os.ReadFile(indexFile) //nolint:gosec // The user names their own clone.
	if len(index) < namesAt || !bytes.HasPrefix(index, []byte(indexHeader)) {
		return nil
	}
	count := int(binary.BigEndian.Uint32(index[namesAt-4:]))
	if len(index) < namesAt+count*28 {
		return nil
	}
	file, err := os.Open(strings.TrimSuffix(indexFile, ".idx") + ".pack")
	if err != nil {
		return nil
	}
	return &storedPack{index: index, count: count, file: blockReader{File: file, blocks: map[int64][]byte{}}, recent: map[int64]storedObject{}}
}

func (p *storedPack) find(hash Hash, chain int) (storedObject, bool) {
	i, found := sort.Find(p.count, func(i int) int { return bytes.Compare(hash[:], p.index[namesAt+i*20:][:20]) })
	if !found {
		return storedObject{}, false
	}
	offset := binary.BigEndian.Uint32(p.index[namesAt+p.count*24+i*4:])
	// The top bit is for an object past 2 GiB.
	if offset>>31 != 0 {
		return storedObject{}, false
	}
	return p.at(int64(offset), chain)
}

func (p *storedPack) at(offset int64, chain int) (o storedObject, ok bool) {
	if o, ok = p.recent[offset]; ok {
		return o, true
	}
	if o, ok = p.aged[offset]; !ok && chain <= maxReadChain {
		o, ok = p.decode(offset, chain)
	}
	if ok {
		if p.cached += len(o.data); p.cached > cacheSize {
			p.aged, p.recent, p.cached = p.recent, map[int64]storedObject{}, 0
		}
		p.recent[offset] = o
	}
	return o, ok
}

func (p *storedPack) decode(offset int64, chain int) (o storedObject, ok bool) {
	r := &p.file
	r.next, r.rest = offset, nil
	first, err := r.ReadByte()
	size, high := uint64(first&0xf), uint64(0)
	if first&0x80 != 0 {
		high, err = binary.ReadUvarint(r)
	}
	if err != nil || high > MaxFileSize>>4 {
		return o, false
	}
	var baseHash Hash
	distance := int64(-1)
	// A read that fails here fails again below.
	switch o.kind = plumbing.ObjectType(first >> 4 & 7); o.kind {
	case plumbing.REFDeltaObject:
		_, _ = io.ReadFull(r, baseHash[:])
	case plumbing.OFSDeltaObject:
		for b := byte(0x80); b&0x80 != 0; {
			b, _ = r.ReadByte()
			distance = (distance+1)<<7 | int64(b&0x7f)
		}
	}
	if o.data, ok = p.inflated(size | high<<4); !ok || !o.kind.IsDelta() {
		return o, ok
	}
	if resultSize(o.data) > MaxFileSize {
		return o, false
	}
	var base storedObject
	if o.kind == plumbing.REFDeltaObject {
		base, ok = p.find(baseHash, chain+1)
	} else {
		base, ok = p.at(offset-distance, chain+1)
	}
	base.data, err = packfile.PatchDelta(base.data, o.data)
	return base, ok && err == nil
}

func (p *storedPack) inflated(size uint64) (data []byte, ok bool) {
	var err error
	if reusable, ok := p.inflate.(zlib.Resetter); ok {
		err = reusable.Reset(&p.file, nil)
	} else {
		p.inflate, err = zlib.NewReader(&p.file)
	}
	// Asking for a byte more reaches the checksum.
	data = make([]byte, size+1)
	got := 0
	for err == nil && got < len(data) {
		var n int
		n, err = p.inflate.Read(data[got:])
		got += n
	}
	return data[:size], err == io.EOF && got == int(size) //nolint:errorlint // A Reader does not wrap it.
}

// blockReader spares a system call for each of many small objects.
type blockReader struct {
	*os.File
	blocks map[int64][]byte
	// Rest is what is unread of a block, and next the offset after it.
	rest []byte
	next int64
}

func (r *blockReader) ReadByte() (byte, error) {
	if len(r.rest) == 0 {
		skip := r.next & (blockSize - 1)
		block := r.blocks[r.next-skip]
		if block == nil {
			if len(r.blocks) >= 2*cacheSize/blockSize {
				clear(r.blocks)
			}
			block = make([]byte, blockSize)
			n, _ := r.ReadAt(block, r.next-skip)
			block = block[:n]
			r.blocks[r.next-skip] = block
		}
		if skip >= int64(len(block)) {
			return 0, io.ErrUnexpectedEOF
		}
		r.rest = block[skip:]
		r.next += int64(len(r.rest))
	}
	b := r.rest[0]
	r.rest = r.rest[1:]
	return b, nil
}

func (r *blockReader) Read(p []byte) (n int, err error) {
	if len(p) == 0 {
		return 0, nil
	} else if p[0], err = r.ReadByte(); err != nil {
		return 0, err
	}
	n = copy(p[1:], r.rest)
	r.rest = r.rest[n:]
	return n + 1, nil
}
