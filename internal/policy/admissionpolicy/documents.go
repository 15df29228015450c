package admissionpolicy

import (
	"fmt"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// readDocuments returns each object of the files once.
func readDocuments(files []File) ([]document, error) {
	var all []document
	seen := map[manifest.ID]document{}
	for _, file := range files {
		documents, err := readFile(file)
		if err != nil {
			return nil, err
		}
		for _, d := range documents {
			id := d.id
			id.Version = ""
			switch first, isRepeated := seen[id]; {
			case !isRepeated:
				seen[id] = d
				all = append(all, d)
			case !reflect.DeepEqual(first.value, d.value):
				return nil, d.wrap(fmt.Errorf("%s has another of that name", first.place))
			}
		}
	}
	return all, nil
}

func readFile(file File) ([]document, error) {
	if len(file.Text) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than 1 MiB, which is the most that a ConfigMap holds", file.Name)
	}
	// PowerShell writes UTF-16, with a byte order mark.
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file.Text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	var documents []document
	line := 1
	for _, part := range manifest.Split(text) {
		values, err := decode(part)
		if err != nil {
			return nil, manifest.Locate(err, file.Name, line)
		}
		place := fmt.Sprintf("%s:%d", file.Name, line)
		if len(values) == 0 && hasContent(part) {
			return nil, fmt.Errorf("%s: the document is not a Kubernetes object", place)
		}
		for _, value := range values {
			for _, item := range manifest.Items(value) {
				id, isObject := manifest.Identify(item)
				if !isObject {
					return nil, fmt.Errorf("%s: an object lacks apiVersion, kind or metadata.name", place)
				}
				documents = append(documents, document{id: id, value: item, place: place})
			}
		}
		line += strings.Count(part, "\n")
	}
	if len(documents) == 0 {
		return nil, fmt.Errorf("%s has no objects", file.Name)
	}
	return documents, nil
}

// decode reads a YAML document, or several JSON values such as jq writes.
func decode(text string) ([]manifest.Map, error) {
	if values, err := manifest.DecodeJSON(text); err == nil {
		return values, nil
	}
	value, err := manifest.Decode(text)
	if value == nil || err != nil {
		return nil, err
	}
	return []manifest.Map{value}, nil
}

// hasContent reports whether a document has more than markers, directives and comments.
func hasContent(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "---"))
		if line != "" && line != "..." && line[0] != '#' && line[0] != '%' {
			return true
		}
	}
	return false
}
