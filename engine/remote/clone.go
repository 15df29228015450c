package remote

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

var otherFormat = regexp.MustCompile(`(?im)^\s*(objectformat\s*=\s*sha256|refstorage\s*=\s*reftable)`)

// OpenClone reads a branch of the local repository that dir is, or is in. The
// empty branch is its HEAD.
func OpenClone(dir, branch string) (*Archive, error) {
	own, common, err := GitDirs(dir)
	if err != nil {
		return nil, err
	}
	if err := checkFormat(dir, common); err != nil {
		return nil, err
	}
	objects := filesystem.NewStorageWithOptions(dotgit.NewRepositoryFilesystem(osfs.New(own), osfs.New(common)), cache.NewObjectLRUDefault(),
		filesystem.Options{KeepDescriptors: true, AlternatesFS: osfs.New("/")})
	a := &Archive{objects: objects, refs: objects, shallow: exists(common, "shallow")}
	a.addPacks(filepath.Join(common, "objects"))
	alternates, _ := os.ReadFile(filepath.Join(common, "objects", "info", "alternates")) //nolint:gosec // As above.
	for line := range strings.Lines(string(alternates)) {
		if lender := strings.TrimSpace(line); filepath.IsAbs(lender) {
			a.addPacks(lender)
			a.lenders = append(a.lenders, filesystem.NewStorage(osfs.New(filepath.Dir(lender)), cache.NewObjectLRUDefault()))
		}
	}
	if err := a.moveTo(branch); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func (a *Archive) addPacks(objects string) {
	a.objectDirs = append(a.objectDirs, objects)
	dir := filepath.Join(objects, "pack")
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		switch filepath.Ext(file.Name()) {
		case ".promisor":
			a.partial = true
		case ".idx":
			if p := openPack(filepath.Join(dir, file.Name())); p != nil {
				a.packs = append(a.packs, p)
			}
		}
	}
}

func checkFormat(dir, common string) error {
	config, _ := os.ReadFile(filepath.Join(common, "config")) //nolint:gosec // The user names their own clone.
	if setting := otherFormat.Find(config); setting != nil {
		return fmt.Errorf("%s has %s, which is not supported", dir, strings.TrimSpace(string(setting)))
	}
	return nil
}

// GitDirs finds the repository that dir is, or is in. Own has its HEAD, and common
// its objects and branches. They differ for a linked worktree.
func GitDirs(dir string) (own, common string, err error) {
	at, err := filepath.Abs(dir)
	if err == nil {
		at, err = filepath.EvalSymlinks(at)
	}
	if err != nil {
		return "", "", fmt.Errorf("%s is neither a folder nor a URL (https://, ssh:// or user@host:path)", dir)
	}
	for ; ; at = filepath.Dir(at) {
		for _, own := range []string{follow(at, ".git", "gitdir:"), filepath.Join(at, ".git"), at} {
			common := follow(own, "commondir", "")
			if exists(own, "HEAD") && exists(common, "objects") && exists(common, "refs") && (own != at || exists(common, "config")) {
				return own, common, nil
			}
		}
		if at == filepath.Dir(at) {
			return "", "", fmt.Errorf("%s is not a Git repository, nor inside one", dir)
		}
	}
}

// follow returns the folder that a file in dir points at, or else dir.
func follow(dir, file, prefix string) string {
	text, err := os.ReadFile(filepath.Join(dir, file)) //nolint:gosec // The user names their own clone.
	if err != nil {
		return dir
	}
	to := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
	if filepath.IsAbs(to) {
		return to
	}
	return filepath.Join(dir, to)
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
