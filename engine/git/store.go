package git

import (
	"errors"
	"io"

	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/backflow-hub/backflow/engine/internal/gitpack"
	"github.com/backflow-hub/backflow/engine/internal/packreader"
)

// Store holds the objects that a History or a Clone reads. It is not safe for concurrent use.
type Store struct {
	storage *filesystem.Storage
	// packs are those of a clone on disk. They are tried first, and may be read from many goroutines.
	packs []*packreader.Reader
}

// NewStore returns the objects of a repository that go-git has opened.
func NewStore(storage *filesystem.Storage) *Store { return &Store{storage: storage} }

// NewMemoryStore returns an empty store for fetched packs.
func NewMemoryStore() *Store {
	// A storage on a file system in memory keeps packs compressed. go-git's memory storage inflates every version.
	options := filesystem.Options{KeepDescriptors: true}
	return NewStore(filesystem.NewStorageWithOptions(memfs.New(), cache.NewObjectLRU(8*cache.MiByte), options))
}

// AddPack reads a pack to its end, and adds its objects. It returns an ErrLimit for a pack that is too large.
func (s *Store) AddPack(pack io.Reader) error { return gitpack.Import(s.storage, pack) }

func (s *Store) readPacked(hash Hash) (packreader.Object, bool) {
	for _, pack := range s.packs {
		if object, ok := pack.Read(hash); ok {
			return object, true
		}
	}
	return packreader.Object{}, false
}

func (s *Store) packedWithPrefix(prefix []byte) (hashes []Hash) {
	for _, pack := range s.packs {
		hashes = append(hashes, pack.HashesWithPrefix(prefix)...)
	}
	return hashes
}

// encoded returns an object of any kind, in the form that go-git decodes.
func (s *Store) encoded(hash Hash) (plumbing.EncodedObject, error) {
	object, ok := s.readPacked(hash)
	if !ok {
		return s.storage.EncodedObject(plumbing.AnyObject, hash)
	}
	encoded := &plumbing.MemoryObject{}
	encoded.SetType(object.Kind)
	_, err := encoded.Write(object.Data)
	return encoded, err
}

func (s *Store) read(kind plumbing.ObjectType, hash Hash) ([]byte, error) {
	encoded, err := s.storage.EncodedObject(kind, hash)
	if err != nil {
		return nil, err
	}
	return readContent(encoded)
}

func readContent(encoded plumbing.EncodedObject) ([]byte, error) {
	reader, err := encoded.Reader()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(reader)
	return data, errors.Join(err, reader.Close())
}
