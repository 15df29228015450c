package undo

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/actor"
	"github.com/backflow-hub/backflow/internal/phrase"
)

// findByAuthor returns one person's commits in the query's period, newest first.
func (f finder) findByAuthor(ctx context.Context) ([]history.Entry, error) {
	tip, err := f.clone.Revision(f.clone.Tip)
	if err != nil {
		return nil, err
	}
	log := &history.Log{Path: f.changes.path, Scope: f.searchScope(), Since: f.Since, Until: f.Until}
	var entries []history.Entry
	var people []git.Person
	anonymous := 0
	for entry, err := range log.Entries(ctx, f.clone, tip) {
		if err != nil {
			return nil, err
		}
		entry = f.narrow(entry)
		switch who := actor.Of(entry.Revision); {
		case who.FirstSnapshot, len(entry.Changes) == 0:
		case who.Author == git.Person{}:
			anonymous++
		case strings.Contains(strings.ToLower(describePerson(entry.Author)), strings.ToLower(f.Author)):
			entries = append(entries, entry)
			people = append(people, entry.Author)
		}
	}
	if log.Shallow {
		return nil, fmt.Errorf("reading the commits of that period: %w", git.ErrShallow)
	}
	hint := "backflow log shows whom the commits name"
	if anonymous > 0 {
		hint = fmt.Sprintf("%d commit(s) of that period do not say who made them, and are not taken back", anonymous)
		f.notef("%s", hint)
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("in that period, %q changed %s; %s", f.Author, f.noObject(), hint)
	}
	person, err := choosePerson(f.Author, people)
	if err != nil {
		return nil, err
	}
	return f.commitsOf(person, entries)
}

// commitsOf leaves out merges, which have no one state before them.
func (f finder) commitsOf(person git.Person, entries []history.Entry) (own []history.Entry, _ error) {
	for _, entry := range entries {
		switch {
		case !samePerson(entry.Author, person):
		case len(entry.Parents) > 1:
			for _, change := range entry.Changes {
				f.leave(entry, change, "a merge changed it, and has no one state before it; use backflow restore --at")
			}
		default:
			own = append(own, entry)
		}
	}
	if len(own) == 0 {
		return nil, fmt.Errorf("in that period, %s made only merges, which cannot be undone", describePerson(person))
	}
	return own, nil
}

// choosePerson returns the one person that a text means, of those whose name or email has it. A whole name or email
// wins over a part. A part of a word means nobody, or "bob" would take back Bobby's work on a day that Bob did none.
func choosePerson(text string, people []git.Person) (git.Person, error) {
	words := regexp.MustCompile(`(?i)(^|[^\pL\pN])` + regexp.QuoteMeta(text) + `($|[^\pL\pN])`)
	var whole, partly, all []git.Person
	for _, person := range people {
		if slices.ContainsFunc(all, func(known git.Person) bool { return samePerson(known, person) }) {
			continue
		}
		all = append(all, person)
		spellings := []string{person.Name, person.Email, describePerson(person)}
		if slices.ContainsFunc(spellings, func(spelling string) bool { return strings.EqualFold(spelling, text) }) {
			whole = append(whole, person)
		} else if words.MatchString(describePerson(person)) {
			partly = append(partly, person)
		}
	}
	meant := whole
	if len(meant) == 0 {
		meant = partly
	}
	switch len(meant) {
	case 0:
		return git.Person{}, fmt.Errorf("--author %q is only a part of a word in %s; give a whole name or email",
			text, describePeople(all))
	case 1:
		return meant[0], nil
	}
	return git.Person{}, fmt.Errorf("--author %q matches several people: %s; give one of them in full",
		text, describePeople(meant))
}

func samePerson(a, b git.Person) bool {
	return strings.EqualFold(a.Name, b.Name) && strings.EqualFold(a.Email, b.Email)
}

func describePerson(person git.Person) string { return person.Name + " <" + person.Email + ">" }

func describePeople(people []git.Person) string {
	var names []string
	for _, person := range people {
		names = append(names, describePerson(person))
	}
	slices.Sort(names)
	return phrase.Abridge(names, shownNames)
}
