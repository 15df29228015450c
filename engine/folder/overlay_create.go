package folder

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/manifest"
)

func (t *trial) planCreate(f *Folder) {
	obj, sensitive := t.Object, f.mustEncrypt(t.Object)
	if f.onceGenerated(t.id) {
		return
	}
	if err := f.checkSealer(obj); sensitive && err != nil {
		t.outcome.Err = err
		return
	}
	name, build, err := f.placeInBuild(obj, sensitive)
	if err != nil || build == nil {
		if t.outcome.Err = err; err == nil {
			*t.outcome = f.putDocument(t.Change, nil)
		}
		return
	}
	if sensitive {
		t.planSealedCreate(f, build, name)
		return
	}
	if t.planRevival(f, build) {
		return
	}
	live, err := f.View(obj, nil)
	if err != nil {
		t.outcome.Err = err
		return
	}
	*t.outcome = Outcome{Result: Created}
	chain := kustomizationsAbove(build, name)
	for _, bare := range []bool{true, false} {
		source := runtime.DeepCopyJSON(live)
		for _, file := range chain {
			undo(build.Kustomizations[file], source, bare)
		}
		if bare {
			source = sourceNames(build)(source)
		}
		t.attempts = append(t.attempts, func(w *workspace) error {
			return w.addResource(chain[len(chain)-1], name, manifest.Encode(source), t)
		})
	}
}

// placeInBuild picks the file for a new object, and the build that is to list
// it. That is nil where the file is outside every kustomization.
func (f *Folder) placeInBuild(obj *manifest.Object, sensitive bool) (name string, build *render.Build, err error) {
	if f.templateFor(obj, sensitive) != "" {
		name, err = f.place(obj, sensitive)
		for _, b := range f.builds {
			if within(path.Join(f.dir, name), b.Dir()) && (build == nil || within(b.Path, build.Dir())) {
				build = b
			}
		}
		return path.Join(f.dir, name), build, err
	}
	if build = f.buildFor(obj.Namespace); build == nil {
		return "", nil, nil
	}
	homes := map[home]int{}
	for _, r := range build.Resources {
		sibling := manifest.ID{Group: obj.Type.Group, Kind: obj.Type.Kind, Namespace: obj.Namespace, Name: r.ID.Name}
		if file := f.files[local(r.File, f.dir)]; (&built{r, build}).own() && file != nil && f.renders(r.ID, sibling) {
			homes[homeOf(&document{file: file, id: r.Source, sealed: sensitive})]++
		}
	}
	if len(homes) == 0 && f.besideSiblings(f.plainHomes(obj), obj.Name, sensitive) != "" {
		return "", nil, nil
	}
	short := manifest.Map{"metadata": manifest.Map{"name": obj.Name}}
	undo(build.Kustomizations[build.Path], short, false)
	stem, _ := metadataOf(short)["name"].(string)
	if name = f.besideSiblings(homes, stem, sensitive); name == "" {
		name, err = f.besideKustomization(local(build.Path, f.dir), stem, obj, sensitive)
	}
	return path.Join(f.dir, name), build, cmp.Or(err, f.checkVisible(name))
}

// buildFor returns the only build, or else the only one that renders into a namespace.
func (f *Folder) buildFor(namespace string) *render.Build {
	builds := f.builds
	if len(builds) > 1 {
		builds = slices.DeleteFunc(slices.Clone(builds), func(b *render.Build) bool {
			return namespace == "" || b.Kustomizations[b.Path].Namespace != namespace &&
				!slices.ContainsFunc(b.Resources, func(r *render.Resource) bool { return r.ID.Namespace == namespace })
		})
	}
	if len(builds) != 1 {
		return nil
	}
	return builds[0]
}

// kustomizationsAbove lists those of a build's own that hold a file, outermost first.
func kustomizationsAbove(build *render.Build, name string) []string {
	chain := slices.DeleteFunc(slices.Collect(maps.Keys(build.Kustomizations)), func(file string) bool {
		return !within(file, build.Dir()) || !within(name, path.Dir(file))
	})
	slices.SortFunc(chain, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return chain
}

// undo takes from an object what a kustomization will add to its name and, with bare, all else.
func undo(k *types.Kustomization, obj manifest.Map, bare bool) {
	meta := metadataOf(obj)
	name, _ := meta["name"].(string)
	if short := strings.TrimSuffix(strings.TrimPrefix(name, k.NamePrefix), k.NameSuffix); short != "" {
		meta["name"] = short
	}
	if !bare {
		return
	}
	if k.Namespace != "" {
		delete(meta, "namespace")
	}
	// Where a selector would be left empty, it keeps its labels, so that the file reads right on its own.
	strip := func(pairs map[string]string, field string, holders ...manifest.Map) {
		for _, holder := range holders {
			entries, _ := holder[field].(manifest.Map)
			rest := maps.Clone(entries)
			maps.DeleteFunc(rest, func(key string, value any) bool { return pairs[key] == value && pairs[key] != "" })
			if len(rest) > 0 {
				holder[field] = rest
			} else if field == "labels" || field == "annotations" {
				delete(holder, field)
			}
		}
	}
	spec, _ := obj["spec"].(manifest.Map)
	template, _ := spec["template"].(manifest.Map)
	selector, _ := spec["selector"].(manifest.Map)
	strip(k.CommonAnnotations, "annotations", meta, metadataOf(template))
	for _, l := range append(slices.Clone(k.Labels), types.Label{Pairs: k.CommonLabels, IncludeSelectors: true}) { //nolint:staticcheck // People still write the old field.
		if strip(l.Pairs, "labels", meta); l.IncludeSelectors || l.IncludeTemplates {
			strip(l.Pairs, "labels", metadataOf(template))
		}
		if l.IncludeSelectors {
			strip(l.Pairs, "matchLabels", selector)
			strip(l.Pairs, "selector", spec)
		}
	}
}

// planRevival reports whether the object is a base's that a patch deletes. Then
// that patch goes, and a new one holds what differs.
func (t *trial) planRevival(f *Folder, build *render.Build) bool {
	for _, p := range (&workspace{Folder: f}).patches(build) {
		if p.body["$patch"] != "delete" || p.id.Kind != t.id.Kind || !strings.Contains(t.id.Name, p.id.Name) {
			continue
		}
		b, rendered := f.without(&built{&render.Resource{ID: t.id}, build}, p)
		if b == nil {
			continue
		}
		want, outcome := f.follow(rendered, t.Change)
		*t.outcome = Outcome{Result: Created}
		t.attempts = []attempt{func(w *workspace) error {
			return cmp.Or(outcome.Err, w.rewritePatch(b, p, patchBetween(b.ID, nil, rendered, rendered, want)))
		}}
		return true
	}
	return false
}

var contentHash = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

// onceGenerated reports whether an object is another generation of a generator's
// output. Those linger in a cluster, and are nobody's intent.
func (f *Folder) onceGenerated(id manifest.ID) bool {
	if !contentHash.MatchString(id.Name) {
		return false
	}
	return slices.ContainsFunc(f.builds, func(b *render.Build) bool {
		return slices.ContainsFunc(b.Resources, func(r *render.Resource) bool {
			return r.Generated && r.ID.Kind == id.Kind && contentHash.ReplaceAllString(r.ID.Name, "") == contentHash.ReplaceAllString(id.Name, "")
		})
	})
}
