package gitpack

import (
	"bytes"
	"errors"
	"io"
	"path"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/backflow-hub/backflow/internal/giterr"
)

// Import adds a pack to a storage, or fails with an ErrLimit if it is too large. It applies no delta until the whole
// pack has been checked, because that takes memory for whole objects.
func Import(storage *filesystem.Storage, pack io.Reader) error {
	var received chunkBuffer
	// go-git pools its decompressors, and each still refers to what it read last. Without this, a pack that was
	// refused would stay in memory for two more collections, beside the next one.
	defer func() { received = nil }()

	entries, err := scan(io.TeeReader(pack, &received))
	if errors.Is(err, packfile.ErrEmptyPackfile) {
		return nil
	}
	if err != nil {
		return giterr.TemporaryUnlessRefused(err)
	}

	fs := storage.Filesystem()
	name := path.Join("objects", "pack", "pack-"+entries.checksum.String())
	// A deeper fetch may bring the very same pack again.
	if _, err := fs.Stat(name + ".idx"); err == nil {
		return nil
	}
	file, err := fs.Create(name + ".pack")
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := received.moveTo(file); err != nil {
		return err
	}
	if err := entries.applyDeltas(file); err != nil {
		return err
	}
	index, err := fs.Create(name + ".idx")
	if err != nil {
		return err
	}
	defer storage.Reindex()
	return errors.Join(writeIndex(index, entries.entries, entries.checksum), index.Close())
}

// chunkBuffer is a buffer that grows without copying what it has.
type chunkBuffer [][]byte

func (b *chunkBuffer) Write(p []byte) (int, error) {
	*b = append(*b, bytes.Clone(p))
	return len(p), nil
}

// moveTo frees each chunk once it is written, so that the pack is not in memory twice.
func (b *chunkBuffer) moveTo(w io.Writer) error {
	for i, chunk := range *b {
		if _, err := w.Write(chunk); err != nil {
			return err
		}
		(*b)[i] = nil
	}
	return nil
}
