// Package history reads the past of a branch: the commit of a moment, the objects
// in it, and the commits that changed them.
package history

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/engine/remote"
)

var (
	agePattern  = regexp.MustCompile(`^(?:(\d{1,3})w)?(?:(\d{1,4})d)?(\d.*[hms])?$`)
	stepPattern = regexp.MustCompile(`^(.+)([~^])(\d{0,9})$`)
	// pullPattern is the subject of the merge that git pull makes.
	pullPattern = regexp.MustCompile(`^Merge (?:branch '([^']+)' of \S+|remote-tracking branch '[^/']+/([^']+)')(?: into (\S+))?(?:\n|$)`)
)

// ParseTime reads a time, or an age before now. A time with no zone is in that of now.
func ParseTime(text string, now time.Time) (time.Time, bool) {
	if m := agePattern.FindStringSubmatch(text); m != nil && text != "" {
		weeks, _ := strconv.Atoi(m[1])
		days, _ := strconv.Atoi(m[2])
		rest, err := time.ParseDuration("0s" + m[3])
		return now.Add(-time.Duration(weeks*7+days) * 24 * time.Hour).Add(-rest), err == nil
	}
	text = strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, clock := range []string{"", "T15:04", "T15:04:05"} {
		for _, zone := range []string{"", "Z07:00", " Z07:00", " -0700"} {
			if t, err := time.ParseInLocation(time.DateOnly+clock+zone, text, now.Location()); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

// At returns the commit that a time, an age or a revision names. The empty text is the tip.
func At(a *remote.Archive, text string, now time.Time) (*remote.Revision, error) {
	if t, ok := ParseTime(text, now); ok {
		return before(a, t)
	}
	return named(a, text)
}

// Base returns a revision without the steps back that follow it.
func Base(text string) string {
	return text[:strings.IndexAny(text+"~", "~^")]
}

func named(a *remote.Archive, text string) (*remote.Revision, error) {
	if text == "" || text == "HEAD" {
		return a.Revision(a.Tip)
	}
	m := stepPattern.FindStringSubmatch(text)
	if m == nil {
		switch found := a.Lookup(text); len(found) {
		case 0:
			return nil, fmt.Errorf("%q is no commit of the repository, and no time (2026-01-31 14:00) or age (2h, 3d)", text)
		case 1:
			return a.Revision(found[0])
		}
		return nil, fmt.Errorf("several commits start with %s; give more digits", text)
	}
	count, err := strconv.Atoi(m[3])
	if err != nil {
		count = 1
	}
	parent := 0
	if m[2] == "^" && count > 0 {
		parent, count = count-1, 1
	}
	r, err := named(a, m[1])
	for ; err == nil && count > 0; count-- {
		if parent >= len(r.Parents) {
			return nil, fmt.Errorf("%s does not exist: the commit %.10s has no such parent", text, r.Hash)
		}
		r, err = a.Parent(r.Parents[parent])
	}
	return r, err
}

// before returns what the tip was at a time. Commits of a side branch count only from their merge on.
func before(a *remote.Archive, t time.Time) (*remote.Revision, error) {
	r, err := a.Revision(a.Tip)
	for err == nil && r.Committed.After(t) {
		if len(r.Parents) == 0 {
			return nil, errors.New("that is before the first commit, of " + r.Committed.In(t.Location()).Format(time.RFC3339))
		}
		r, err = a.Parent(mainline(r))
	}
	return r, err
}

// mainline is the parent that the shared branch was at. After git pull, the first
// parent is someone's own copy, which may be days behind.
func mainline(r *remote.Revision) remote.Hash {
	if len(r.Parents) == 2 {
		if m := pullPattern.FindStringSubmatch(r.Message); m != nil {
			// Git leaves out "into" for these two branches.
			if from := m[1] + m[2]; from == m[3] || m[3] == "" && (from == "main" || from == "master") {
				return r.Parents[1]
			}
		}
	}
	return r.Parents[0]
}
