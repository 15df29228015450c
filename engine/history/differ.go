package history

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/scope"
)

// differ finds the objects that differ between two trees, and reads as little as it can to do so. It parses only
// the documents that differ and may be in scope. Only where Kustomize or a symlink is involved does it read the
// whole folder.
//
// It must see a branch from its tip backwards, because it learns from the differences where the kustomizations and
// the symlinks are.
type differ struct {
	clone *git.Clone
	path  string
	scope scope.Scope
	// Each document in scope contains one of the keywords, if there are any.
	keywords []string

	// kustomizedDirs are where any commit so far has had a kustomization.
	kustomizedDirs map[string]bool
	// visibilityFiles are the files, in any commit so far, that hide other files.
	visibilityFiles map[string]bool
	// hasLinkedManifest is true if any commit so far has had a symlink with the name of a manifest.
	hasLinkedManifest bool

	// These keep the last result, since one commit's "before" is mostly the next one's "after".
	whole   wholeCache
	partial partialCache
}

type partialCache struct {
	tree  git.Hash
	files map[string]string
	state state
}

func newDiffer(clone *git.Clone, dir string, s scope.Scope) *differ {
	return &differ{
		clone:           clone,
		path:            dir,
		scope:           s,
		keywords:        keywordsOf(s),
		kustomizedDirs:  map[string]bool{},
		visibilityFiles: map[string]bool{},
		whole:           wholeCache{index: folder.New(dir), trees: &treeCache{}},
	}
}

// keywordsOf gives the empty keyword, which every text contains, for a Ref without a name.
func keywordsOf(s scope.Scope) []string {
	if len(s.Refs) == 0 {
		return s.Namespaces
	}
	var names []string
	for _, ref := range s.Refs {
		names = append(names, ref.Name)
	}
	return names
}

// mayBeInScope reports whether a text could hold an object in scope.
func (d *differ) mayBeInScope(text string) bool {
	if len(d.keywords) == 0 {
		return true
	}
	// In UTF-16, each letter of a name has a NUL beside it.
	text = strings.ReplaceAll(text, "\x00", "")
	return slices.ContainsFunc(d.keywords, func(keyword string) bool { return strings.Contains(text, keyword) })
}

// diffTrees lists the folder's files that differ, and notes those that decide how others are read.
func (d *differ) diffTrees(from, to git.Hash) (git.TreeDiff, error) {
	changed, err := d.clone.Diff(from, to, d.path)
	d.note(changed)
	return changed, err
}

// note remembers which of the folder's files decide how others are read.
func (d *differ) note(changed git.TreeDiff) {
	for _, f := range changed.Files {
		if render.IsKustomization(f.Path) {
			d.kustomizedDirs[path.Dir(f.Path)] = true
		} else if folder.ControlsVisibility(f.Path) {
			d.visibilityFiles[f.Path] = true
		}
	}
	if slices.ContainsFunc(changed.Symlinks, folder.MayHoldObjects) {
		d.hasLinkedManifest = true
	}
}

// hasIndirectObjects reports whether an object may change through a file that is not its manifest.
func (d *differ) hasIndirectObjects() bool { return len(d.kustomizedDirs) > 0 || d.hasLinkedManifest }

// diff returns the changes to the objects in scope. Either tree may be zero.
func (d *differ) diff(from, to git.Hash) ([]Change, error) {
	changed, err := d.diffTrees(from, to)
	if err != nil {
		return nil, err
	}
	needsWhole, err := d.needsWholeFolder(from, to, changed)
	if err != nil {
		return nil, err
	}
	if needsWhole {
		return d.diffWhole(from, to)
	}
	return d.diffFiles(from, to, changed.Files)
}

// needsWholeFolder reports whether the files that changed in the folder may not show all changes to its objects.
func (d *differ) needsWholeFolder(from, to git.Hash, changed git.TreeDiff) (bool, error) {
	if !d.hasIndirectObjects() {
		return false, nil
	}
	if d.isIndirect(changed) {
		return true, nil
	}
	// A base, or the target of a symlink, may be outside the folder.
	inRepository, err := d.clone.Diff(from, to, ".")
	return inRepository.Len() > changed.Len(), err
}

// isIndirect reports whether a change within the folder may reach objects through Kustomize or a symlink.
func (d *differ) isIndirect(changed git.TreeDiff) bool {
	return len(changed.Symlinks) > 0 || slices.ContainsFunc(changed.Files, func(f git.FileChange) bool {
		return d.isKustomized(f.Path) || d.mayBeLinkTarget(f.Path)
	})
}

// mayBeLinkTarget reports whether one of the folder's files may be read only through a symlink, because it is
// hidden or has no manifest's name.
func (d *differ) mayBeLinkTarget(file string) bool {
	return d.hasLinkedManifest && (len(d.visibilityFiles) > 0 || !folder.MayHoldObjects(file))
}

// isKustomized reports whether a kustomization has been seen beside or above a file.
func (d *differ) isKustomized(file string) bool {
	for dir := file; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		if d.kustomizedDirs[dir] {
			return true
		}
	}
	return false
}

// excerpt is a file, and those of its documents that are worth parsing.
type excerpt struct{ path, whole, documents string }

func (d *differ) diffFiles(from, to git.Hash, files []git.FileChange) ([]Change, error) {
	var oldExcerpts, newExcerpts []excerpt
	for _, f := range files {
		if !folder.MayHoldObjects(f.Path) {
			continue
		}
		newText, err := d.clone.File(f.To)
		if err != nil {
			return nil, err
		}
		oldText, err := d.clone.File(f.From)
		if err != nil {
			return nil, err
		}
		if d.mayBeInScope(oldText) || d.mayBeInScope(newText) {
			oldExcerpts = append(oldExcerpts, d.excerptOf(f.Path, oldText, newText))
			newExcerpts = append(newExcerpts, d.excerptOf(f.Path, newText, oldText))
		}
	}
	if len(oldExcerpts) == 0 {
		return nil, nil
	}
	after, err := d.readExcerpts(to, newExcerpts)
	if err != nil {
		return nil, err
	}
	before, err := d.readExcerpts(from, oldExcerpts)
	if err != nil {
		return nil, err
	}
	return changesBetween(before, after), nil
}

// excerptOf picks the documents of a file that may be in scope, and that its other version lacks.
func (d *differ) excerptOf(name, text, other string) excerpt {
	unchanged := map[string]bool{}
	for _, document := range manifest.Split(other) {
		unchanged[document] = true
	}
	documents := slices.DeleteFunc(manifest.Split(text), func(document string) bool {
		return unchanged[document] || !d.mayBeInScope(document)
	})
	return excerpt{path: name, whole: text, documents: strings.Join(documents, "")}
}

// readExcerpts reads a folder that has only the excerpts, and those files of a tree that may hide them.
func (d *differ) readExcerpts(root git.Hash, excerpts []excerpt) (state, error) {
	contents, err := d.readVisibilityFiles(root)
	if err != nil {
		return state{}, err
	}
	wholeFiles := map[string]string{}
	for _, e := range excerpts {
		if e.documents == "" {
			continue
		}
		wholeFiles[e.path] = e.whole
		if contents[e.path] == nil {
			contents[e.path] = &e.documents
		}
	}
	tree, err := (*git.Tree)(nil).With(contents)
	if err != nil {
		return state{}, err
	}
	if tree.Hash() != d.partial.tree || !maps.Equal(wholeFiles, d.partial.files) {
		f := objects.ReadIndex(folder.At(tree, d.path), d.path, func(name string) string { return wholeFiles[name] })
		d.partial = partialCache{tree: tree.Hash(), files: wholeFiles, state: stateOf(f, d.scope)}
	}
	return d.partial.state, nil
}

func (d *differ) readVisibilityFiles(root git.Hash) (map[string]*string, error) {
	contents := map[string]*string{}
	for name := range d.visibilityFiles {
		found, err := d.clone.Changes(git.Hash{}, root, name)
		if err != nil {
			return nil, err
		}
		if len(found) != 1 || found[0].Path != name {
			continue
		}
		text, err := d.clone.File(found[0].To)
		if err != nil {
			return nil, err
		}
		contents[name] = &text
	}
	return contents, nil
}
