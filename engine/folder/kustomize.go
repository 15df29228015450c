package folder

import (
	"path"
	"strings"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder/internal/builds"
	"github.com/backflow-hub/backflow/engine/folder/internal/compose"
	"github.com/backflow-hub/backflow/engine/folder/internal/overlay"
	"github.com/backflow-hub/backflow/engine/folder/internal/paths"
	"github.com/backflow-hub/backflow/engine/folder/internal/yamlfile"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// overlayFolder is a Folder as the overlay editor sees it.
type overlayFolder struct{ folder *Folder }

func (o overlayFolder) Root() *git.Tree                 { return o.folder.root }
func (o overlayFolder) SetRoot(root *git.Tree)          { o.folder.MoveTo(root) }
func (o overlayFolder) File(name string) *yamlfile.File { return o.folder.index.files[name] }
func (o overlayFolder) IsTaken(name string) bool        { return o.folder.isTaken(name) }
func (o overlayFolder) CheckVisible(name string) error  { return o.folder.hidden.CheckVisible(name) }

func (f *Folder) overlayEditor() overlay.Editor {
	f.builds.Turns = f.BuildTurns
	return overlay.Editor{Folder: overlayFolder{f}, Dir: f.dir, Builds: f.builds, DefaultNamespace: f.Namespace}
}

// RecentBuilds returns the builds of the folder's tree and of the one before it. They never change, so another
// goroutine may use them.
func (f *Folder) RecentBuilds() []*render.Build { return f.builds.Recent() }

// BorrowBuilds spares the folder from running the RecentBuilds of another one again, until the next call.
func (f *Folder) BorrowBuilds(recent []*render.Build) { f.builds.Borrow(recent) }

// runTrials edits the overlays, and leaves each trial with its outcome.
func (f *Folder) runTrials(trials []*overlay.Trial) {
	if len(trials) == 0 {
		return
	}
	// The editor starts from the folder's tree, which must have the other edits by then.
	if _, err := f.Tree(); err != nil {
		for _, trial := range trials {
			trial.Outcome = Outcome{Err: err}
		}
		return
	}
	f.overlayEditor().Try(trials)
}

// createNearBuilds handles a new object in a folder that has kustomizations. It plans the edit of
// an overlay, or writes a plain document at once if the object belongs outside all of them.
func (f *Folder) createNearBuilds(request compose.Request) *overlay.Trial {
	if f.builds.IsGeneratorOutput(request.ID) {
		// A generator's earlier outputs stay in a cluster, and nobody wants them in Git.
		return overlay.Decided(Outcome{})
	}
	if err := request.CheckSealer(); err != nil {
		return overlay.Decided(Outcome{Err: err})
	}
	name, build, err := f.placeInBuild(request.Object, request.IsSensitive())
	if err != nil {
		return overlay.Decided(Outcome{Err: err})
	}
	if build == nil {
		return overlay.Decided(f.putDocument(request, nil))
	}
	to := overlay.Destination{Build: build, File: f.fromRoot(name), Shared: f.Layout.bundles(*request.Object.Type)}
	return f.overlayEditor().PlanCreate(request, to)
}

// placeInBuild picks the file for a new object, and the build that is to list it. The build is nil
// if the object belongs outside every kustomization.
func (f *Folder) placeInBuild(obj *manifest.Object, sensitive bool) (string, *render.Build, error) {
	if catalog.IsDerived(obj.Type.GroupKind()) {
		// No cluster serves the type, so a build that listed the document could not be applied.
		return "", nil, nil
	}
	if f.Layout.templateFor(*obj.Type, sensitive) != "" {
		name, err := f.place(obj, sensitive)
		return name, f.builds.Containing(f.fromRoot(name)), err
	}
	build := f.builds.ForNamespace(obj.Namespace)
	if build == nil {
		return "", nil, nil
	}
	siblings := f.overlaySiblings(build, obj, sensitive)
	if len(siblings) == 0 && f.besideSiblings(f.plainSiblings(obj), obj.Name, sensitive) != "" {
		return "", nil, nil
	}

	sourceName := overlay.SourceName(build.Kustomizations[build.Path], obj.Name)
	name := f.besideSiblings(siblings, sourceName, sensitive)
	if name == "" {
		var err error
		name, err = f.besideKustomization(build, sourceName, obj, sensitive)
		if err != nil {
			return "", nil, err
		}
	}
	return name, build, f.hidden.CheckVisible(name)
}

// overlaySiblings counts where a build's own documents of an object's kind and namespace are.
func (f *Folder) overlaySiblings(build *render.Build, obj *manifest.Object, sensitive bool) map[location]int {
	locations := map[location]int{}
	sibling := f.idOf(obj)
	for _, resource := range build.Resources {
		sibling.Name = resource.ID.Name
		rendered := builds.Object{Resource: resource, Build: build}
		if !builds.Matches(resource.ID, sibling, f.Namespace) || !rendered.InOverlay() {
			continue
		}
		if file := f.index.files[f.relative(resource.File)]; file != nil && !file.HasItems() {
			locations[locationOf(file, resource.Source.Name, sensitive)]++
		}
	}
	return locations
}

// besideKustomization returns a path in a build's folder. It adds the kind to a name that is taken.
func (f *Folder) besideKustomization(
	build *render.Build, sourceName string, obj *manifest.Object, sensitive bool,
) (string, error) {
	dir := path.Dir(f.relative(build.Path))
	name := path.Join(dir, paths.FileName(sourceName, sensitive))
	if f.isTaken(name) {
		name = path.Join(dir, paths.FileName(sourceName+"-"+strings.ToLower(obj.Type.Kind), sensitive))
	}
	return f.usablePath(name, obj, false)
}
