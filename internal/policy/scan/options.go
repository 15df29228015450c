package scan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/policy"
)

// Options describe one cluster's folder.
type Options struct {
	// Path is from the root of the repository, which is ".".
	Path string
	// Except are folders within Path that belong to other clusters.
	Except []string
	// Namespace is that of the documents which state none. It may be empty.
	Namespace string
	// Sensitive are the types that are sensitive besides the well-known ones.
	Sensitive catalog.Names
	// Source may be nil. A type then counts as mirrored if the folder has an object of it, or if Mirrored names it.
	Source Source
	// Mirrored has names as kubectl takes them, such as "secrets" or "cm".
	Mirrored []string
}

func (o *Options) isExcepted(file string) bool {
	return slices.ContainsFunc(o.Except, func(dir string) bool { return strings.HasPrefix(file, dir+"/") })
}

// Source is what is known of the cluster that a folder mirrors. Its answers may change between calls of Folder.Scan.
// Its methods must not block, and must be safe for concurrent use if there are several workers.
type Source interface {
	// Mirrors reports whether the folder mirrors a kind in a namespace, which is empty for a cluster-scoped kind.
	Mirrors(kind schema.GroupKind, namespace string) bool
	// Answer returns what the cluster has said of an object from Folder.Lacking: Found, Absent, or Undecided if it has
	// not answered. It returns NotInFolder if there is no cluster to ask. It must return the same pointer for as
	// long as the object is the same. That may be nil for one that is Found, if its content is not known.
	Answer(id manifest.ID) (*policy.Object, policy.Presence)
}

// inferredSource stands for a cluster that cannot be asked. It takes what is mirrored from what the folder holds.
type inferredSource struct {
	kinds      map[schema.GroupKind]bool
	namespaces map[string]bool
	named      []string
}

func inferSource(x *index) inferredSource {
	source := inferredSource{
		kinds: map[schema.GroupKind]bool{}, namespaces: map[string]bool{"": true}, named: x.options.Mirrored,
	}
	for list, byName := range x.lists {
		source.kinds[objects.KindOf(list)], source.namespaces[list.Namespace] = true, true
		if objects.IsNamespace(list) {
			for name := range byName {
				source.namespaces[name] = true
			}
		}
	}
	return source
}

func (s inferredSource) Mirrors(kind schema.GroupKind, namespace string) bool {
	isNamed := func(name string) bool { return catalog.Refers(name, kind) }
	return s.namespaces[namespace] && (s.kinds[kind] || slices.ContainsFunc(s.named, isNamed))
}

func (inferredSource) Answer(manifest.ID) (*policy.Object, policy.Presence) {
	return nil, policy.NotInFolder
}
