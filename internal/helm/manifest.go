package helm

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"sort"
	"strings"

	"helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// errNotYAML replaces the parser's error, which may quote the manifest.
var errNotYAML = errors.New("its record is damaged: its manifest is not YAML")

// Objects returns the objects in a record's manifest, or in that of one of its hooks.
func Objects(text string) ([]manifest.Map, error) {
	var all []manifest.Map
	for _, doc := range splitManifest(text) {
		objects, err := decodeObjects(doc)
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// EditObjects returns a manifest in which each object is replaced by the result of edit, or left out if that is nil.
// Edit may change its argument. A document whose objects stay the same keeps its text.
func EditObjects(text string, edit func(manifest.Map) (manifest.Map, error)) (string, error) {
	var result strings.Builder
	changed := false
	for _, doc := range splitManifest(text) {
		objects, err := decodeObjects(doc)
		if err != nil {
			return "", err
		}
		var edited []manifest.Map
		for _, obj := range objects {
			obj, err := edit(runtime.DeepCopyJSON(obj))
			if err != nil {
				return "", err
			}
			if obj != nil {
				edited = append(edited, obj)
			}
		}
		if reflect.DeepEqual(objects, edited) {
			result.WriteString("---\n" + strings.TrimSuffix(doc, "\n") + "\n")
			continue
		}
		changed = true
		for _, obj := range edited {
			result.WriteString("---\n" + sourceComment(doc) + manifest.Encode(obj))
		}
	}
	if !changed {
		return text, nil
	}
	return result.String(), nil
}

// ChartCRDs returns what the chart has in its folder crds. A record lacks those of the subcharts. A file that cannot
// be read gives nothing, since Helm cannot have installed it either.
func ChartCRDs(record *Record) []manifest.Map {
	var all []manifest.Map
	for _, file := range record.Chart.Files {
		if file != nil && strings.HasPrefix(file.Name, "crds/") {
			objects, _ := Objects(string(file.Data))
			all = append(all, objects...)
		}
	}
	return all
}

func splitManifest(text string) []string {
	byName := util.SplitManifests(text)
	names := slices.Collect(maps.Keys(byName))
	sort.Sort(util.BySplitManifestsOrder(names))
	docs := make([]string, len(names))
	for i, name := range names {
		docs[i] = byName[name]
	}
	return docs
}

// decodeObjects returns a document's object, or the items of its list. A document of only comments has none.
func decodeObjects(doc string) ([]manifest.Map, error) {
	value, err := manifest.Decode(doc)
	switch {
	case err != nil:
		return nil, errNotYAML
	case len(value) == 0:
		return nil, nil
	case manifest.IsList(value):
		return manifest.Items(value), nil
	}
	return []manifest.Map{value}, nil
}

// sourceComment returns the line in which Helm names a document's template, or "".
func sourceComment(doc string) string {
	if line, _, _ := strings.Cut(doc, "\n"); strings.HasPrefix(line, "# Source: ") {
		return line + "\n"
	}
	return ""
}
