package view

import (
	"strings"
	"time"

	"github.com/backflow-hub/backflow/internal/undo"
)

// Undo is what an undo did, or in a dry run what it would do. The Commit of its Restore is the newest of Commits.
type Undo struct {
	Restore
	// Commits are those that are taken back, newest first.
	Commits []UndoneCommit `json:"commits"`
	// NotUndone are their changes that stay.
	NotUndone []NotUndone `json:"notUndone"`
}

// UndoneCommit is one commit of an undo.
type UndoneCommit struct {
	Commit  string    `json:"commit"`
	Author  string    `json:"author"`
	Email   string    `json:"email"`
	Time    time.Time `json:"time"`
	Subject string    `json:"subject"`
}

// NotUndone is a commit's change to one object, or a part of it, that is not taken back.
type NotUndone struct {
	Object
	Commit string `json:"commit"`
	// Fields are empty if the reason is about the whole object.
	Fields []string `json:"fields,omitempty"`
	Reason string   `json:"reason"`
}

// NewUndo describes an undo's plan before it is applied.
func NewUndo(plan Restore, commits []*undo.Commit, left []undo.Left) Undo {
	result := Undo{Restore: plan, NotUndone: []NotUndone{}}
	for _, commit := range commits {
		subject, _, _ := strings.Cut(commit.Message, "\n")
		result.Commits = append(result.Commits, UndoneCommit{
			Commit:  commit.Hash.String(),
			Author:  commit.Author.Name,
			Email:   commit.Author.Email,
			Time:    commit.Authored,
			Subject: strings.TrimSpace(subject),
		})
	}
	for _, l := range left {
		result.NotUndone = append(result.NotUndone, NotUndone{newObject(l.ID), l.Commit.String(), l.Fields, l.Reason})
	}
	return result
}

// CountIncomplete returns how many objects keep a change: it was left, or its step failed or did not have its effect.
func (u Undo) CountIncomplete() int {
	incomplete := map[Object]bool{}
	for _, change := range u.NotUndone {
		incomplete[change.Object] = true
	}
	for _, step := range u.Failed() {
		incomplete[step.Object] = true
	}
	for _, difference := range u.Remaining {
		incomplete[difference.Object] = true
	}
	return len(incomplete)
}
