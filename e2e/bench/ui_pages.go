package main

import (
	"fmt"
	"slices"
	"time"
)

const (
	// pageLength is the timeline's default limit.
	pageLength = 50
	pageRuns   = 9
)

// slowest keeps the largest of some figures.
type slowest struct {
	took time.Duration
	name string
}

func (s *slowest) note(name string, took time.Duration) {
	if took > s.took {
		s.took, s.name = took, name
	}
}

// reportPages times the first page of each filter, as HTML and as JSON.
func (b *bench) reportPages(name string, site *site, past *pastFleet) {
	var once, page, asJSON slowest
	for _, filter := range timelineFilters(past.changes) {
		first := site.timeGet("/?" + filter.query)
		checkFirstPage(site, past, filter)
		took := median(pageRuns, func(int) time.Duration { return site.timeGet("/?" + filter.query) })
		jsonTook := median(pageRuns, func(int) time.Duration { return site.timeGet("/api/v1/changes?" + filter.query) })
		fmt.Printf("    %s: %s, at first %s, as JSON %s\n",
			filter.name, milliseconds(took), milliseconds(first), milliseconds(jsonTook))
		once.note(filter.name, first)
		page.note(filter.name, took)
		asJSON.note(filter.name, jsonTook)
	}
	goal := milliseconds(pageGoal)
	b.report(fmt.Sprintf("%s: slowest first page (%s)", name, page.name), milliseconds(page.took), goal)
	b.report(fmt.Sprintf("%s: when first asked for (%s)", name, once.name), milliseconds(once.took), goal)
	b.report(fmt.Sprintf("%s: as JSON (%s)", name, asJSON.name), milliseconds(asJSON.took), goal)
}

// checkFirstPage ends the run if the page is not what the history's generator wrote. No two commits have one time.
func checkFirstPage(site *site, past *pastFleet, filter timelineFilter) {
	var got, want []string
	for _, item := range mustGet(site.changes(filter.query)).Items {
		got = append(got, fmt.Sprint(item.Time.UTC(), item.Author))
	}
	for _, change := range slices.Backward(past.changes) {
		if len(want) < pageLength && filter.selects(change) {
			want = append(want, fmt.Sprint(change.Time.UTC(), change.Author))
		}
	}
	if !slices.Equal(got, want) {
		must(fmt.Errorf("the page of %s has\n%q, and should have\n%q", filter.name, got, want))
	}
}

// reportGrowth reports the filter whose page gains the most time from a longer history. It asks the two servers in
// turns, so that other work on the machine slows both alike.
func (b *bench) reportGrowth(site *site, past *pastFleet, shortSite *site, short *pastFleet) {
	var worst row
	shortFilters := timelineFilters(short.changes)
	for i, filter := range timelineFilters(past.changes) {
		checkFirstPage(shortSite, short, shortFilters[i])
		var times, shortTimes []time.Duration
		for range 2*pageRuns + 1 {
			times = append(times, site.timeGet("/?"+filter.query))
			shortTimes = append(shortTimes, shortSite.timeGet("/?"+shortFilters[i].query))
		}
		r := row{
			work:     fmt.Sprintf("ui: the page that grows most (%s)", filter.name),
			measured: figure{percentile(times, 50).Seconds() * 1000, "%.1f ms"},
			baseline: figure{percentile(shortTimes, 50).Seconds() * 1000, "%.1f ms"},
			against:  fmt.Sprintf("with %s commits", thousands(short.commits)),
		}
		r.limit = r.baseline.times(2)
		fmt.Printf("    %s: %s, and %s %s\n", filter.name, r.measured, r.baseline, r.against)
		if i == 0 || r.measured.value/r.baseline.value > worst.measured.value/worst.baseline.value {
			worst = r
		}
	}
	b.add(worst)
}

// reportOtherPages has no goals. It also makes the peak of memory that of a server on which every page was opened.
func (b *bench) reportOtherPages(name string, site *site) {
	for _, page := range []struct{ name, address string }{
		{"the histogram of all changes", "/api/v1/histogram"},
		{"an object", "/object?cluster=cluster-7&kind=Deployment&namespace=shop&name=api"},
		{"two clusters", "/compare?cluster=cluster-7&against=cluster-25"},
		{"all clusters compared", "/compare/group"},
		{"the images", "/images"},
	} {
		first := site.timeGet(page.address)
		b.add(row{
			work:     name + ": " + page.name,
			measured: milliseconds(median(3, func(int) time.Duration { return site.timeGet(page.address) })),
			baseline: milliseconds(first),
			against:  "when first asked for",
		})
	}
}
