package gitpack

import (
	"crypto/sha1" //nolint:gosec // Git names its objects by SHA-1.
	"fmt"
	"hash"

	"github.com/go-git/go-git/v5/plumbing"
)

// HashObject returns the name of an object, as git hash-object does.
func HashObject(kind plumbing.ObjectType, data []byte) plumbing.Hash {
	hasher := newObjectHasher(kind, int64(len(data)))
	hasher.Write(data)
	return plumbing.Hash(hasher.Sum(nil))
}

func newObjectHasher(kind plumbing.ObjectType, size int64) hash.Hash {
	hasher := newSHA1()
	_, _ = fmt.Fprintf(hasher, "%s %d\x00", kind, size)
	return hasher
}

func newSHA1() hash.Hash { return sha1.New() } //nolint:gosec // Git names its objects by SHA-1.
