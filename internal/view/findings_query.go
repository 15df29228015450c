package view

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

// FindingsParameters are the names of a FindingsQuery's parameters.
const FindingsParameters = "cluster label clusterGroup namespace kind name q check rule author since commit state " +
	"limit cursor"

// ParseFindingsQuery reads the FindingsParameters.
func ParseFindingsQuery(values url.Values, now time.Time) (FindingsQuery, error) {
	p := &params{values: values, now: now}
	query := FindingsQuery{
		ClusterChoice: p.clusterChoice(),
		ObjectFilter:  p.objectFilter(),
		Check:         p.text("check"),
		Rule:          p.text("rule"),
		Author:        p.shortText("author"),
		Since:         p.time("since"),
		Commit:        p.commit("commit"),
		State:         report.State(strings.ToLower(p.text("state"))),
		Limit:         p.number("limit", MaxLimit),
		Cursor:        p.text("cursor"),
	}
	if query.Check != "" && !hasInAnyCase(policy.CheckNames(), query.Check) {
		p.failf("check", "%.40q is not one of %s", query.Check, strings.Join(policy.CheckNames(), ", "))
	}
	if !slices.Contains([]report.State{"", report.Failed, report.Unknown, report.Excepted}, query.State) {
		p.failf("state", "%.40q is not one of fail, unknown, excepted", query.State)
	}
	return query, p.err
}

func (q FindingsQuery) objectMatcher() func(manifest.ID) bool {
	filter := q.ObjectFilter
	filter.Text = ""
	return filter.matcher()
}

func (q FindingsQuery) matchesRule(group report.Group) bool {
	return (q.Check == "" || strings.EqualFold(q.Check, group.Check)) &&
		(q.Rule == "" || strings.EqualFold(q.Rule, group.Rule))
}

// matchesDetails applies the text, and the filters of the commit.
func (q FindingsQuery) matchesDetails(entry report.Entry) bool {
	hasText := func(text string) bool { return containsInAnyCase(text, q.Text) }
	if !slices.ContainsFunc([]string{entry.Object.Name, entry.Rule, entry.Field, entry.Message}, hasText) {
		return false
	}
	origin := entry.Origin
	if origin == nil {
		return q.Author == "" && q.Commit == "" && q.Since.IsZero()
	}
	return containsInAnyCase(origin.Author+" <"+origin.Email+">", q.Author) &&
		strings.HasPrefix(origin.Commit, q.Commit) && !origin.Time.Before(q.Since)
}

func (q FindingsQuery) listsState(state report.State) bool {
	return state == q.State || q.State == "" && state != report.Excepted
}

// needsEntries reports whether the query filters by more than the counts of what a report leaves out can tell.
func (q FindingsQuery) needsEntries() bool {
	return len(q.Namespaces)+len(q.Kinds) > 0 || q.Name+q.Text+q.Author+q.Commit != "" || !q.Since.IsZero()
}
