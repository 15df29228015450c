package remote

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/backflow-hub/backflow/internal/escape"
)

// Commit is a commit with its whole tree. The zero Commit is "no commit yet".
type Commit struct {
	Hash Hash
	Tree *Tree

	parents   []Hash
	committer Person
	// message and source are what a search of the history reads.
	message, source string
}

// Person is a Git identity.
type Person struct{ Name, Email string }

// Safe returns the identity without what would end a header early, make git fsck
// refuse it, or mislead whoever reads the log.
func (p Person) Safe() Person {
	safe := func(s string) string {
		s = strings.ReplaceAll(strings.ReplaceAll(s, "<", " "), ">", " ")
		return escape.Line(strings.TrimSpace(s))
	}
	p = Person{safe(p.Name), safe(p.Email)}
	if p.Name == "" {
		p.Name = "unknown"
	}
	return p
}

// sourceHeader names the header of a commit that holds Header.Source. It is a stored format.
const sourceHeader = "mirror-source"

// Header is what a commit has besides its tree and parent.
type Header struct {
	Author, Committer Person
	// When is the time of the change. The committer's time is that of the push.
	When    time.Time
	Message string
	// Source, unless empty, is one line that says which cluster and folder the commit mirrors.
	Source string
	// Signer may be nil.
	Signer ssh.Signer
}

func (h Header) encode(tree, parent Hash) ([]byte, error) {
	var head bytes.Buffer
	fmt.Fprintf(&head, "tree %s\n", tree)
	if !parent.IsZero() {
		fmt.Fprintf(&head, "parent %s\n", parent)
	}
	author, committer := h.Author.Safe(), h.Committer.Safe()
	fmt.Fprintf(&head, "author %s <%s> %d +0000\n", author.Name, author.Email, max(h.When.Unix(), 0))
	fmt.Fprintf(&head, "committer %s <%s> %d +0000\n", committer.Name, committer.Email, time.Now().Unix())
	if h.Source != "" {
		fmt.Fprintf(&head, "%s %s\n", sourceHeader, escape.Line(h.Source))
	}
	// Templates and CommitRequests can put any text into a message.
	message := escape.Text(strings.ReplaceAll(h.Message, "\r\n", "\n"))
	body := "\n" + strings.TrimSuffix(message, "\n") + "\n"

	if h.Signer != nil {
		signature, err := sshsig.Sign(strings.NewReader(head.String()+body), h.Signer, sshsig.HashSHA512, "git")
		if err != nil {
			return nil, fmt.Errorf("signing a commit: %w", err)
		}
		armored := strings.TrimSpace(string(sshsig.Armor(signature)))
		fmt.Fprintf(&head, "gpgsig %s\n", strings.ReplaceAll(armored, "\n", "\n "))
	}
	head.WriteString(body)
	return head.Bytes(), nil
}
