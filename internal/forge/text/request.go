package text

import (
	"fmt"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/internal/describe"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/phrase"
)

const (
	titleColumns = 100
	// maxName and maxValue are in bytes.
	maxName  = 160
	maxValue = 240
	// A list of names takes at most this part of a body.
	listsPerBody = 8

	// stateEmpty is no longer than stateLive, so that a body still fits.
	stateLive  = "- **State:** the fix is live"
	stateEmpty = "- **State:** no change left"
)

// Request is what a pull request's text says. Nothing in it is escaped yet.
type Request struct {
	// Author is empty if nothing shows who made the changes.
	Author string
	// First and Last are the times of the first and the last change.
	First, Last time.Time
	// Tools are field managers.
	Tools []string
	// Reverted are those of the Clusters that lack some of the changes now.
	Clusters, Reverted []string
	Changes            []Change
	// Stuck is true if the request conflicts with its base, and a person has to resolve that.
	Stuck bool
}

// Title says what changed, in at most limit bytes. Its fixed start keeps a name from marking the request as a draft.
func (r Request) Title(limit int) string {
	var changes []describe.Change
	seen := map[string]bool{}
	for _, change := range r.Changes {
		if key := change.ID.Group + " " + change.ID.String(); !seen[key] {
			seen[key] = true
			changes = append(changes, change.Change)
		}
	}
	source := fmt.Sprintf("%d clusters", len(r.Clusters))
	switch len(r.Clusters) {
	case 0:
		source = "Backflow"
	case 1:
		source = phrase.Shorten(escape.Line(r.Clusters[0]), 63)
	}
	return phrase.Shorten(defusePlain("From "+source+": "+describe.Changes(changes, titleColumns)), limit)
}

// Body says who changed what, in at most limit bytes. It says so if some changes do not fit.
func (r Request) Body(limit int) string {
	list := func(names []string) string { return codeList(names, limit/listsPerBody) }
	var body strings.Builder
	if len(r.Reverted) > 0 {
		fmt.Fprintf(&body, "**This fix is no longer live** on %s. Some or all of it was reverted or changed there. "+
			"This request still has it.\n\n", list(r.Reverted))
	}
	if r.Stuck {
		body.WriteString("**This request cannot be brought up to date with its base.** A comment says why.\n\n")
	}
	body.WriteString("These changes were made in a cluster. Merge this request to keep them in Git.\n\n")

	who, tools := "not known", "not known"
	if r.Author != "" {
		who = list([]string{r.Author})
	}
	if len(r.Tools) > 0 {
		tools = list(r.Tools)
	}
	fmt.Fprintf(&body, "- **Who:** %s\n- **When:** %s\n", who, r.when())
	if len(r.Clusters) > 0 {
		fmt.Fprintf(&body, "- **Cluster:** %s\n", list(r.Clusters))
	}
	fmt.Fprintf(&body, "- **Tool:** %s\n", tools)
	if len(r.Reverted) == 0 && len(r.Clusters) > 0 {
		body.WriteString(stateLive + "\n")
	}

	return withChanges(body.String(), r.Changes, len(r.Clusters), limit)
}

// Emptied returns a Body for a request that has nothing left to merge. It still lists the changes that there were.
func Emptied(body string) string { return strings.Replace(body, "\n"+stateLive, "\n"+stateEmpty, 1) }

// withChanges adds to a text the changes that fit in limit bytes.
func withChanges(start string, changes []Change, allClusters, limit int) string {
	const rest = "\nThere are more changes than fit here.\n"
	list := func(names []string) string { return codeList(names, limit/listsPerBody) }
	var text strings.Builder
	text.WriteString(start)
	for _, change := range changes {
		for _, line := range change.lines(allClusters, list) {
			if text.Len()+len(line)+len(rest) > limit {
				return text.String() + rest
			}
			text.WriteString(line)
		}
	}
	return text.String()
}

func (r Request) when() string {
	const layout = "2006-01-02 15:04:05 UTC"
	first, last := r.First.UTC().Format(layout), r.Last.UTC().Format(layout)
	if first == last {
		return first
	}
	return first + " to " + last
}

// codeList lists the names that fit in limit bytes, and counts the others.
func codeList(names []string, limit int) string {
	var spans []string
	left := limit
	for i, name := range names {
		span := Code(name, maxName)
		if len(span) > limit {
			// Escaping makes a name up to four times as long.
			span = Code(name, limit/4)
		}
		if left -= len(span) + len(", "); left < 0 && i > 0 {
			return fmt.Sprintf("%s and %d more", strings.Join(spans, ", "), len(names)-i)
		}
		spans = append(spans, span)
	}
	return strings.Join(spans, ", ")
}
