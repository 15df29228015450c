package folder

import (
	"cmp"
	"errors"
	"fmt"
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

// maxFolderWork is the most that all builds of one folder may cost together.
const maxFolderWork = 4 * render.MaxWork

// renderAll builds each root in a tree, unless a recent build read the same files.
// Nothing is built before all are estimated.
func (f *Folder) renderAll(tree *remote.Tree) []*render.Build {
	builds, jobs := make([]*render.Build, len(f.roots)), make([]*render.Job, len(f.roots))
	recent := slices.Concat(f.builds, f.spare)
	var work render.Work
	// Overlays mostly share a base, so the first build of each takes what its neighbour has parsed.
	var neighbour *render.Build
	for i, root := range f.roots {
		earlier, current := lastBuild(recent, root, tree)
		if current {
			builds[i] = earlier
			work += earlier.Work
		} else {
			jobs[i] = render.Prepare(tree, root, cmp.Or(earlier, neighbour))
			neighbour = jobs[i].Pending()
			work += jobs[i].Work()
		}
		if work > maxFolderWork {
			f.refuseRest(builds, jobs)
			return builds
		}
	}
	for i, job := range jobs {
		if job != nil {
			builds[i] = job.Run()
		}
	}
	return builds
}

var errFolderWork = fmt.Errorf("%w together, past the limit of %.0f million steps; point the target at one of them",
	render.ErrTooMuchWork, maxFolderWork/1e6)

// refuseRest fails each build that is still missing. A job's parsed files are kept for the next estimate.
func (f *Folder) refuseRest(builds []*render.Build, jobs []*render.Job) {
	err := fmt.Errorf("the %d kustomizations in %s are %w", len(f.roots), f.dir, errFolderWork)
	for i, root := range f.roots {
		if jobs[i] != nil {
			builds[i] = jobs[i].Refuse(err)
		} else if builds[i] == nil {
			builds[i] = &render.Build{Path: root, Err: err}
		}
	}
}

// lastBuild returns a recent build of a root, or nil, and whether it holds for a tree.
func lastBuild(recent []*render.Build, root string, tree *remote.Tree) (last *render.Build, current bool) {
	for _, b := range recent {
		if b.Path != root {
			continue
		}
		// A refusal of the whole folder depends on the other builds' files too.
		if !errors.Is(b.Err, errFolderWork) && b.Current(tree) {
			return b, true
		}
		last = cmp.Or(last, b)
	}
	return last, false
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
