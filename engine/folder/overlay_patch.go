package folder

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/seal"
)

// patchDocument is a strategic-merge patch in a file of the overlay.
type patchDocument struct {
	file string
	id   manifest.ID
	body manifest.Map
}

// patches lists, in the order that they apply, those that pick their object by their own name.
func (w *workspace) patches(build *render.Build) (found []patchDocument) {
	k := build.Kustomizations[build.Path]
	var files []string
	for _, entry := range k.PatchesStrategicMerge { //nolint:staticcheck // People still write the old field.
		files = append(files, string(entry))
	}
	for _, entry := range k.Patches {
		if entry.Target == nil {
			files = append(files, entry.Path)
		}
	}
	for _, file := range files {
		if file = path.Join(build.Dir(), file); !within(file, build.Dir()) {
			continue
		}
		// The index has every file parsed, and most patches are for other objects.
		indexed := w.files[local(file, w.dir)]
		for i := 0; indexed != nil && i < len(indexed.docs); i++ {
			if doc := indexed.docs[i]; doc.isObject() {
				found = append(found, patchDocument{file: file, id: doc.id, body: doc.patchBody()})
			}
		}
	}
	return found
}

// patchBody is a document's value. It is kept, since every edit of an overlay asks for it.
func (d *document) patchBody() manifest.Map {
	if d.body == nil {
		d.body, _ = manifest.Decode(d.text)
	}
	return d.body
}

func (w *workspace) patchesOf(b *built) []patchDocument {
	return slices.DeleteFunc(w.patches(b.build), func(p patchDocument) bool {
		return p.id.Group != b.ID.Group || p.id.Kind != b.ID.Kind || !b.answersTo(p.id.Name) || seal.IsSealed(p.body) ||
			p.id.Namespace != "" && p.id.Namespace != b.ID.Namespace && p.id.Namespace != b.Source.Namespace
	})
}

// without returns an object as it renders without one of its patches, or nil.
func (f *Folder) without(b *built, p patchDocument) (*built, manifest.Map) {
	w := &workspace{Folder: f, changed: map[string]*string{}}
	if w.replaceDocument(b, p.file, p.id, removeDocument) != nil {
		return nil, nil
	}
	tree, err := w.tree()
	if err != nil {
		return nil, nil
	}
	for _, r := range f.narrowBuild(b.build, tree, cmp.Or(b.Source, p.id)).Resources {
		if f.renders(r.ID, b.ID) {
			obj, _ := manifest.Decode(r.YAML)
			return &built{r, b.build}, obj
		}
	}
	return nil, nil
}

// narrowed is a build that was made for one document.
type narrowed struct {
	source manifest.ID
	build  *render.Build
}

// narrowBuild is Build.Narrow, and keeps the last result. An object that changes again
// and again changes only its patch, so the build without that patch stays the same.
func (f *Folder) narrowBuild(build *render.Build, tree *remote.Tree, source manifest.ID) *render.Build {
	last := f.narrowed
	if last.build == nil || last.source != source || last.build.Path != build.Path || !last.build.Current(tree) {
		f.narrowed = narrowed{source, build.Narrow(tree, source)}
	}
	return f.narrowed.build
}

// reusePatch edits the object's last patch. What has gone back to the base's value leaves it.
func reusePatch(b *built, from, to manifest.Map, rename func(manifest.Map) manifest.Map) attempt {
	var base manifest.Map
	return func(w *workspace) error {
		patches := w.patchesOf(b)
		if len(patches) == 0 {
			return errUnfit
		}
		p := patches[len(patches)-1]
		if base == nil {
			if _, base = w.without(b, p); base == nil {
				return errUnfit
			}
		}
		return w.rewritePatch(b, p, patchBetween(b.ID, p.body, rename(base), from, to))
	}
}

// rewritePatch gives a patch another body, or removes it if that changes nothing.
func (w *workspace) rewritePatch(b *built, p patchDocument, body manifest.Map) error {
	return w.replaceDocument(b, p.file, p.id, func(text string, old manifest.Map) string {
		named := withIdentity(body, p.id, old["apiVersion"])
		if len(named) == 3 && len(metadataOf(named)) == len(metadataOf(withIdentity(nil, p.id, ""))) {
			return ""
		}
		return edited(text, named)
	})
}

func withIdentity(body manifest.Map, id manifest.ID, apiVersion any) manifest.Map {
	named, meta := manifest.Map{}, manifest.Map{}
	maps.Copy(named, body)
	maps.Copy(meta, metadataOf(body))
	if meta["name"] = id.Name; id.Namespace != "" {
		meta["namespace"] = id.Namespace
	}
	named["apiVersion"], named["kind"], named["metadata"] = apiVersion, id.Kind, meta
	return named
}

// addPatch makes a file and lists it last. It names the object as its document
// does, which Kustomize remembers through every renaming.
func (w *workspace) addPatch(b *built, body manifest.Map) error {
	id, dir := cmp.Or(b.Source, b.ID), b.build.Dir()
	if others := w.patches(b.build); len(others) > 0 {
		dir = path.Dir(others[len(others)-1].file)
	}
	name := w.free(path.Join(dir, fileName(id.Name+"-"+strings.ToLower(id.Kind)+"-patch", false)), id)
	w.list(b.build.Path, "patches", manifest.Map{"path": local(name, b.build.Dir())})
	return w.write(name, manifest.Encode(withIdentity(body, id, strings.TrimPrefix(id.Group+"/"+id.Version, "/"))))
}
