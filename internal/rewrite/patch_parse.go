package rewrite

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// MaxPatchSize is how many bytes a patch, or a file of patches, may have.
const MaxPatchSize = 1 << 20

// ParsePatches reads the text of a file. Each of its documents is a strategic merge patch, an entry with patch and
// target as a kustomization has them, a list of such entries, or a kustomization that has only patches.
func ParsePatches(file, text string) ([]Patch, error) {
	docs, err := decodeDocuments(file, text)
	if err != nil {
		return nil, err
	}
	var patches []Patch
	for _, doc := range docs {
		source := fmt.Sprintf("%s:%d", file, doc.line)
		found, err := patchesIn(source, doc.value)
		if err != nil {
			return nil, err
		}
		patches = append(patches, found...)
	}
	if len(patches) == 0 {
		return nil, fmt.Errorf("%s has no patch", file)
	}
	if err := (Rules{Patches: patches}).Check(); err != nil {
		return nil, err
	}
	return patches, nil
}

func patchesIn(source string, value any) ([]Patch, error) {
	fields, _ := value.(manifest.Map)
	entries, isList := value.([]any)
	switch {
	case isKustomization(fields):
		if key := otherKey(fields, "apiVersion", "kind", "metadata", "patches"); key != "" {
			return nil, fmt.Errorf("%s: of a kustomization, only patches can be used, and not %.40q", source, key)
		}
		if entries, isList = fields["patches"].([]any); !isList {
			return nil, fmt.Errorf("%s: patches must be a list", source)
		}
	case isEntry(fields):
		patch, err := parseEntry(source, fields)
		return []Patch{patch}, err
	case !isList && fields == nil:
		return nil, fmt.Errorf("%s: %w", source, errNoPatch)
	case !isList || slices.ContainsFunc(entries, isOperation):
		return []Patch{{Source: source, Text: manifest.Encode(value)}}, nil
	}
	var patches []Patch
	for i, item := range entries {
		fields, _ := item.(manifest.Map)
		patch, err := parseEntry(fmt.Sprintf("%s, entry %d", source, i+1), fields)
		if err != nil {
			return nil, err
		}
		patches = append(patches, patch)
	}
	return patches, nil
}

func isKustomization(fields manifest.Map) bool {
	apiVersion, _ := fields["apiVersion"].(string)
	_, hasPatches := fields["patches"]
	return strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/") || apiVersion == "" && hasPatches
}

func isEntry(fields manifest.Map) bool {
	return fields["kind"] == nil && (fields["patch"] != nil || fields["target"] != nil || fields["path"] != nil)
}

func isOperation(item any) bool {
	fields, _ := item.(manifest.Map)
	return fields["op"] != nil
}

// otherKey returns the first key that is not one of these, or "".
func otherKey(fields manifest.Map, known ...string) string {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(known, key) {
			return key
		}
	}
	return ""
}

func parseEntry(source string, fields manifest.Map) (Patch, error) {
	if fields["path"] != nil {
		return Patch{}, fmt.Errorf("%s: path is not followed; put that file's text under patch", source)
	}
	if fields["patch"] == nil {
		return Patch{}, fmt.Errorf("%s: it has no patch", source)
	}
	var entry struct {
		Target  *Target `json:"target"`
		Options struct {
			AllowNameChange bool `json:"allowNameChange"`
			AllowKindChange bool `json:"allowKindChange"`
		} `json:"options"`
	}
	rest := maps.Clone(fields)
	delete(rest, "patch")
	// A misspelled field of a target would make it select more.
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(rest, &entry, true); err != nil {
		if !runtime.IsStrictDecodingError(err) {
			err = errors.New("target is a map of strings, and options a map of booleans")
		}
		return Patch{}, fmt.Errorf("%s: %w", source, err)
	}
	text, isText := fields["patch"].(string)
	if !isText {
		text = manifest.Encode(fields["patch"])
	}
	return Patch{
		Source: source, Text: text, Target: entry.Target,
		AllowNameChange: entry.Options.AllowNameChange, AllowKindChange: entry.Options.AllowKindChange,
	}, nil
}

// document is a YAML document that is not blank, and the line on which it starts.
type document struct {
	value any
	line  int
}

// decodeDocuments quotes no value in its errors.
func decodeDocuments(name, text string) ([]document, error) {
	if len(text) > MaxPatchSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, MaxPatchSize>>20)
	}
	var docs []document
	line := 1
	for _, part := range manifest.Split(strings.TrimPrefix(text, "\uFEFF")) {
		value, err := decodeValue(part)
		if err != nil {
			return nil, manifest.Locate(err, name, line)
		}
		if value != nil {
			docs = append(docs, document{value, line})
		}
		line += strings.Count(part, "\n")
	}
	return docs, nil
}

// decodeValue is manifest.Decode, with its limits, for a document that may be a list.
func decodeValue(text string) (value any, err error) {
	fields, err := manifest.Decode(text)
	if err != nil || fields != nil {
		return fields, err
	}
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &value)
	return value, err
}
