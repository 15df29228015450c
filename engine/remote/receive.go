package remote

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// receive stores a pack that is within the limits. go-git sees none of it before
// all has passed, because indexing takes several times a pack's size in memory.
func (h *History) receive(pack io.Reader) error {
	var held chunks
	if err := screen(io.TeeReader(pack, &held)); errors.Is(err, packfile.ErrEmptyPackfile) {
		return nil
	} else if err != nil {
		return err
	}
	w, err := h.objects.PackfileWriter()
	if err != nil {
		return err
	}
	for i := 0; err == nil && i < len(held); i++ {
		_, err = w.Write(held[i])
		held[i] = nil
	}
	return cmp.Or(err, w.Close())
}

// chunks is a buffer that grows without copying what it has.
type chunks [][]byte

func (c *chunks) Write(p []byte) (int, error) {
	*c = append(*c, bytes.Clone(p))
	return len(p), nil
}

// screen reads a pack to its end, or to the first thing in it that is too large.
func screen(pack io.Reader) error {
	scanner := packfile.NewScanner(pack)
	_, count, err := scanner.Header()
	if err != nil {
		return err
	} else if count > maxPackObjects {
		return pastLimit("a fetch has more than 2,000,000 objects; mirror into a smaller repository")
	}
	const tooLarge = "a file is larger than 128 MiB; remove it from the branch"
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return err
		} else if header.Length > maxObjectSize {
			return pastLimit(tooLarge)
		}
		var start deltaStart
		if _, _, err := scanner.NextObject(&start); err != nil {
			return err
		} else if header.Type.IsDelta() && resultSize(start.data[:start.size]) > maxObjectSize {
			return pastLimit(tooLarge)
		}
	}
	_, err = io.Copy(io.Discard, pack)
	return err
}

// deltaStart keeps as much of an object as a delta's two sizes can take.
type deltaStart struct {
	data [2 * binary.MaxVarintLen64]byte
	size int
}

func (d *deltaStart) Write(p []byte) (int, error) {
	d.size += copy(d.data[d.size:], p)
	return len(p), nil
}

// resultSize is the size of what a delta makes. It is past every limit if the delta does not say.
func resultSize(delta []byte) uint64 {
	if _, n := binary.Uvarint(delta); n > 0 {
		if size, n := binary.Uvarint(delta[n:]); n > 0 {
			return size
		}
	}
	return maxObjectSize + 1
}
