package main

import (
	"slices"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/e2e/bench/internal/fleethistory"
)

// timelineFilter is a query, and the benchmark's own decision of what it selects.
type timelineFilter struct {
	// name is the same for each history, and query may not be.
	name, query string
	selects     func(fleethistory.Change) bool
}

func allOf(filters ...timelineFilter) timelineFilter {
	var names, queries []string
	for _, f := range filters {
		names, queries = append(names, f.name), append(queries, f.query)
	}
	return timelineFilter{strings.Join(names, ", "), strings.Join(queries, "&"), func(c fleethistory.Change) bool {
		return !slices.ContainsFunc(filters, func(f timelineFilter) bool { return !f.selects(c) })
	}}
}

// timelineFilters has filters that select much, little and nothing. Those that select only old changes or none are
// slow if the index reads the history from its newest end.
func timelineFilters(changes []fleethistory.Change) []timelineFilter {
	type change = fleethistory.Change
	by := func(query string, selects func(change) bool) timelineFilter {
		return timelineFilter{query, query, selects}
	}
	cluster := func(i int) timelineFilter {
		return by("cluster="+clusterName(i), func(c change) bool { return c.Object.Cluster == i })
	}
	inNamespace := func(name string) timelineFilter {
		return by("namespace="+name, func(c change) bool { return c.Object.Namespace == name })
	}
	kind := func(kind string) timelineFilter {
		return by("kind="+kind, func(c change) bool { return c.Object.Kind == kind })
	}
	named := func(name string) timelineFilter {
		return by("name="+name, func(c change) bool { return c.Object.Name == name })
	}
	author := func(text string) timelineFilter {
		return by("author="+text, func(c change) bool { return strings.Contains(c.Author, text) })
	}
	people := by("people=true", func(c change) bool { return c.ByPerson })
	images := by("q=image", func(c change) bool { return c.Tag != "" })

	oldTag := changes[slices.IndexFunc(changes, func(c change) bool { return c.Tag != "" })].Tag
	early := changes[0].Time.Add(fleethistory.MinCommits*fleethistory.Interval - time.Second)
	late := changes[len(changes)-1].Time.Add(time.Second - time.Hour)
	untilEarly := timelineFilter{"until a time near the start", "until=" + early.UTC().Format(time.RFC3339),
		func(c change) bool { return c.Time.Before(early) }}
	lastHour := timelineFilter{"the last hour", "since=" + late.UTC().Format(time.RFC3339),
		func(c change) bool { return c.Time.After(late) }}

	return []timelineFilter{
		{"no filter", "", func(change) bool { return true }},
		// Common values.
		cluster(7), inNamespace("shop"), kind("Deployment"), named("api"), author("alice"), people, lastHour,
		// Rare ones.
		cluster(fleethistory.QuietCluster), author(fleethistory.RareAuthor), untilEarly, named("nothing"),
		// Text.
		images,
		by("q="+oldTag, func(c change) bool { return c.Tag == oldTag || c.OldTag == oldTag }),
		by("q=nowhere", func(change) bool { return false }),
		by("q=qz", func(change) bool { return false }),
		// Combinations. The parts of the last three are common, and never meet.
		allOf(cluster(7), inNamespace("shop"), kind("Deployment"), named("api")),
		allOf(inNamespace("payments"), people, images),
		allOf(kind("Deployment"), author("bob"), untilEarly),
		allOf(kind("Job"), people),
		allOf(kind("Deployment"), named("settings")),
		allOf(kind("ConfigMap"), images),
	}
}
