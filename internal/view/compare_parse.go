package view

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"
)

// The defaults and the limits of the views of what clusters hold.
const (
	// DefaultObjects and MaxObjects count the objects on a page of a comparison.
	DefaultObjects = 25
	MaxObjects     = 200
	// DefaultImageRows and MaxImageRows count the rows on a page of images.
	DefaultImageRows = 50
	MaxImageRows     = 500
)

// ParseCompareQuery reads cluster and at for one side, against and againstAt for the other, state, limit, cursor, and
// the objects: namespace, kind, name and q. Without against, both sides are the same cluster.
func ParseCompareQuery(values url.Values, now time.Time) (CompareQuery, error) {
	p := &params{values: values, now: now}
	cluster := p.required("cluster")
	query := CompareQuery{
		Here:         p.side(cluster, "at"),
		There:        p.side(cmp.Or(p.text("against"), cluster), "againstAt"),
		ObjectFilter: p.objectFilter(),
		State:        CompareState(strings.ToLower(p.text("state"))),
		Limit:        p.number("limit", MaxObjects),
		Cursor:       p.text("cursor"),
	}
	if query.State != "" && !slices.Contains(compareStates(), query.State) {
		p.failf("state", "%.40q is not one of different, only-here, only-there, not-compared", query.State)
	}
	here, there := query.Here, query.There
	if strings.EqualFold(here.Cluster, there.Cluster) && here.Time.Equal(there.Time) && here.Commit == there.Commit {
		p.failf("against", "both sides are the same; name another cluster, or give one side a time such as 2h")
	}
	return query, p.err
}

// ParseOutliersQuery reads the group (cluster, label and clusterGroup), the objects (namespace, kind, name and q), odd,
// limit and cursor.
func ParseOutliersQuery(values url.Values, now time.Time) (OutliersQuery, error) {
	p := &params{values: values, now: now}
	query := OutliersQuery{
		ClusterChoice: p.clusterChoice(),
		ObjectFilter:  p.objectFilter(),
		Odd:           p.text("odd"),
		Limit:         p.number("limit", MaxObjects),
		Cursor:        p.text("cursor"),
	}
	return query, p.err
}

// ParseImagesQuery reads the clusters (cluster, label and clusterGroup), the workloads (namespace, kind, name and
// q), differing, limit and cursor.
func ParseImagesQuery(values url.Values, now time.Time) (ImagesQuery, error) {
	p := &params{values: values, now: now}
	query := ImagesQuery{
		ClusterChoice: p.clusterChoice(),
		ObjectFilter:  p.objectFilter(),
		DifferingOnly: p.flag("differing"),
		Limit:         p.number("limit", MaxImageRows),
		Cursor:        p.text("cursor"),
	}
	return query, p.err
}

func (p *params) clusterChoice() ClusterChoice {
	return ClusterChoice{Clusters: p.list("cluster"), Label: p.selector("label"), Group: p.text("clusterGroup")}
}

func (p *params) objectFilter() ObjectFilter {
	return ObjectFilter{
		Namespaces: p.list("namespace"),
		Kinds:      p.list("kind"),
		Name:       p.text("name"),
		Text:       p.shortText("q"),
	}
}

// side reads a moment: now, a time, an age or a commit. As with --at, a text such as 1234d is an age.
func (p *params) side(cluster, name string) Side {
	text := strings.ToLower(p.text(name))
	if text == "" || text == "now" {
		return Side{Cluster: cluster}
	}
	asTime := &params{values: p.values, now: p.now}
	if when := asTime.time(name); asTime.err == nil {
		return Side{Cluster: cluster, Time: timeAt(when.Unix())}
	}
	if !commitPattern.MatchString(text) {
		p.failf(name, "%.40q is no time (2026-01-31 14:00), age (2h, 3d) or commit's hash", text)
	}
	return Side{Cluster: cluster, Commit: text}
}

// compareStates are in the order in which a comparison lists them.
func compareStates() []CompareState {
	return []CompareState{Different, OnlyHere, OnlyThere, NotCompared}
}
