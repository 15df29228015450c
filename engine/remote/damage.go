package remote

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// packProblem names a pack in a folder of objects that cannot be read, and says what to do. It is empty if there is
// none. It is asked only after a read has failed, since a clone may not need the pack.
func packProblem(objects string) string {
	dir := filepath.Join(objects, "pack")
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		name, isIndex := strings.CutSuffix(filepath.Join(dir, file.Name()), ".idx")
		if !isIndex {
			continue
		}
		index, err := os.ReadFile(name + ".idx") //nolint:gosec // The user names their own clone.
		switch {
		case err != nil:
		case isVersion1Index(index):
			return fmt.Sprintf("%s.idx is a version 1 pack index, which is not supported; "+
				"run git -c pack.indexVersion=2 index-pack %[1]s.pack", name)
		case bytes.HasPrefix(index, []byte(indexHeader)) && len(index) > namesAt && isCutShort(name+".pack", index):
			return name + ".pack is truncated, or does not belong to its index; " +
				"check the repository with git fsck, or clone it again"
		}
	}
	return ""
}

// isVersion1Index goes by the size, since such an index has no header: it is 256 counts, an offset and a name for
// each object, and two checksums.
func isVersion1Index(index []byte) bool {
	const counts, entry, checksums = 256 * 4, 4 + len(Hash{}), 2 * len(Hash{})
	return len(index) >= counts && len(index) == counts+entry*int(binary.BigEndian.Uint32(index[counts-4:]))+checksums
}

// isCutShort reports whether a pack does not end in the checksum that its index has for it.
func isCutShort(pack string, index []byte) bool {
	file, err := os.Open(pack) //nolint:gosec // The user names their own clone.
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	var end Hash
	_, err = file.ReadAt(end[:], info.Size()-int64(len(end)))
	return err != nil || end != Hash(index[len(index)-2*len(end):])
}
