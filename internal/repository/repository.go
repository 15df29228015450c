// Package repository opens a folder on a branch of a Git repository, which a URL, a local path or a GitTarget names.
//
// [Open] checks the options and gets the credentials, but sends nothing to the Git host. A [Reader] then gives
// the folder's [State] at any moment, and a State answers questions about the folder's history.
// [Repository.ReadHistory] gives all commits, through a [Cache]. [Repository.OpenForWriting] prepares to write.
package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote"
)

// Options say which folder to open.
type Options struct {
	// Repo is a URL or a local path.
	Repo string
	// Branch is the repository's HEAD by default.
	Branch string
	// Path is the folder, from the root of the repository. It is the root by default.
	Path string
	// Target, if set, supplies whichever of Repo, Branch and Path is empty.
	Target *Target
	// Credentials is called only if the repository is on a Git host.
	Credentials func(context.Context, remote.URL) (remote.Credentials, error)
}

// Repository is a folder on a branch of a repository.
type Repository struct {
	// Branch is empty for the repository's HEAD.
	Branch string
	// Path is the folder. The root is ".".
	Path string
	// LocalDir is empty for a repository on a Git host. It is as the user gave it, and may not exist.
	LocalDir string
	// Target is nil unless a GitTarget was given.
	Target *Target
	// IsTargetRepo is true if the URL comes from Target. IsTargetFolder is true if the branch and path do too.
	IsTargetRepo, IsTargetFolder bool

	// These are nil for a local repository.
	url    *remote.URL
	remote *remote.Remote
	// pathGiven is false if Path is the default.
	pathGiven bool
}

// Open returns the folder that the options name.
func Open(ctx context.Context, options Options) (*Repository, error) {
	repo, err := locate(options)
	if err != nil {
		return nil, err
	}
	if repo.url == nil {
		return repo, nil
	}
	credentials, err := options.Credentials(ctx, *repo.url)
	if err != nil {
		return nil, err
	}
	repo.remote, err = remote.New(*repo.url, credentials)
	if err != nil {
		return nil, err
	}
	return repo, nil
}

// locate checks the options, and fills in what they leave to the target or to a default.
func locate(options Options) (*Repository, error) {
	address := strings.TrimSpace(options.Repo)
	branch := strings.TrimPrefix(options.Branch, "refs/heads/")
	path := options.Path
	if address == "" && options.Target == nil {
		return nil, errors.New("name the repository with --repo (a URL, or a local clone), or with --target")
	}

	repo := &Repository{
		Target:         options.Target,
		IsTargetRepo:   address == "",
		IsTargetFolder: address == "" && options.Branch == "" && path == "",
	}
	if target := options.Target; target != nil {
		address = cmp.Or(address, target.GitProvider.Spec.URL)
		branch = cmp.Or(branch, target.GitTarget.Spec.Branch)
		path = cmp.Or(path, target.GitTarget.Spec.Path)
	}

	var err error
	repo.pathGiven = path != ""
	repo.Path, err = folder.CleanPath(cmp.Or(path, "."))
	if err != nil {
		return nil, fmt.Errorf("--path: %w", err)
	}
	if branch != "" && branch != "HEAD" {
		if err := git.CheckBranch(branch); err != nil {
			return nil, fmt.Errorf("--branch: %w", err)
		}
		repo.Branch = branch
	}

	url, err := remote.ParseURL(address)
	if err == nil {
		repo.url = &url
		return repo, nil
	}
	// Only the user may name a local path. Whoever writes a GitProvider must not choose a folder on this machine.
	dir := strings.TrimPrefix(address, "file://")
	if repo.IsTargetRepo || strings.Contains(dir, "://") {
		return nil, errors.New("the repository's URL must be https://, http://, ssh:// or user@host:path")
	}
	repo.LocalDir = dir
	return repo, nil
}

// OpenForWriting returns the remote to push to, and the name of the branch. A local folder that is missing or
// empty becomes a new repository.
func (r *Repository) OpenForWriting(ctx context.Context) (destination *remote.Remote, branch string, err error) {
	destination = r.remote
	if destination == nil {
		destination, err = remote.NewLocal(r.LocalDir)
		if err != nil {
			return nil, "", err
		}
	}
	if r.Branch != "" {
		return destination, r.Branch, nil
	}
	branch, err = destination.DefaultBranch(ctx)
	if err != nil {
		return nil, "", fmt.Errorf("cannot read the repository: %w", err)
	}
	return destination, branch, nil
}
