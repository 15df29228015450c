package remote

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

var bareSetting = regexp.MustCompile(`(?im)^\s*bare\s*=\s*true`)

// checkout moves a work tree and its index from one tree to another. The nil one does nothing.
type checkout struct {
	work  string
	lock  *lockFile
	index *index.Index
	// changes are by path, and nil for a file that goes.
	changes map[string]*Entry
}

// checkedOut reports whether the branch is that of our work tree. It refuses one that is another's.
func (l *local) checkedOut(branch string) (bool, error) {
	if l.work != "" && branchAt(l.own) == branch {
		return true, nil
	}
	var gitDirs []string
	if config, _ := os.ReadFile(filepath.Join(l.common, "config")); !bareSetting.Match(config) {
		gitDirs = append(gitDirs, l.common)
	}
	linked, _ := os.ReadDir(filepath.Join(l.common, "worktrees"))
	for _, dir := range linked {
		gitDirs = append(gitDirs, filepath.Join(l.common, "worktrees", dir.Name()))
	}
	if slices.ContainsFunc(gitDirs, func(dir string) bool { return branchAt(dir) == branch }) {
		return false, Refusal(fmt.Sprintf("the branch %s is checked out in another work tree; give that one as --repo", branch))
	}
	return false, nil
}

// prepareCheckout locks the index, and refuses to go over anything that is not committed.
func (l *local) prepareCheckout(branch string, from, to *Tree) (*checkout, error) {
	if ours, err := l.checkedOut(branch); !ours {
		return nil, err
	}
	if exists(l.own, "MERGE_HEAD") {
		return nil, Refusal("a merge is under way in " + l.work + "; finish or abort it")
	}
	held, err := lock(filepath.Join(l.own, "index"))
	if err != nil {
		return nil, err
	}
	c := &checkout{work: l.work, lock: held, changes: map[string]*Entry{}}
	if c.index, err = l.open().Index(); err != nil {
		c.release()
		return nil, Refusal(fmt.Sprintf("cannot read the index of %s, which may be split or sparse: %v", l.work, err))
	}
	staged, conflicted := map[string]Hash{}, map[string]bool{}
	for _, e := range c.index.Entries {
		staged[e.Name], conflicted[e.Name] = e.Hash, e.Stage != 0
	}
	var dirty []string
	Diff(from, to, func(name string, e *Entry) {
		c.changes[name] = e
		clean := []Hash{from.Find(name).hashOrZero(), e.hashOrZero()}
		if _, writable := e.Content(); e != nil && !writable || conflicted[name] || !slices.Contains(clean, staged[name]) || !c.holds(name, clean) {
			dirty = append(dirty, name)
		}
	})
	if len(dirty) > 0 {
		c.release()
		return nil, Refusal(fmt.Sprintf("uncommitted changes to %d file(s) in %s would be overwritten, such as %s; commit, stash or discard them", len(dirty), l.work, dirty[0]))
	}
	return c, nil
}

func (e *Entry) hashOrZero() Hash {
	if e == nil {
		return Hash{}
	}
	return e.hash
}

func (c *checkout) path(name string) string { return filepath.Join(c.work, filepath.FromSlash(name)) }

// holds reports whether a file has one of the hashes, of which zero means no file.
// A symlink on the way never passes, because a write would follow it.
func (c *checkout) holds(name string, hashes []Hash) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(c.path(dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	info, err := os.Lstat(c.path(name))
	if err != nil || !info.Mode().IsRegular() {
		return errors.Is(err, fs.ErrNotExist) && slices.Contains(hashes, Hash{})
	}
	data, err := os.ReadFile(c.path(name))
	// core.autocrlf changes line ends on checkout.
	return err == nil && (slices.Contains(hashes, hashOf(plumbing.BlobObject, data)) ||
		slices.Contains(hashes, hashOf(plumbing.BlobObject, bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))))
}

func (c *checkout) write() error {
	if c == nil {
		return nil
	}
	c.index.Entries = slices.DeleteFunc(c.index.Entries, func(e *index.Entry) bool {
		_, changed := c.changes[e.Name]
		return changed
	})
	for name, e := range c.changes {
		apply := c.put
		if e == nil {
			apply = c.remove
		}
		if err := apply(name, e); err != nil {
			return err
		}
	}
	var encoded bytes.Buffer
	if err := index.NewEncoder(&encoded).Encode(c.index); err != nil {
		return err
	}
	return c.lock.commit(encoded.Bytes())
}

func (c *checkout) put(name string, e *Entry) error {
	content, _ := e.Content()
	mode := fs.FileMode(fileMode)
	if e.mode == filemode.Executable {
		mode = dirMode
	}
	if err := errors.Join(os.MkdirAll(c.path(path.Dir(name)), dirMode), os.WriteFile(c.path(name), []byte(content), mode)); err != nil {
		return err
	}
	// With no times in the entry, git compares the content once, and fills them in.
	c.index.Entries = append(c.index.Entries, &index.Entry{Name: name, Hash: e.hash, Mode: e.mode, Size: uint32(len(content))})
	return nil
}

func (c *checkout) remove(name string, _ *Entry) error {
	if err := os.Remove(c.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// A folder goes with its last file.
	for dir := path.Dir(name); dir != "." && os.Remove(c.path(dir)) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}

func (c *checkout) release() {
	if c != nil {
		c.lock.release()
	}
}
