package pages

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// rankingRows is how many rows of a ranking show before the reader unfolds it.
const rankingRows = 5

type findingsData struct {
	stateData
	// Findings is nil if the form has a problem.
	*view.Findings
	SeesNothing bool
	Checks      []string
	Chips       []chip
	IsFiltered  bool
	States      []choice
	Rankings    []ranking
}

// ranking counts the findings by cluster, by rule or by author.
type ranking struct {
	Title       string
	First, Rest []rankingRow
}

type rankingRow struct {
	Name, Detail string
	// Address narrows the page to the row's findings.
	Address     string
	Count, Most int
	Incomplete  bool
}

func (s *Site) findings(r request) (page, error) {
	// Findings need no index, so the page does not wait for the choices that the other pages read from it.
	data := &findingsData{
		stateData:   stateData{Values: r.values, HasLabels: !r.access.Local, path: link.FindingsPath},
		SeesNothing: r.access.Empty(), Checks: policy.CheckNames(),
	}
	data.Choices.Groups = r.access.Groups()
	data.readFilters()
	answer := page{template: "findings", title: "Findings", section: link.FindingsPath, data: data}
	query, err := view.ParseFindingsQuery(r.values, time.Now().UTC())
	if err == nil {
		err = data.read(r, query)
	}
	answer.status, err = data.explain(err)
	return answer, err
}

func (d *findingsData) readFilters() {
	for _, name := range strings.Fields(view.FindingsParameters) {
		isFilter := name != "limit" && name != "cursor" && name != "state"
		d.IsFiltered = d.IsFiltered || isFilter && d.Values.Get(name) != ""
	}
	for _, name := range []string{"rule", "name", "commit"} {
		if value := d.Field(name); value != "" {
			d.Chips = append(d.Chips, chip{Name: name, Value: value, Without: d.With(name, "")})
		}
	}
}

func (d *findingsData) read(r request, query view.FindingsQuery) error {
	findings, err := view.ReadFindings(r.Context(), r.access, query)
	if err != nil {
		return err
	}
	d.Findings = &findings
	d.setPages(findings.Next)
	for _, state := range []struct {
		text  string
		value report.State
		count int
	}{
		{"Open", "", findings.Counts.Fail + findings.Counts.Unknown},
		{"Failing", report.Failed, findings.Counts.Fail},
		{"Unknown", report.Unknown, findings.Counts.Unknown},
		{"Excepted", report.Excepted, findings.Counts.Excepted},
	} {
		d.States = append(d.States, choice{
			Text:    state.text + " " + number(state.count),
			Address: d.With("state", string(state.value)), Current: query.State == state.value,
		})
	}
	d.Rankings = []ranking{
		newRanking("By cluster", findings.Clusters, d.clusterRow),
		newRanking("By rule", findings.Rules, d.ruleRow),
		newRanking("By author", findings.Authors, d.authorRow),
	}
	return nil
}

// newRanking takes counts whose first is the largest.
func newRanking[Count any](title string, counts []Count, rowOf func(Count) rankingRow) ranking {
	rows := make([]rankingRow, len(counts))
	for i, count := range counts {
		rows[i] = rowOf(count)
		rows[i].Most = max(rows[0].Count, 1)
	}
	shown := min(len(rows), rankingRows)
	return ranking{Title: title, First: rows[:shown], Rest: rows[shown:]}
}

func (d *findingsData) clusterRow(c view.FindingsOfCluster) rankingRow {
	return rankingRow{Name: c.Cluster, Address: d.With("cluster", c.Cluster), Count: c.Count, Incomplete: c.Incomplete}
}

func (d *findingsData) ruleRow(r view.FindingsOfRule) rankingRow {
	values := with(with(firstPage(d.Values), "check", r.Check), "rule", r.Rule)
	row := rankingRow{
		Name: cmp.Or(r.Rule, r.Check, "unreadable files"), Detail: count(r.Clusters, "cluster"), Count: r.Count,
	}
	switch {
	case r.Check == "":
		values.Set("state", string(report.Unknown))
	case r.Rule != "":
		row.Detail = r.Check + " · " + row.Detail
	}
	row.Address = link.To(link.FindingsPath, values)
	return row
}

func (d *findingsData) authorRow(a view.FindingsOfAuthor) rankingRow {
	return rankingRow{Name: shortAuthor(a.Author), Address: d.With("author", a.Author), Count: a.Count}
}

// findingsOf returns the address of all the findings that a change's commit brought in.
func findingsOf(change view.Change) string {
	return link.To(link.FindingsPath, url.Values{"commit": {change.Commit}})
}
