package view

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// ReadFindings returns the findings of the sources' reports. With no choice, it reads those of all clusters.
func ReadFindings(ctx context.Context, access Access, query FindingsQuery) (Findings, error) {
	clusters, err := access.choose(access.checkedClusters(), query.ClusterChoice)
	if err != nil {
		return Findings{}, err
	}
	r := &findingsReader{
		query: query, matchesObject: query.objectMatcher(), counter: newFindingCounter(),
		problems: map[string][]string{},
	}
	for _, cluster := range clusters {
		if err := ctx.Err(); err != nil {
			return Findings{}, err
		}
		r.readCluster(access, cluster)
	}
	slices.SortFunc(r.rows, func(a, b *findingRow) int { return slices.Compare(a.order, b.order) })
	page, next, err := pageAfter(r.rows, func(row *findingRow) []string { return row.order },
		query.Cursor, cmp.Or(query.Limit, DefaultLimit))
	if err != nil {
		return Findings{}, err
	}
	findings := Findings{
		Checked: len(r.counter.clusters) > 0, Counts: r.counter.counts,
		Clusters: r.counter.byCluster(), Rules: r.counter.byRule(), Authors: r.counter.byAuthor(),
		Total: len(r.rows), Items: make([]PolicyFinding, len(page)), Next: next,
		Warnings: r.warnings(access), Notes: r.notes(),
	}
	for i, row := range page {
		if row.statesNoNamespace, err = access.lacksNamespace(ctx, row.seenEntry); err != nil {
			return Findings{}, err
		}
		findings.Items[i] = row.view()
	}
	return findings, nil
}

// lacksNamespace reports whether the index has an entry's object only without a namespace.
func (a Access) lacksNamespace(ctx context.Context, entry seenEntry) (bool, error) {
	id := entry.Object
	if a.Index == nil || entry.source.Target == "" || id.Namespace == "" {
		return false, nil
	}
	a.Sources = []Source{*entry.source}
	filter := a.namesakesFilter(link.Ref{Kind: id.Kind, Namespace: id.Namespace, Name: id.Name})
	stated, err := a.Index.List(ctx, index.Query{Filter: filter, Limit: 1})
	if err != nil || len(stated.Changes) > 0 {
		return false, err
	}
	filter.Namespaces = nil
	namesakes, err := a.Index.List(ctx, index.Query{Filter: filter, Limit: 1})
	return len(namesakes.Changes) > 0 && namesakes.Changes[0].ID.Namespace == "", err
}

// checkedClusters returns the clusters of the sources. A source that has none of its own has those of its reports.
func (a Access) checkedClusters() []clusterFolders {
	clusters := slices.DeleteFunc(clustersOf(a.Sources, nil, nil), func(c clusterFolders) bool {
		return c.name == NoCluster
	})
	for i, source := range a.Sources {
		for _, r := range source.Reports {
			if source.Cluster == "" {
				folders := []clusterFolder{{source: i, dir: r.Dir}}
				clusters = append(clusters, clusterFolders{name: cmp.Or(r.Cluster, NoCluster), folders: folders})
			}
		}
	}
	return clusters
}

// findingsReader gathers the findings of one request.
type findingsReader struct {
	query         FindingsQuery
	matchesObject func(manifest.ID) bool
	counter       *findingCounter
	rows          []*findingRow
	// problems has the clusters that could not be checked, by cause.
	problems map[string][]string
	// unchecked are the clusters with no report, and cut those whose reports leave findings out.
	unchecked, cut []string
}

type findingRow struct {
	seenEntry
	order []string
}

func (r *findingsReader) readCluster(access Access, cluster clusterFolders) {
	for _, folder := range cluster.folders {
		source := &access.Sources[folder.source]
		for i := range source.Reports {
			if found := &source.Reports[i]; source.Cluster != "" || found.Dir == folder.dir {
				r.readReport(cluster.name, source, found)
			}
		}
	}
	if r.counter.clusters[cluster.name] == nil {
		r.unchecked = append(r.unchecked, cluster.name)
	}
}

func (r *findingsReader) readReport(cluster string, source *Source, found *report.Report) {
	counted := r.counter.addCluster(cluster)
	if found.Problem != "" {
		cause := problemOfReport(source, found)
		r.problems[cause] = append(r.problems[cause], cluster)
		counted.Incomplete = true
		r.counter.addState(report.Unknown, 1)
	}
	for entry := range source.entriesOf(found) {
		if r.query.matchesRule(entry.Group()) && r.matchesObject(entry.Object) && r.query.matchesDetails(entry.Entry) &&
			r.count(cluster, report.Count{Group: entry.Group(), Count: 1}) {
			r.rows = append(r.rows, &findingRow{seenEntry: entry, order: entry.order()})
			if entry.Origin != nil {
				r.counter.authors[entry.Origin.Author]++
			}
		}
	}
	for _, omitted := range found.Omitted {
		// A large report counts some rules together, without their names.
		mayMatch := r.query.matchesRule(omitted.Group) || omitted.Rule == ""
		if mayMatch && r.query.listsState(omitted.State) {
			r.cut = append(r.cut, cluster)
		}
		if source.All && !r.query.needsEntries() && r.query.matchesRule(omitted.Group) {
			r.count(cluster, omitted)
		}
	}
}

// count reports whether the findings are in a state that the query lists.
func (r *findingsReader) count(cluster string, count report.Count) bool {
	r.counter.addState(count.State, count.Count)
	isListed := r.query.listsState(count.State)
	if isListed {
		r.counter.addSelected(cluster, count)
	}
	return isListed
}

func problemOfReport(source *Source, found *report.Report) string {
	switch {
	case !source.All:
		return "a check could not run"
	case found.PolicyCheck != "":
		return "the PolicyCheck " + found.PolicyCheck + " could not run: " + found.Problem
	}
	return "the checks could not run: " + found.Problem
}

func (r *findingsReader) warnings(access Access) (warnings []string) {
	for cause, clusters := range r.problems {
		names := slices.Compact(slices.SortedFunc(slices.Values(clusters), compareNames))
		warnings = append(warnings, "On "+phrase.Abridge(names, namesInNote)+", "+cause)
	}
	slices.Sort(warnings)
	warnings = slices.Concat(access.ReportsNotices, access.Notices, warnings)
	if more := len(warnings) - maxWarnings; more > 0 {
		warnings = append(warnings[:maxWarnings], fmt.Sprintf("There are %d more warning(s).", more))
	}
	return warnings
}

func (r *findingsReader) notes() []string {
	notes := listNote("The Reports of these clusters are full, so some findings cannot be listed: %s. "+
		"backflow check lists them all.", r.cut)
	if len(r.counter.clusters) == 0 {
		return notes
	}
	return append(notes, listNote("No PolicyCheck has a result for these clusters: %s.", r.unchecked)...)
}

// order puts the failures first, and the newest of those first. A finding with no origin may be of any age.
func (e seenEntry) order() []string {
	const longestName = 253
	rank := slices.Index([]report.State{report.Failed, report.Unknown, report.Excepted}, e.State())
	age := int64(math.MaxInt64)
	if e.Origin != nil {
		age -= timeAt(e.Origin.Time.Unix()).Unix()
	}
	// A cursor holds the order, so a name from a file must not make it too long.
	name := phrase.Shorten(strings.ReplaceAll(e.Object.Namespace+"/"+e.Object.Name, "\x00", ""), longestName)
	return []string{strconv.Itoa(rank), strconv.FormatInt(age, 10), e.cluster(), name, e.Check, e.Rule, e.id()}
}
