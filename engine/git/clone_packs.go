package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/backflow-hub/backflow/engine/internal/gitpack"
	"github.com/backflow-hub/backflow/engine/internal/packreader"
)

// ErrDamaged means that a PackDir lacks an object that it should have, or cannot read it.
var ErrDamaged = errors.New("the cached copy of the branch is damaged")

// PackDir is a folder of fetched packs, which never change. Each is NAME.pack with NAME.idx, in Git's formats. Its
// user keeps the list of them. It is safe for concurrent use.
type PackDir struct {
	path string
	// cache is shared, so that a clone of a new tip starts with the objects that the last one read.
	cache *packreader.Cache
}

// NewPackDir returns the packs in a folder. It reads nothing.
func NewPackDir(path string) *PackDir {
	return &PackDir{path: path, cache: packreader.NewCache(objectCacheSize)}
}

func (d *PackDir) base(name string) string { return filepath.Join(d.path, name) }

// Save checks a pack, and writes it as it arrives. It returns the number of objects.
func (d *PackDir) Save(ctx context.Context, name string, pack io.Reader) (objects int, _ error) {
	return gitpack.Save(ctx, d.base(name), pack)
}

// Merge checks some packs, each below 2 GiB, and writes one with all their objects.
func (d *PackDir) Merge(name string, sources []string) error {
	bases := make([]string, len(sources))
	for i, source := range sources {
		bases[i] = d.base(source)
	}
	return gitpack.Merge(d.base(name), bases)
}

// Verify reads a whole pack, and compares it with its checksum.
func (d *PackDir) Verify(name string) error { return gitpack.Verify(d.base(name)) }

// Size returns the bytes of a pack and its index. A file that is missing has none.
func (d *PackDir) Size(name string) (bytes int64) {
	for _, extension := range []string{".idx", ".pack"} {
		if info, err := os.Stat(d.base(name) + extension); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

// Remove removes what there is of a pack. A clone that is open can still read it.
func (d *PackDir) Remove(name string) {
	_ = os.Remove(d.base(name) + ".idx")
	_ = os.Remove(d.base(name) + ".pack")
}

// PackedBranch is a branch whose objects are in a PackDir.
type PackedBranch struct {
	Name  string
	Tip   Hash
	Packs []string
	// Shallow are the commits of which a parent was not fetched.
	Shallow []Hash
	// OnDamage, if set, is called by each read that ends in ErrDamaged.
	OnDamage func()
}

// Open returns a clone of a branch. The error is an ErrDamaged.
func (d *PackDir) Open(branch PackedBranch) (_ *Clone, err error) {
	refs := memory.ReferenceStorage{}
	_ = refs.SetReference(plumbing.NewHashReference(plumbing.NewBranchReferenceName(branch.Name), branch.Tip))
	clone := &Clone{
		Tip: branch.Tip, Branch: branch.Name, refs: refs, store: NewMemoryStore(),
		packed: &packedClone{cutOff: map[Hash]bool{}},
	}
	defer func() {
		if err != nil {
			clone.Close()
		}
	}()
	for _, name := range branch.Packs {
		pack, ok := packreader.Open(d.base(name)+".idx", d.cache, gitpack.MaxObjectSize)
		if !ok {
			return nil, fmt.Errorf("%w: cannot open %s.pack", ErrDamaged, d.base(name))
		}
		clone.store.packs = append(clone.store.packs, pack)
	}
	for _, hash := range branch.Shallow {
		commit, err := clone.Revision(hash)
		if err != nil {
			return nil, clone.packed.damaged(plumbing.CommitObject, hash)
		}
		for _, parent := range commit.Parents {
			clone.packed.cutOff[parent] = true
		}
	}
	clone.packed.onDamage = branch.OnDamage
	return clone, nil
}

// packedClone tells why a clone of a PackDir lacks an object.
type packedClone struct {
	// cutOff are the parents of the shallow commits.
	cutOff   map[Hash]bool
	onDamage func()
}

func (p *packedClone) damaged(kind plumbing.ObjectType, hash Hash) error {
	if p.onDamage != nil {
		p.onDamage()
	}
	return fmt.Errorf("%w: cannot read the %s %s", ErrDamaged, kind, hash)
}

// readError words a failed read. Anyone may ask for a commit that does not exist, but a tree or a file is named by
// an object that is there.
func (p *packedClone) readError(store *Store, kind plumbing.ObjectType, hash Hash) error {
	_, isOtherKind := store.readPacked(hash)
	if kind == plumbing.CommitObject && (isOtherKind || len(store.packedWithPrefix(hash[:])) == 0) {
		return fmt.Errorf("cannot read the commit %s: %w", hash, plumbing.ErrObjectNotFound)
	}
	return p.damaged(kind, hash)
}
