package pages

import (
	"html/template"
	"net/url"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
)

const (
	// peersPath has an object's peers. It takes the parameters of the object's page.
	peersPath = partPrefix + "peers"
	// peersParameter makes the object's page wait for all its peers, for a browser with no script.
	peersParameter = "peers"
)

type objectData struct {
	view.ObjectHistory
	// Choices are the listed versions, and the two that are compared even if they are on another page.
	Choices []version
	Runs    []*lineRun
	// Kept are the parameters that the form of two versions sends again.
	Kept url.Values
	// These are addresses. Older and Newest are empty if there is no such page of versions.
	Older, Newest, Timeline string
	// PeersPart is the address of the deferred peers, and WithPeers that of this page with them.
	PeersPart, WithPeers string
}

type version struct {
	view.Change
	Address              string
	Listed, IsFrom, IsTo bool
}

type versionOption struct {
	view.Change
	Selected bool
}

// AsOption is for the template, which has a list of all versions for each side.
func (v version) AsOption(selected bool) versionOption { return versionOption{v.Change, selected} }

// lineRun is lines next to each other that one change set.
type lineRun struct {
	// Origin is nil if the change is not known.
	Origin        *view.Origin
	IsShownChange bool
	Lines         []numberedLine
}

type numberedLine struct {
	Number int
	HTML   template.HTML
}

func (s *Site) object(r request) (page, error) {
	query, err := view.ParseObjectQuery(r.values, time.Now().UTC())
	if err != nil {
		return page{}, err
	}
	query.DeferPeers = !r.values.Has(peersParameter)
	history, err := view.ReadObjectHistory(r.Context(), r.access, query)
	if err != nil {
		return page{}, err
	}
	title := history.Latest.Kind + " " + history.Latest.Name
	return page{template: "object", title: title, section: link.TimelinePath, data: newObjectData(history, query)}, nil
}

func (s *Site) peers(r request) (page, error) {
	query, err := view.ParseObjectQuery(r.values, time.Now().UTC())
	if err != nil {
		return page{}, err
	}
	peers, err := view.ReadPeers(r.Context(), r.access, query)
	return page{template: "peers", data: peers, part: true}, err
}

func newObjectData(history view.ObjectHistory, query view.ObjectQuery) objectData {
	latest := history.Latest
	data := objectData{
		ObjectHistory: history,
		Runs:          lineRuns(history.Lines, history.To.Commit),
		Kept:          with(latest.Ref.Values(), "cursor", query.Cursor),
	}
	data.Choices = versionChoices(history, query, data.Kept)

	compared := with(with(data.Kept, "from", query.From), "to", query.To)
	if history.Next != "" {
		data.Older = link.To(link.ObjectPath, with(compared, "cursor", history.Next))
	}
	if query.Cursor != "" {
		data.Newest = link.To(link.ObjectPath, firstPage(compared))
	}
	data.Timeline = timelineOf(latest, latest.Cluster)
	// A newer version may be pushed before the script asks.
	data.PeersPart = link.To(peersPath, with(latest.Ref.Values(), "to", history.To.Commit))
	data.WithPeers = link.To(link.ObjectPath, with(compared, peersParameter, "all"))
	return data
}

// timelineOf returns the address of the changes to a change's object on a cluster, or on all if that is empty.
func timelineOf(change view.Change, cluster string) string {
	return link.To(link.TimelinePath, url.Values{
		"cluster": {cluster}, "kind": {change.Kind}, "namespace": {change.Namespace}, "name": {change.Name},
	})
}

func versionChoices(history view.ObjectHistory, query view.ObjectQuery, kept url.Values) []version {
	var choices []version
	add := func(change view.Change, listed bool) {
		choices = append(choices, version{
			Change:  change,
			Address: link.To(link.ObjectPath, with(kept, "to", change.Commit)),
			Listed:  listed,
			IsTo:    change.Commit == history.To.Commit,
			IsFrom:  query.From != "" && history.From != nil && change.Commit == history.From.Commit,
		})
	}
	for _, change := range history.Versions {
		add(change, true)
	}
	for _, change := range []*view.Change{&history.To, history.From} {
		if change != nil && !slices.ContainsFunc(choices, func(v version) bool { return v.Commit == change.Commit }) {
			add(*change, false)
		}
	}
	return choices
}

func lineRuns(lines []view.Line, shownCommit string) []*lineRun {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	yaml := newDocument(texts)
	commitOf := func(origin *view.Origin) string {
		if origin == nil {
			return ""
		}
		return origin.Commit
	}

	var runs []*lineRun
	for i, line := range lines {
		if i == 0 || commitOf(line.SetBy) != commitOf(lines[i-1].SetBy) {
			runs = append(runs, &lineRun{Origin: line.SetBy, IsShownChange: commitOf(line.SetBy) == shownCommit})
		}
		run := runs[len(runs)-1]
		html := highlight(line.Text, i < maxHighlightedLines && yaml.isYAML(i+1), span{})
		run.Lines = append(run.Lines, numberedLine{Number: i + 1, HTML: html})
	}
	if len(runs) == 1 {
		// Marking every line tells nothing.
		runs[0].IsShownChange = false
	}
	return runs
}
