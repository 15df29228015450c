package scan

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/policy"
)

// question is a call of a method of policy.Folder. Its identity has only the fields that the method takes.
type question struct {
	verb verb
	id   manifest.ID
}

type verb uint8

const (
	getObject verb = iota
	listObjects
	getCRD
)

// questionsAbout returns the questions whose answers depend on an object.
func questionsAbout(key manifest.ID) []question {
	questions := []question{{getObject, key}, {listObjects, listOf(key)}}
	if objects.IsCRD(key) {
		questions = append(questions, question{getCRD, manifest.ID{Group: groupOfCRD(key.Name)}})
	}
	return questions
}

// answer is equal for two replies to a question if a check could not tell them apart.
type answer struct {
	presence policy.Presence
	// inFolder is true if the folder has such objects. digest covers their documents.
	inFolder  bool
	digest    digest
	sensitive bool
	// fromSource is an object that only the cluster has.
	fromSource *policy.Object
}

// reply is an answer with the objects from the folder that it stands for.
type reply struct {
	answer
	entries []*entry
}

// view answers questions about an index that does not move meanwhile. It is safe for concurrent use.
type view struct {
	index  *index
	clone  *git.Clone
	source Source
	// isPast is true at an earlier commit. What the cluster lacks now says nothing about that time.
	isPast bool

	// mu guards replies, which keeps a Source that changes from giving two answers to one question.
	mu      sync.Mutex
	replies map[question]reply
}

func newView(x *index, clone *git.Clone, source Source, isPast bool) *view {
	return &view{index: x, clone: clone, source: source, isPast: isPast, replies: map[question]reply{}}
}

func (v *view) ask(q question) reply {
	v.mu.Lock()
	defer v.mu.Unlock()
	r, found := v.replies[q]
	if found {
		return r
	}
	switch q.verb {
	case getObject:
		r = v.get(q.id)
	case listObjects:
		r = v.list(q.id)
	case getCRD:
		r = v.definitions(q.id.Group)
	}
	v.replies[q] = r
	return r
}

func (v *view) get(id manifest.ID) reply {
	if copies := v.index.find(id); len(copies) > 0 {
		return v.replyWith(copies)
	}
	if !isWorthAsking(v.source, id) {
		return replyOf(policy.NotMirrored)
	}
	o, presence := v.source.Answer(id)
	switch {
	case presence == policy.Found:
		return reply{answer: answer{presence: policy.Found, fromSource: o}}
	case presence == policy.Undecided && !v.isPast:
		return replyOf(policy.Undecided)
	case !v.source.Mirrors(objects.KindOf(id), id.Namespace):
		return replyOf(policy.NotMirrored)
	case presence == policy.Absent && !v.isPast:
		return replyOf(policy.Absent)
	case v.index.mayHide(id):
		return replyOf(policy.Undecided)
	}
	return replyOf(policy.NotInFolder)
}

// isWorthAsking includes any Namespace, because a policy selects by its labels although few targets mirror it.
func isWorthAsking(source Source, id manifest.ID) bool {
	return objects.IsNamespace(id) || source.Mirrors(objects.KindOf(id), id.Namespace)
}

func (v *view) list(list manifest.ID) reply {
	switch {
	case !v.source.Mirrors(objects.KindOf(list), list.Namespace):
		return replyOf(policy.NotMirrored)
	case v.index.mayHide(list):
		return replyOf(policy.Undecided)
	}
	return v.replyWith(v.entriesNamed(list, func(string) bool { return true }))
}

// definitions returns the CustomResourceDefinitions of a group. Only their documents say which kind each defines.
func (v *view) definitions(group string) reply {
	all := manifest.ID{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	return v.replyWith(v.entriesNamed(all, func(name string) bool { return groupOfCRD(name) == group }))
}

func groupOfCRD(name string) string {
	_, group, _ := strings.Cut(name, ".")
	return group
}

// entriesNamed returns those of a list's objects whose names fit, sorted by name.
func (v *view) entriesNamed(list manifest.ID, fits func(name string) bool) (entries []*entry) {
	byName := v.index.lists[list]
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if fits(name) {
			entries = append(entries, byName[name]...)
		}
	}
	return entries
}

func replyOf(presence policy.Presence) reply { return reply{answer: answer{presence: presence}} }

// replyWith takes objects of one kind, sorted by name. Of two that differ and have one name, either may be the one in
// the cluster.
func (v *view) replyWith(entries []*entry) reply {
	r := replyOf(policy.Found)
	sum := sha256.New()
	for i, e := range entries {
		if i > 0 && entries[i-1].id.Name == e.id.Name {
			if entries[i-1].digest != e.digest {
				return reply{answer: answer{presence: policy.Undecided, inFolder: true}}
			}
			continue
		}
		sum.Write(e.digest[:])
		r.entries = append(r.entries, e)
	}
	r.inFolder, r.digest = len(entries) > 0, digest(sum.Sum(nil))
	r.sensitive = r.inFolder && v.index.isSensitive(entries[0])
	return r
}

// lookup is a question that a check asked, and its answer.
type lookup struct {
	question
	answer answer
}

// recorder is the policy.Folder of one object. It records what the checks look up.
type recorder struct {
	view    *view
	lookups map[question]answer
	// err is set if the repository could not be read. The verdict must then be dropped.
	err error
}

// Get implements policy.Folder.
func (r *recorder) Get(id manifest.ID) (*policy.Object, policy.Presence) {
	found, presence := r.ask(question{getObject, objects.Key(id)})
	if len(found) == 0 {
		return nil, presence
	}
	return found[0], presence
}

// List implements policy.Folder.
func (r *recorder) List(kind schema.GroupKind, namespace string) ([]*policy.Object, policy.Presence) {
	return r.ask(question{listObjects, manifest.ID{Group: kind.Group, Kind: kind.Kind, Namespace: namespace}})
}

// CRD implements policy.Folder.
func (r *recorder) CRD(kind schema.GroupKind) *policy.Object {
	found, _ := r.ask(question{getCRD, manifest.ID{Group: kind.Group}})
	if at := slices.IndexFunc(found, func(o *policy.Object) bool { return o.Defines() == kind }); at >= 0 {
		return found[at]
	}
	return nil
}

func (r *recorder) ask(q question) (found []*policy.Object, _ policy.Presence) {
	replied := r.view.ask(q)
	if r.lookups == nil {
		r.lookups = map[question]answer{}
	}
	r.lookups[q] = replied.answer
	if replied.fromSource != nil {
		return []*policy.Object{replied.fromSource}, policy.Found
	}
	for _, e := range replied.entries {
		o, err := r.view.decodeShared(e)
		if err != nil {
			r.err = err
		}
		if o == nil {
			return nil, policy.Undecided
		}
		found = append(found, o)
	}
	return found, replied.presence
}
