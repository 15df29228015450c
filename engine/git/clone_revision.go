package git

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// ErrShallow means that a commit's parent is not in the clone.
var ErrShallow = errors.New("the clone is shallow, and lacks earlier commits; run git fetch --unshallow")

// Revision is a commit as it is stored, without the content of its tree.
type Revision struct {
	Hash, Tree Hash
	Parents    []Hash
	Author     Person
	// Authored is the time of the change, and Committed that of its commit.
	Authored, Committed time.Time
	Message             string
	Committer           Person
	// Source is the commit's Header.Source.
	Source string
}

// Revision reads a commit.
func (c *Clone) Revision(hash Hash) (*Revision, error) {
	data, err := c.read(plumbing.CommitObject, hash)
	if err != nil {
		return nil, err
	}
	return parseRevision(hash, data), nil
}

// Parent reads a commit that another names as its parent. It may return ErrShallow.
func (c *Clone) Parent(hash Hash) (*Revision, error) {
	revision, err := c.Revision(hash)
	switch {
	case !errors.Is(err, plumbing.ErrObjectNotFound):
		return revision, err
	case c.shallow, c.packed != nil && c.packed.cutOff[hash]:
		return nil, ErrShallow
	case c.packed != nil:
		return nil, c.packed.damaged(plumbing.CommitObject, hash)
	}
	return nil, err
}

func parseRevision(hash Hash, data []byte) *Revision {
	headers, message, _ := strings.Cut(string(data), "\n\n")
	revision := &Revision{Hash: hash, Message: message}
	for header := range strings.SplitSeq(headers, "\n") {
		key, value, _ := strings.Cut(header, " ")
		switch key {
		case "tree":
			revision.Tree = plumbing.NewHash(value)
		case "parent":
			revision.Parents = append(revision.Parents, plumbing.NewHash(value))
		case "author":
			revision.Author, revision.Authored = parseIdentity(value)
		case "committer":
			revision.Committer, revision.Committed = parseIdentity(value)
		case sourceHeader:
			revision.Source = strings.TrimSpace(value)
		}
	}
	return revision
}

// parseIdentity reads "Name <email> seconds zone".
func parseIdentity(text string) (Person, time.Time) {
	name, rest, _ := strings.Cut(text, "<")
	email, rest, _ := strings.Cut(rest, ">")
	digits, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	seconds, _ := strconv.ParseInt(digits, 10, 64)
	return Person{Name: strings.TrimSpace(name), Email: email}, time.Unix(seconds, 0)
}
