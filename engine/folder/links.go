package folder

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/backflow-hub/backflow/engine/remote"
)

// Symlinks and submodules are never written. What they hold is read where the tree
// has it, and else they are named, since the folder may be missing objects.

const orIgnore = ", or list it in " + ignoreFile

var errSubmodule = errors.New("it is a submodule, whose files are not read; move it out of the folder" + orIgnore)

// linked is what one symlink was last seen to lead to.
type linked struct {
	// target is from the root of the tree.
	target string
	entry  *remote.Entry
}

// readLinks brings the symlinks up to the folder's tree. What they lead to may have changed outside the folder.
func (f *Folder) readLinks() {
	reached := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(f.links)) {
		target, err := f.root.Resolve(path.Join(f.dir, name))
		last, now := f.links[name], linked{target, f.root.Find(target)}
		f.links[name] = linked{}
		switch {
		case name == ignoreFile:
			f.replace(name, unread(name, errors.New("it is a symlink, so it hides nothing; put the file itself there")))
		case err != nil:
			f.replace(name, unresolved(name, err))
		case reached[target] || f.seesItself(target) || now.entry.IsFile() && !MayHoldObjects(name):
			// It is no manifest, or another name for what is read already.
			f.replace(name, nil)
		case within(f.dir, target):
			f.replace(name, unread(name, errors.New("it is a symlink to a folder that contains it; remove it"+orIgnore)))
		default:
			reached[target], f.links[name] = true, now
			if last.target != target || !last.entry.Same(now.entry) {
				f.replace(name, f.readLinked(name, now))
			}
		}
	}
}

// seesItself reports whether the folder reads a file or a folder under its own path.
func (f *Folder) seesItself(target string) bool {
	if !within(target, f.dir) {
		return target == f.dir
	}
	name := local(target, f.dir)
	return !f.hiddenEntry(name, f.root.Find(target)) && (f.root.Dir(target) != nil || MayHoldObjects(name))
}

// unread is an entry that may hold objects, and cannot be looked into.
func unread(name string, cause error) *file { return fileOf(name, document{err: cause, unread: true}) }

// unresolved returns nil for a symlink that can be neither a manifest nor a folder.
func unresolved(name string, err error) *file {
	mayBeFolder := errors.Is(err, remote.ErrLinkOutside) && path.Ext(name) == ""
	if !MayHoldObjects(name) && !mayBeFolder {
		return nil
	}
	return unread(name, fmt.Errorf("it is a symlink that cannot be read, since %w; remove it"+orIgnore, err))
}

// readLinked returns nil unless a symlink leads to objects, or to something that is broken.
func (f *Folder) readLinked(name string, to linked) *file {
	cause := fmt.Errorf("it is a symlink, which is not edited; replace it with what is at %q", to.target)
	var read *file
	if to.entry.IsFile() {
		read = parseFile(name, to.entry, nil)
	} else {
		read = f.readLinkedFolder(name, to.target, cause)
	}
	if read == nil {
		return nil
	}
	read.source = to.target
	read.makeReadOnly(cause)
	if !slices.ContainsFunc(read.docs, func(doc *document) bool { return doc.err != nil }) {
		return nil
	}
	return read
}

// readLinkedFolder gives all that a folder holds as one document. Like kubectl, a
// restore does not go through such a symlink, so the document counts as unread.
func (f *Folder) readLinkedFolder(name, target string, cause error) *file {
	all, dir := document{unread: true}, f.root.Dir(target)
	remote.Diff(nil, dir, func(inner string, e *remote.Entry) {
		if !e.IsFile() {
			// A further symlink or a submodule may hold anything.
			all.err = cause
			return
		}
		read := parseFile(inner, e, nil)
		if read == nil || inChart(dir, inner) {
			return
		}
		read.makeReadOnly(cause)
		for _, doc := range read.docs {
			if doc.err != nil {
				all.err, all.readOnly = cause, append(all.readOnly, doc.readOnly...)
				all.words += doc.words
			}
		}
	})
	return fileOf(name, all)
}
