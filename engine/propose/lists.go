package propose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/internal/fluxvar"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/phrase"
)

// search is where in a cluster the hand edits of a folder may be.
type search struct {
	documents
	query live.Query
	// wanted are the namespaces in scope. The folder's types are listed in all that it states too, because an object
	// there shows that a document is not that of another.
	wanted sets.Set[string]
	lists  []*live.List
	// required are the kinds of the folder and those that the user named. Few users may list all others.
	required sets.Set[schema.GroupKind]
	// undiscovered are about the folder's kinds whose API does not answer.
	undiscovered []live.Failure
}

// newSearch chooses the lists. The query's scope must have the cluster's types.
func newSearch(read *objects.Folder, q live.Query) (*search, error) {
	s := &search{documents: newDocuments(read), query: q, required: sets.New[schema.GroupKind]()}
	names := s.folderTypes()
	known := s.namespaces.Clone()
	for _, doc := range read.Objects {
		if s.isNamespaced(doc) {
			known.Insert(cmp.Or(doc.ID.Namespace, defaultNamespace(q)))
		}
	}
	if q.Rules != nil {
		for _, rule := range q.Rules.Rules {
			known.Insert(rule.Namespaces...)
		}
	}
	maps.DeleteFunc(known, func(name string, _ sets.Empty) bool { return name == "" || fluxvar.InName(name) })
	s.wanted = sets.New(q.Scope.Namespaces...)
	if len(s.wanted) == 0 {
		s.wanted = known
	}
	known = known.Union(s.wanted)
	if err := checkMove(q.Move, known); err != nil {
		return nil, err
	}

	for t, ofType := range names {
		s.lists = append(s.lists, &live.List{Type: &t, Namespaces: sets.List(known), Names: ofType})
	}
	s.addOtherTypes()
	slices.SortFunc(s.lists, func(a, b *live.List) int { return cmp.Compare(a.Type.String(), b.Type.String()) })
	return s, nil
}

func (s *search) isNamespaced(doc *objects.Object) bool {
	t := live.Types{Discovery: s.query.Scope.Types}.Of(doc.ID)
	return t != nil && t.Namespaced
}

// folderTypes returns the names of the folder's objects by their type. A kind that is not served has no objects.
func (s *search) folderTypes() map[catalog.Type][]string {
	types := live.Types{Discovery: s.query.Scope.Types}
	byKind := map[schema.GroupVersionKind][]string{}
	for _, doc := range s.folder.Objects {
		kind := objects.KindOf(doc.ID).WithVersion(doc.ID.Version)
		byKind[kind] = append(byKind[kind], doc.ID.Name)
	}
	names := map[catalog.Type][]string{}
	for kind, ofKind := range byKind {
		t, err := types.ServedInAnyVersion(kind)
		if t != nil {
			names[*t] = append(names[*t], ofKind...)
			s.required.Insert(t.GroupKind())
		}
		if err != nil && s.mayHaveType(&catalog.Type{Group: kind.Group, Kind: kind.Kind, Namespaced: true}) {
			s.undiscovered = append(s.undiscovered, live.Failure{Err: err})
		}
	}
	return names
}

// addOtherTypes lists what has no document yet: an object that a person made, or one of a Helm release.
func (s *search) addOtherTypes() {
	served := s.query.Scope.Types
	listed := s.required.Clone()
	add := func(t catalog.Type) {
		if !listed.Has(t.GroupKind()) && s.mayHaveType(&t) {
			listed.Insert(t.GroupKind())
			s.lists = append(s.lists, &live.List{Type: &t, Namespaces: sets.List(s.wanted)})
		}
	}
	for _, ref := range s.query.Scope.Refs {
		for _, t := range served.FindWatchable(ref.Type) {
			s.required.Insert(t.GroupKind())
			add(t)
		}
	}
	queries := []catalog.Query{{Resources: []string{"*"}, Groups: []string{"*"}, Namespaced: true}}
	if s.query.Rules != nil {
		queries = nil
		for _, rule := range s.query.Rules.Rules {
			queries = append(queries, rule.Query)
		}
	}
	registry := served.Registry()
	for _, query := range queries {
		matches, _ := registry.Resolve(query)
		for _, match := range matches {
			// A Helm release has no hand edits, and no cluster lists it.
			if match.Type != catalog.HelmRelease() {
				add(match.Type)
			}
		}
	}
}

// mayHaveType reports whether the scope may select objects of a type.
func (s *search) mayHaveType(t *catalog.Type) bool {
	inScope := s.query.Scope
	return inScope.MayHaveExtras(t) || slices.ContainsFunc(inScope.Refs, func(r scope.Ref) bool {
		return inScope.Types.Refers(r.Type, t.GroupKind())
	})
}

// checkMove refuses a move after which an object of the cluster could belong to two of the folder's namespaces.
func checkMove(move map[string]string, namespaces sets.Set[string]) error {
	for _, from := range slices.Sorted(maps.Keys(move)) {
		if !namespaces.Has(from) || move[from] == "" {
			return fmt.Errorf("--namespace-map is old=new, where old is one of the folder's namespaces; not %s=%s",
				from, move[from])
		}
	}
	taken := map[string]string{}
	for _, from := range sets.List(namespaces) {
		to := cmp.Or(move[from], from)
		if taken[to] != "" {
			return fmt.Errorf("with --namespace-map, both %s and %s would be %s in the cluster; "+
				"-n takes the folder's names", taken[to], from, to)
		}
		taken[to] = from
	}
	return nil
}

// failures sorts the errors of the lists. One about a type that is not required is only a note.
func (s *search) failures() (failures []live.Failure, notes []string) {
	failures = slices.Clone(s.undiscovered)
	var unread []string
	for _, l := range s.lists {
		namespaces := slices.DeleteFunc(slices.Sorted(maps.Keys(l.Errs)), func(namespace string) bool {
			return namespace != "" && !s.wanted.Has(namespace)
		})
		switch {
		case len(namespaces) == 0 || !s.mayHaveType(l.Type):
		case s.required.Has(l.Type.GroupKind()):
			failures = append(failures, live.Failure{Err: l.Errs[namespaces[0]]})
		default:
			unread = append(unread, l.Type.QualifiedName())
		}
	}
	if len(unread) > 0 {
		notes = append(notes, "These types have no file in the folder, and could not be listed: "+
			phrase.Abridge(unread, 3))
	}
	if len(s.folder.Unread) > 0 {
		notes = append(notes, fmt.Sprintf("Left out in %s: %s", s.folder.Path, phrase.Abridge(s.folder.Unread, 1)))
	}
	return failures, notes
}

// wasListed reports whether a missing object of a kind and a namespace is known not to exist.
func (s *search) wasListed(kind schema.GroupKind, namespace string) bool {
	return slices.ContainsFunc(s.lists, func(l *live.List) bool {
		if !l.Type.Namespaced {
			return l.Type.GroupKind() == kind && len(l.Errs) == 0
		}
		return l.Type.GroupKind() == kind && slices.Contains(l.Namespaces, namespace) && l.Errs[namespace] == nil
	})
}

// sensitiveKinds returns the kinds whose documents must not be shown.
func (s *search) sensitiveKinds(f *folder.Folder) []string {
	kinds := sets.New("Secret")
	for _, t := range s.query.Scope.Types.WatchableTypes() {
		if f.IsSensitive(t) {
			kinds.Insert(t.Kind)
		}
	}
	return sets.List(kinds)
}
