// Package actor tells whether a person or a controller made the change in a commit. It does no I/O.
//
// The commit's author decides, if that is a Kubernetes user (user.go). With attribution off, or for a login that people
// and programs share, the field managers decide (tool.go). A commit that shows neither is Unknown.
package actor

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
)

// Kind is what made a change.
type Kind uint8

// The kinds. A filter for people's changes should keep only Person, and one that hides controllers' changes should
// drop only Controller.
const (
	// Unknown is the kind of a snapshot, and of a change whose commit names neither a user nor a telling tool.
	Unknown Kind = iota
	Person
	// Controller is any program that acts by itself, including Flux, Argo CD and CI.
	Controller
)

// Actor is who made the change in a commit. Its text is not escaped.
type Actor struct {
	Kind Kind
	// Author is zero if the commit does not say who it was: its author is the mirror itself, or is unresolved.
	Author git.Person
	// Impersonator is the user who acted as the author, if any.
	Impersonator string
	// Tools are the field managers that wrote.
	Tools []string
	// Snapshot is true if the mirror found the changes by listing the cluster. FirstSnapshot is true too if Git
	// had none of the objects. Both go by the commit's subject.
	Snapshot, FirstSnapshot bool
	// Target is the GitTarget that made the commit, as NAMESPACE/NAME. It is empty if the commit does not say.
	Target string
	// InGit is true if the commit is an edit of the repository, and does not come from a cluster.
	InGit bool
}

// snapshotSubject matches the mirror's subjects for a snapshot, and GitOps Reverser's.
var snapshotSubject = regexp.MustCompile(`^(?:\S+: )*(?:(first )?snapshot, |reconciled \d+ )`)

// Of reads a commit's author, committer and message.
func Of(revision *git.Revision) Actor {
	if !history.ByMirror(revision) {
		return Actor{Kind: kindOfGitAuthor(revision.Author), Author: revision.Author, InGit: true}
	}
	actor := Actor{Tools: trailers(revision.Message, "Field-Manager")}
	if revision.Author != revision.Committer && !strings.EqualFold(revision.Author.Email, commit.Unresolved().Email) {
		actor.Author = revision.Author
	}
	actor.Impersonator = cmp.Or(trailers(revision.Message, "Impersonated-By")...)
	actor.Target = cmp.Or(trailers(revision.Message, "Git-Target")...)
	if match := snapshotSubject.FindStringSubmatch(revision.Message); match != nil && actor.Author == (git.Person{}) {
		actor.Snapshot, actor.FirstSnapshot = true, match[1] != ""
	}
	actor.Kind = decide(actor)
	return actor
}

func decide(actor Actor) Kind {
	author, impersonator := kindOfUser(actor.Author.Name), kindOfUser(actor.Impersonator)
	switch {
	// A proxy such as Rancher impersonates a person, and a person may run kubectl --as.
	case author == Person || impersonator == Person:
		return Person
	// People also log in with a service account's token, but no program opens an editor.
	case author == Controller && !slices.Contains(actor.Tools, "kubectl-edit"):
		return Controller
	}
	return kindOfTools(actor.Tools)
}

// trailers returns the values of a key. It reads only the last paragraph, as Git does.
func trailers(message, key string) (values []string) {
	message = strings.TrimSpace(strings.ReplaceAll(message, "\r\n", "\n"))
	start := strings.LastIndex(message, "\n\n")
	if start < 0 {
		return nil
	}
	for line := range strings.Lines(message[start:]) {
		name, value, _ := strings.Cut(line, ":")
		if value = strings.TrimSpace(value); value != "" && strings.EqualFold(name, key) {
			values = append(values, value)
		}
	}
	return values
}
