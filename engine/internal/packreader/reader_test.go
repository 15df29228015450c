package packreader

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/internal/gitpack"
	"github.com/backflow-hub/backflow/engine/internal/gittest/realgit"
)

// newRepoOfVersions has commits of a growing text, which Git packs as long chains of deltas.
func newRepoOfVersions(t testing.TB, commits int) *realgit.Repo {
	repo := realgit.NewRepo(t)
	var stream, text strings.Builder
	for i := range commits {
		for line := range 30 {
			fmt.Fprintln(&text, gitpack.HashObject(plumbing.BlobObject, fmt.Append(nil, i, line)))
		}
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata 0\n", i)
		fmt.Fprintf(&stream, "M 100644 inline f%d\ndata %d\n%s\n", i%20, text.Len(), &text)
	}
	repo.RunWithInput(stream.String(), "fast-import", "--quiet")
	return repo
}

func open(t testing.TB, packFile string) *Reader {
	t.Helper()
	reader, ok := Open(strings.TrimSuffix(packFile, ".pack")+".idx", NewCache(1<<20), 0)
	if !ok {
		t.Fatalf("cannot open %s", packFile)
	}
	return reader
}

func TestEveryObjectThatGitPackedIsRead(t *testing.T) {
	g, repo := NewWithT(t), newRepoOfVersions(t, 200)
	objects := repo.Objects()
	g.Expect(objects).To(HaveLen(600))
	for _, byOffset := range []string{"true", "false"} {
		reader := open(t, repo.Repack("repack.useDeltaBaseOffset="+byOffset))
		for hash := range objects {
			object, ok := reader.Read(hash)
			g.Expect(ok).To(BeTrue())
			g.Expect(gitpack.HashObject(object.Kind, object.Data)).To(Equal(hash))
		}
		reader.Close()
	}
}

func TestOffsetsAreReadFromTheTableOfLargeOnes(t *testing.T) {
	g, repo := NewWithT(t), newRepoOfVersions(t, 10)
	pack := repo.Repack()
	g.Expect(os.Remove(strings.TrimSuffix(pack, ".pack") + ".idx")).To(Succeed())
	// Git puts each offset above the given one into the table that it has for those beyond 2 GiB.
	repo.Run("index-pack", "--index-version=2,1000", pack)
	reader := open(t, pack)
	defer reader.Close()
	for hash := range repo.Objects() {
		object, _ := reader.Read(hash)
		g.Expect(gitpack.HashObject(object.Kind, object.Data)).To(Equal(hash))
	}
}

func TestAnIndexThatIsTruncatedWhileOpenFindsNothing(t *testing.T) {
	g, repo := NewWithT(t), newRepoOfVersions(t, 10)
	pack, tip := repo.Repack(), repo.Tip("main")
	reader := open(t, pack)
	defer reader.Close()
	index := strings.TrimSuffix(pack, ".pack") + ".idx"
	g.Expect(os.Chmod(index, 0o600)).To(Succeed())
	g.Expect(os.Truncate(index, 0)).To(Succeed())
	_, ok := reader.Read(tip)
	g.Expect(ok).To(BeFalse())
	g.Expect(reader.HashesWithPrefix(tip[:2])).To(BeEmpty())
}

// Whatever a pack holds, the result is a whole object within the limit.
func FuzzRead(f *testing.F) {
	var seed gitpack.Writer
	seed.Add(plumbing.Hash{}, plumbing.BlobObject, []byte("base"))
	seed.AddDelta(plumbing.Hash{1}, plumbing.Hash{}, gitpack.Delta([]byte("base"), []byte("based")))
	const firstEntry = 12
	f.Add(slices.Concat(seed.Chunks()...), uint16(firstEntry))

	name := filepath.Join(f.TempDir(), "pack")
	f.Fuzz(func(t *testing.T, pack []byte, offset uint16) {
		// The index has one object, whose hash is zero.
		index := []byte(indexHeader)
		for range 256 {
			index = binary.BigEndian.AppendUint32(index, 1)
		}
		index = append(index, make([]byte, hashSize+crcSize)...)
		index = binary.BigEndian.AppendUint32(index, uint32(offset))
		g := NewWithT(t)
		g.Expect(os.WriteFile(name+".idx", index, 0o600)).To(Succeed())
		g.Expect(os.WriteFile(name+".pack", pack, 0o600)).To(Succeed())

		reader := open(t, name+".pack")
		defer reader.Close()
		object, ok := reader.Read(plumbing.Hash{})
		// The four lowest bits of a size are not checked.
		if ok && (object.Kind.IsDelta() || len(object.Data) > maxObjectSize+0xf) {
			t.Fatalf("got a %s of %d bytes", object.Kind, len(object.Data))
		}
	})
}

// BenchmarkRead reads every commit and tree of a pack, as a log does, with this package and with go-git.
func BenchmarkRead(b *testing.B) {
	repo := newRepoOfVersions(b, 200)
	pack := repo.Repack()
	var hashes []plumbing.Hash
	for name := range strings.FieldsSeq(repo.Run("log", "--format=%H %T", "main")) {
		hashes = append(hashes, plumbing.NewHash(name))
	}
	b.Run("packreader", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			reader := open(b, pack)
			for _, hash := range hashes {
				if _, ok := reader.Read(hash); !ok {
					b.Fatalf("cannot read %s", hash)
				}
			}
			reader.Close()
		}
	})
	b.Run("go-git", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			options := filesystem.Options{KeepDescriptors: true}
			storage := filesystem.NewStorageWithOptions(osfs.New(repo.Dir), cache.NewObjectLRUDefault(), options)
			for _, hash := range hashes {
				// An object this small is inflated at once, so nothing more is needed to have its bytes.
				if _, err := storage.EncodedObject(plumbing.AnyObject, hash); err != nil {
					b.Fatal(err)
				}
			}
			_ = storage.Close()
		}
	})
}
