package remote

import (
	"fmt"
	"slices"
	"strings"
	"unique"

	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// History is the result of a fetch. It holds the fetched packs, so take what is
// needed and let it go.
type History struct {
	Head Head

	objects *filesystem.Storage
	commits map[Hash]Commit
	// ancestors has what the remote said of commits that the fetch did not reach: whether the head descends from them.
	ancestors map[Hash]bool
	// had are trees whose objects the server leaves out of its packs.
	had     []*Tree
	indexed map[Hash]*Entry
	// decoded keeps a tree that is used many times from being read as often.
	decoded map[Hash]*Tree
}

func newHistory(have Commit) *History {
	return &History{
		Head: Head{Commit: have},
		// This storage keeps packs compressed, where the memory one would inflate every version.
		objects:   filesystem.NewStorageWithOptions(memfs.New(), cache.NewObjectLRU(8*cache.MiByte), filesystem.Options{KeepDescriptors: true}),
		commits:   map[Hash]Commit{have.Hash: have},
		had:       []*Tree{have.Tree},
		ancestors: map[Hash]bool{},
	}
}

func (h *History) moveTo(tip Hash) error {
	if tip.IsZero() {
		h.Head.Commit = Commit{}
		return nil
	}
	tree, err := h.treeOf(tip, h.Head.Tree)
	if err != nil {
		return err
	}
	h.Head.Commit, _ = h.commit(tip)
	h.Head.Tree = tree
	h.commits[tip], h.had = h.Head.Commit, append(h.had, tree)
	return nil
}

func (h *History) commit(hash Hash) (Commit, bool) {
	if c, ok := h.commits[hash]; ok {
		return c, true
	}
	raw, err := object.GetCommit(h.objects, hash)
	if err != nil {
		return Commit{}, false
	}
	c := Commit{Hash: hash, parents: raw.ParentHashes, committer: Person{raw.Committer.Name, raw.Committer.Email},
		message: raw.Message}
	for _, header := range raw.ExtraHeaders {
		if header.Key == sourceHeader {
			c.source = strings.TrimSpace(header.Value)
		}
	}
	h.commits[hash] = c
	return c, true
}

// walk visits from and its ancestors until stop, and returns the way to where it stopped.
func (h *History) walk(from Hash, stop func(hash Hash, fetched bool) bool) []Hash {
	reachedFrom := map[Hash]Hash{from: {}}
	for stack := []Hash{from}; len(stack) > 0; {
		hash := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		c, fetched := h.commit(hash)
		if stop(hash, fetched) {
			var way []Hash
			for ; !hash.IsZero(); hash = reachedFrom[hash] {
				way = append(way, hash)
			}
			return way
		}
		// The last parent goes first: after a git pull, it is the branch as it was on the remote.
		for _, parent := range c.parents {
			if _, seen := reachedFrom[parent]; !seen && !parent.IsZero() {
				reachedFrom[parent], stack = hash, append(stack, parent)
			}
		}
	}
	return nil
}

// path lists the commits from an ancestor to tip, or nil if it is none.
func (h *History) path(tip, ancestor Hash) []Hash {
	return h.walk(tip, func(hash Hash, fetched bool) bool { return fetched && hash == ancestor })
}

func (h *History) complete() bool {
	return h.Head.Hash.IsZero() || h.walk(h.Head.Hash, func(_ Hash, fetched bool) bool { return !fetched }) == nil
}

// Era is a run of commits that were all made by one committer, or all by others.
type Era struct {
	// Before is the tree that the run started from.
	Before *Tree
	Ours   bool
}

// Eras splits the commits after since, oldest first, by whether us made them. It finds none unless the history
// Reaches that commit.
func (h *History) Eras(since Hash, us Person) ([]Era, error) { return h.ErasOf(since, []Person{us}) }

// ErasOf is Eras for a committer who has had several identities.
func (h *History) ErasOf(since Hash, us []Person) ([]Era, error) {
	var eras []Era
	way, near := h.path(h.Head.Hash, since), h.Head.Tree
	for i := 1; i < len(way); i++ {
		committer := h.commits[way[i]].committer.Safe()
		ours := slices.ContainsFunc(us, func(p Person) bool { return committer == p.Safe() })
		if len(eras) > 0 && eras[len(eras)-1].Ours == ours {
			continue
		}
		var err error
		if near, err = h.treeOf(way[i-1], near); err != nil {
			return nil, err
		}
		eras = append(eras, Era{near, ours})
	}
	return eras, nil
}

// treeOf reads a commit's tree, and shares with near all that is the same.
func (h *History) treeOf(commit Hash, near *Tree) (*Tree, error) {
	if c := h.commits[commit]; c.Tree != nil {
		return c.Tree, nil
	}
	raw, err := object.GetCommit(h.objects, commit)
	if _, had := h.commits[commit]; err != nil && had {
		return nil, nil // The commit that the caller had, and its tree is empty.
	} else if err != nil {
		return nil, fmt.Errorf("commit %s: %w", commit, err)
	}
	return h.root(raw.TreeHash, near)
}

func (h *History) root(hash Hash, near *Tree) (*Tree, error) {
	h.decoded = map[Hash]*Tree{}
	root := &Entry{mode: filemode.Dir, hash: hash}
	err := h.load(root, &Entry{mode: filemode.Dir, hash: near.Hash(), tree: near}, extent{})
	return root.tree, err
}

// load fills in an entry's content or tree. Before is what the root has up to there.
func (h *History) load(e, near *Entry, before extent) error {
	// A symlink is read too: a file with the same bytes would not be sent again.
	if e.mode == filemode.Submodule || e.hash == (*Tree)(nil).Hash() {
		return nil
	}
	if e.mode == filemode.Dir && h.decoded[e.hash] != nil {
		e.tree = h.decoded[e.hash]
		return nil
	}
	if near == nil || near.hash != e.hash || near.mode != e.mode {
		raw, err := h.objects.EncodedObject(plumbing.AnyObject, e.hash)
		if err == nil {
			return h.decode(e, raw, near.subtree(), before)
		}
		if near = h.lookUp(e.hash); near == nil {
			return fmt.Errorf("object %s: %w", e.hash, err)
		}
	}
	e.tree, e.content = near.tree, near.content
	return nil
}

func (h *History) decode(e *Entry, raw plumbing.EncodedObject, near *Tree, before extent) error {
	if e.mode != filemode.Dir {
		if raw.Size() > MaxFileSize {
			return nil
		}
		data, err := contentOf(raw)
		e.content = unique.Make(string(data))
		return err
	}
	if err := before.check(); err != nil {
		return err
	}
	decoded, err := object.DecodeTree(h.objects, raw)
	if err != nil {
		return err
	}
	e.tree = &Tree{hash: e.hash, entries: make([]*Entry, len(decoded.Entries))}
	for i, d := range decoded.Entries {
		sub := near.entry(d.Name)
		if old := sub; old == nil || old.hash != d.Hash || old.mode != d.Mode {
			sub = &Entry{name: d.Name, mode: d.Mode, hash: d.Hash}
			if err := h.load(sub, old, before.below(extent{e.tree.extent.entries, e.tree.extent.bytes, int64(len(d.Name)) + 1})); err != nil {
				return err
			}
		}
		e.tree.entries[i], e.tree.extent = sub, e.tree.extent.plus(sub.size())
		if err := before.below(e.tree.extent).check(); err != nil {
			return err
		}
	}
	h.decoded[e.hash] = e.tree
	return nil
}

// lookUp finds an object that the server left out because it is at another path.
func (h *History) lookUp(hash Hash) *Entry {
	if h.indexed == nil {
		h.indexed = map[Hash]*Entry{}
	}
	for _, tree := range h.had {
		h.index(&Entry{mode: filemode.Dir, hash: tree.Hash(), tree: tree})
	}
	h.had = nil
	return h.indexed[hash]
}

func (h *History) index(e *Entry) {
	if h.indexed[e.hash] == nil {
		h.indexed[e.hash] = e
		for _, sub := range e.tree.list() {
			h.index(sub)
		}
	}
}
