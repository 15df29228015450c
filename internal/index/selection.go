package index

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/internal/actor"
)

// selection is a filter applied to a snapshot. Every query about changes goes through one.
type selection struct {
	snapshot
	sight
	// area has, for each section, the position of the area that shows it. That is hidden for one that does not match.
	area []int32
	// byAuthor says which authors match.
	byAuthor []bool
	// objects and commits have the ids that match. Each is nil if all do.
	objects, commits map[int32]bool
	words            []word
	// inPeriod are the entries of the filter's period, newest first. Some that cannot match are cut from its ends.
	inPeriod []entry
}

func (s snapshot) selectionOf(f Filter) (*selection, error) {
	sel := &selection{snapshot: s, sight: s.sightOf(f.Areas)}
	withName, err := s.findSections(f.Name)
	if err != nil {
		return nil, err
	}
	// So a cluster or an author that has long been quiet costs no scan of all the changes since.
	ofSections, ofAuthors := sel.selectSections(f, withName), sel.selectAuthors(f)
	if sel.inPeriod = ofAuthors.cut(ofSections.cut(periodOf(f).cut(s.entries))); len(sel.inPeriod) == 0 {
		return sel, nil
	}
	sel.words = sel.wordsOf(f.Text)
	if sel.objects, err = s.findObjects(f.Name, f.Places); err == nil && f.Commit != "" {
		sel.commits, err = s.findCommits(f.Commit)
	}
	return sel, err
}

// findSections returns the sections that have an object of a name. It returns nil for the empty name.
func (s snapshot) findSections(name string) (map[int32]bool, error) {
	if name == "" {
		return nil, nil
	}
	return sqlOf(`SELECT section FROM objects WHERE folded = ?`, strings.ToLower(name)).ids(s.tx)
}

// selectSections returns the period of all changes in the sections that match. Only those in withName can, unless it is
// nil.
func (s *selection) selectSections(f Filter, withName map[int32]bool) (active period) {
	wanted := slices.Repeat([]bool{f.OnlyAreas == nil}, len(f.Areas))
	for _, i := range f.OnlyAreas {
		if uint(i) < uint(len(wanted)) {
			wanted[i] = true
		}
	}
	isKind, isNamespace, isCluster := remember(f.hasKind), anyOf(f.Namespaces), anyOf(f.Clusters)
	s.area = make([]int32, len(s.sections))
	for id := range s.sections {
		section, area := &s.sections[id], hidden
		inNamespace := isNamespace(section.namespace) || section.defines != "" && isNamespace(section.defines)
		hasName := withName == nil || withName[int32(id)]
		if inNamespace && hasName && (len(f.Types) == 0 && len(f.Kinds) == 0 || isKind(section.kind)) {
			area = s.areaOf(section, func(i int) bool { return wanted[i] && isCluster(s.clusterOf(section, i)) })
		}
		if s.area[id] = int32(area); area != hidden {
			active.extend(section.active)
		}
	}
	return active
}

func (f Filter) hasKind(kind schema.GroupKind) bool {
	isNamed := func(name string) bool { return catalog.Refers(name, kind) }
	return (len(f.Kinds) == 0 || slices.Contains(f.Kinds, kind)) &&
		(len(f.Types) == 0 || slices.ContainsFunc(f.Types, isNamed))
}

// anyOf returns a test for some values in any case. With no values, every text passes it.
func anyOf(values []string) func(string) bool {
	if len(values) == 0 {
		return func(string) bool { return true }
	}
	return remember(func(text string) bool {
		return slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, text) })
	})
}

// remember makes a test run once for each value. Thousands of sections have a few kinds, clusters and namespaces.
func remember[K comparable](test func(K) bool) func(K) bool {
	results := map[K]bool{}
	return func(key K) bool {
		result, known := results[key]
		if !known {
			result = test(key)
			results[key] = result
		}
		return result
	}
}

// selectAuthors returns the period of all changes by the authors that match.
func (s *selection) selectAuthors(f Filter) (active period) {
	text := strings.ToLower(f.Author)
	s.byAuthor = make([]bool, len(s.authors))
	for id, a := range s.authors {
		isHidden := f.HideControllers && a.actor == actor.Controller
		s.byAuthor[id] = !isHidden && (text == "" || strings.Contains(a.text(), text))
		if s.byAuthor[id] {
			active.extend(a.active)
		}
	}
	return active
}

func (a author) text() string { return strings.ToLower(a.Name + " <" + a.Email + ">") }

// findObjects returns nil if neither filters.
func (s snapshot) findObjects(name string, places []string) (map[int32]bool, error) {
	const named, placed = `folded = ?`, `place IN (SELECT value FROM json_each(?))`
	// A list of texts can be encoded.
	list, _ := json.Marshal(places)
	switch {
	case name == "" && len(places) == 0:
		return nil, nil
	case name == "":
		return sqlOf(`SELECT id FROM objects WHERE `+placed, string(list)).ids(s.tx)
	case len(places) == 0:
		return sqlOf(`SELECT id FROM objects WHERE `+named, strings.ToLower(name)).ids(s.tx)
	}
	return sqlOf(`SELECT id FROM objects WHERE `+named+` AND `+placed, strings.ToLower(name), string(list)).ids(s.tx)
}

func (s snapshot) findCommits(prefix string) (map[int32]bool, error) {
	first, last, ok := hashRange(prefix)
	if !ok {
		return map[int32]bool{}, nil
	}
	return sqlOf(`SELECT id FROM commits WHERE hash BETWEEN ? AND ?`, first[:], last[:]).ids(s.tx)
}

// matches applies all of the filter but its period and its text.
func (s *selection) matches(e *entry) bool {
	return s.area[e.section] != hidden && s.byAuthor[e.author] &&
		(s.objects == nil || s.objects[e.object]) && (s.commits == nil || s.commits[e.commit])
}

// matching returns the first of some entries for which matches is true.
func (s *selection) matching(entries []entry, limit int) (found []entry) {
	for i := 0; i < len(entries) && len(found) < limit; i++ {
		if s.matches(&entries[i]) {
			found = append(found, entries[i])
		}
	}
	return found
}

// first returns the first of some entries that match all of the filter but its period.
func (s *selection) first(entries []entry, limit int) ([]entry, error) {
	if len(s.words) == 0 {
		return s.matching(entries, limit), nil
	}
	return s.search(entries, limit)
}

// inBranchOrder returns the entries of the period for which matches is true.
func (s *selection) inBranchOrder() []entry {
	entries := s.matching(s.inPeriod, math.MaxInt)
	slices.SortFunc(entries, inBranchOrder)
	return entries
}
