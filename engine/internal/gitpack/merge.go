package gitpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-git/go-git/v5/plumbing"
)

// headerSize is that of a pack's signature and its number of objects.
const headerSize = len(signature) + 4

// Merge writes one pack that has all objects of some saved ones, each below 2 GiB. It copies their entries as they
// are, which keeps the distance from a delta to its base. After an error the caller removes the files.
func Merge(base string, sources []string) error {
	var entries []indexEntry
	var shift int64
	for _, source := range sources {
		var index bytes.Buffer
		info, err := os.Stat(source + ".pack")
		if err == nil {
			err = copyVerified(&index, source+".idx", 0)
		}
		if err == nil {
			// The copy lacks the index's own checksum.
			entries, err = appendIndexEntries(entries, append(index.Bytes(), make([]byte, hashSize)...), shift)
		}
		if err != nil {
			return err
		}
		shift += info.Size() - int64(headerSize+hashSize)
	}

	file, err := create(base + ".pack")
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	checksum := newSHA1()
	merged := io.MultiWriter(file, checksum)
	if _, err := merged.Write(binary.BigEndian.AppendUint32([]byte(signature), uint32(len(entries)))); err != nil {
		return err
	}
	for _, source := range sources {
		if err := copyVerified(merged, source+".pack", int64(headerSize)); err != nil {
			return err
		}
	}
	sum := checksum.Sum(nil)
	_, err = file.Write(sum)
	return errors.Join(err, file.Close(), saveIndex(base, entries, plumbing.Hash(sum)))
}

// Verify compares a saved pack and its index with their checksums.
func Verify(base string) error {
	return errors.Join(copyVerified(io.Discard, base+".idx", 0), copyVerified(io.Discard, base+".pack", 0))
}

// copyVerified copies a file that ends in its checksum, from an offset up to that checksum.
func copyVerified(to io.Writer, name string, from int64) error {
	file, err := os.Open(name) //nolint:gosec // The caller made up the name.
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	checksum := newSHA1()
	var stated plumbing.Hash
	_, startErr := io.CopyN(checksum, file, from)
	_, copyErr := io.CopyN(io.MultiWriter(to, checksum), file, info.Size()-from-int64(hashSize))
	_, endErr := io.ReadFull(file, stated[:])
	if err := errors.Join(startErr, copyErr, endErr); err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	if stated != plumbing.Hash(checksum.Sum(nil)) {
		return fmt.Errorf("%s does not match its checksum", name)
	}
	return nil
}
