// Package render runs Kustomize on a Git tree, in memory.
//
// Kustomize clones repositories and fetches URLs whatever file system it is
// given, so each kustomization is screened as it is read, before it can act.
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

// Current reports whether the build would be the same in another tree.
func (b *Build) Current(tree *remote.Tree) bool {
	for name, was := range b.Inputs {
		if !was.Same(tree.Find(name)) {
			return false
		}
	}
	return true
}

// kustomize is held during a build, because the library keeps its schemas in globals.
var kustomize sync.Mutex

// Run builds the kustomization in a file. An earlier build of it, which may be nil, makes that quicker.
func Run(tree *remote.Tree, file string, earlier *Build) *Build {
	return run(tree, file, earlier, func(manifest.ID) bool { return true })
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
	narrow := run(tree, b.Path, b, func(id manifest.ID) bool {
		return id.Kind != source.Kind || id.Name == source.Name || strings.Contains(mentions.String(), id.Name)
	})
	if narrow.Err != nil {
		return Run(tree, b.Path, b)
	}
	return narrow
}

func run(tree *remote.Tree, file string, earlier *Build, wanted func(manifest.ID) bool) (b *Build) {
	b = &Build{Path: file, Kustomizations: map[string]*types.Kustomization{}, Inputs: map[string]*remote.Entry{}, tracked: map[*remote.Entry][]trackedDocument{}}
	fs := &treeFS{tree: tree, build: b, earlier: cmp.Or(earlier, b).tracked, wanted: wanted,
		listed: map[string]bool{}, generated: map[string]bool{}, sources: map[string]Resource{}, transformers: map[string]string{}}
	kustomize.Lock()
	defer kustomize.Unlock()
	defer func() {
		// A person's file must cost only its own folder.
		if recover() != nil {
			b.Resources, b.Err = nil, fmt.Errorf("%s: Kustomize crashed on it", file)
		}
	}()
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
