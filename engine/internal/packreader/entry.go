package packreader

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/klauspost/compress/zlib"
)

// moreBytes is the bit that says that a number goes on in the next byte.
const moreBytes = 0x80

// entry is an object as a pack stores it: whole, or as a delta with its base's hash or the distance back to it.
type entry struct {
	Object
	baseHash     plumbing.Hash
	baseDistance int64
}

// entryDecoder keeps its buffer and its decompressor from one entry to the next.
type entryDecoder struct {
	input        *bufio.Reader
	decompressor io.Reader
	maxSize      uint64
}

func newEntryDecoder(maxSize uint64) *entryDecoder {
	// Most objects take a few hundred bytes.
	return &entryDecoder{input: bufio.NewReaderSize(nil, 1024), maxSize: maxSize}
}

// decode reads the entry that the source starts with.
func (d *entryDecoder) decode(source io.Reader) (e entry, ok bool) {
	d.input.Reset(source)
	kind, size, ok := d.readKindAndSize()
	if !ok {
		return e, false
	}
	e.Kind = kind
	// A read that fails here fails again in inflate.
	switch kind {
	case plumbing.REFDeltaObject:
		_, _ = io.ReadFull(d.input, e.baseHash[:])
	case plumbing.OFSDeltaObject:
		e.baseDistance = d.readDistance()
	}
	e.Data, ok = d.inflate(size)
	return e, ok
}

// readKindAndSize reads one byte with the kind and four bits of the size, and then the size's other bits.
func (d *entryDecoder) readKindAndSize() (kind plumbing.ObjectType, size uint64, ok bool) {
	first, err := d.input.ReadByte()
	var highBits uint64
	if first&moreBytes != 0 {
		highBits, err = binary.ReadUvarint(d.input)
	}
	if err != nil || highBits > d.maxSize>>4 {
		return 0, 0, false
	}
	return plumbing.ObjectType(first >> 4 & 7), highBits<<4 | uint64(first&0xf), true
}

// readDistance reads Git's "offset encoding", which differs from that of a size.
func (d *entryDecoder) readDistance() int64 {
	distance := int64(-1)
	for {
		b, _ := d.input.ReadByte()
		distance = (distance+1)<<7 | int64(b&^moreBytes)
		if b&moreBytes == 0 {
			return distance
		}
	}
}

func (d *entryDecoder) inflate(size uint64) (data []byte, ok bool) {
	var err error
	if reusable, ok := d.decompressor.(zlib.Resetter); ok {
		err = reusable.Reset(d.input, nil)
	} else {
		d.decompressor, err = zlib.NewReader(d.input)
	}
	// Asking for one byte more makes the decompressor verify its checksum.
	data = make([]byte, size+1)
	total := 0
	for err == nil && total < len(data) {
		var n int
		n, err = d.decompressor.Read(data[total:])
		total += n
	}
	return data[:size], err == io.EOF && total == int(size) //nolint:errorlint // A Reader does not wrap it.
}
