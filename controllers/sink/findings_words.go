package sink

import (
	"fmt"
	"strings"

	"github.com/backflow-hub/backflow/internal/phrase"
)

// maxAuthorBytes keeps the three lines of a finding within one of Slack's sections.
const maxAuthorBytes = 150

// paragraphs returns the title, each finding, and what is left out.
func (d FindingDigest) paragraphs() []paragraph {
	all := []paragraph{{lines: []string{d.title()}, links: usable(hyperlink{"Show the findings", d.URL})}}
	for _, finding := range d.Findings {
		all = append(all, paragraph{lines: append([]string{finding.heading()}, finding.details()...)})
	}
	if omitted := d.omitted(); omitted.Total() > 0 {
		line := fmt.Sprintf("and %d more, left out for length: %s", omitted.Total(), omitted.describe())
		all = append(all, paragraph{lines: []string{line}})
	}
	return all
}

func (d FindingDigest) title() string {
	return fmt.Sprintf("PolicyCheck %s/%s: %s", d.Namespace, d.Name, d.Counts.describe())
}

// describe returns words such as "2 findings appeared, 1 cleared".
func (c FindingCounts) describe() string {
	findings := func(number int) string {
		if number == 1 {
			return "1 finding"
		}
		return fmt.Sprint(number, " findings")
	}
	switch {
	case c.Cleared == 0:
		return findings(c.Appeared) + " appeared"
	case c.Appeared == 0:
		return findings(c.Cleared) + " cleared"
	}
	return fmt.Sprintf("%s appeared, %d cleared", findings(c.Appeared), c.Cleared)
}

// heading returns words such as "New: Deployment shop/api on east: images/forbidLatest".
func (f Finding) heading() string {
	switch {
	case f.State != Cleared:
		return "New: " + f.what()
	case f.Cause == Excepted:
		return "Accepted by an exception: " + f.what()
	case f.Cause == Unselected:
		return "No longer checked: " + f.what()
	}
	return "Cleared: " + f.what()
}

func (f Finding) what() string {
	name := strings.TrimPrefix(f.Namespace+"/"+f.Name, "/")
	return fmt.Sprintf("%s %s on %s: %s/%s", f.Kind, name, f.Cluster, f.Check, f.Rule)
}

// details returns a line for the field and the message, and one for the commit, as far as they are known.
func (f Finding) details() (lines []string) {
	switch {
	case f.Field != "" && f.Message != "":
		lines = append(lines, f.Field+": "+f.Message)
	case f.Field+f.Message != "":
		lines = append(lines, f.Field+f.Message)
	}
	if f.Commit == "" {
		return lines
	}
	origin := "Since commit " + f.Commit[:min(len(f.Commit), shortCommitDigits)]
	if f.Author != "" {
		origin += " by " + phrase.Shorten(f.Author, maxAuthorBytes)
	}
	return append(lines, origin)
}
