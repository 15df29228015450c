package rewrite

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/references"
)

// Map renames what differs between clusters, from each key to its value. A name is renamed once, by the longest key
// that fits it.
type Map struct {
	StorageClasses map[string]string
	IngressClasses map[string]string
	// Registries has registries' hosts, each perhaps with the start of a path, such as ghcr.io/shop.
	Registries map[string]string
	// Hosts has host names. Each also stands for its subdomains.
	Hosts map[string]string
}

// mapKind is what an entry of a Map renames, as --map spells it.
type mapKind string

const (
	storageClass mapKind = "storage-class"
	ingressClass mapKind = "ingress-class"
	registry     mapKind = "registry"
	host         mapKind = "host"
)

func (m *Map) byKind() map[mapKind]*map[string]string {
	return map[mapKind]*map[string]string{
		storageClass: &m.StorageClasses, ingressClass: &m.IngressClasses, registry: &m.Registries, host: &m.Hosts,
	}
}

// entry is one key of a Map and its value, both normalized.
type entry struct {
	kind     mapKind
	from, to string
	matched  bool
}

func (e *entry) String() string { return fmt.Sprintf("%s:%s=%s", e.kind, e.from, e.to) }

// mapper applies a Map.
type mapper struct {
	entries []*entry
	// unreadImages has the objects with an image whose registry cannot be told.
	unreadImages map[string]bool
}

func newMapper(m Map) (*mapper, error) {
	result := &mapper{unreadImages: map[string]bool{}}
	byKind := m.byKind()
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		names := *byKind[kind]
		for _, from := range slices.Sorted(maps.Keys(names)) {
			if err := result.add(kind, from, names[from]); err != nil {
				return nil, fmt.Errorf("the map %s:%s=%s: %w", kind, from, names[from], err)
			}
		}
	}
	return result, nil
}

func (m *mapper) add(kind mapKind, from, to string) (err error) {
	e := &entry{kind: kind}
	if e.from, err = normalize(kind, from); err != nil {
		return err
	}
	if e.to, err = normalize(kind, to); err != nil {
		return err
	}
	at := slices.IndexFunc(m.entries, func(other *entry) bool { return other.kind == kind && other.from == e.from })
	switch {
	case at < 0:
		m.entries = append(m.entries, e)
	case m.entries[at].to != e.to:
		return fmt.Errorf("%s is also mapped to %s", e.from, m.entries[at].to)
	}
	return nil
}

func normalize(kind mapKind, name string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	switch {
	case name == "":
		return "", fmt.Errorf("a name is empty; write %s:OLD=NEW", kind)
	case kind == registry:
		return references.NormalizeRegistry(name)
	case kind == host:
		return normalizeHost(name)
	case len(validation.IsDNS1123Subdomain(name)) > 0:
		return "", fmt.Errorf("%q is no name for a class", name)
	}
	return name, nil
}

// rewrite changes a document in place.
func (m *mapper) rewrite(doc manifest.Map) {
	id, _ := manifest.Identify(doc)
	if m.has(storageClass) {
		references.StorageClasses(doc, m.renameClass(storageClass))
	}
	if m.has(ingressClass) {
		references.IngressClasses(doc, m.renameClass(ingressClass))
	}
	if m.has(registry) {
		references.Images(doc, func(image string) string { return m.renameImage(id, image) })
	}
	if m.has(host) {
		references.Hosts(doc, m.renameHost)
	}
}

func (m *mapper) has(kind mapKind) bool {
	return slices.ContainsFunc(m.entries, func(e *entry) bool { return e.kind == kind })
}

// match returns the entry with the longest key that fits, or nil.
func (m *mapper) match(kind mapKind, fits func(from string) bool) *entry {
	var best *entry
	for _, e := range m.entries {
		if e.kind == kind && fits(e.from) && (best == nil || len(e.from) > len(best.from)) {
			best = e
		}
	}
	if best != nil {
		best.matched = true
	}
	return best
}

func (m *mapper) renameClass(kind mapKind) references.Visitor {
	return func(name string) string {
		if e := m.match(kind, func(from string) bool { return strings.EqualFold(from, name) }); e != nil {
			return e.to
		}
		return name
	}
}
