// Package render runs Kustomize on a Git tree, in memory.
//
// Kustomize clones repositories and fetches URLs whatever file system it is
// given, and it cannot be interrupted. So before a build starts, each of its
// kustomizations is screened, and its work is estimated and held against a limit.
package render

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
)

// Build is the result of one kustomization. All paths are from the root of the tree.
type Build struct {
	// Path is the kustomization's file.
	Path      string
	Resources []*Resource
	// Kustomizations are all that took part, by their files.
	Kustomizations map[string]*types.Kustomization
	// Inputs is what was at each path that Kustomize looked at.
	Inputs map[string]*remote.Entry
	// Err is why there are no resources.
	Err error
	// Work is the estimate that was made before the build.
	Work Work

	// folders are the paths at which Kustomize found a folder.
	folders map[string]bool
	// tracked saves the next build from parsing the same files.
	tracked map[*remote.Entry][]trackedDocument
}

// Resource is one rendered object.
type Resource struct {
	ID   manifest.ID
	YAML string
	// File and Source say which document it came from. They are zero if that is not known.
	File   string
	Source manifest.ID
	// Generated is true for the output of a generator.
	Generated bool
}

// Dir is the kustomization's folder.
func (b *Build) Dir() string { return path.Dir(b.Path) }

// Current reports whether the build would be the same in another tree, or fail in the same way.
func (b *Build) Current(tree *remote.Tree) bool {
	for name, was := range b.Inputs {
		if !was.Same(tree.Find(name)) {
			return false
		}
	}
	for dir := range b.folders {
		if tree.Dir(dir) == nil {
			return false
		}
	}
	return true
}

// Job is a build that has been screened and estimated, and has not run yet.
type Job struct{ fs *treeFS }

// Prepare screens the kustomization in a file, with all that it includes, and estimates
// the work of its build. An earlier build of the same files, which may be nil, makes that quicker.
func Prepare(tree *remote.Tree, file string, earlier *Build) (job *Job) {
	b := &Build{Path: file, Kustomizations: map[string]*types.Kustomization{}, Inputs: map[string]*remote.Entry{},
		folders: map[string]bool{}, tracked: map[*remote.Entry][]trackedDocument{}}
	fs := &treeFS{tree: tree, build: b, earlier: cmp.Or(earlier, b).tracked,
		listed: map[string]bool{}, generated: map[string]bool{}, transformers: map[string]string{},
		screened: map[string]size{}, sources: map[string]Resource{}, wanted: func(manifest.ID) bool { return true }}
	job = &Job{fs}
	defer b.survivePanic()
	b.Work, b.Err = estimate(fs, file)
	return job
}

// survivePanic must be deferred. A person's file must cost only its own folder.
func (b *Build) survivePanic() {
	if recover() != nil {
		b.Resources, b.Err = nil, fmt.Errorf("%s: Kustomize crashed on it", b.Path)
	}
}

// Refuse returns the build as one that has failed, without running it.
func (j *Job) Refuse(err error) *Build {
	j.fs.build.Err = err
	return j.fs.build
}

// Pending returns the build as far as it is known, which serves Prepare as an earlier one.
func (j *Job) Pending() *Build { return j.fs.build }

// Work is what Run is estimated to cost, and at most MaxWork.
func (j *Job) Work() Work { return j.fs.build.Work }

// Run builds the kustomization in a file. An earlier build of it, which may be nil, makes that quicker.
func Run(tree *remote.Tree, file string, earlier *Build) *Build {
	return Prepare(tree, file, earlier).Run()
}

// Narrow builds the same kustomization in another tree, as far as one document
// goes. It leaves out the others, unless something refers to them by name.
func (b *Build) Narrow(tree *remote.Tree, source manifest.ID) *Build {
	var mentions strings.Builder
	for name, e := range b.Inputs {
		if k := b.Kustomizations[name]; k != nil {
			rest := *k
			rest.Resources = nil
			text, _ := json.Marshal(rest)
			mentions.Write(text)
		} else if text, _ := e.Content(); b.tracked[e] == nil {
			mentions.WriteString(text)
		}
	}
	job := Prepare(tree, b.Path, b)
	job.fs.wanted = func(id manifest.ID) bool {
		return id.Kind != source.Kind || id.Name == source.Name || strings.Contains(mentions.String(), id.Name)
	}
	narrow := job.Run()
	if narrow.Err != nil {
		return Run(tree, b.Path, b)
	}
	return narrow
}

// loadSchemas fills the library's only globals that a build would write. Its builds then
// share nothing that changes, since the screen refuses openapi, and so need no lock.
var loadSchemas = sync.OnceFunc(func() { openapi.Schema() })

// Run does the build, unless Prepare has found a reason not to. It may be called once.
func (j *Job) Run() (b *Build) {
	fs, b, file := j.fs, j.fs.build, j.fs.build.Path
	if b.Err != nil {
		return b
	}
	loadSchemas()
	defer b.survivePanic()
	// As in Flux, a file may be outside the kustomization's folder. Plugins are off.
	options := &krusty.Options{Reorder: krusty.ReorderOptionNone, LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	built, err := krusty.MakeKustomizer(options).Run(fs, "/"+b.Dir())
	if fs.refusal != nil {
		b.Err = fs.refusal
		return b
	} else if err != nil {
		b.Err = fmt.Errorf("%s does not build: %s", file, summary(err))
		return b
	}
	for _, r := range built.Resources() {
		var obj manifest.Map
		data, err := r.MarshalJSON()
		if err != nil || json.Unmarshal(data, &obj) != nil {
			b.Resources, b.Err = nil, fmt.Errorf("%s renders %s %s as something that is not JSON", file, r.GetKind(), r.GetName())
			return b
		}
		b.Resources = append(b.Resources, fs.resource(obj))
	}
	return b
}

// harmless matches the causes that name only objects and fields.
var harmless = regexp.MustCompile(`unknown field "[\w.-]+"|kustomization\.yaml is empty|cycle detected|already registered id: [\w./\[\]:-]+|` +
	`no (resource )?matches (for Id|strategic merge patch) "?[\w./\[\]:-]+"?|resource with name [\w.-]+ does not match a config|ID conflict`)

// summary says what it can of an error. The rest may quote a Secret.
func summary(err error) string {
	return cmp.Or(harmless.FindString(err.Error()), "run kustomize build to see why")
}
