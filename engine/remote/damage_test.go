package remote

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
)

// packedFixture has its commits in one pack. It returns that file, and the kind of each object.
func packedFixture(t *testing.T, commits []files) (*fixture, string, map[Hash]plumbing.ObjectType) {
	f := newFixture(t)
	f.push(Head{}, commits...)
	f.git("repack", "-adfq")
	packs, err := filepath.Glob(filepath.Join(f.repo.Dir, "objects", "pack", "*.pack"))
	check(t, err)
	check(t, os.Chmod(packs[0], 0o600))
	objects := map[Hash]plumbing.ObjectType{}
	for line := range strings.Lines(f.git("cat-file", "--batch-all-objects", "--batch-check")) {
		fields := strings.Fields(line)
		objects[plumbing.NewHash(fields[0])], err = plumbing.ParseObjectType(fields[1])
		check(t, err)
	}
	return f, packs[0], objects
}

// countUnread reads every object. Each must be right, or fail with the cause.
func countUnread(t *testing.T, a *Archive, objects map[Hash]plumbing.ObjectType) (unread int) {
	t.Helper()
	for name, kind := range objects {
		data, err := a.read(kind, name)
		if err == nil && hashOf(kind, data) != name {
			t.Fatalf("%s reads as %q", name, data)
		}
		if err == nil && kind == plumbing.TreeObject {
			_, err = a.Tree(name, nil)
		}
		if err != nil {
			wantError(t, err, ".pack is truncated")
			unread++
		}
	}
	return unread
}

func TestAPackThatIsTruncatedAnywhereGivesAnError(t *testing.T) {
	text := strings.Repeat("a line that all versions share\n", 20)
	f, pack, objects := packedFixture(t, []files{{"a": text}, {"a": text + "1"}, {"a": text + "2"}})
	info, err := os.Stat(pack)
	check(t, err)
	for size := info.Size() - int64(len(Hash{})) - 1; size >= 0; size-- {
		check(t, os.Truncate(pack, size))
		a, err := OpenClone(f.repo.Dir, "main")
		check(t, err)
		if countUnread(t, a, objects) == 0 {
			t.Fatalf("all is read from %d of %d bytes", size, info.Size())
		}
		a.Close()
	}
}

func TestAPackThatIsTruncatedWhileItIsOpenGivesAnError(t *testing.T) {
	var commits []files
	for i := range 100 {
		commits = append(commits, files{"a": fmt.Sprint(i)})
	}
	f, pack, objects := packedFixture(t, commits)
	a, err := OpenClone(f.repo.Dir, "main")
	check(t, err)
	defer a.Close()
	check(t, os.Truncate(pack, 12))
	if got := countUnread(t, a, objects); got != len(objects) {
		t.Errorf("%d of %d objects fail", got, len(objects))
	}
}

func TestAVersion1IndexIsNamedWithItsRemedy(t *testing.T) {
	f, pack, _ := packedFixture(t, []files{{"a": "1"}})
	f.git("-c", "pack.indexVersion=1", "index-pack", pack)
	read := func() (archiveErr, fetchErr error) {
		a, err := OpenClone(f.repo.Dir, "main")
		check(t, err)
		defer a.Close()
		_, archiveErr = a.Revision(a.Tip)
		local, err := NewLocal(f.repo.Dir)
		check(t, err)
		_, fetchErr = local.Fetch(t.Context(), "main", Commit{})
		return archiveErr, fetchErr
	}
	archiveErr, fetchErr := read()
	wantError(t, archiveErr, "version 1")
	wantError(t, fetchErr, "version 1")
	if strings.Contains(archiveErr.Error(), "fsck") {
		t.Errorf("got %v", archiveErr)
	}
	_, advice, _ := strings.Cut(archiveErr.Error(), "run git ")
	f.git(strings.Fields(advice)...)
	archiveErr, fetchErr = read()
	check(t, archiveErr)
	check(t, fetchErr)
}
