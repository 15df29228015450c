package remote

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"sort"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/klauspost/compress/zlib"
	"golang.org/x/exp/mmap"
)

const (
	indexHeader = "\xfftOc\x00\x00\x00\x02"
	namesAt     = len(indexHeader) + 256*4
	// A pack keeps up to twice this much of objects.
	cacheSize = 32 << 20
	// maxReadChain is the longest that Git writes. It also ends a cycle.
	maxReadChain = 4095
)

// storedPack reads a pack on disk, as gitformat-pack(5) describes it. go-git's reader is four
// times slower, and serves one goroutine. Whatever this one cannot read is left to that.
type storedPack struct {
	index []byte
	count int
	file  mappedFile
	// readers holds a *packReader for each goroutine that reads.
	readers sync.Pool

	mu           sync.Mutex
	recent, aged map[int64]storedObject
	cached       int
}

// mappedFile is a file that is mapped into memory.
type mappedFile struct{ *mmap.ReaderAt }

// ReadAt returns an error where the file has been truncated since it was mapped. Otherwise the memory fault would
// end the process.
func (f mappedFile) ReadAt(p []byte, offset int64) (n int, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			n, err = 0, fmt.Errorf("reading a mapped file: %v", fault)
		}
	}()
	return f.ReaderAt.ReadAt(p, offset)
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
	file, err := mmap.Open(strings.TrimSuffix(indexFile, ".idx") + ".pack")
	if err != nil {
		return nil
	}
	p := &storedPack{index: index, count: count, file: mappedFile{file}, recent: map[int64]storedObject{}}
	// Most objects take a few hundred bytes.
	p.readers.New = func() any { return &packReader{Reader: bufio.NewReaderSize(nil, 512)} }
	return p
}

// upTo counts the names whose first byte is less than b.
func (p *storedPack) upTo(b int) int {
	if b == 0 {
		return 0
	}
	return min(p.count, int(binary.BigEndian.Uint32(p.index[len(indexHeader)+(b-1)*4:])))
}

func (p *storedPack) find(hash Hash, chain int) (storedObject, bool) {
	first, end := p.upTo(int(hash[0])), p.upTo(int(hash[0])+1)
	i, found := sort.Find(end-first, func(i int) int { return bytes.Compare(hash[:], p.index[namesAt+(first+i)*20:][:20]) })
	if !found {
		return storedObject{}, false
	}
	offset := binary.BigEndian.Uint32(p.index[namesAt+p.count*24+(first+i)*4:])
	// The top bit is for an object past 2 GiB.
	if offset>>31 != 0 {
		return storedObject{}, false
	}
	return p.at(int64(offset), chain)
}

func (p *storedPack) at(offset int64, chain int) (o storedObject, ok bool) {
	p.mu.Lock()
	o, recent := p.recent[offset]
	if ok = recent; !recent {
		o, ok = p.aged[offset]
	}
	p.mu.Unlock()
	if !ok && chain <= maxReadChain {
		o, ok = p.decode(offset, chain)
	}
	if ok && !recent {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.cached += len(o.data); p.cached > cacheSize {
			p.aged, p.recent, p.cached = p.recent, map[int64]storedObject{}, 0
		}
		p.recent[offset] = o
	}
	return o, ok
}

func (p *storedPack) decode(offset int64, chain int) (storedObject, bool) {
	r := p.readers.Get().(*packReader)
	r.Reset(io.NewSectionReader(p.file, offset, math.MaxInt32))
	e, ok := r.entry()
	p.readers.Put(r)
	if !ok || !e.kind.IsDelta() {
		return e.storedObject, ok
	}
	var base storedObject
	switch {
	case resultSize(e.data) > MaxFileSize:
		return base, false
	case e.kind == plumbing.REFDeltaObject:
		base, ok = p.find(e.base, chain+1)
	default:
		base, ok = p.at(offset-e.distance, chain+1)
	}
	data, err := packfile.PatchDelta(base.data, e.data)
	return storedObject{base.kind, data}, ok && err == nil
}

// packEntry is an object, or a delta with its base's name or the distance back to it.
type packEntry struct {
	storedObject
	base     Hash
	distance int64
}

type packReader struct {
	*bufio.Reader
	inflate io.Reader
}

func (r *packReader) entry() (e packEntry, ok bool) {
	first, err := r.ReadByte()
	size, high := uint64(first&0xf), uint64(0)
	if first&0x80 != 0 {
		high, err = binary.ReadUvarint(r)
	}
	if err != nil || high > MaxFileSize>>4 {
		return e, false
	}
	// A read that fails here fails again below.
	switch e.kind = plumbing.ObjectType(first >> 4 & 7); e.kind {
	case plumbing.REFDeltaObject:
		_, _ = io.ReadFull(r, e.base[:])
	case plumbing.OFSDeltaObject:
		e.distance = -1
		for b := byte(0x80); b&0x80 != 0; {
			b, _ = r.ReadByte()
			e.distance = (e.distance+1)<<7 | int64(b&0x7f)
		}
	}
	e.data, ok = r.inflated(size | high<<4)
	return e, ok
}

func (r *packReader) inflated(size uint64) (data []byte, ok bool) {
	var err error
	if reusable, ok := r.inflate.(zlib.Resetter); ok {
		err = reusable.Reset(r.Reader, nil)
	} else {
		r.inflate, err = zlib.NewReader(r.Reader)
	}
	// Asking for a byte more reaches the checksum.
	data = make([]byte, size+1)
	got := 0
	for err == nil && got < len(data) {
		var n int
		n, err = r.inflate.Read(data[got:])
		got += n
	}
	return data[:size], err == io.EOF && got == int(size) //nolint:errorlint // A Reader does not wrap it.
}
