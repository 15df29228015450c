package gitpack

import (
	"encoding/binary"
	"hash"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/backflow-hub/backflow/internal/giterr"
)

const (
	maxObjects = 2_000_000
	// MaxObjectSize bounds every object in a fetched pack, also one that is never read, because go-git inflates each
	// one whole.
	MaxObjectSize = 128 << 20

	tooManyObjects = "a fetch has more than 2,000,000 objects; mirror into a smaller repository"
	objectTooLarge = "a file is larger than 128 MiB; remove it from the branch"
)

// scan reads a pack to its end, or to the first thing in it that is too large.
func scan(pack io.Reader) (*packEntries, error) { return scanUpTo(pack, maxObjects, tooManyObjects) }

func scanUpTo(pack io.Reader, maxCount uint32, tooMany string) (*packEntries, error) {
	scanner := packfile.NewScanner(pack)
	_, count, err := scanner.Header()
	if err != nil {
		return nil, err
	}
	if count > maxCount {
		return nil, giterr.Limit(tooMany)
	}
	entries := newPackEntries(count)
	for range count {
		if err := scanEntry(scanner, entries); err != nil {
			return nil, err
		}
	}
	entries.checksum, err = scanner.Checksum()
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(io.Discard, pack)
	return entries, err
}

func scanEntry(scanner *packfile.Scanner, entries *packEntries) error {
	header, err := scanner.NextObjectHeader()
	if err != nil {
		return err
	}
	if header.Length > MaxObjectSize {
		return giterr.Limit(objectTooLarge)
	}

	var delta deltaHeader
	var hasher hash.Hash
	content := io.Writer(&delta)
	if !header.Type.IsDelta() {
		hasher = newObjectHasher(header.Type, header.Length)
		content = hasher
	}
	size, crc, err := scanner.NextObject(content)
	switch {
	case err != nil:
		return err
	case size != header.Length:
		return packfile.ErrMalformedPackFile
	case header.Type.IsDelta() && delta.resultSize() > MaxObjectSize:
		return giterr.Limit(objectTooLarge)
	}
	var name plumbing.Hash
	if hasher != nil {
		name = plumbing.Hash(hasher.Sum(nil))
	}
	entries.add(header, crc, name)
	return nil
}

// deltaHeader keeps the start of a delta, which has the sizes of its base and its result, and discards the rest.
type deltaHeader struct {
	data [2 * binary.MaxVarintLen64]byte
	size int
}

func (d *deltaHeader) Write(p []byte) (int, error) {
	d.size += copy(d.data[d.size:], p)
	return len(p), nil
}

func (d *deltaHeader) resultSize() uint64 { return DeltaResultSize(d.data[:d.size]) }
