package remote

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestRandomEditsGiveTheTreesThatGitGives(t *testing.T) {
	f, work := newFixture(t), t.TempDir()
	r := rand.New(rand.NewPCG(1, 2))
	// Git sorts a folder as if its name ended in a slash, so these fall on both sides of "a".
	dirs, names := []string{"a", "a.d", "a0d", "é"}, []string{"a-", "a.f", "a0", "B", "a b", "éa"}
	var tree *Tree
	model := files{}
	for round := range 40 {
		changes, before, old := files{}, maps.Clone(model), tree
		for range 1 + r.IntN(8) {
			name := names[r.IntN(len(names))]
			for range r.IntN(3) {
				name = dirs[r.IntN(len(dirs))] + "/" + name
			}
			changes[name] = []string{"", "same", fmt.Sprint(round)}[r.IntN(3)]
		}
		for name, content := range changes {
			path := filepath.Join(work, name)
			if delete(model, name); content == "" {
				check(t, os.RemoveAll(path))
				continue
			}
			model[name] = content
			check(t, os.MkdirAll(filepath.Dir(path), 0o700))
			check(t, os.WriteFile(path, []byte(content), 0o600))
		}
		tree = edit(t, tree, changes)
		f.git("--work-tree", work, "add", "--all")
		if want := f.git("write-tree"); tree.Hash().String() != want {
			t.Fatalf("round %d: got %s, want %s", round, tree.Hash(), want)
		}
		if !maps.Equal(filesOf(old), before) {
			t.Fatalf("round %d: the old tree changed", round)
		}
		Diff(old, tree, func(name string, e *Entry) {
			content, ok := e.Content()
			if content == before[name] || e != tree.Find(name) {
				t.Errorf("round %d: Diff is wrong about %s", round, name)
			}
			if delete(before, name); ok {
				before[name] = content
			}
		})
		if !maps.Equal(before, model) {
			t.Fatalf("round %d: Diff leads to %q, want %q", round, before, model)
		}
	}
}

func TestWithRefusesWhatGitWould(t *testing.T) {
	tree := edit(t, nil, files{"dir/file": "1"})
	for _, name := range []string{"", "/a", "a/", "a//b", "./a", "a/../b", ".git/config", "a/.GIT", "a\x00", "dir", "dir/file/a"} {
		if _, err := tree.With(map[string]*string{name: new("x")}); err == nil {
			t.Errorf("%q is accepted", name)
		}
	}
	if _, err := tree.With(map[string]*string{"a": new("x"), "a/b": new("x")}); err == nil {
		t.Error("one name is accepted for a file and a folder")
	}
}
