package pages

import (
	"net/url"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
)

type compareData struct {
	stateData
	// Comparison is nil until two sides are chosen. Examples are then offered instead.
	*view.Comparison
	Examples []choice
	// HereName and ThereName are short names of the two sides.
	HereName, ThereName string
	States              []stateTab
	Swapped             string
}

// stateTab lists the objects of one state.
type stateTab struct {
	choice
	Count int
}

func (s *Site) compare(r request) (page, error) {
	answer := page{template: "compare", title: "Compare", section: link.ComparePath}
	shared, err := newStateData(r, link.ComparePath)
	if err != nil {
		return page{}, err
	}
	data := &compareData{stateData: shared}
	answer.data = data
	if r.values.Get("against")+r.values.Get("at")+r.values.Get("againstAt") == "" {
		data.Examples = compareExamples(data.Choices.Clusters, r.values.Get("cluster"))
		return answer, nil
	}

	query, err := view.ParseCompareQuery(r.values, time.Now().UTC())
	if err == nil {
		fixed := link.To(link.ComparePath, withFixedMoments(r.values, query))
		if fixed != link.To(link.ComparePath, r.values) {
			return page{redirect: fixed}, nil
		}
		if err = data.read(r, query); err == nil {
			answer.title = "Compare " + data.Here.Cluster
		}
	}
	answer.status, err = data.explain(err)
	return answer, err
}

// withFixedMoments puts times in the place of ages, so that an address shows the same when it is opened later.
func withFixedMoments(values url.Values, query view.CompareQuery) url.Values {
	for name, side := range map[string]view.Side{"at": query.Here, "againstAt": query.There} {
		if !side.Time.IsZero() {
			values = with(values, name, rfc3339(side.Time))
		}
	}
	return values
}

func (d *compareData) read(r request, query view.CompareQuery) error {
	comparison, err := view.ReadComparison(r.Context(), r.access, query)
	if err != nil {
		return err
	}
	d.Comparison = &comparison
	d.setPages(comparison.Next)
	d.HereName, d.ThereName = sideNames(comparison.Here, comparison.There)

	swapped := with(with(r.values, "cursor", ""), "state", "")
	swapped["cluster"], swapped["against"] = []string{comparison.There.Cluster}, []string{comparison.Here.Cluster}
	swapped["at"], swapped["againstAt"] = r.values["againstAt"], r.values["at"]
	d.Swapped = link.To(link.ComparePath, swapped)

	counts := comparison.Counts
	addTab := func(state view.CompareState, text string, count int) {
		if count > 0 || state == query.State || state == "" {
			tab := choice{Text: text, Address: d.With("state", string(state)), Current: state == query.State}
			d.States = append(d.States, stateTab{tab, count})
		}
	}
	addTab("", "All", counts.Different+counts.OnlyHere+counts.OnlyThere+counts.NotCompared)
	addTab(view.Different, d.StateText(view.Different), counts.Different)
	addTab(view.OnlyHere, d.StateText(view.OnlyHere), counts.OnlyHere)
	addTab(view.OnlyThere, d.StateText(view.OnlyThere), counts.OnlyThere)
	addTab(view.NotCompared, d.StateText(view.NotCompared), counts.NotCompared)
	return nil
}

// StateText words a state with the names of the sides.
func (d *compareData) StateText(state view.CompareState) string {
	switch state {
	case view.Different:
		return "Different"
	case view.OnlyHere:
		return "Only " + d.HereName
	case view.OnlyThere:
		return "Only " + d.ThereName
	}
	return "Not compared"
}

// sideNames returns words that can follow "only".
func sideNames(here, there view.ComparedSide) (hereName, thereName string) {
	if here.Cluster != there.Cluster {
		return "on " + here.Cluster, "on " + there.Cluster
	}
	isNow := func(side view.ComparedSide) bool { return side.Time.IsZero() && side.Commit == "" }
	switch {
	case isNow(there):
		return "then", "now"
	case isNow(here):
		return "now", "then"
	case here.Commit != "" || there.Commit != "":
		return "at the first", "at the second"
	case here.Time.After(there.Time):
		return "after", "before"
	}
	return "before", "after"
}

// compareExamples start from the chosen cluster, or else the first.
func compareExamples(clusters []string, chosen string) (examples []choice) {
	if len(clusters) == 0 {
		return nil
	}
	at := max(slices.Index(clusters, chosen), 0)
	cluster, other := clusters[at], clusters[(at+1)%len(clusters)]
	add := func(text, name, value string) {
		address := link.To(link.ComparePath, url.Values{"cluster": {cluster}, name: {value}})
		examples = append(examples, choice{Text: text, Address: address})
	}
	if other != cluster {
		add(cluster+" against "+other, "against", other)
	}
	add(cluster+" in the last hour", "at", "1h")
	add(cluster+" in the last day", "at", "1d")
	return examples
}
