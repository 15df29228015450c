package view

import (
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// namesakesFilter selects the changes to the objects of a kind and a name, on every cluster.
func (a Access) namesakesFilter(ref link.Ref) index.Filter {
	filter := index.Filter{Areas: a.areas(), Types: []string{ref.Kind}, Name: ref.Name}
	if ref.Namespace != "" {
		filter.Namespaces = []string{ref.Namespace}
	}
	return filter
}

// chooseObject returns the first change to the object that a reader means. The rows are from namesakesFilter.
func (a Access) chooseObject(ref link.Ref, rows []index.Change) (_ index.Change, found bool, _ error) {
	fits := func(given, value string) bool { return given == "" || strings.EqualFold(given, value) }
	rows = keepRows(rows, func(row index.Change) bool {
		source := a.Sources[row.Area]
		// Whoever may not see the files must not learn of them by trying names.
		inFile := ref.File == "" || source.All && ref.File == row.Place
		return inFile && fits(ref.Cluster, row.Cluster) && fits(ref.Target, source.Target) &&
			fits(ref.Group, row.ID.Group)
	})
	if len(rows) == 0 {
		return index.Change{}, false, nil
	}

	// A link leaves out the core group and the namespace of a cluster-scoped object. Names may differ only in case.
	for _, isExact := range []func(index.Change) bool{
		func(row index.Change) bool { return row.ID.Name == ref.Name },
		func(row index.Change) bool { return row.ID.Kind == ref.Kind },
		func(row index.Change) bool { return row.ID.Group == ref.Group },
		func(row index.Change) bool { return row.ID.Namespace == ref.Namespace },
		func(row index.Change) bool { return ref.Cluster != "" && row.Cluster == ref.Cluster },
	} {
		if exact := keepRows(rows, isExact); len(exact) > 0 {
			rows = exact
		}
	}
	if err := ambiguityOf(rows); err != nil {
		return index.Change{}, false, err
	}
	// Two targets may mirror the object. One that the reader sees in full shows more of its commits.
	inFull := slices.IndexFunc(rows, func(row index.Change) bool { return a.Sources[row.Area].All })
	return rows[max(0, inFull)], true, nil
}

// ambiguityOf names a parameter that would tell some objects apart. It is nil if the rows are all of one object.
func ambiguityOf(rows []index.Change) error {
	for _, parameter := range []struct {
		name    string
		valueOf func(index.Change) string
	}{
		{"cluster", func(row index.Change) string { return row.Cluster }},
		{"namespace", func(row index.Change) string { return row.ID.Namespace }},
		{"group", func(row index.Change) string { return row.ID.Group }},
		{"kind", func(row index.Change) string { return row.ID.Kind }},
		{"name", func(row index.Change) string { return row.ID.Name }},
		{"file", placeWithoutCluster},
	} {
		var values []string
		for _, row := range rows {
			if value := parameter.valueOf(row); value != "" {
				values = append(values, value)
			}
		}
		slices.Sort(values)
		values = slices.Compact(values)
		differs := slices.ContainsFunc(rows, func(row index.Change) bool {
			return parameter.valueOf(row) != parameter.valueOf(rows[0])
		})
		if differs {
			return invalidf("%s: several objects have that kind and name; give one of %s",
				parameter.name, phrase.Abridge(values, 5))
		}
	}
	return nil
}

// placeWithoutCluster returns the place of an object that has no cluster to tell it from others of its name.
func placeWithoutCluster(row index.Change) string {
	if row.Cluster != "" {
		return ""
	}
	return row.Place
}

// placesReached returns a place, and those that moves join to it.
func placesReached(start string, moves []index.Change) []string {
	places := []string{start}
	for i := 0; i < len(places); i++ {
		for _, move := range moves {
			if move.Place == places[i] && !slices.Contains(places, move.MovedFrom) {
				places = append(places, move.MovedFrom)
			}
			if move.MovedFrom == places[i] && !slices.Contains(places, move.Place) {
				places = append(places, move.Place)
			}
		}
	}
	return places
}

// oneCommit refuses the start of a hash that several of the rows' commits have.
func oneCommit(parameter, prefix string, rows []index.Change) error {
	if slices.ContainsFunc(rows, func(row index.Change) bool { return row.Commit != rows[0].Commit }) {
		return invalidf("%s: several commits start with %s; give more digits", parameter, prefix)
	}
	return nil
}

func hasIdentity(row index.Change, id manifest.ID) bool {
	return objects.Key(row.ID) == objects.Key(id)
}

func keepRows(rows []index.Change, keep func(index.Change) bool) []index.Change {
	return slices.DeleteFunc(slices.Clone(rows), func(row index.Change) bool { return !keep(row) })
}

// missing is the same whether something does not exist or is hidden.
func missing(what string, ref link.Ref, progress Progress) error {
	what += manifest.ID{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}.String()
	if ref.Cluster != "" {
		what += " on " + ref.Cluster
	}
	if progress.Filling {
		return notFoundf("the history that you may see has no %s so far; older changes are still being read", what)
	}
	return notFoundf("the history that you may see has no %s", what)
}
