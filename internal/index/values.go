package index

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/git"
)

// Values are what the changes in some areas have, each sorted and without the empty text.
type Values struct {
	Clusters, Namespaces []string
	Kinds                []schema.GroupKind
	Authors              []git.Person
}

// Values returns what a reader can filter by.
func (x *Index) Values(ctx context.Context, areas []Area) (Values, error) {
	return ask(ctx, x, Filter{Areas: areas}, func(s *selection) (Values, error) {
		clusters, namespaces, kinds := map[string]bool{}, map[string]bool{}, map[schema.GroupKind]bool{}
		for id, area := range s.area {
			if section := &s.sections[id]; area != hidden {
				clusters[s.clusterOf(section, int(area))], namespaces[section.namespace] = true, true
				kinds[section.kind] = true
			}
		}
		delete(clusters, "")
		delete(namespaces, "")
		return Values{
			Clusters:   slices.Sorted(maps.Keys(clusters)),
			Namespaces: slices.Sorted(maps.Keys(namespaces)),
			Kinds: slices.SortedFunc(maps.Keys(kinds), func(a, b schema.GroupKind) int {
				return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
			}),
			Authors: s.people(),
		}, nil
	})
}

func (s *selection) people() (people []git.Person) {
	seen := make([]bool, len(s.authors))
	for i := range s.inPeriod {
		if e := &s.inPeriod[i]; !seen[e.author] && s.matches(e) {
			seen[e.author] = true
			if person := s.authors[e.author].Person; person != (git.Person{}) {
				people = append(people, person)
			}
		}
	}
	slices.SortFunc(people, func(a, b git.Person) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Email, b.Email))
	})
	return slices.Compact(people)
}

// Names returns the first names of objects that start with a prefix, in any case, sorted.
func (x *Index) Names(ctx context.Context, areas []Area, prefix string, limit int) ([]string, error) {
	return ask(ctx, x, Filter{Areas: areas}, func(s *selection) (names []string, _ error) {
		// This has a byte for each section, which is 1 if that is shown.
		shown := make([]byte, len(s.area))
		for id, area := range s.area {
			if area != hidden {
				shown[id] = 1
			}
		}
		var name string
		prefix := strings.ToLower(prefix)
		// No character starts with the byte 0xff.
		query := sqlOf(`SELECT min(name) FROM objects
			WHERE folded >= ? AND folded < ? AND substr(?, section + 1, 1) = x'01'
			GROUP BY folded ORDER BY folded LIMIT ?`,
			prefix, prefix+"\xff", shown, max(0, limit))
		err := query.each(s.tx, func() error { names = append(names, name); return nil }, &name)
		return names, err
	})
}
