package source

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/rules"
)

const (
	// maxQuestions bounds the objects that a cluster is asked about for one target. Any others stay undecided.
	maxQuestions = 2000
	// A question is asked again after firstRepeat, and then less and less often while its answer stays the same. The
	// controller that makes an object usually does so soon after something has come to name it.
	firstRepeat = 4 * time.Second
	maxRepeat   = 5 * time.Minute
	// labelsInterval is how often the Namespaces are listed, for a target that selects them by their labels.
	labelsInterval = time.Minute
)

// Source implements scan.Source for one target. It does no I/O, and is not safe for concurrent use.
type Source struct {
	target Target
	scope  scope
	// mirrors caches what scope says, because each scan asks again.
	mirrors map[kindIn]bool
	// namespaces is nil unless the last list of them succeeded. The next is due at labelsDue.
	namespaces map[string]manifest.Labels
	labelsDue  time.Time

	questions map[manifest.ID]*question
}

type kindIn struct {
	kind      schema.GroupKind
	namespace string
}

// question is an object that the folder lacks, with the cluster's last answer.
type question struct {
	presence policy.Presence
	// outline is what object was made from. Both are nil unless the object was found.
	outline manifest.Map
	object  *policy.Object
	// due is when to ask next, and is zero before the first time. Repeats counts the equal answers in a row.
	due     time.Time
	repeats int
}

// New returns the Source of a target that mirrors nothing.
func New() *Source {
	return &Source{mirrors: map[kindIn]bool{}, questions: map[manifest.ID]*question{}}
}

// SetTarget takes the target's rules. Answers that those no longer allow are forgotten.
func (s *Source) SetTarget(target Target) {
	s.target = target
	s.compile()
}

func (s *Source) compile() {
	s.scope = newScope(s.target, s.namespaces)
	clear(s.mirrors)
	maps.DeleteFunc(s.questions, func(id manifest.ID, _ *question) bool { return !s.mayAsk(id) })
}

func (s *Source) mayAsk(id manifest.ID) bool { return !s.target.IsStopped && s.scope.mayAsk(id) }

// Mirrors implements scan.Source. While a rule waits for labels it is true in every namespace, so that an object which
// the folder lacks is undecided, and not passed over.
func (s *Source) Mirrors(kind schema.GroupKind, namespace string) bool {
	key := kindIn{kind, namespace}
	mirrors, isCached := s.mirrors[key]
	if !isCached {
		mirrors = s.scope.has(kind, namespace) ||
			s.scope.isIncomplete && namespace != "" && !s.target.Withheld.HasKind(kind)
		s.mirrors[key] = mirrors
	}
	return mirrors
}

// SoleNamespace returns the namespace of the documents that state none, or "". It is that of `backflow check`.
func (s *Source) SoleNamespace() string {
	return rules.SoleNamespace(s.target.WatchRules, s.target.ClusterRules)
}

// Answer implements scan.Source.
func (s *Source) Answer(id manifest.ID) (*policy.Object, policy.Presence) {
	id.Version = ""
	if asked := s.questions[id]; asked != nil {
		return asked.object, asked.presence
	}
	return nil, policy.Undecided
}

// SetLacking takes the objects that the checks need and the folder lacks. Other answers are forgotten, because they
// would be out of date by the time that they are needed again.
func (s *Source) SetLacking(lacking []manifest.ID) {
	needed := sets.New(lacking...)
	maps.DeleteFunc(s.questions, func(id manifest.ID, _ *question) bool { return !needed.Has(id) })
	for _, id := range lacking {
		if s.questions[id] == nil && len(s.questions) < maxQuestions && s.mayAsk(id) {
			s.questions[id] = &question{}
		}
	}
}

func (s *Source) wantsLabels() bool { return s.scope.needsLabels && !s.target.IsStopped }

// HasNewQuestions reports whether something that the checks need has never been asked.
func (s *Source) HasNewQuestions() bool {
	isNew := func(asked *question) bool { return asked.due.IsZero() }
	return s.wantsLabels() && s.labelsDue.IsZero() ||
		slices.ContainsFunc(slices.Collect(maps.Values(s.questions)), isNew)
}

// NextRound returns the requests that are due, or else nil and the time when some are. A zero time means never.
func (s *Source) NextRound(now time.Time) (_ *Round, next time.Time) {
	round := &Round{cluster: s.target.Cluster}
	var repeated []manifest.ID
	for id, asked := range s.questions {
		switch {
		case asked.due.IsZero():
			round.ids = append(round.ids, id)
		case !now.Before(asked.due):
			repeated = append(repeated, id)
		default:
			next = job.Earliest(next, asked.due)
		}
	}
	round.ids = append(round.ids, repeated...)
	round.ids = round.ids[:min(len(round.ids), maxRoundQuestions)]
	if s.wantsLabels() {
		round.listsNamespaces = !now.Before(s.labelsDue)
		next = job.Earliest(next, s.labelsDue)
	}
	if len(round.ids) == 0 && !round.listsNamespaces {
		return nil, next
	}
	return round, time.Time{}
}

// Take records the answers of a round that has run.
func (s *Source) Take(round *Round, now time.Time) {
	for _, id := range round.ids {
		if asked := s.questions[id]; asked != nil {
			outline, wasAnswered := round.outlines[id]
			asked.take(id, outline, wasAnswered, now)
		}
	}
	if round.listsNamespaces {
		s.namespaces, s.labelsDue = round.namespaces, now.Add(labelsInterval)
		s.compile()
	}
}

func (q *question) take(id manifest.ID, outline manifest.Map, wasAnswered bool, now time.Time) {
	presence := policy.Found
	switch {
	case !wasAnswered:
		presence = policy.Undecided
	case outline == nil:
		presence = policy.Absent
	}
	q.repeats++
	if presence != q.presence || !reflect.DeepEqual(outline, q.outline) {
		*q = question{presence: presence, outline: outline, repeats: 1}
		if presence == policy.Found {
			q.object = objectOf(id, outline)
		}
	}
	q.due = now.Add(min(firstRepeat<<min(q.repeats-1, 10), maxRepeat))
}
