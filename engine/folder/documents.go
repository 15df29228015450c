package folder

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/folder/internal/hide"
	"github.com/backflow-hub/backflow/engine/folder/internal/paths"
	"github.com/backflow-hub/backflow/engine/folder/internal/yamlfile"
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
	// Kustomization is the file of the build that gave the object, if one did.
	Kustomization string
}

// Broken is a document that cannot be read, or a kustomization that cannot be built.
type Broken struct {
	// Text is empty for a kustomization.
	File, Text string
	Err        error
	// Template is true for a document that looks like a Helm or Go template.
	Template bool
}

// ReadableDocuments returns every object that the folder gives, and what in it cannot be read.
// Unused are the files with objects that a kustomization beside or above them leaves out.
func (f *Folder) ReadableDocuments() (documents []Document, unused []string, broken []Broken) {
	for _, build := range f.builds.Current() {
		if build.Err != nil {
			broken = append(broken, Broken{File: build.Path, Err: build.Err})
		}
		documents = appendRendered(documents, build)
	}
	kustomizedDirs := f.kustomizedDirs()
	for _, name := range slices.Sorted(maps.Keys(f.index.files)) {
		if f.builds.Reads(name) || render.IsKustomization(name) {
			continue
		}
		file, full := f.index.files[name], f.fromRoot(name)
		if isUnusedUnlessListed(file, full, kustomizedDirs) {
			if hasObjects(file) {
				unused = append(unused, full)
			}
			continue
		}
		// Decrypting needs the file itself, and not a symlink to it.
		full = cmp.Or(file.LinkTarget, full)
		line := 1
		for _, doc := range file.Docs {
			objects, err := readObjects(doc, full, line)
			if err != nil {
				broken = append(broken, Broken{File: full, Text: doc.Text, Err: err, Template: doc.Template})
			}
			documents = append(documents, objects...)
			line += strings.Count(doc.Text, "\n")
		}
	}
	return documents, unused, broken
}

func appendRendered(documents []Document, build *render.Build) []Document {
	for _, resource := range build.Resources {
		documents = append(documents, renderedDocument(build, resource))
	}
	return documents
}

func renderedDocument(build *render.Build, resource *render.Resource) Document {
	file := cmp.Or(resource.File, build.Path)
	return Document{
		ID:            resource.ID,
		Text:          resource.YAML,
		File:          file,
		Position:      file,
		Generated:     resource.Generated,
		Kustomization: build.Path,
	}
}

// kustomizedDirs lists the folders in which a file counts only if a kustomization reads it.
func (f *Folder) kustomizedDirs() []string {
	var dirs []string
	for _, build := range f.builds.Current() {
		dirs = append(dirs, build.Dir())
	}
	if f.builds.Err() != nil {
		// A failed build may not have reached its bases, whose files must not be taken for objects.
		for name := range f.kustomizations {
			dirs = append(dirs, f.fromRoot(path.Dir(name)))
		}
	}
	return dirs
}

// isUnusedUnlessListed reports whether a file counts only if a kustomization reads it. Full is its path from the root.
func isUnusedUnlessListed(file *yamlfile.File, full string, kustomizedDirs []string) bool {
	isBelow := func(dir string) bool { return paths.Within(full, dir) }
	return slices.ContainsFunc(kustomizedDirs, isBelow) && !hasOnlyDerived(file)
}

func hasObjects(file *yamlfile.File) bool {
	return slices.ContainsFunc(file.Docs, func(doc *yamlfile.Document) bool { return len(doc.IDs()) > 0 })
}

// readObjects returns the objects of a document that starts at a line of a file, read-only ones too.
func readObjects(doc *yamlfile.Document, file string, line int) ([]Document, error) {
	position := doc.PositionAt(file, line)
	switch {
	case doc.IsObject():
		return []Document{{ID: doc.ID, Text: doc.Text, File: file, Position: position}}, nil
	case doc.Unread:
		return nil, nil
	case doc.ReadOnly == nil && doc.Err != nil:
		return nil, manifest.Locate(doc.Err, file, line)
	}

	var documents []Document
	for i, object := range doc.Objects() {
		if object.IsComplete() {
			documents = append(documents, Document{ID: object.ID, Text: object.Text, File: file, Position: position})
		} else if lacksOneField(object.ID) {
			if len(doc.Items) > 1 {
				position += fmt.Sprintf(": item %d", i+1)
			}
			return nil, fmt.Errorf("%s: an object needs apiVersion, kind and metadata.name; "+
				"mend it, or list the file in %s", position, hide.IgnoreFile)
		}
	}
	return documents, nil
}

// lacksOneField reports whether a document has exactly two of an API version, a kind and a name.
// One with fewer is taken for some other kind of YAML.
func lacksOneField(id manifest.ID) bool {
	missing := 0
	for _, field := range []string{id.Version, id.Kind, id.Name} {
		if field == "" {
			missing++
		}
	}
	return missing == 1
}

// Problems lists, in order, the documents that cannot be read or edited. A Helm template is no problem.
func (f *Folder) Problems() []string {
	return f.listProblems(func(doc *yamlfile.Document) bool { return doc.Err != nil && !doc.Template })
}

// Unread lists, in order, the symlinks, submodules, large files and files in Git LFS that may hold
// objects which ReadableDocuments leaves out. It has nothing that is hidden; see SearchLeftOut.
func (f *Folder) Unread() []string {
	return f.listProblems(func(doc *yamlfile.Document) bool { return doc.Unread })
}

// listProblems leaves out the files that a build reads, since Kustomize reads those by its own rules.
func (f *Folder) listProblems(wanted func(*yamlfile.Document) bool) []string {
	var problems []string
	for doc := range f.index.irregular {
		if wanted(doc) && !f.builds.Reads(doc.File.Name) {
			problems = append(problems, doc.Problem().Error())
		}
	}
	slices.Sort(problems)
	return problems
}
