package pages

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// filterForm has the timeline's parameters as they were given, because it also shows those that are wrong.
type filterForm struct {
	Text, Since, Until string
	PeopleOnly         bool
	Facets             []facet
	Chips              []chip
	IsFiltered         bool
	// Unknown are the parameters that have no effect. The API refuses them, but a chat may add its own to a link.
	Unknown []string
}

// facet is a field with suggestions.
type facet struct {
	Name, Label, Placeholder, Value string
	// IsList is true if it takes several values, with commas between them.
	IsList bool
}

// chip shows a filter that is set, and removes it.
type chip struct {
	Name, Value string
	// HasField is false for a filter that only a link can set.
	HasField bool
	// Without is the address of the timeline without the filter.
	Without string
}

func newFilterForm(values url.Values, hasHub bool) filterForm {
	form := filterForm{
		Text: values.Get("q"), Since: values.Get("since"), Until: values.Get("until"),
		Facets: []facet{
			{Name: "cluster", Label: "Cluster", Placeholder: "All", IsList: true},
			{Name: "label", Label: "Cluster’s label", Placeholder: "Any", IsList: true},
			{Name: "namespace", Label: "Namespace", Placeholder: "All", IsList: true},
			{Name: "kind", Label: "Kind", Placeholder: "All", IsList: true},
			{Name: "author", Label: "Author", Placeholder: "Anyone"},
		},
	}
	if !hasHub && values.Get("label") == "" {
		// Only a hub knows the labels of clusters.
		form.Facets = slices.DeleteFunc(form.Facets, func(f facet) bool { return f.Name == "label" })
	}
	addChip := func(name string, hasField bool) string {
		given := slices.DeleteFunc(slices.Clone(values[name]), func(value string) bool { return value == "" })
		value := strings.Join(given, ", ")
		if value != "" {
			without := link.To(link.TimelinePath, with(firstPage(values), name, ""))
			form.Chips = append(form.Chips, chip{Name: name, Value: value, HasField: hasField, Without: without})
		}
		return value
	}
	for i := range form.Facets {
		form.Facets[i].Value = addChip(form.Facets[i].Name, true)
	}
	addChip("name", false)
	addChip("commit", false)
	form.IsFiltered = len(form.Chips) > 0 || form.Text+form.Since+form.Until+values.Get("people") != ""
	known := strings.Fields(view.FilterParameters + "limit cursor")
	form.Unknown = slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool {
		return slices.Contains(known, name)
	})
	return form
}

func firstPage(values url.Values) url.Values { return with(values, "cursor", "") }

// withFixedTimes replaces an age, or a time with no zone, by a time in UTC. The address then shows the same changes to
// whoever opens it, and whenever.
func withFixedTimes(values url.Values, filter view.Filter) (fixed url.Values, changed bool) {
	fixed = values
	for name, moment := range map[string]time.Time{"since": filter.Since, "until": filter.Until} {
		// Some times, such as one before the year 0, cannot be written in a way that reads back.
		text := moment.UTC().Format(time.RFC3339Nano)
		_, unreadable := time.Parse(time.RFC3339, text)
		if _, err := time.Parse(time.RFC3339, values.Get(name)); err != nil && !moment.IsZero() && unreadable == nil {
			fixed, changed = with(fixed, name, text), true
		}
	}
	return fixed, changed
}

// periods returns the links to the last hour, the last day and so on.
func periods(values url.Values, filter view.Filter, now time.Time) []choice {
	const day = 24 * time.Hour
	open := with(firstPage(values), "until", "")
	var choices []choice
	for _, period := range []struct {
		age    string
		length time.Duration
	}{{"15m", 15 * time.Minute}, {"1h", time.Hour}, {"6h", 6 * time.Hour}, {"24h", day}, {"7d", 7 * day}} {
		// The address has a fixed time, so a period stays marked only while that is about as old.
		isAboutAsOld := (now.Sub(filter.Since) - period.length).Abs() <= period.length/10
		choices = append(choices, choice{
			Text:    period.age,
			Address: link.To(link.TimelinePath, with(open, "since", period.age)),
			Current: filter.Until.IsZero() && isAboutAsOld,
		})
	}
	return append(choices, choice{
		Text:    "All",
		Address: link.To(link.TimelinePath, with(open, "since", "")),
		Current: values.Get("since")+values.Get("until") == "",
	})
}

// narrowTo returns the address of the timeline with one filter.
func narrowTo(name, value string) string {
	return link.To(link.TimelinePath, url.Values{name: {value}})
}
