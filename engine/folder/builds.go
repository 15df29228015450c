package folder

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
)

// built is a rendered object, and the build that it is from.
type built struct {
	*render.Resource
	build *render.Build
}

// own reports whether the object's document is the overlay's. Any other is a base's.
func (b *built) own() bool { return b.File != "" && within(b.File, b.build.Dir()) }

func within(name, dir string) bool { return dir == "." || strings.HasPrefix(name, dir+"/") }

// local turns a path from the root of the tree into one from a folder that holds it.
func local(name, dir string) string {
	if dir == "." {
		return name
	}
	return strings.TrimPrefix(name, dir+"/")
}

// HasKustomization reports whether Kustomize builds any part of the folder.
func (f *Folder) HasKustomization() bool { return len(f.kustomizations) > 0 }

// findRoots lists the kustomizations that no other in the folder includes.
func (f *Folder) findRoots() (roots []string) {
	included := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(f.kustomizations)) {
		name = path.Join(f.dir, name)
		text, _ := f.root.Find(name).Content()
		k, _ := manifest.Decode(text)
		for _, field := range []string{"resources", "bases", "components"} {
			for _, entry := range listAt(k, field) {
				dir, _ := entry.(string)
				if dir = path.Join(path.Dir(name), dir); dir != path.Dir(name) {
					included[dir] = true
				}
			}
		}
		if k["kind"] != "Component" {
			roots = append(roots, name)
		}
	}
	return slices.DeleteFunc(roots, func(name string) bool { return included[path.Dir(name)] })
}

func listAt(m manifest.Map, key string) []any {
	list, _ := m[key].([]any)
	return list
}

// renderAll builds each root in a tree, unless a recent build read the same files.
func (f *Folder) renderAll(tree *remote.Tree) []*render.Build {
	builds := make([]*render.Build, len(f.roots))
	recent := slices.Concat(f.builds, f.spare)
	for i, root := range f.roots {
		// A build that failed may have stopped before it looked at what has now changed.
		if at := slices.IndexFunc(recent, func(b *render.Build) bool { return b.Path == root && b.Err == nil && b.Current(tree) }); at >= 0 {
			builds[i] = recent[at]
		} else if at := slices.IndexFunc(recent, func(b *render.Build) bool { return b.Path == root }); at >= 0 {
			builds[i] = render.Run(tree, root, recent[at])
		} else {
			builds[i] = render.Run(tree, root, nil)
		}
	}
	return builds
}

// rebuild brings the builds up to the folder's tree, and notes what they render before and after.
func (f *Folder) rebuild(before, after map[manifest.ID]string) {
	builds := f.renderAll(f.root)
	if slices.Equal(builds, f.builds) {
		return
	}
	for _, b := range f.builds {
		for _, r := range b.Resources {
			before[r.ID] += r.YAML
		}
	}
	// A lost race goes back to the builds before.
	f.spare, f.builds = f.builds, builds
	f.built, f.consumed, f.templated = map[manifest.ID][]*built{}, map[string]bool{}, nil
	clear(f.encrypted.rendered)
	for _, b := range builds {
		for name := range b.Inputs {
			if within(name, f.dir) {
				f.consumed[local(name, f.dir)] = true
			}
		}
		for _, r := range b.Resources {
			after[r.ID] += r.YAML
			if isEncrypted(r.YAML) {
				f.encrypted.rendered[kindOf(r.ID)] = true
			}
			if f.built[nameKey(r.ID)] = append(f.built[nameKey(r.ID)], &built{r, b}); isTemplated(r.ID) {
				f.templated = append(f.templated, r.ID)
			}
		}
	}
}
