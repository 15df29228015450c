package view

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/inventory"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// Holdings remembers what folders hold, for the views of what clusters hold. All readers of a process share one.
type Holdings = inventory.Cache

// NewHoldings returns one that takes about 28 MiB at most.
func NewHoldings() *Holdings { return inventory.NewCache(inventory.DefaultCacheBytes) }

// holding is what a reader sees of one cluster at one moment.
type holding struct {
	cluster string
	// objects are by their objects.Key.
	objects map[manifest.ID]*held
	// whole is true if the reader sees all that is mirrored of the cluster. Otherwise namespaces are those that they
	// were granted or see something of. The empty one stands for the cluster-scoped objects.
	whole      bool
	namespaces map[string]bool

	unreadable []inventory.Unreadable
	// unreadableFiles are those that the reader may know of.
	unreadableFiles []string
	// sensitive and encryptedKinds say what to mask, besides the well-known types.
	sensitive      catalog.Names
	encryptedKinds map[schema.GroupKind]bool
}

func newHolding(cluster string) *holding {
	return &holding{
		cluster:        cluster,
		objects:        map[manifest.ID]*held{},
		namespaces:     map[string]bool{},
		encryptedKinds: map[schema.GroupKind]bool{},
	}
}

// held is an object of a cluster.
type held struct {
	inventory.Located
	// ref has what tells the object from others of its name: the cluster and the target, or else the file.
	ref    link.Ref
	folder index.Folder
	// dir is set if a folder stands for its cluster.
	dir string
	// others are further documents of the same identity that are not equal to it. Two GitTargets may mirror one object.
	others []*held
}

func (h *holding) add(object *held) {
	key := objects.Key(object.ID)
	h.namespaces[key.Namespace] = true
	switch first := h.objects[key]; {
	case first == nil:
		h.objects[key] = object
	case first.Digest != object.Digest:
		first.others = append(first.others, object)
	}
}

// covers reports whether the reader would see an object if the cluster's mirror had it.
func (h *holding) covers(id manifest.ID) bool { return h.whole || h.namespaces[id.Namespace] }

// doubt says why it is not known what a cluster has of an object that it covers. It is empty if that is known.
func (h *holding) doubt(id manifest.ID) string {
	object := h.objects[id]
	mayHold := func(u inventory.Unreadable) bool { return u.MayHold(id) }
	switch {
	case object == nil && slices.ContainsFunc(h.unreadable, mayHold):
		return "Some of " + h.cluster + " cannot be read, and may have this object."
	case object != nil && len(object.others) > 0:
		return "Several files of " + h.cluster + " have this object, and they are not equal."
	}
	return ""
}

// located returns the zero value for an object that is absent.
func (o *held) located() inventory.Located {
	if o == nil {
		return inventory.Located{}
	}
	return o.Located
}

// link returns the path of the object's history. It is empty for an object that is absent.
func (o *held) link() string {
	if o == nil {
		return ""
	}
	ref := o.ref
	ref.Group, ref.Kind, ref.Namespace, ref.Name = o.ID.Group, o.ID.Kind, o.ID.Namespace, o.ID.Name
	return link.Object(ref)
}

// sensitiveKinds returns whether a kind's values must be masked. As in backflow diff, a kind that is sensitive on one
// cluster is so on all.
func sensitiveKinds(all []*holding) func(schema.GroupKind) bool {
	var names []string
	for _, h := range all {
		names = append(names, h.sensitive...)
	}
	types := catalog.Sensitive(names...)
	return memoized(func(kind schema.GroupKind) bool {
		return types.HasKind(kind) || slices.ContainsFunc(all, func(h *holding) bool { return h.encryptedKinds[kind] })
	})
}

// memoized is for a question about a kind that takes long, and is asked for each object.
func memoized(ask func(schema.GroupKind) bool) func(schema.GroupKind) bool {
	answers := map[schema.GroupKind]bool{}
	return func(kind schema.GroupKind) bool {
		answer, known := answers[kind]
		if !known {
			answer = ask(kind)
			answers[kind] = answer
		}
		return answer
	}
}

// selectObjects returns the keys of the objects that a filter selects on any of the clusters, sorted by objectOrder.
func selectObjects(all []*holding, filter ObjectFilter) []manifest.ID {
	matches := filter.matcher()
	seen := map[manifest.ID]bool{}
	var selected []manifest.ID
	for _, h := range all {
		for id := range h.objects {
			if !seen[id] && matches(id) {
				selected = append(selected, id)
			}
			seen[id] = true
		}
	}
	slices.SortFunc(selected, func(a, b manifest.ID) int { return slices.Compare(objectOrder(a), objectOrder(b)) })
	return selected
}

func objectOrder(id manifest.ID) []string { return []string{id.Namespace, id.Kind, id.Group, id.Name} }

func (f ObjectFilter) matcher() func(manifest.ID) bool {
	isOfKind := memoized(func(kind schema.GroupKind) bool {
		refers := func(name string) bool { return catalog.Refers(name, kind) }
		return len(f.Kinds) == 0 || slices.ContainsFunc(f.Kinds, refers)
	})
	return func(id manifest.ID) bool {
		namespace := id.Namespace
		if objects.IsNamespace(id) {
			namespace = id.Name
		}
		return (len(f.Namespaces) == 0 || hasInAnyCase(f.Namespaces, namespace)) && isOfKind(objects.KindOf(id)) &&
			(f.Name == "" || strings.EqualFold(f.Name, id.Name)) && containsInAnyCase(id.Name, f.Text)
	}
}

func hasInAnyCase(list []string, text string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, text) })
}

func containsInAnyCase(text, part string) bool {
	return part == "" || strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
