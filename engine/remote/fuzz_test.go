package remote

import (
	"bytes"
	"encoding/binary"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"golang.org/x/crypto/ssh"
)

func FuzzURL(f *testing.F) {
	for _, seed := range []string{"https://u:p@example.com:8443/a%2Fb.git/", "git@[::1]:repo", "ssh://example.com/~a/b", "/srv/repo"} {
		f.Add(seed)
	}
	_, refusal := ParseURL("")
	f.Fuzz(func(t *testing.T, raw string) {
		switch u, err := ParseURL(raw); {
		case err != nil:
			if err.Error() != refusal.Error() {
				t.Fatalf("%q may quote a password", err)
			}
		case u.url.Hostname() == "" || !slices.Contains([]string{"https", "http", "ssh"}, u.url.Scheme):
			t.Fatalf("got %#v", u.url)
		case !u.IsSSH() && newHTTP(u, Credentials{}).url.User != nil:
			t.Fatal("the credentials stay in the URL")
		}
	})
}

// Whatever else a file says, a revoked key is not trusted.
func FuzzKnownHosts(f *testing.F) {
	const line = " ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		f.Fatal(err)
	}
	f.Add("# a\r\n*.test,!b.test" + line + "\n@cert-authority [git.test]:22" + line + "\n|1|YQ==|Yg==" + line)
	f.Fuzz(func(t *testing.T, text string) {
		if keys, err := ParseHostKeys("git.test" + line + "\n" + text + "\n@revoked *" + line); err == nil {
			keys.algorithms("git.test:22")
			wantError(t, keys.check("git.test:22", &net.TCPAddr{}, key), "revoked")
		}
	})
}

func FuzzDelta(f *testing.F) {
	f.Add([]byte("ab"), []byte("c"), []byte("de"), uint16(40000))
	f.Add([]byte("a"), []byte{}, []byte("a"), uint16(0))
	f.Fuzz(func(t *testing.T, around, old, next []byte, count uint16) {
		around = append(bytes.Repeat(around[:min(len(around), 3)], int(count)), '.')
		from, to := slices.Concat(around, old, around), slices.Concat(around, next, around)
		d := delta(from, to)
		if got, err := packfile.PatchDelta(from, d); err != nil || !bytes.Equal(got, to) || resultSize(d) != uint64(len(to)) {
			t.Fatalf("the delta %.99q gives %.99q, %v", d, got, err)
		}
	})
}

// treeFrom has a file for each word that is a possible path.
func treeFrom(words string) (tree *Tree) {
	for i, name := range strings.Fields(words) {
		if next, err := tree.With(map[string]*string{name: new(strings.Repeat("x", i%3))}); err == nil {
			tree = next
		}
	}
	return tree
}

func packOf(t testing.TB, trees ...*Tree) *Pack {
	p := NewPack(Commit{})
	for _, tree := range trees {
		if err := p.Commit(tree, Header{Author: us, Committer: us, When: time.Unix(0, 0)}); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

// Trees come back from a pack as they went in, and both ways to compare them agree.
func FuzzTrees(f *testing.F) {
	f.Add("a a.b/c a-/d e/f/g", "a/b a.b e/f/g e/f/h")
	f.Fuzz(func(t *testing.T, before, after string) {
		from, to := treeFrom(before), treeFrom(after)
		if from.size().check() != nil || to.size().check() != nil {
			return
		}
		h := newHistory(Commit{})
		check(t, h.receive(bytes.NewReader(packOf(t, from, to).encode())))
		a := &Archive{objects: h.objects}
		if read, err := a.Tree(to.Hash(), from); err != nil || !maps.Equal(filesOf(read), filesOf(to)) || read.size() != to.size() {
			t.Fatalf("got %q of %v, %v; want %q of %v", filesOf(read), read.size(), err, filesOf(to), to.size())
		}
		var want, got []string
		Diff(from, to, func(name string, _ *Entry) { want = append(want, name) })
		changes, err := a.Changes(from.Hash(), to.Hash(), ".")
		for _, c := range changes {
			got = append(got, c.Path)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

// Whatever bytes two trees have, a change names only what is in them.
func FuzzStoredTree(f *testing.F) {
	f.Add(treeFrom("a b c").encode(nil), treeFrom("a c d/e").encode(nil))
	f.Fuzz(func(t *testing.T, x, y []byte) {
		p, h := NewPack(Commit{}), newHistory(Commit{})
		from, to := hashOf(plumbing.TreeObject, x), hashOf(plumbing.TreeObject, y)
		p.add(from, plumbing.TreeObject, nil, x)
		p.add(to, plumbing.TreeObject, nil, y)
		check(t, h.receive(bytes.NewReader(p.encode())))
		changes, _ := (&Archive{objects: h.objects}).Changes(from, to, ".")
		for _, c := range changes {
			if c.From == c.To || !c.From.IsZero() && !bytes.Contains(x, c.From[:]) || !c.To.IsZero() && !bytes.Contains(y, c.To[:]) {
				t.Fatalf("got %v", c)
			}
		}
	})
}

// The screen reads all of a pack that it accepts, and the reader of stored packs stays within its limit.
func FuzzPack(f *testing.F) {
	f.Add(packOf(f, treeFrom("a b"), treeFrom("a b c/d")).encode(), uint16(12))
	file := filepath.Join(f.TempDir(), "pack")
	f.Fuzz(func(t *testing.T, pack []byte, offset uint16) {
		rest := bytes.NewReader(pack)
		if _, err := screen(rest); err == nil && rest.Len() > 0 {
			t.Fatalf("%d bytes are left", rest.Len())
		}
		// The index has one object, whose hash is zero.
		index := make([]byte, namesAt+24)
		copy(index, indexHeader)
		for end := len(indexHeader) + 3; end < namesAt; end += 4 {
			index[end] = 1
		}
		check(t, os.WriteFile(file+".idx", binary.BigEndian.AppendUint32(index, uint32(offset)), 0o600))
		check(t, os.WriteFile(file+".pack", pack, 0o600))
		p := openPack(file + ".idx")
		defer func() { _ = p.file.Close() }()
		if o, ok := p.find(Hash{}, 0); ok && (o.kind.IsDelta() || len(o.data) > MaxFileSize+15) {
			t.Fatalf("got a %s of %d bytes", o.kind, len(o.data))
		}
	})
}

func FuzzIdentity(f *testing.F) {
	f.Add("A <b>\n", "a@example.com", uint32(1))
	f.Fuzz(func(t *testing.T, name, email string, seconds uint32) {
		person, when := Person{name, email}, time.Unix(int64(seconds), 0)
		data, err := Header{Author: person, When: when}.encode(Hash{}, Hash{})
		check(t, err)
		if got, at := parseIdentity(strings.TrimPrefix(strings.Split(string(data), "\n")[1], "author ")); got != person.Safe() || !at.Equal(when) {
			t.Fatalf("got %q at %v from %q", got, at, data)
		}
	})
}
