package remote

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/gomega"
)

// go-git would cover for this reader, so it is asked alone.
func TestAStoredPackGivesEveryObjectThatGitPacked(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	run := func(input string, args ...string) string {
		cmd := exec.Command("git", append([]string{"-C", dir}, args...)...)
		cmd.Stdin = strings.NewReader(input)
		out, err := cmd.Output()
		g.Expect(err).NotTo(HaveOccurred())
		return string(out)
	}
	var stream, text strings.Builder
	for i := range 200 {
		for line := range 30 {
			fmt.Fprintln(&text, hashOf(plumbing.BlobObject, fmt.Append(nil, i, line)))
		}
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata 0\nM 100644 inline f%d\ndata %d\n%s\n", i, i%20, text.Len(), &text)
	}
	run("", "init", "--bare")
	run(stream.String(), "fast-import", "--quiet")
	for _, byOffset := range []string{"true", "false"} {
		run("", "-c", "repack.useDeltaBaseOffset="+byOffset, "repack", "-adf")
		a, err := OpenClone(dir, "main")
		g.Expect(err).NotTo(HaveOccurred())
		names := strings.Fields(run("", "cat-file", "--batch-all-objects", "--batch-check=%(objectname)"))
		g.Expect(names).To(HaveLen(600))
		for _, name := range names {
			o, ok := a.packs[0].find(plumbing.NewHash(name), 0)
			g.Expect(ok).To(BeTrue())
			g.Expect(hashOf(o.kind, o.data).String()).To(Equal(name))
		}
		a.Close()
	}
}

func TestOnlyAShallowCloneMayLackAParent(t *testing.T) {
	f := newFixture(t)
	f.byHand(files{"a": "1"})
	f.byHand(files{"a": "2"})
	first := f.git("rev-parse", "main~")
	shallow := filepath.Join(t.TempDir(), "clone")
	f.git("clone", "--quiet", "--depth=1", "--branch=main", "file://"+f.repo.Dir, shallow)
	check(t, os.Remove(filepath.Join(f.repo.Dir, "objects", first[:2], first[2:])))
	for dir, want := range map[string]string{shallow: "is shallow", f.repo.Dir: "git fsck"} {
		a, err := OpenClone(dir, "main")
		check(t, err)
		_, err = a.Parent(plumbing.NewHash(first))
		wantError(t, err, want)
		a.Close()
	}
}

func TestAPartialCloneIsNamedAsTheCause(t *testing.T) {
	f := newFixture(t)
	f.byHand(files{"a": "1"})
	f.git("config", "uploadpack.allowFilter", "true")
	clone := filepath.Join(t.TempDir(), "clone")
	f.git("clone", "--quiet", "--bare", "--filter=blob:none", "file://"+f.repo.Dir, clone)
	a, err := OpenClone(clone, "main")
	check(t, err)
	defer a.Close()
	_, err = a.Tree(plumbing.NewHash(f.git("rev-parse", "main^{tree}")), nil)
	wantError(t, err, "is partial")
	_, err = a.read(plumbing.BlobObject, plumbing.NewHash(f.git("rev-parse", "main:a")))
	wantError(t, err, "is partial")
}
