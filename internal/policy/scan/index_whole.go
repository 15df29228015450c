package scan

import (
	"path"
	"slices"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// wholeFolder is a folder whose files cannot be read one by one, such as one with a kustomization.
type wholeFolder struct {
	files *folder.Folder
	read  *objects.Folder
	// outside has the files elsewhere in the repository that it was read from, such as those of a base.
	outside map[string]git.Hash
	// readsAnywhere is true if it has a symlink or a hidden kustomization. Those may read files that outside lacks.
	readsAnywhere bool
}

// mayHide reports whether a hidden or unused file may have an object.
func (w *wholeFolder) mayHide(id manifest.ID) bool {
	return len(w.read.Unsearched()) > 0 || w.read.Excludes(id)
}

// readsAny reports whether a difference in the repository has a file that the folder was read from.
func (w *wholeFolder) readsAny(diff git.TreeDiff) bool {
	return len(diff.Symlinks)+len(diff.Submodules) > 0 || slices.ContainsFunc(diff.Files, func(f git.FileChange) bool {
		for name := f.Path; name != path.Dir(name); name = path.Dir(name) {
			if _, found := w.outside[name]; found {
				return true
			}
		}
		return false
	})
}

// moveWhole spares the folder the commits that change only other folders. Inside is what differs within it.
func (x *index) moveWhole(clone *git.Clone, root git.Hash, inside git.TreeDiff) (changes, error) {
	if inside.Len() == 0 && !x.whole.readsAnywhere && len(x.options.Except) == 0 {
		if len(x.whole.outside) == 0 {
			return changes{}, nil
		}
		all, err := clone.Diff(x.root, root, ".")
		if err != nil || !x.whole.readsAny(all) {
			return changes{}, err
		}
	}
	tree, err := x.scanner.readTree(clone, root)
	if err != nil {
		return changes{}, err
	}
	return x.readWhole(tree), nil
}

func (x *index) readWhole(tree *git.Tree) changes {
	if x.whole == nil {
		x.visibility, x.whole = nil, &wholeFolder{files: folder.New(x.options.Path)}
	}
	files := x.whole.files
	files.MoveTo(tree)
	read := objects.ReadIndex(files, x.options.Path, objects.FilesOf(tree))
	x.whole.read, x.whole.outside = read, files.OutsideInputs()

	known := x.entriesByDocument()
	updates := map[string]contents{}
	for _, o := range read.Objects {
		if x.options.isExcepted(o.Place()) {
			continue
		}
		doc := document{o.File, o.Kustomization, o.Text, lineOf(o)}
		e := known[doc]
		// Two items of one list may be equal, and each needs its own entry.
		delete(known, doc)
		if e == nil {
			e = newEntry(o, x.options)
			e.text = o.Text
		}
		updates[o.Place()] = contents{entries: append(updates[o.Place()].entries, e)}
	}
	for place, gaps := range gapsOf(read) {
		if !x.options.isExcepted(place) {
			updates[place] = contents{entries: updates[place].entries, gaps: gaps}
		}
	}
	return x.replaceAll(updates)
}

// document is all that an entry is made from.
type document struct {
	file, kustomization, text string
	line                      int
}

func (x *index) entriesByDocument() map[document]*entry {
	known := make(map[document]*entry, len(x.places))
	for _, place := range x.places {
		for _, e := range place.entries {
			known[document{e.file, e.kustomization, e.text, e.line}] = e
		}
	}
	return known
}
