package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// unpackLimit is Git's own: a smaller push becomes loose objects, so that packs do not pile up.
const unpackLimit = 100

// local is a repository on this machine. It takes Git's own lock files, so git may run beside it.
type local struct {
	// own and common are as GitDirs gives them. Work is empty where no work tree was named.
	own, common, work string
}

// CheckRoot returns an error unless dir is the top of a repository.
func CheckRoot(dir string) error {
	own, _, err := GitDirs(dir)
	if err == nil && !exists(dir, ".git") && !sameFile(dir, own) {
		return fmt.Errorf("%s is inside a Git repository; give its root as --repo, and the folder as --path", dir)
	}
	return err
}

// NewLocal returns the repository at dir, bare or not. It makes one where dir is missing or empty.
func NewLocal(dir string) (*Remote, error) {
	if entries, err := os.ReadDir(dir); errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		if err := initialize(dir); err != nil {
			return nil, fmt.Errorf("making a repository in %s: %w", dir, err)
		}
	}
	own, common, err := GitDirs(dir)
	if err = cmp.Or(err, CheckRoot(dir)); err != nil {
		return nil, err
	}
	l := &local{own: own, common: common}
	if exists(dir, ".git") {
		l.work = dir
	}
	return &Remote{local: l}, checkFormat(dir, common)
}

func initialize(dir string) error {
	// No parent is made, so that a URL which lacks its scheme does not become a folder.
	if err := os.Mkdir(dir, dirMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	git := filepath.Join(dir, ".git")
	return errors.Join(os.MkdirAll(filepath.Join(git, "objects"), dirMode), os.MkdirAll(filepath.Join(git, "refs", "heads"), dirMode),
		os.WriteFile(filepath.Join(git, "config"), []byte("[core]\n\trepositoryformatversion = 0\n\tbare = false\n"), fileMode),
		os.WriteFile(filepath.Join(git, "HEAD"), []byte("ref: refs/heads/main\n"), fileMode))
}

func sameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

// branchAt returns the branch that a HEAD file names, or nothing.
func branchAt(gitDir string) string {
	head, _ := os.ReadFile(filepath.Join(gitDir, "HEAD")) //nolint:gosec // The user names their own clone.
	if branch, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); ok {
		return branch
	}
	return ""
}

// unnamedBranch stands in for a remote's HEAD that has no commit, since Git does not tell its name.
const unnamedBranch = "main"

// DefaultBranch returns the branch that HEAD names, or main if an empty remote names none.
// It waits out passing failures until ctx ends.
func (r *Remote) DefaultBranch(ctx context.Context) (string, error) {
	errUnnamed := errors.New("the repository's HEAD names no branch; choose one with --branch")
	if r.local != nil {
		if branch := branchAt(r.local.own); branch != "" {
			return branch, nil
		}
		return "", errUnnamed
	}
	var advertised *packp.AdvRefs
	err := RetryTemporary(ctx, func() error {
		s, refs, err := r.open(ctx, uploadPack)
		if err == nil {
			advertised = refs
			_ = s.Close()
		}
		return err
	})
	if err != nil {
		return "", err
	}
	refs, err := advertised.AllReferences()
	if head := refs[plumbing.HEAD]; err == nil && head != nil && head.Target().IsBranch() {
		return strings.TrimPrefix(head.Target().String(), "refs/heads/"), nil
	}
	if advertised.Head != nil {
		return "", errUnnamed
	}
	return unnamedBranch, nil
}

// open starts afresh each time, because git may have repacked since.
func (l *local) open() *filesystem.Storage {
	return filesystem.NewStorageWithOptions(dotgit.NewRepositoryFilesystem(osfs.New(l.own), osfs.New(l.common)),
		cache.NewObjectLRU(8*cache.MiByte), filesystem.Options{AlternatesFS: osfs.New("/")})
}

// tipOf is zero for a ref that does not exist.
func tipOf(refs storer.ReferenceStorer, name plumbing.ReferenceName) (Hash, error) {
	ref, err := storer.ResolveReference(refs, name)
	if errors.Is(err, plumbing.ErrReferenceNotFound) {
		return Hash{}, nil
	} else if err != nil {
		return Hash{}, fmt.Errorf("reading %s: %w", name, err)
	}
	return ref.Hash(), nil
}

func (l *local) fetch(branch string, have Commit) (*History, error) {
	h := newHistory(have)
	h.objects = l.open()
	// A missing branch starts where git switch would start it.
	for i, name := range []plumbing.ReferenceName{plumbing.NewBranchReferenceName(branch), plumbing.NewRemoteReferenceName("origin", branch), plumbing.HEAD} {
		tip, err := tipOf(h.objects, name)
		if err != nil {
			return nil, err
		}
		if !tip.IsZero() {
			h.Head.Exists = i == 0
			return h, l.explain(h.moveTo(tip))
		}
	}
	return h, h.moveTo(Hash{})
}

// explain adds the cause to an error, if that is a pack that cannot be read.
func (l *local) explain(err error) error {
	if err == nil {
		return nil
	}
	if problem := packProblem(filepath.Join(l.common, "objects")); problem != "" {
		return fmt.Errorf("%w; %s", err, problem)
	}
	return err
}

func (l *local) push(branch string, head Head, pack *Pack, guards []func() error) error {
	name := plumbing.NewBranchReferenceName(branch)
	ref, err := lock(filepath.Join(l.common, filepath.FromSlash(name.String())))
	if err != nil {
		return err
	}
	defer ref.release()
	var old Commit
	if head.Exists {
		old = head.Commit
	}
	storage := l.open()
	if now, err := tipOf(storage, name); err != nil {
		return err
	} else if now != old.Hash {
		return ErrMoved
	}
	checkout, err := l.prepareCheckout(branch, old.Tree, pack.tip.Tree)
	if err != nil {
		return err
	}
	defer checkout.release()
	for _, guard := range guards {
		if err := guard(); err != nil {
			return err
		}
	}
	// The ref moves last. After a crash before that, the next push finds its own files, and goes on.
	if err := store(storage, pack); err != nil {
		return fmt.Errorf("storing the commits: %w", err)
	}
	if err := checkout.write(); err != nil {
		return fmt.Errorf("updating the work tree: %w", err)
	}
	return ref.commit([]byte(pack.tip.Hash.String() + "\n"))
}

func store(storage *filesystem.Storage, pack *Pack) error {
	data := bytes.NewReader(pack.encode())
	if len(pack.written) >= unpackLimit {
		return packfile.UpdateObjectStorage(storage, data)
	}
	parser, err := packfile.NewParserWithStorage(packfile.NewScanner(data), storage)
	if err == nil {
		_, err = parser.Parse()
	}
	return err
}
