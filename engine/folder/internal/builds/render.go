package builds

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// maxFolderWork is the most that all builds of one folder may cost together.
const maxFolderWork = 4 * render.MaxWork

var errFolderWork = fmt.Errorf("%w together, past the limit of %.0f million steps; point the target at one of them",
	render.ErrTooMuchWork, maxFolderWork/1e6)

// Render builds each root in a tree, and leaves the set as it is. It reuses a recent build that
// read the same files. Nothing is built before all are estimated.
func (s *Set) Render(tree *git.Tree) []*render.Build {
	builds := make([]*render.Build, len(s.roots))
	jobs := make([]*render.Job, len(s.roots))
	recent := slices.Concat(s.current, s.cached, s.borrowed)
	var work render.Work
	// Overlays mostly share a base, so the first build of each reuses what the one before it has parsed.
	var neighbour *render.Build
	for i, root := range s.roots {
		earlier, isCurrent := findRecent(recent, root, tree)
		if isCurrent {
			builds[i] = earlier
			work += earlier.Work
		} else {
			jobs[i] = render.Prepare(tree, root, cmp.Or(earlier, neighbour))
			neighbour = jobs[i].Pending()
			work += jobs[i].Work()
		}
		if work > maxFolderWork {
			s.refuseMissing(builds, jobs)
			return builds
		}
	}
	for i, job := range jobs {
		if job != nil {
			builds[i] = s.Turns.Run(job.Work(), job.Run)
		}
	}
	return builds
}

// Cache keeps builds that Render returned, so that an Update to their tree need not run them again.
func (s *Set) Cache(builds []*render.Build) { s.cached = slices.Concat(builds, s.cached) }

// Recent returns the current builds and the cached ones.
func (s *Set) Recent() []*render.Build { return slices.Concat(s.current, s.cached) }

// Borrow lets Render reuse the Recent builds of another Set, until the next call.
func (s *Set) Borrow(builds []*render.Build) { s.borrowed = builds }

// refuseMissing fails each build that is still missing. A job's parsed files are kept for the next estimate.
func (s *Set) refuseMissing(builds []*render.Build, jobs []*render.Job) {
	err := fmt.Errorf("the %d kustomizations in %s are %w", len(s.roots), s.dir, errFolderWork)
	for i, root := range s.roots {
		if jobs[i] != nil {
			builds[i] = jobs[i].Refuse(err)
		} else if builds[i] == nil {
			builds[i] = &render.Build{Path: root, Err: err}
		}
	}
}

// findRecent returns a recent build of a root, or nil, and whether it would be the same in a tree.
func findRecent(recent []*render.Build, root string, tree *git.Tree) (found *render.Build, isCurrent bool) {
	for _, build := range recent {
		if build.Path != root {
			continue
		}
		// A refusal of the whole folder depends on the other builds' files too.
		if !errors.Is(build.Err, errFolderWork) && build.Current(tree) {
			return build, true
		}
		found = cmp.Or(found, build)
	}
	return found, false
}

// narrowBuild is a build that was made for one document.
type narrowBuild struct {
	source manifest.ID
	build  *render.Build
}

// Narrow is Build.Narrow, and caches the last result. An object that changes again and again
// changes only its patch, so the build without that patch stays the same.
func (s *Set) Narrow(build *render.Build, tree *git.Tree, source manifest.ID) *render.Build {
	last := s.lastNarrow
	sameQuestion := last.build != nil && last.source == source && last.build.Path == build.Path
	if !sameQuestion || !last.build.Current(tree) {
		narrow := s.Turns.Run(build.Work, func() *render.Build { return build.Narrow(tree, source) })
		s.lastNarrow = narrowBuild{source: source, build: narrow}
	}
	return s.lastNarrow.build
}
