// Package builds keeps the Kustomize builds of one folder up to date, and finds objects in them.
//
// A build runs again only when a file that it read has changed.
package builds

import (
	"iter"
	"maps"
	"regexp"
	"slices"

	"github.com/backflow-hub/backflow/engine/folder/internal/paths"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/fluxvar"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Set is the builds of one folder. Paths are from the root of the tree, unless a method says otherwise.
type Set struct {
	// Turns limits the builds. It may be nil.
	Turns *render.Turns

	dir string
	// roots are the files of the kustomizations to build.
	roots []string
	// current has one build for each root.
	current []*render.Build
	// cached are other recent builds, which the next tree may need.
	cached []*render.Build
	// borrowed are the builds of another Set of the same folder.
	borrowed   []*render.Build
	lastNarrow narrowBuild

	// These index the current builds. The keys of inputs are relative to dir.
	byName        map[manifest.ID][]*Object
	inputs        map[string]bool
	withVariables []manifest.ID
}

// NewSet returns the set of a folder that has no kustomization yet.
func NewSet(dir string) *Set { return &Set{dir: dir} }

// Update brings the builds up to a tree, and reports whether any of them has changed.
func (s *Set) Update(tree *git.Tree) bool {
	builds := s.Render(tree)
	if slices.Equal(builds, s.current) {
		return false
	}
	// After a lost push race, the folder goes back to the tree before.
	s.cached = s.current
	s.current = builds
	s.reindex()
	return true
}

func (s *Set) reindex() {
	s.byName = map[manifest.ID][]*Object{}
	s.inputs = map[string]bool{}
	s.withVariables = nil
	for _, build := range s.current {
		for name := range build.Inputs {
			if paths.Within(name, s.dir) {
				s.inputs[paths.Relative(name, s.dir)] = true
			}
		}
		for _, resource := range build.Resources {
			key := NameKey(resource.ID)
			s.byName[key] = append(s.byName[key], &Object{Resource: resource, Build: build})
			if fluxvar.InID(resource.ID) {
				s.withVariables = append(s.withVariables, resource.ID)
			}
		}
	}
}

// Current returns the builds, one for each kustomization that no other includes.
func (s *Set) Current() []*render.Build { return s.current }

// Err returns the error of the first build that has failed.
func (s *Set) Err() error { return FirstError(s.current) }

// FirstError returns the error of the first of some builds that has failed.
func FirstError(builds []*render.Build) error {
	for _, build := range builds {
		if build.Err != nil {
			return build.Err
		}
	}
	return nil
}

// Reads reports whether a build reads a file, whose name is relative to the folder.
func (s *Set) Reads(name string) bool { return s.inputs[name] }

// ByName yields the rendered objects under their NameKey.
func (s *Set) ByName() iter.Seq2[manifest.ID, []*Object] { return maps.All(s.byName) }

// Named returns the rendered objects of an identity's kind and name, in any namespace.
func (s *Set) Named(id manifest.ID) []*Object { return s.byName[NameKey(id)] }

// Find returns the rendered objects that match a live identity.
func (s *Set) Find(id manifest.ID, defaultNamespace string) []*Object {
	var found []*Object
	for _, object := range s.Named(id) {
		if Matches(object.ID, id, defaultNamespace) {
			found = append(found, object)
		}
	}
	return found
}

// WithVariables lists the rendered identities that have a Flux variable.
func (s *Set) WithVariables() []manifest.ID { return s.withVariables }

// ForNamespace returns the only build, or else the only one that renders into a namespace, or nil.
func (s *Set) ForNamespace(namespace string) *render.Build {
	if len(s.current) == 1 {
		return s.current[0]
	}
	var candidates []*render.Build
	for _, build := range s.current {
		if namespace != "" && rendersInto(build, namespace) {
			candidates = append(candidates, build)
		}
	}
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

func rendersInto(build *render.Build, namespace string) bool {
	if build.Kustomizations[build.Path].Namespace == namespace {
		return true
	}
	return slices.ContainsFunc(build.Resources, func(r *render.Resource) bool { return r.ID.Namespace == namespace })
}

// Containing returns the innermost build whose folder contains a file, or nil.
func (s *Set) Containing(name string) *render.Build {
	var innermost *render.Build
	for _, build := range s.current {
		isDeeper := innermost == nil || paths.Within(build.Path, innermost.Dir())
		if isDeeper && paths.Within(name, build.Dir()) {
			innermost = build
		}
	}
	return innermost
}

// hashSuffix matches the hash of its content that a generator adds to a name.
var hashSuffix = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

// IsGeneratorOutput reports whether a live object is a generator's output, for any content.
func (s *Set) IsGeneratorOutput(id manifest.ID) bool {
	if !hashSuffix.MatchString(id.Name) {
		return false
	}
	name := hashSuffix.ReplaceAllString(id.Name, "")
	for _, build := range s.current {
		for _, r := range build.Resources {
			if r.Generated && r.ID.Kind == id.Kind && hashSuffix.ReplaceAllString(r.ID.Name, "") == name {
				return true
			}
		}
	}
	return false
}
