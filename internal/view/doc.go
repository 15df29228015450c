// Package view turns history, comparisons and the hub's objects into plain values that are ready to show.
//
// A view knows nothing about terminals, flags or HTTP, so a command and a web page can render the same one. Its JSON
// tags are the format of the commands' --output json. Its text comes from clusters and commits and is not escaped:
// whoever renders it must do that.
//
// Each view has a file with its types and the pure functions that build them. If a view needs I/O, that is in a
// second file, whose name ends in _read.go:
//
//	log.go      the commits that changed some objects    [LogEntry], [LogSearch]
//	show.go     one object as a commit has it            [Show]
//	diff.go     a folder against a cluster or a folder   [Diff]
//	restore.go  what a restore did or would do           [Restore]
//	status.go   the health of each cluster               [Fleet], [ReadFleet]
//	check.go    what policy checks find in a folder      [Check], [Checker]
//
// The page, its API and the MCP server share the views below. Each is read from the index by a function that takes the
// reader's [Access], and its query comes from a URL's parameters (parse.go):
//
//	timeline.go        a page of changes, and new ones   [ReadTimeline], [WaitForArrivals]
//	histogram.go       how many changes there were       [ReadHistogram]
//	suggestions.go     the values of a filter            [ReadSuggestions]
//	change.go          one change, with its diff         [ReadChange]
//	object_history.go  an object's versions and peers    [ReadObjectHistory]
//	compare.go         two clusters, or two times        [ReadComparison]
//	outliers.go        the clusters that differ          [ReadOutliers]
//	images.go          which image runs where            [ReadImages]
//	releases.go        which chart version is where      [ReadImages]
//	findings.go        the rules that objects break      [ReadFindings]
//
// No answer depends on a change that the Access hides, and what is hidden is not found, in the same words. A commit's
// message and its link are given only to a reader who sees all that it touched. All content passes through a
// history.Viewer, which masks sensitive values, and has no key here.
package view
