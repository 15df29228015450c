// Package packreader reads objects from the packs of a repository on disk, from many goroutines at once.
//
// It exists for speed, since a log reads every commit and most trees of a history. go-git's reader serves one
// goroutine at a time. Even on one, it allocates five times as often and takes about three times as long
// (BenchmarkRead). This reader covers only the usual cases, and its caller leaves all others to go-git.
package packreader

import (
	"cmp"
	"io"
	"math"
	"os"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/backflow-hub/backflow/engine/internal/gitpack"
)

// maxObjectSize bounds what a damaged size field can make the reader allocate.
const maxObjectSize = 8 << 20

// Object is a Git object. Its data is shared with the cache, and must not be changed.
type Object struct {
	Kind plumbing.ObjectType
	Data []byte
}

// Reader reads one pack, as gitformat-pack(5) describes it. It is safe for concurrent use.
type Reader struct {
	index *packIndex
	// file is not mapped into memory, or all that has been read of it would count as the process's own.
	file    *os.File
	cache   *Cache
	maxSize uint64
	// decoders holds an *entryDecoder for each goroutine that reads.
	decoders sync.Pool
}

// Open opens the pack that belongs to an .idx file. It reports false for a pack that it cannot read. MaxSize is that of
// the largest object to read, or zero for 8 MiB.
func Open(indexFile string, cache *Cache, maxSize uint64) (*Reader, bool) {
	index, ok := openIndex(indexFile)
	if !ok {
		return nil, false
	}
	file, err := os.Open(strings.TrimSuffix(indexFile, ".idx") + ".pack")
	if err != nil {
		_ = index.file.Close()
		return nil, false
	}
	r := &Reader{index: index, file: file, cache: cache, maxSize: cmp.Or(maxSize, maxObjectSize)}
	r.decoders.New = func() any { return newEntryDecoder(r.maxSize) }
	return r, true
}

// Close frees the pack's files.
func (r *Reader) Close() {
	_ = r.index.file.Close()
	_ = r.file.Close()
}

// Read returns an object. It reports false if the pack lacks it, or if it is damaged or too large.
func (r *Reader) Read(hash plumbing.Hash) (Object, bool) { return r.readByHash(hash, 0) }

// HashesWithPrefix lists the objects whose hashes start with some bytes.
func (r *Reader) HashesWithPrefix(prefix []byte) []plumbing.Hash {
	return r.index.hashesWithPrefix(prefix)
}

// readByHash and readAt take the number of deltas that wait for the object.
func (r *Reader) readByHash(hash plumbing.Hash, chainLength int) (Object, bool) {
	offset, ok := r.index.offsetOf(hash)
	if !ok {
		return Object{}, false
	}
	return r.readAt(offset, chainLength)
}

func (r *Reader) readAt(offset int64, chainLength int) (Object, bool) {
	object, ok := r.cache.get(place{r.index.packID, offset})
	if ok {
		return object, true
	}
	if chainLength > gitpack.MaxDeltaChain {
		return Object{}, false
	}
	e, ok := r.decodeEntry(offset)
	object = e.Object
	if ok && e.Kind.IsDelta() {
		object, ok = r.applyDelta(e, offset, chainLength)
	}
	if ok {
		r.cache.add(place{r.index.packID, offset}, object)
	}
	return object, ok
}

func (r *Reader) decodeEntry(offset int64) (entry, bool) {
	decoder := r.decoders.Get().(*entryDecoder)
	defer r.decoders.Put(decoder)
	return decoder.decode(io.NewSectionReader(r.file, offset, math.MaxInt32))
}

func (r *Reader) applyDelta(delta entry, offset int64, chainLength int) (Object, bool) {
	if gitpack.DeltaResultSize(delta.Data) > r.maxSize {
		return Object{}, false
	}
	var base Object
	var ok bool
	if delta.Kind == plumbing.REFDeltaObject {
		base, ok = r.readByHash(delta.baseHash, chainLength+1)
	} else {
		base, ok = r.readAt(offset-delta.baseDistance, chainLength+1)
	}
	if !ok {
		return Object{}, false
	}
	data, err := packfile.PatchDelta(base.Data, delta.Data)
	return Object{Kind: base.Kind, Data: data}, err == nil
}
