package standby

import (
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
)

func minute(n int) time.Time { return time.Unix(1e9, 0).Add(time.Duration(n) * time.Minute) }

func hashOf(name string) git.Hash { return git.Hash{name[0]} }

// dated reads commits such as "b@20 a@10": a letter and a minute for each, newest first.
func dated(text string) (commits []Dated) {
	for field := range strings.FieldsSeq(text) {
		n, _ := strconv.Atoi(field[2:])
		commits = append(commits, Dated{hashOf(field), minute(n)})
	}
	return commits
}

// dueAt returns the letter of the commit that is due at each of some cutoffs, or a dash.
func dueAt(t Timeline, cutoffs ...int) (letters string) {
	for _, cutoff := range cutoffs {
		letters += string(max(t.advance(minute(cutoff)).Due()[0], '-'))
	}
	return letters
}

func TestATimelineStartsFromDates(t *testing.T) {
	const now = 100
	for name, c := range map[string]struct {
		commits     string
		corrections []Correction
		want        string
		corrected   int
	}{
		"ordinary dates":                   {commits: "c@90 b@50 a@10", want: "-aabc"},
		"a history younger than the delay": {commits: "b@95 a@90", want: "----b"},
		"a date before that of its parent": {commits: "c@0 b@50 a@10", want: "-aacc"},
		"a tip in the future":              {commits: "b@900 a@10", want: "-aaab", corrected: 1},
		"a future date holds up no child":  {commits: "c@50 b@900 a@10", want: "-aacc", corrected: 1},
		"a backdated commit that was seen": {
			commits: "c@30 b@20 a@10", corrections: []Correction{{Dated: dated("b@90")[0]}}, want: "-aaac",
		},
		"a future date that was seen": {
			commits: "b@900 a@10", corrections: []Correction{{Dated: dated("b@50")[0]}}, want: "-aabb",
		},
		"a rewrite that was seen": {
			commits: "c@30 b@20 a@10", corrections: []Correction{{Dated: dated("b@90")[0], Rewritten: true}},
			want: "----c",
		},
	} {
		g := NewWithT(t)
		timeline, found := startTimeline(dated(c.commits), c.corrections, minute(now))
		g.Expect(dueAt(timeline, 5, 10, 40, 60, now)).To(Equal(c.want), name)
		g.Expect(found).To(HaveLen(c.corrected), name)
	}
}

func TestANewCommitCountsFromWhenItIsSeen(t *testing.T) {
	const now = 100
	before := Timeline{due: hashOf("a"), waiting: dated("b@80 c@90")}
	for name, c := range map[string]struct {
		commits string
		want    string
		found   []Correction
	}{
		"nothing new":        {commits: "c@90", want: "abcc"},
		"an ordinary commit": {commits: "d@100 c@90", want: "abcd"},
		"a backdated push": {
			commits: "e@2 d@1 c@90", want: "abce", found: []Correction{{Dated: dated("d@100")[0]}},
		},
		"a future date": {
			commits: "d@900 c@90", want: "abcd", found: []Correction{{Dated: dated("d@100")[0]}},
		},
		"a waiting commit is replaced":  {commits: "d@100 b@80", want: "abbd"},
		"a waiting commit is taken off": {commits: "a@10", want: "aaaa"},
		"the due commit is replaced": {
			commits: "e@2 d@1", want: "aaae", found: []Correction{{Dated: dated("e@100")[0], Rewritten: true}},
		},
	} {
		g := NewWithT(t)
		timeline, found := before.extend(dated(c.commits), minute(now))
		g.Expect(dueAt(timeline, 70, 80, 99, now)).To(Equal(c.want), name)
		g.Expect(found).To(Equal(c.found), name)
	}
}

func TestWhenTheNextCommitIsDue(t *testing.T) {
	g := NewWithT(t)
	timeline := Timeline{waiting: dated("a@10 b@20")}
	g.Expect(timeline.NextDue(time.Hour)).To(Equal(minute(70)))
	g.Expect(timeline.advance(minute(10)).NextDue(time.Hour)).To(Equal(minute(80)))
	g.Expect(timeline.advance(minute(20)).NextDue(time.Hour)).To(BeZero())
}
