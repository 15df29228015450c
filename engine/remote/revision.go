package remote

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// Revision is a commit as it is stored, without the content of its tree.
type Revision struct {
	Hash, Tree Hash
	Parents    []Hash
	Author     Person
	// Authored is the time of the change, and Committed that of its commit.
	Authored, Committed time.Time
	Message             string
}

// Revision reads a commit.
func (a *Archive) Revision(hash Hash) (*Revision, error) {
	data, err := a.read(plumbing.CommitObject, hash)
	if err != nil {
		return nil, err
	}
	header, message, _ := strings.Cut(string(data), "\n\n")
	r := &Revision{Hash: hash, Message: message}
	for line := range strings.SplitSeq(header, "\n") {
		switch field, value, _ := strings.Cut(line, " "); field {
		case "tree":
			r.Tree = plumbing.NewHash(value)
		case "parent":
			r.Parents = append(r.Parents, plumbing.NewHash(value))
		case "author":
			r.Author, r.Authored = parseIdentity(value)
		case "committer":
			_, r.Committed = parseIdentity(value)
		}
	}
	return r, nil
}

// Parent reads a commit that another names as its parent. It may return ErrShallow.
func (a *Archive) Parent(hash Hash) (*Revision, error) {
	r, err := a.Revision(hash)
	if a.shallow && errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil, ErrShallow
	}
	return r, err
}

func parseIdentity(text string) (Person, time.Time) {
	name, rest, _ := strings.Cut(text, "<")
	email, rest, _ := strings.Cut(rest, ">")
	seconds, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	unix, _ := strconv.ParseInt(seconds, 10, 64)
	return Person{strings.TrimSpace(name), email}, time.Unix(unix, 0)
}
