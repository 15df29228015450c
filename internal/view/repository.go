package view

import (
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/githost"
)

// Repository says where a source's branch is, for commands and links. If it is zero, the reader gets neither.
type Repository struct {
	// URL may have credentials, which no view shows. If it is empty, Dir is the absolute path of a local repository.
	URL, Dir string
	// Branch is empty for the repository's HEAD.
	Branch string
	// ForgeKind is a GitProvider's spec.forge.kind. It may be empty.
	ForgeKind string
	// Flags are further words that a command needs to reach the repository, such as --ssh-key and its file.
	Flags []string
}

// address returns the value of --repo. It is empty if that is not known.
func (r Repository) address() string {
	parsed, err := remote.ParseURL(r.URL)
	if err != nil {
		return r.Dir
	}
	return parsed.WithoutCredentials()
}

// commitURL returns the address of a commit on the Git host. It is empty if there is none.
func (r Repository) commitURL(commit git.Hash) string {
	parsed, err := remote.ParseURL(r.URL)
	if err != nil {
		return ""
	}
	return githost.CommitURL(parsed.Address(), r.ForgeKind, commit.String())
}
