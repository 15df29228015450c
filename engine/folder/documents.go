package folder

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Document is an object as the folder gives it: as written, or as Kustomize renders it.
type Document struct {
	// ID is what the document states, with its version.
	ID   manifest.ID
	Text string
	// File is from the root of the tree. Position adds the line, where that is known.
	File, Position string
	// Generated is true for the output of a Kustomize generator.
	Generated bool
}

// Documents returns every object that the folder gives, or the first thing in it
// that cannot be read. Unused are the files that a kustomization beside or above them leaves out.
func (f *Folder) Documents() (documents []Document, unused []string, _ error) {
	if err := f.Check(); err != nil {
		return nil, nil, err
	}
	for _, b := range f.builds {
		for _, r := range b.Resources {
			file := cmp.Or(r.File, b.Path)
			documents = append(documents, Document{r.ID, r.YAML, file, file, r.Generated})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		full, docs := path.Join(f.dir, name), f.files[name].docs
		switch {
		case f.consumed[name] || render.IsKustomization(name):
			continue
		case slices.ContainsFunc(f.builds, func(b *render.Build) bool { return within(full, b.Dir()) }):
			if slices.ContainsFunc(docs, (*document).isObject) {
				unused = append(unused, full)
			}
			continue
		}
		line := 1
		for _, doc := range docs {
			found, err := doc.objects(full, line)
			if err != nil {
				return nil, nil, err
			}
			documents, line = append(documents, found...), line+strings.Count(doc.text, "\n")
		}
	}
	return documents, unused, nil
}

// objects also reads what is never edited: a JSON manifest, and the items of a List.
func (d *document) objects(file string, line int) (found []Document, _ error) {
	position := fmt.Sprintf("%s:%d", file, line+strings.Count(preamble(d.text), "\n"))
	if d.isObject() {
		return []Document{{ID: d.id, Text: d.text, File: file, Position: position}}, nil
	}
	obj, err := manifest.Decode(d.text)
	if obj == nil || err != nil {
		if d.err != nil {
			return nil, manifest.Locate(d.err, file, line)
		}
		return nil, nil
	}
	items := []any{obj}
	if obj["kind"] == "List" {
		items = listAt(obj, "items")
	}
	for _, item := range items {
		obj, _ := item.(manifest.Map)
		if id, ok := manifest.Identify(obj); ok {
			found = append(found, Document{ID: id, Text: manifest.Encode(obj), File: file, Position: position})
		} else if id.Kind != "" && (id.Version != "" || id.Name != "") || id.Version != "" && id.Name != "" {
			return nil, fmt.Errorf("%s: an object needs apiVersion, kind and metadata.name; mend it, or list the file in %s", position, ignoreFile)
		}
	}
	return found, nil
}
