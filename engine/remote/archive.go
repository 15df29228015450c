package remote

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Archive is a branch with its past, to be read: a local clone, or a download.
// Revision, Parent, Changes, File and Tree may be called at the same time.
type Archive struct {
	Tip Hash

	// shallow is true where a commit may be missing by design.
	shallow bool
	// partial is true where a tree or a file may be.
	partial bool
	// mu guards go-git's storages.
	mu      sync.Mutex
	objects *filesystem.Storage
	refs    storer.ReferenceStorer
	// These are a local clone's. Lenders are the repositories that it borrows objects from.
	packs   []*storedPack
	lenders []*filesystem.Storage
	// objectDirs are the folders of its objects and of theirs.
	objectDirs []string
}

// ErrShallow means that a commit's parent is not in the archive.
var ErrShallow = errors.New("the clone is shallow, and lacks earlier commits; run git fetch --unshallow")

// Archive downloads the last commits of a branch, or all if depth is 0. The empty
// branch is HEAD, or main if that has no commit. A tag or branch of the name also comes along.
func (r *Remote) Archive(ctx context.Context, branch string, depth int, also string) (*Archive, error) {
	s, advertised, err := r.open(ctx, uploadPack)
	if err != nil {
		return nil, err
	}
	defer func() { _ = s.Close() }()
	h := newHistory(Commit{})
	refs, err := advertised.AllReferences()
	if err != nil {
		return nil, err
	}
	a := &Archive{objects: h.objects, refs: refs, shallow: depth > 0 || len(advertised.Shallows) > 0}
	if _, written := a.ref("refs/heads/" + unnamedBranch); written && branch == "" && advertised.Head == nil {
		branch = unnamedBranch
	}
	if err := a.moveTo(branch); err != nil {
		return nil, err
	}
	wants := []Hash{a.Tip}
	if hash, ok := a.ref(refNames(also)...); ok && hash != a.Tip {
		wants = append(wants, hash)
	}
	if err := h.download(s, advertised, depth, wants...); err != nil {
		return nil, fmt.Errorf("fetching: %w", err)
	}
	return a, nil
}

// Close frees the archive's files.
func (a *Archive) Close() {
	_ = a.objects.Close()
	for _, p := range a.packs {
		_ = p.file.Close()
	}
}

func (a *Archive) moveTo(branch string) error {
	var found bool
	if branch == "" {
		if a.Tip, found = a.ref("HEAD"); !found {
			return errors.New("the repository's HEAD has no commit; it is empty, or needs --branch")
		}
	} else if a.Tip, found = a.ref("refs/heads/"+branch, "refs/remotes/origin/"+branch, "refs/remotes/"+branch); !found {
		return fmt.Errorf("the repository has no branch %s", branch)
	}
	return nil
}

func refNames(name string) []string {
	return []string{"refs/tags/" + name, "refs/heads/" + name, "refs/remotes/" + name, "refs/remotes/origin/" + name}
}

// ref resolves the first of the names that exists.
func (a *Archive) ref(names ...string) (Hash, bool) {
	for _, name := range names {
		if name := plumbing.ReferenceName(name); name.Validate() == nil {
			if ref, err := storer.ResolveReference(a.refs, name); err == nil {
				return ref.Hash(), true
			}
		}
	}
	return Hash{}, false
}

// Lookup returns the commits that a tag, a branch or the start of a hash may mean.
func (a *Archive) Lookup(name string) (commits []Hash) {
	if hash, ok := a.ref(refNames(name)...); ok {
		for {
			tag, err := object.GetTag(a.objects, hash)
			if err != nil {
				return []Hash{hash}
			}
			hash = tag.Target
		}
	}
	prefix, err := hex.DecodeString(name[:len(name)&^1])
	if err != nil || len(prefix) < 2 || len(prefix) > len(Hash{}) {
		return nil
	}
	hashes, _ := a.objects.HashesWithPrefix(prefix)
	for _, lender := range a.lenders {
		borrowed, _ := lender.HashesWithPrefix(prefix)
		hashes = append(hashes, borrowed...)
	}
	for _, hash := range hashes {
		if _, err := a.Revision(hash); err == nil && strings.HasPrefix(hash.String(), strings.ToLower(name)) && !slices.Contains(commits, hash) {
			commits = append(commits, hash)
		}
	}
	return commits
}

// read returns bytes that must not be changed.
func (a *Archive) read(kind plumbing.ObjectType, hash Hash) ([]byte, error) {
	for _, p := range a.packs {
		if o, ok := p.find(hash, 0); ok && o.kind == kind {
			return o.data, nil
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	raw, err := a.objects.EncodedObject(kind, hash)
	var data []byte
	if err == nil {
		data, err = contentOf(raw)
	}
	if err != nil {
		return nil, a.advise(fmt.Errorf("cannot read the %s %s: %w", kind, hash, err))
	}
	return data, nil
}

func (a *Archive) advise(unread error) error {
	for _, dir := range a.objectDirs {
		if problem := packProblem(dir); problem != "" {
			// The cause is not wrapped: an object that is missing for this reason is no sign of a shallow clone.
			return fmt.Errorf("%s; %s", unread.Error(), problem)
		}
	}
	if a.partial && errors.Is(unread, plumbing.ErrObjectNotFound) {
		return fmt.Errorf("%w; the clone is partial, so give its URL, or clone without --filter", unread)
	}
	return fmt.Errorf("%w; check the repository with git fsck", unread)
}

func contentOf(raw plumbing.EncodedObject) ([]byte, error) {
	r, err := raw.Reader()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(r)
	return data, errors.Join(err, r.Close())
}

// Tree reads a whole tree. It shares with near, which may be nil, all that is the same.
func (a *Archive) Tree(hash Hash, near *Tree) (*Tree, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	tree, err := (&History{objects: a.objects}).root(hash, near)
	if err != nil && !errors.Is(err, ErrLimit) {
		err = a.advise(err)
	}
	return tree, err
}
