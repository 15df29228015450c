package remote

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// receive stores a pack that is within the limits.
func (h *History) receive(pack io.Reader) error {
	w, err := h.objects.PackfileWriter()
	if err != nil {
		return err
	}
	if err = cmp.Or(screen(w, pack), w.Close()); errors.Is(err, packfile.ErrEmptyPackfile) {
		return nil
	}
	return err
}

// screen copies a pack, and passes on no byte of an object before it knows its size.
func screen(w io.Writer, pack io.Reader) error {
	var held bytes.Buffer
	scanner := packfile.NewScanner(io.TeeReader(pack, &held))
	_, count, err := scanner.Header()
	if err != nil {
		return err
	} else if count > maxPackObjects {
		return pastLimit("a fetch has more than 2,000,000 objects; mirror into a smaller repository")
	}
	const tooLarge = "a file is larger than 128 MiB; remove it from the branch"
	var passed int64
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return err
		} else if header.Length > maxObjectSize {
			return pastLimit(tooLarge)
		}
		if _, err := w.Write(held.Next(int(header.Offset - passed))); err != nil {
			return err
		}
		passed = header.Offset
		var start deltaStart
		if _, _, err := scanner.NextObject(&start); err != nil {
			return err
		} else if header.Type.IsDelta() && resultSize(start.data[:start.size]) > maxObjectSize {
			return pastLimit(tooLarge)
		}
	}
	_, err = io.Copy(w, io.MultiReader(&held, pack))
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
