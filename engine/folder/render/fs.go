package render

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/backflow-hub/backflow/engine/folder/splice"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
)

// sourceAnnotation follows a document through the build. Kustomize's own origin
// annotation names only the file, and its names change on the way.
const sourceAnnotation = "backflow.dev/source"

// treeFS is a tree as far as Kustomize reads one. It follows no symlink.
type treeFS struct {
	// The other methods are never called by a build.
	filesys.FileSystem
	tree    *remote.Tree
	build   *Build
	earlier map[*remote.Entry][]trackedDocument
	wanted  func(manifest.ID) bool

	// listed are the files named as resources, and generated the kinds and names of
	// generators, with whether each takes over an object that is there already.
	listed, generated map[string]bool
	// transformers are the screened texts of the files listed as such.
	transformers map[string]string
	sources      map[string]Resource
	refusal      error
}

// IsKustomization reports whether Kustomize takes a file for a kustomization.
func IsKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

func relative(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

func (t *treeFS) IsDir(name string) bool {
	return relative(name) == "" || t.tree.Dir(relative(name)) != nil
}

func (t *treeFS) find(name string) *remote.Entry {
	e := t.tree.Find(relative(name))
	if !t.IsDir(name) {
		t.build.Inputs[relative(name)] = e
	}
	return e
}

func (t *treeFS) Exists(name string) bool { return t.find(name).IsFile() || t.IsDir(name) }

func (t *treeFS) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = path.Clean("/" + name)
	if t.IsDir(name) {
		return filesys.ConfirmedDir(name), "", nil
	}
	if !t.Exists(name) {
		return "", "", fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return filesys.ConfirmedDir(path.Dir(name)), path.Base(name), nil
}

func (t *treeFS) ReadFile(name string) ([]byte, error) {
	name = relative(name)
	e := t.find(name)
	if !e.IsFile() {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	text, ok := e.Content()
	var err error
	switch {
	case !ok:
		err = fmt.Errorf("%s is larger than 8 MiB", name)
	case t.transformers[name] != "" && !IsKustomization(name):
		text = t.transformers[name]
	case IsKustomization(name):
		err = t.screen(name, text)
	case t.listed[name]:
		text, err = t.readResources(name, e)
	default:
		if err = manifest.CheckAliases(text); err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
	}
	if err != nil {
		// Kustomize would take the error for a missing file, and try something else.
		t.refusal = cmp.Or(t.refusal, err)
		return nil, err
	}
	return []byte(text), nil
}

// trackedDocument is a document, marked with where it came from.
type trackedDocument struct {
	text, mark string
	id         manifest.ID
}

func (t *treeFS) readResources(name string, e *remote.Entry) (text string, err error) {
	docs := t.earlier[e]
	if len(docs) == 0 || !strings.HasPrefix(docs[0].mark, name+"#") {
		content, _ := e.Content()
		if docs, err = track(name, content); err != nil {
			return "", err
		}
	}
	t.build.tracked[e] = docs
	var marked strings.Builder
	for _, doc := range docs {
		if t.sources[doc.mark] = (Resource{File: name, Source: doc.id}); t.wanted(doc.id) {
			marked.WriteString(doc.text)
		}
	}
	return marked.String(), nil
}

func track(name, content string) (docs []trackedDocument, _ error) {
	line := 1
	for i, text := range manifest.Split(content) {
		obj, err := manifest.Decode(text)
		if err != nil {
			return nil, manifest.Locate(err, name, line)
		}
		line += strings.Count(text, "\n")
		doc := trackedDocument{text: text, mark: name + "#" + strconv.Itoa(i)}
		if id, ok := manifest.Identify(obj); ok {
			meta, _ := obj["metadata"].(manifest.Map)
			annotations, _ := meta["annotations"].(manifest.Map)
			if annotations == nil {
				annotations = manifest.Map{}
			}
			doc.id, annotations[sourceAnnotation], meta["annotations"] = id, doc.mark, annotations
			if doc.text, err = splice.Apply(text, obj); err != nil {
				doc.text = "---\n" + manifest.Encode(obj)
			}
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

func (t *treeFS) resource(obj manifest.Map) *Resource {
	meta, _ := obj["metadata"].(manifest.Map)
	annotations, _ := meta["annotations"].(manifest.Map)
	r := t.sources[fmt.Sprint(annotations[sourceAnnotation])]
	if delete(annotations, sourceAnnotation); len(annotations) == 0 {
		delete(meta, "annotations")
	}
	r.ID, _ = manifest.Identify(obj)
	r.YAML = manifest.Encode(obj)
	// A generator's name is in that of its output, between any prefix and the hash.
	for generator := range t.generated {
		kind, name, _ := strings.Cut(generator, "/")
		if r.ID.Group == "" && r.ID.Kind == kind && (r.Source.Name == name && t.generated[generator] || r.File == "" && strings.Contains(r.ID.Name, name) && len(name) > len(r.Source.Name)) {
			r.Generated, r.Source.Name = true, name
		}
	}
	return &r
}
