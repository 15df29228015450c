package helm

import (
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// Parts are the objects that Helm writes for a revision without marking them as the release's.
type Parts struct {
	// Hooks are of the form Kind/name.
	Hooks []string
	// CRDs are the names of those in the chart's folder crds.
	CRDs []string
	// Subcharts is true if the chart has any. They may have more CRDs, which no record lists.
	Subcharts bool
}

// PartsOf returns the parts of a record, which may be nil.
func PartsOf(record *Record) *Parts {
	if record == nil {
		return nil
	}
	parts := &Parts{
		Subcharts: len(record.Chart.Metadata.Dependencies) > 0 || strings.Contains(record.Manifest, "/charts/"),
	}
	for _, hook := range record.Hooks {
		if hook != nil {
			parts.Hooks = append(parts.Hooks, hook.Kind+"/"+hook.Name)
		}
	}
	// Only an install writes CRDs, and their files may be large.
	if record.Info.Status != PendingInstall && record.Version > 1 {
		return parts
	}
	for _, file := range record.Chart.Files {
		if file != nil && strings.HasPrefix(file.Name, "crds/") {
			parts.CRDs = append(parts.CRDs, objectNames(string(file.Data))...)
		}
	}
	return parts
}

func objectNames(file string) (names []string) {
	for _, text := range manifest.Split(file) {
		// Helm passes over the files that are no manifests, and so may this.
		doc, _ := manifest.Decode(text)
		if id, ok := manifest.Identify(doc); ok {
			names = append(names, id.Name)
		}
	}
	return names
}

// HasHook reports whether an object is one of the hooks. The parts may be nil.
func (p *Parts) HasHook(kind, name string) bool {
	return p != nil && slices.Contains(p.Hooks, kind+"/"+name)
}

// HasCRD reports whether the chart itself has a CRD. The parts may be nil.
func (p *Parts) HasCRD(name string) bool { return p != nil && slices.Contains(p.CRDs, name) }
