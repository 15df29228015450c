package view

import (
	"cmp"
	"slices"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// maxVariants is the most variants of one object that are listed, each with its diff.
const maxVariants = 5

// spread is an object that is not the same on all clusters.
type spread struct {
	id manifest.ID
	// majority has no clusters if there is none.
	majority form
	rest     []form
}

func (s spread) hasMajority() bool { return len(s.majority.clusters) > 0 }

func (s spread) order() []string {
	if s.hasMajority() {
		return append([]string{"0"}, objectOrder(s.id)...)
	}
	return append([]string{"1"}, objectOrder(s.id)...)
}

// isOddOn takes a position in the group.
func (s spread) isOddOn(cluster int) bool {
	has := func(f form) bool { return slices.Contains(f.clusters, cluster) }
	return s.hasMajority() && slices.ContainsFunc(s.rest, has)
}

// groupComparison compares the clusters of a group, one object after another.
type groupComparison struct {
	comparer *objectComparer
	group    []*holding

	clusters []OutlierCluster
	counts   OutlierCounts
	leftOut  unseen
	// encrypted counts the objects with values that could not be compared.
	encrypted int
	// doubtful are the objects of which it is not known what some cluster has.
	doubtful []string
}

// findOutliers returns a page of the objects in which a group's clusters differ. Odd is a position in the group, or -1.
func findOutliers(c *objectComparer, group []*holding, odd int, query OutliersQuery) (Outliers, error) {
	g := groupComparison{comparer: c, group: group, clusters: make([]OutlierCluster, len(group))}
	for i, h := range group {
		g.clusters[i].Name = h.cluster
	}
	var withMajority, withNone []spread
	for _, id := range selectObjects(group, query.ObjectFilter) {
		s, differs := g.add(id)
		switch {
		case !differs, odd >= 0 && !s.isOddOn(odd):
		case s.hasMajority():
			withMajority = append(withMajority, s)
		default:
			withNone = append(withNone, s)
		}
	}
	slices.SortStableFunc(g.clusters, func(a, b OutlierCluster) int { return b.Total() - a.Total() })

	page, next, err := pageAfter(
		append(withMajority, withNone...), spread.order, query.Cursor, cmp.Or(query.Limit, DefaultObjects))
	result := Outliers{Clusters: g.clusters, Counts: g.counts, Items: []OutlierObject{}, Next: next, Notes: g.notes()}
	for _, s := range page {
		result.Items = append(result.Items, g.describe(s, odd))
	}
	return result, cmp.Or(err, c.err)
}

// add counts one object.
func (g *groupComparison) add(id manifest.ID) (_ spread, differs bool) {
	forms, inDoubt := g.formsOf(id)
	if inDoubt {
		g.doubtful = append(g.doubtful, id.String())
	}
	if countClusters(forms) < 2 {
		if inDoubt {
			g.counts.NotCompared++
		}
		return spread{}, false
	}
	hasCiphertext := differsInCiphertext(forms)
	if hasCiphertext {
		g.encrypted++
	}
	majority, rest, found := findMajority(forms, g.same)
	switch {
	case !found:
		g.counts.NoMajority++
	case len(rest) > 0:
		g.counts.Odd++
		g.countOdd(majority, rest)
	case inDoubt || hasCiphertext:
		g.counts.NotCompared++
	default:
		g.counts.Same++
	}
	return spread{id: id, majority: majority, rest: rest}, len(rest) > 0
}

// formsOf joins the clusters that have the same text. It leaves out those of which it is not known what they have.
func (g *groupComparison) formsOf(id manifest.ID) (forms []form, inDoubt bool) {
	positions := map[git.Hash]int{}
	for i, h := range g.group {
		if !h.covers(id) {
			g.leftOut.add(h.cluster, id)
			continue
		}
		if h.doubt(id) != "" {
			inDoubt = true
			continue
		}
		var digest git.Hash
		object := h.objects[id]
		if object != nil {
			digest = object.Digest
		}
		at, found := positions[digest]
		if !found {
			at, positions[digest] = len(forms), len(forms)
			forms = append(forms, form{object: object})
		}
		forms[at].clusters = append(forms[at].clusters, i)
	}
	return forms, inDoubt
}

// differsInCiphertext reports whether an object has several texts, of which one has encrypted values.
func differsInCiphertext(forms []form) bool {
	texts, encrypted := 0, false
	for _, f := range forms {
		if f.object != nil {
			texts++
			encrypted = encrypted || f.object.Encrypted
		}
	}
	return texts > 1 && encrypted
}

func (g *groupComparison) same(a, b *held) bool {
	state := g.comparer.state(a, b)
	return state == compare.Unchanged || state == compare.Unverified
}

func (g *groupComparison) countOdd(majority form, rest []form) {
	for _, f := range rest {
		for _, i := range f.clusters {
			switch {
			case f.object == nil:
				g.clusters[i].Missing++
			case majority.object == nil:
				g.clusters[i].Extra++
			default:
				g.clusters[i].Different++
			}
		}
	}
}

func (g *groupComparison) notes() []string {
	return slices.Concat(g.leftOut.notes(), unreadableNotes(g.group), encryptedNotes(g.encrypted),
		listNote("Not compared on a cluster that has it twice, or that cannot be read in full: %s.", g.doubtful))
}

// describe lists the variants of an object. If odd is a position in the group, they are only the majority's and that
// cluster's.
func (g *groupComparison) describe(s spread, odd int) OutlierObject {
	var forms []form
	rest := s.rest
	if s.hasMajority() {
		forms = append(forms, s.majority)
	}
	if at := slices.IndexFunc(rest, func(f form) bool { return slices.Contains(f.clusters, odd) }); at >= 0 {
		var own form
		own, rest = gather(rest, rest[at], g.same)
		forms = append(forms, own)
	} else {
		var common []form
		common, rest = commonForms(rest, maxVariants-len(forms), g.same)
		forms = append(forms, common...)
	}

	item := OutlierObject{Majority: s.hasMajority()}
	for i, f := range forms {
		variant := Variant{Clusters: g.names(f), Absent: f.object == nil, Link: f.object.link()}
		if i > 0 {
			variant.Summary, variant.Diff = g.comparer.explain(
				forms[0].object, f.object, item.Variants[0].Clusters[0], variant.Clusters[0])
		}
		if f.object != nil && item.Name == "" {
			item.Object = newObject(f.object.ID)
		}
		item.Variants = append(item.Variants, variant)
	}
	item.OtherClusters = g.names(rest...)
	return item
}

// names returns those of the forms' clusters, sorted.
func (g *groupComparison) names(forms ...form) (names []string) {
	for _, f := range forms {
		for _, i := range f.clusters {
			names = append(names, g.group[i].cluster)
		}
	}
	slices.SortFunc(names, compareNames)
	return names
}
