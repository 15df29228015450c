package view

import "slices"

// form is a version of an object, and the clusters that have it.
type form struct {
	// object is that of one of the clusters. It is nil if they lack the object.
	object *held
	// clusters are positions in a group.
	clusters []int
}

// sameFunc reports whether two objects show no difference. It may have to decode both, so it is asked sparingly.
type sameFunc func(a, b *held) bool

func countClusters(forms []form) (count int) {
	for _, f := range forms {
		count += len(f.clusters)
	}
	return count
}

func mostCommon(forms []form) form {
	return slices.MaxFunc(forms, func(a, b form) int { return len(a.clusters) - len(b.clusters) })
}

// gather joins the forms that are the same as one of them, and returns the rest.
func gather(forms []form, like form, same sameFunc) (joined form, rest []form) {
	joined.object = like.object
	for _, f := range forms {
		if f.object == like.object || same(like.object, f.object) {
			joined.clusters = append(joined.clusters, f.clusters...)
		} else {
			rest = append(rest, f)
		}
	}
	slices.Sort(joined.clusters)
	return joined, rest
}

// findMajority returns the form that more than half of the clusters have, and the rest. Forms with different texts may
// be the same, so it cannot just count. It takes Boyer and Moore's vote, which compares each form at most twice.
func findMajority(forms []form, same sameFunc) (majority form, rest []form, found bool) {
	total := countClusters(forms)
	candidate := mostCommon(forms)
	if len(candidate.clusters)*2 <= total {
		lead := 0
		for _, f := range forms {
			switch votes := len(f.clusters); {
			case lead == 0:
				candidate, lead = f, votes
			case same(candidate.object, f.object):
				lead += votes
			case votes > lead:
				candidate, lead = f, votes-lead
			default:
				lead -= votes
			}
		}
		if lead == 0 {
			return form{}, forms, false
		}
	}
	majority, rest = gather(forms, candidate, same)
	if len(majority.clusters)*2 <= total {
		return form{}, forms, false
	}
	return majority, rest, true
}

// commonForms joins the forms that are the same, until it has so many. It returns them the most common first.
func commonForms(forms []form, most int, same sameFunc) (common, rest []form) {
	for len(forms) > 0 && len(common) < most {
		var joined form
		joined, forms = gather(forms, mostCommon(forms), same)
		common = append(common, joined)
	}
	slices.SortStableFunc(common, func(a, b form) int { return len(b.clusters) - len(a.clusters) })
	return common, forms
}
