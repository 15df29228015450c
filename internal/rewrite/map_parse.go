package rewrite

import (
	"fmt"
	"strings"
)

// ParseMap reads entries such as storage-class:gp2=standard. One argument may have several, with commas between them.
func ParseMap(args []string) (Map, error) {
	var m Map
	for _, arg := range args {
		// An empty argument is an error too, since it may be a shell variable that is not set.
		for text := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(arg), ","), ",") {
			if err := m.parseEntry(text); err != nil {
				return Map{}, err
			}
		}
	}
	if _, err := newMapper(m); err != nil {
		return Map{}, err
	}
	return m, nil
}

func (m *Map) parseEntry(text string) error {
	spelled, pair, hasKind := strings.Cut(text, ":")
	from, to, isPair := strings.Cut(pair, "=")
	kind := parseKind(spelled)
	if !hasKind || !isPair || kind == "" {
		return fmt.Errorf("%q is not KIND:OLD=NEW, where KIND is %s, %s, %s or %s",
			strings.TrimSpace(text), storageClass, ingressClass, registry, host)
	}
	names := m.byKind()[kind]
	if *names == nil {
		*names = map[string]string{}
	}
	if earlier, twice := (*names)[from]; twice && !strings.EqualFold(earlier, to) {
		return fmt.Errorf("%s:%s is mapped to both %s and %s", kind, from, earlier, to)
	}
	(*names)[from] = to
	return nil
}

// parseKind also takes the spellings of kubectl and of a FleetRestore. It returns "" for any other.
func parseKind(spelled string) mapKind {
	switch strings.ReplaceAll(strings.ToLower(strings.TrimSpace(spelled)), "-", "") {
	case "storageclass", "storageclasses":
		return storageClass
	case "ingressclass", "ingressclasses":
		return ingressClass
	case "registry", "registries", "imageregistry", "imageregistries":
		return registry
	case "host", "hosts", "hostname", "hostnames":
		return host
	}
	return ""
}
