package remote

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"path"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// receive stores a pack that is within the limits. No delta is applied before all has passed, because that takes
// memory for whole objects.
func (h *History) receive(pack io.Reader) error {
	var held chunks
	// go-git pools its decompressors, and each still refers to what it read last. A pack that was refused would stay
	// in memory for two more collections, beside the next one.
	defer func() { held = nil }()
	indexer, err := screen(io.TeeReader(pack, &held))
	if errors.Is(err, packfile.ErrEmptyPackfile) {
		return nil
	} else if err != nil {
		return temporaryUnlessRefused(err)
	}
	fs, name := h.objects.Filesystem(), path.Join("objects", "pack", "pack-"+indexer.checksum.String())
	// A deeper fetch may bring the very same pack again.
	if _, err := fs.Stat(name + ".idx"); err == nil {
		return nil
	}
	file, err := fs.Create(name + ".pack")
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for i := range held {
		if _, err := file.Write(held[i]); err != nil {
			return err
		}
		held[i] = nil
	}
	index, err := indexer.index(file)
	if err != nil {
		return err
	}
	defer h.objects.Reindex()
	return writeIndex(fs, name+".idx", index)
}

func writeIndex(fs billy.Filesystem, name string, index *idxfile.MemoryIndex) error {
	file, err := fs.Create(name)
	if err != nil {
		return err
	}
	_, err = idxfile.NewEncoder(file).Encode(index)
	return errors.Join(err, file.Close())
}

// chunks is a buffer that grows without copying what it has.
type chunks [][]byte

func (c *chunks) Write(p []byte) (int, error) {
	*c = append(*c, bytes.Clone(p))
	return len(p), nil
}

// screen reads a pack to its end, or to the first thing in it that is too large. It notes each entry for the index.
func screen(pack io.Reader) (*packIndexer, error) {
	scanner := packfile.NewScanner(pack)
	_, count, err := scanner.Header()
	if err != nil {
		return nil, err
	} else if count > maxPackObjects {
		return nil, pastLimit("a fetch has more than 2,000,000 objects; mirror into a smaller repository")
	}
	indexer := &packIndexer{byOffset: map[int64][]indexEntry{}, byName: map[Hash][]indexEntry{}}
	for range count {
		if err := screenEntry(scanner, indexer); err != nil {
			return nil, err
		}
	}
	if indexer.checksum, err = scanner.Checksum(); err != nil {
		return nil, err
	}
	_, err = io.Copy(io.Discard, pack)
	return indexer, err
}

func screenEntry(scanner *packfile.Scanner, indexer *packIndexer) error {
	const tooLarge = "a file is larger than 128 MiB; remove it from the branch"
	header, err := scanner.NextObjectHeader()
	if err != nil {
		return err
	} else if header.Length > maxObjectSize {
		return pastLimit(tooLarge)
	}
	var start deltaStart
	hasher := plumbing.NewHasher(header.Type, header.Length)
	content := io.Writer(hasher)
	if header.Type.IsDelta() {
		content = &start
	}
	size, crc, err := scanner.NextObject(content)
	switch {
	case err != nil:
		return err
	case size != header.Length:
		return packfile.ErrMalformedPackFile
	case header.Type.IsDelta() && resultSize(start.data[:start.size]) > maxObjectSize:
		return pastLimit(tooLarge)
	}
	indexer.add(header, crc, hasher.Sum())
	return nil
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
