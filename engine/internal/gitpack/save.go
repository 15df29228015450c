package gitpack

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/backflow-hub/backflow/internal/giterr"
)

const (
	maxSavedObjects     = 20_000_000
	tooManySavedObjects = "a fetch has more than 20,000,000 objects; mirror into a smaller repository"
)

// Save writes a pack to base.pack as it arrives, and its index to base.idx. It returns the number of objects.
// After an error the caller removes the files.
func Save(ctx context.Context, base string, pack io.Reader) (objects int, _ error) {
	file, err := create(base + ".pack")
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	buffered := bufio.NewWriterSize(file, 64<<10)
	entries, scanErr := scanUpTo(io.TeeReader(pack, buffered), maxSavedObjects, tooManySavedObjects)
	// A full disk also ends the scan, but is no fault of the host.
	if err := cmp.Or(buffered.Flush(), giterr.TemporaryUnlessRefused(scanErr)); err != nil {
		return 0, err
	}
	if err := entries.applyDeltas(cancelableFile{file, ctx}); err != nil {
		return 0, cmp.Or(context.Cause(ctx), err)
	}
	return len(entries.entries), errors.Join(file.Close(), saveIndex(base, entries.entries, entries.checksum))
}

func saveIndex(base string, entries []indexEntry, packChecksum plumbing.Hash) error {
	file, err := create(base + ".idx")
	if err != nil {
		return err
	}
	return errors.Join(writeIndex(file, entries, packChecksum), file.Close())
}

func create(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // The caller makes up the name.
}

// cancelableFile fails to read once its context has ended.
type cancelableFile struct {
	io.ReadSeeker
	ctx context.Context
}

func (f cancelableFile) Read(p []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	return f.ReadSeeker.Read(p)
}
