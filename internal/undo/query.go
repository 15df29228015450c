package undo

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// hashPattern is the start of a commit's hash, as Git prints it. No type has such a name.
var hashPattern = regexp.MustCompile(`^(?i:[0-9a-f]{7,64}|HEAD)([~^].*)?$`)

// TakeCommit sets Commit from a command's first argument, unless the query has an Author, and returns the other
// arguments. It refuses a query that does not say exactly which commits it means.
func (q *Query) TakeCommit(args []string) (rest []string, _ error) {
	switch {
	case q.Author != "" && q.Since.IsZero():
		return nil, errors.New("--author needs --since, so that it never takes back all that somebody ever did")
	case q.Author == "" && (!q.Since.IsZero() || !q.Until.IsZero()):
		return nil, errors.New("--since and --until need --author; to take back everybody's changes, use restore --at")
	case q.Author == "" && (len(args) == 0 || strings.TrimSpace(args[0]) == ""):
		return nil, errors.New("name a commit, which backflow log lists, or a person with --author and --since")
	case q.Author == "":
		q.Commit, args = strings.TrimSpace(args[0]), args[1:]
	}
	if strings.Contains(q.Commit, "..") {
		return nil, fmt.Errorf("%q is a range; undo one commit at a time, the newest first", q.Commit)
	}
	for _, arg := range args {
		switch {
		case !hashPattern.MatchString(strings.TrimSpace(arg)):
		case q.Author != "":
			return nil, fmt.Errorf("%q is a commit; give either that or --author", arg)
		default:
			return nil, fmt.Errorf("%q is a second commit; undo one at a time, the newest first", arg)
		}
	}
	return args, nil
}
