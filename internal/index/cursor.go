package index

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/backflow-hub/backflow/engine/git"
)

// ErrCursor means that a cursor or a position is not one that an index gave.
var ErrCursor = errors.New("it is not from an earlier answer")

// cursor names a change. It does not have the change's id, which would tell how many hidden changes there are.
type cursor struct {
	time   int64
	commit git.Hash
	key    uint64
}

func cursorOf(c Change) string {
	return strconv.FormatInt(c.Time.Unix(), 10) + "." + c.Commit.String() + "." + c.Key
}

func parseCursor(text string) (c cursor, _ error) {
	seconds, rest, _ := strings.Cut(text, ".")
	commit, key, _ := strings.Cut(rest, ".")
	var timeErr, keyErr error
	var isHash bool
	c.time, timeErr = strconv.ParseInt(seconds, 10, 64)
	c.key, keyErr = strconv.ParseUint(key, 16, 64)
	if c.commit, isHash = parseHash(commit); !isHash || timeErr != nil || keyErr != nil {
		return cursor{}, ErrCursor
	}
	return c, nil
}

// resolve returns the entry of a cursor's change, with only its time and its id. If the areas do not show that change,
// as after a rewrite, it reports false, and the entry comes before all others of that second.
func (s *selection) resolve(text string) (_ entry, found bool, _ error) {
	c, err := parseCursor(text)
	if err != nil {
		return entry{}, false, err
	}
	e := entry{time: c.time, id: math.MinInt32}
	var id int32
	var section uint
	query := sqlOf(`SELECT changes.id, section FROM commits
		CROSS JOIN changes ON changes.id BETWEEN commits.id AND commits.id + commits.changes - 1
		CROSS JOIN objects ON objects.id = object WHERE hash = ? AND key = ?`, c.commit[:], int64(c.key))
	err = query.each(s.tx, func() error {
		if section < uint(len(s.sections)) && s.areaOf(&s.sections[section], anyArea) != hidden {
			e.id, found = id, true
		}
		return nil
	}, &id, &section)
	return e, found, err
}
