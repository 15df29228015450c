package folder

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/backflow-hub/backflow/engine/folder/internal/hide"
	"github.com/backflow-hub/backflow/engine/folder/internal/paths"
	"github.com/backflow-hub/backflow/engine/folder/internal/placement"
	"github.com/backflow-hub/backflow/engine/folder/internal/yamlfile"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// location is where a document is, in a form that a new sibling can copy: a bundle, or a folder of
// files that are named after their objects. It is zero for a document that is in neither.
type location struct{ bundle, dir string }

func locationOf(file *yamlfile.File, objectName string, sealed bool) location {
	if file.IsBundle() {
		return location{bundle: file.Name}
	}
	if path.Base(file.Name) == paths.FileName(objectName, sealed) {
		return location{dir: path.Dir(file.Name)}
	}
	return location{}
}

// place picks the file for a new document, which may be an existing bundle. The layout's template
// comes first, then the location of the object's siblings, and then the built-in template.
func (f *Folder) place(obj *manifest.Object, sensitive bool) (string, error) {
	template := f.Layout.templateFor(*obj.Type, sensitive)
	if template != "" {
		mayJoinBundle := !sensitive && f.Layout.bundles(*obj.Type)
		return f.usablePath(template.Expand(obj, sensitive), obj, mayJoinBundle)
	}
	name := f.besideSiblings(f.plainSiblings(obj), obj.Name, sensitive)
	if name != "" {
		return name, f.hidden.CheckVisible(name)
	}
	return f.usablePath(placement.BuiltIn.Expand(obj, sensitive), obj, false)
}

// HasIgnoreFile reports whether the folder that a tree has at a path may hide anything.
func HasIgnoreFile(root *git.Tree, dir string) bool {
	return root.Find(path.Join(dir, hide.IgnoreFile)) != nil
}

// HidesNew reports whether a new document for an object would go to a hidden path, and so is never written.
func (f *Folder) HidesNew(obj *manifest.Object) bool {
	if len(f.hidden) == 0 {
		return false
	}
	sensitive := f.IsSensitive(*obj.Type) && !isWithoutValues(obj)
	_, build, err := f.placeInBuild(obj, sensitive)
	if build == nil && err == nil {
		_, err = f.place(obj, sensitive)
	}
	return errors.Is(err, ErrHidden)
}

// plainSiblings counts where an object's siblings are. It returns nil if Kustomize reads any of them.
func (f *Folder) plainSiblings(obj *manifest.Object) map[location]int {
	siblings := f.index.groups[groupKey{obj.Type.Group, obj.Type.Kind, obj.Namespace}]
	if siblings == nil && obj.Namespace == f.Namespace {
		siblings = f.index.groups[groupKey{obj.Type.Group, obj.Type.Kind, ""}]
	}
	if siblings == nil || f.buildsReadAny(siblings) {
		return nil
	}
	return siblings.locations
}

func (f *Folder) buildsReadAny(siblings *group) bool {
	if len(f.builds.Current()) == 0 {
		// The loop would make a snapshot of a plain folder quadratic.
		return false
	}
	for _, docs := range siblings.byName {
		for _, doc := range docs {
			if f.builds.Reads(doc.File.Name) {
				return true
			}
		}
	}
	return false
}

// besideSiblings returns a path in the one location that all siblings share, or "".
func (f *Folder) besideSiblings(siblings map[location]int, objectName string, sensitive bool) string {
	if len(siblings) != 1 {
		return ""
	}
	var shared location
	for only := range siblings {
		shared = only
	}
	if shared.bundle != "" && !sensitive && f.index.files[shared.bundle].AcceptsMore() {
		return shared.bundle
	}
	if shared.dir == "" {
		return ""
	}
	name := path.Join(shared.dir, paths.FileName(objectName, sensitive))
	if f.isTaken(name) {
		return ""
	}
	return name
}

// usablePath returns the path that an object was given, or one beside it if something else is there.
func (f *Folder) usablePath(name string, obj *manifest.Object, mayJoinBundle bool) (string, error) {
	if err := f.hidden.CheckVisible(name); err != nil {
		return "", err
	}
	if existing := f.index.files[name]; existing != nil {
		uneditable := existing.FirstUneditable()
		if uneditable != nil {
			return "", uneditable.Problem()
		}
		if mayJoinBundle && existing.AcceptsMore() {
			return name, nil
		}
	}
	if !f.isTaken(name) {
		return name, nil
	}
	beside := paths.Beside(name, f.idOf(obj))
	if f.isTaken(beside) {
		return "", fmt.Errorf("the path %s is blocked by a file, symlink or submodule; move that away", name)
	}
	return beside, nil
}

// isTaken reports whether a new file cannot be made at a path, also on a system that ignores case.
func (f *Folder) isTaken(name string) bool {
	for prefix := name; prefix != "."; prefix = path.Dir(prefix) {
		if f.index.files[prefix] != nil {
			return true
		}
	}
	if f.index.capitalized[strings.ToLower(name)] > 0 {
		return true
	}
	// The tree also has what the index leaves out. It is out of date for a file that an edit has removed.
	full := f.fromRoot(name)
	inTree := !f.edited[name] && f.root.Find(full) != nil
	return inTree || f.root.CheckDir(path.Dir(full)) != nil
}
