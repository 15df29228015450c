package folder

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/folder/internal/builds"
	"github.com/backflow-hub/backflow/engine/folder/internal/hide"
	"github.com/backflow-hub/backflow/engine/folder/internal/paths"
	"github.com/backflow-hub/backflow/engine/folder/internal/yamlfile"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// LeftOut is what a folder has besides the documents of ReadableDocuments: its hidden and unused
// files, its Helm charts, and all that its symlinks lead to.
type LeftOut struct {
	// Objects are the identities that those files state, or that their kustomizations render.
	Objects []manifest.ID
	// Unsearched names, in order and each with its cause, what may hold further objects. It does not
	// repeat Unread. A path is relative to the folder, unless a symlink has led out of it.
	Unsearched []string
}

// SearchLeftOut parses the files that the folder leaves out, and builds their kustomizations.
func (f *Folder) SearchLeftOut() LeftOut {
	s := leftOutSearch{
		folder:     f,
		visited:    map[string]bool{},
		built:      map[string]bool{},
		unsearched: map[string]bool{},
	}
	s.skipWhatIsRead()
	s.searchDir(f.dir)
	s.searchKustomizations()
	return LeftOut{Objects: s.objects, Unsearched: slices.Sorted(maps.Keys(s.unsearched))}
}

// leftOutSearch walks a folder as it is in a checkout. Its paths are from the root of the tree.
type leftOutSearch struct {
	folder *Folder
	// visited are the files and folders that need no further search. This also ends a loop of symlinks.
	visited map[string]bool
	// built are the files that the folder's builds read.
	built map[string]bool
	// kustomizations are those that no build of the folder reads.
	kustomizations []string

	objects    []manifest.ID
	unsearched map[string]bool
}

func (s *leftOutSearch) skipWhatIsRead() {
	f := s.folder
	for _, build := range f.builds.Current() {
		for name := range build.Inputs {
			s.built[name] = true
		}
	}
	kustomizedDirs := f.kustomizedDirs()
	for name, file := range f.index.files {
		full := f.fromRoot(name)
		isRead := !isUnusedUnlessListed(file, full, kustomizedDirs)
		if s.built[full] {
			// Kustomize reads only the first document of a file in UTF-16.
			isRead = file.FirstUneditable() == nil
		}
		// A file that is Unread is named there, but a symlink to a folder is still to be followed.
		if target := cmp.Or(file.LinkTarget, full); isRead && f.root.Find(target).IsFile() {
			s.visited[target] = true
		}
	}
}

func (s *leftOutSearch) searchDir(dir string) {
	if s.visited[dir] {
		return
	}
	s.visited[dir] = true
	git.Diff(nil, s.folder.root.Dir(dir), func(inner string, entry *git.Entry) {
		name := path.Join(dir, inner)
		if render.IsKustomization(name) && !entry.IsSubmodule() && !s.built[name] {
			s.kustomizations = append(s.kustomizations, name)
		}
		switch {
		case entry.IsSubmodule():
			s.report(name, "it is a submodule, whose files are not read")
		case entry.IsSymlink():
			s.searchLink(name)
		default:
			s.searchFile(name, name)
		}
	})
}

func (s *leftOutSearch) searchLink(name string) {
	target, err := s.folder.root.Resolve(name)
	switch {
	case err != nil && !isNoManifestOrFolder(name):
		s.report(name, fmt.Sprint("it is a symlink that cannot be read, since ", err))
	case err != nil:
	case !s.folder.root.Find(target).IsFile():
		s.searchDir(target)
	case yamlfile.IsManifest(target):
		s.searchFile(target, target)
	default:
		s.searchFile(target, name)
	}
}

// isNoManifestOrFolder goes by the name alone. Most extensions prove nothing, since conf.d and v1.2 are folders.
func isNoManifestOrFolder(name string) bool {
	base := strings.ToLower(path.Base(name))
	return slices.Contains([]string{"readme", "license", "makefile", "dockerfile", ".gitignore", ".env"}, base) ||
		slices.Contains([]string{".md", ".txt", ".sh", ".png", ".jpg", ".svg", ".pdf"}, path.Ext(base))
}

// searchFile reads a regular file as if it had the path readAs, which may be that of a symlink to it.
func (s *leftOutSearch) searchFile(name, readAs string) {
	if s.visited[name] {
		return
	}
	entry := s.folder.root.Find(name)
	chart := hide.ChartThatRenders(s.folder.root, readAs, entry)
	if chart != "" && !s.built[name] {
		s.report(chart, "it is a Helm chart, whose templates are not rendered")
	}
	file := yamlfile.Parse(readAs, entry, nil)
	if file == nil {
		return
	}
	s.visited[name] = true
	// What a build reads may be a generator's input, in any form. A chart or a kustomization is reported as a whole.
	mustBeKnown := !s.built[name] && chart == "" && !render.IsKustomization(readAs)
	line := 1
	for _, doc := range file.Docs {
		s.objects = append(s.objects, doc.IDs()...)
		if err := doc.CheckObjectsKnown(); err != nil && mustBeKnown && !s.isUnread(readAs) {
			s.unsearched[manifest.Locate(err, s.folder.relative(readAs), line).Error()] = true
		}
		line += strings.Count(doc.Text, "\n")
	}
}

// searchKustomizations finds the objects whose names and namespaces only a build gives.
func (s *leftOutSearch) searchKustomizations() {
	set := builds.NewSet(".")
	set.SetKustomizations(s.folder.root, s.kustomizations)
	for _, build := range set.Render(s.folder.root) {
		if build.Err != nil {
			s.report(build.Path, fmt.Sprint("its objects are not known: ", build.Err))
		}
		for _, resource := range build.Resources {
			s.objects = append(s.objects, resource.ID)
		}
	}
}

func (s *leftOutSearch) report(name, cause string) {
	if !s.isUnread(name) {
		s.unsearched[s.folder.relative(name)+": "+cause] = true
	}
}

// isUnread reports whether Folder.Unread names a path.
func (s *leftOutSearch) isUnread(name string) bool {
	if !paths.Within(name, s.folder.dir) || s.built[name] {
		return false
	}
	file := s.folder.index.files[s.folder.relative(name)]
	return file != nil && file.Docs[0].Unread
}
