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
	tree  *remote.Tree
	build *Build

	// listed are the files named as resources, and generated the kinds and names of generators.
	listed, generated map[string]bool
	sources           []Resource
	refusal           error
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
	case IsKustomization(name):
		err = t.screen(name, text)
	case t.listed[name]:
		text, err = t.track(name, text)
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

// track marks each document of a resource file with where it came from.
func (t *treeFS) track(name, text string) (string, error) {
	var marked strings.Builder
	line := 1
	for _, doc := range manifest.Split(text) {
		obj, err := manifest.Decode(doc)
		if err != nil {
			return "", manifest.Locate(err, name, line)
		}
		line += strings.Count(doc, "\n")
		if id, ok := manifest.Identify(obj); ok {
			meta, _ := obj["metadata"].(manifest.Map)
			annotations, _ := meta["annotations"].(manifest.Map)
			if annotations == nil {
				annotations = manifest.Map{}
			}
			annotations[sourceAnnotation], meta["annotations"] = strconv.Itoa(len(t.sources)), annotations
			t.sources = append(t.sources, Resource{File: name, Source: id})
			if doc, err = splice.Apply(doc, obj); err != nil {
				doc = "---\n" + manifest.Encode(obj)
			}
		}
		marked.WriteString(doc)
	}
	return marked.String(), nil
}

func (t *treeFS) resource(obj manifest.Map) *Resource {
	var r Resource
	meta, _ := obj["metadata"].(manifest.Map)
	annotations, _ := meta["annotations"].(manifest.Map)
	if at, err := strconv.Atoi(fmt.Sprint(annotations[sourceAnnotation])); err == nil && at >= 0 && at < len(t.sources) {
		r = t.sources[at]
	}
	if delete(annotations, sourceAnnotation); len(annotations) == 0 {
		delete(meta, "annotations")
	}
	r.ID, _ = manifest.Identify(obj)
	r.YAML = manifest.Encode(obj)
	// A generator's name is in that of its output, between any prefix and the hash.
	for generator := range t.generated {
		kind, name, _ := strings.Cut(generator, "/")
		if r.ID.Group == "" && r.ID.Kind == kind && (r.Source.Name == name || r.File == "" && strings.Contains(r.ID.Name, name) && len(name) > len(r.Source.Name)) {
			r.Generated, r.Source.Name = true, name
		}
	}
	return &r
}
