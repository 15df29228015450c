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
	// screened has the size of each kustomization that has passed the screen.
	screened map[string]size
	sources  map[string]Resource
	refusal  error
}

// IsKustomization reports whether Kustomize takes a file for a kustomization.
func IsKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

func relative(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

func (t *treeFS) IsDir(name string) bool {
	name = relative(name)
	if name != "" && t.tree.Dir(name) == nil {
		return false
	}
	t.build.folders[cmp.Or(name, ".")] = true
	return true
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
	if !t.find(name).IsFile() {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	text, err := t.text(name)
	if err != nil {
		// Kustomize would take the error for a missing file, and try something else.
		t.refusal = cmp.Or(t.refusal, err)
		return nil, err
	}
	return []byte(text), nil
}

// content returns the bytes of a file that is known to exist.
func (t *treeFS) content(name string) (string, error) {
	text, ok := t.find(name).Content()
	if !ok {
		return "", fmt.Errorf("%s is larger than 8 MiB", name)
	}
	return text, nil
}

// text returns a file as Kustomize may read it.
func (t *treeFS) text(name string) (string, error) {
	text, err := t.content(name)
	switch {
	case err != nil:
		return "", err
	case IsKustomization(name):
		if _, done := t.screened[name]; done {
			return text, nil
		}
		return text, t.screen(name, text)
	case t.transformers[name] != "":
		return t.transformers[name], nil
	case t.listed[name]:
		return t.readResources(name)
	}
	if err := manifest.CheckAliases(text); err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

// trackedDocument is a document, marked with where it came from.
type trackedDocument struct {
	text, mark string
	id         manifest.ID
	// objects are for the estimate. A List has several.
	objects []object
}

// documents parses a file of resources, unless this build or the earlier one has.
func (t *treeFS) documents(name string) ([]trackedDocument, error) {
	content, err := t.content(name)
	if err != nil {
		return nil, err
	}
	e := t.find(name)
	for _, docs := range [][]trackedDocument{t.build.tracked[e], t.earlier[e]} {
		if len(docs) > 0 && strings.HasPrefix(docs[0].mark, name+"#") {
			t.build.tracked[e] = docs
			return docs, nil
		}
	}
	t.build.tracked[e], err = track(name, content)
	return t.build.tracked[e], err
}

func (t *treeFS) readResources(name string) (string, error) {
	docs, err := t.documents(name)
	var marked strings.Builder
	for _, doc := range docs {
		if t.sources[doc.mark] = (Resource{File: name, Source: doc.id}); t.wanted(doc.id) {
			marked.WriteString(doc.text)
		}
	}
	return marked.String(), err
}

// maxExpandedFile is what all documents of a file may take together. Decode bounds each alone.
const maxExpandedFile = 32 << 20

func track(name, content string) (docs []trackedDocument, _ error) {
	line, expanded := 1, 0.0
	for i, text := range manifest.Split(content) {
		obj, err := manifest.Decode(text)
		if err != nil {
			return nil, manifest.Locate(err, name, line)
		}
		line += strings.Count(text, "\n")
		doc := trackedDocument{text: text, mark: name + "#" + strconv.Itoa(i), objects: objectsIn(obj)}
		for _, o := range doc.objects {
			expanded += o.size.bytes + o.size.nodes
		}
		if expanded > maxExpandedFile {
			return nil, fmt.Errorf("%s: its aliases expand to more than 32 MiB", name)
		}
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
