package folder

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/backflow-hub/backflow/engine/folder/internal/hide"
	"github.com/backflow-hub/backflow/engine/folder/internal/yamlfile"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// MoveTo moves the folder to another root tree, and returns the objects whose documents differ
// there. Tree must have taken any edits first.
func (f *Folder) MoveTo(root *git.Tree) []manifest.ID {
	if root == f.root {
		return nil
	}
	before, after := objectTexts{}, objectTexts{}
	from, to := f.root.Dir(f.dir), root.Dir(f.dir)
	kustomizationChanged := false
	update := func(name string, entry *git.Entry) {
		if entry != nil && (f.hidden.HidesEntry(name, entry) || hide.IsChartTemplate(to, name)) {
			entry = nil
		}
		kustomizationChanged = kustomizationChanged || render.IsKustomization(name)
		before.addFile(f.index.files[name])
		f.readEntry(name, entry)
		after.addFile(f.index.files[name])
	}

	if visibilityChanges(from, to) {
		// Any file may be hidden or shown now, so all are dropped and read again.
		ignoreText, _ := to.Find(hide.IgnoreFile).Content()
		f.hidden = hide.Parse(ignoreText)
		git.Diff(from, nil, update)
		from = nil
	}
	git.Diff(from, to, update)
	f.root = root
	f.updateLinks()

	if kustomizationChanged {
		f.builds.SetKustomizations(root, slices.Collect(maps.Keys(f.kustomizations)))
	}
	oldBuilds := f.builds.Current()
	if f.updateBuilds() {
		before.addBuilds(oldBuilds)
		after.addBuilds(f.builds.Current())
	}
	return f.changedIDs(before, after)
}

// ControlsVisibility reports whether a file of this name can decide which others are read.
func ControlsVisibility(name string) bool {
	return path.Base(name) == hide.IgnoreFile || path.Base(name) == hide.ChartFile
}

// MayHoldObjects reports whether a file of this name is read for objects.
func MayHoldObjects(name string) bool { return yamlfile.IsManifest(name) }

func visibilityChanges(from, to *git.Tree) bool {
	changes := false
	git.Diff(from, to, func(name string, _ *git.Entry) {
		changes = changes || name == hide.IgnoreFile || path.Base(name) == hide.ChartFile
	})
	return changes
}

// readEntry brings the index up to date for one path. Entry is nil if nothing visible is there.
func (f *Folder) readEntry(name string, entry *git.Entry) {
	delete(f.kustomizations, name)
	// A kustomization that is a symlink counts, and fails to build. Skipping it would take its patches for objects.
	if entry != nil && !entry.IsSubmodule() && render.IsKustomization(name) {
		f.kustomizations[name] = true
	}

	delete(f.links, name)
	switch {
	case entry == nil:
		f.index.removeFile(name)
	case entry.IsSymlink():
		// It is read by updateLinks, once the whole tree is known.
		f.index.removeFile(name)
		f.links[name] = linkTarget{}
	case entry.IsSubmodule():
		f.index.setFile(name, yamlfile.Unread(name, errSubmodule))
	default:
		f.index.setFile(name, yamlfile.Parse(name, entry, f.index.files[name]))
	}
}

// updateBuilds brings the builds up to the folder's tree, and reports whether any has changed.
func (f *Folder) updateBuilds() bool {
	f.builds.Turns = f.BuildTurns
	if !f.builds.Update(f.root) {
		return false
	}
	f.sealedInBuilds = sealedKindsIn(f.builds.Current())
	return true
}

// objectTexts has all the text that some files and builds give for each identity.
type objectTexts map[manifest.ID]string

// addFile accepts nil.
func (texts objectTexts) addFile(file *yamlfile.File) {
	if file == nil {
		return
	}
	for doc := range file.Editable() {
		texts[doc.ID] += doc.Text
	}
}

func (texts objectTexts) addBuilds(builds []*render.Build) {
	for _, build := range builds {
		for _, resource := range build.Resources {
			texts[resource.ID] += resource.YAML
		}
	}
}

// changedIDs lists each identity under which an object that differs may be looked up.
func (f *Folder) changedIDs(before, after objectTexts) []manifest.ID {
	var ids []manifest.ID
	for id, text := range before {
		if after[id] != text {
			ids = f.appendLookupIDs(ids, id)
		}
	}
	for id := range after {
		if _, existed := before[id]; !existed {
			ids = f.appendLookupIDs(ids, id)
		}
	}
	return ids
}

// appendLookupIDs adds a document's identity as it is and in the default namespace, each without
// its version and, if the layout separates versions, with it.
func (f *Folder) appendLookupIDs(ids []manifest.ID, stated manifest.ID) []manifest.ID {
	if f.isClusterScoped(stated) {
		stated.Namespace = ""
	}
	for _, namespace := range slices.Compact([]string{stated.Namespace, cmp.Or(stated.Namespace, f.Namespace)}) {
		id := stated
		id.Namespace = namespace
		if f.Layout.separatesAnyVersions() {
			ids = append(ids, id)
		}
		id.Version = ""
		ids = append(ids, id)
	}
	return ids
}
