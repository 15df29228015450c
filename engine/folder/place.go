package folder

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// home is where a document is, in the terms in which a sibling could follow it:
// a bundle, or a folder of files named after their objects. Otherwise it is zero.
type home struct{ bundle, dir string }

func homeOf(doc *document) home {
	if doc.file.isBundle() {
		return home{bundle: doc.file.name}
	}
	if path.Base(doc.file.name) == fileName(doc.id.Name, doc.sealed) {
		return home{dir: path.Dir(doc.file.name)}
	}
	return home{}
}

func fileName(name string, sensitive bool) string {
	return escapeSegment(escapeName(name)+suffix(sensitive), true, sensitive)
}

// place picks the file for a new document, which may be a bundle that exists.
func (f *Folder) place(obj *manifest.Object, sensitive bool) (string, error) {
	if t := template(f.Layout.ByType[obj.Type.String()]); t != "" && (!sensitive || t.separatesNames(*obj.Type)) {
		return f.claim(t.expand(obj, sensitive), obj, !t.separatesNames(*obj.Type))
	}
	if t := template(f.Layout.Default); t != "" && (!sensitive || t.separatesNames(*obj.Type)) {
		complete := t.separatesNames(*obj.Type) && t.has("resource", "kind") && t.has("group", "groupPath", "apiVersion")
		return f.claim(t.expand(obj, sensitive), obj, !complete && !sensitive)
	}
	if g := f.groups[groupKey{obj.Type.Group, obj.Type.Kind, obj.Namespace}]; g != nil && len(g.homes) == 1 {
		for h := range g.homes {
			if h.bundle != "" && !sensitive && f.files[h.bundle].acceptsMore() {
				return h.bundle, nil
			}
			if name := path.Join(h.dir, fileName(obj.Name, sensitive)); h.dir != "" && !f.taken(name) {
				return name, nil
			}
		}
	}
	if len(f.kustomizations) == 1 {
		for kustomization := range f.kustomizations {
			name := path.Join(path.Dir(kustomization), fileName(obj.Name, sensitive))
			if f.taken(name) {
				name = path.Join(path.Dir(name), fileName(obj.Name+"-"+strings.ToLower(obj.Type.Kind), sensitive))
			}
			return f.claim(name, obj, false)
		}
	}
	return f.claim(builtInTemplate.expand(obj, sensitive), obj, false)
}

// claim returns the path, or one beside it if something else is there.
func (f *Folder) claim(name string, obj *manifest.Object, mayBundle bool) (string, error) {
	if existing := f.files[name]; existing != nil {
		if at := slices.IndexFunc(existing.docs, func(d *document) bool { return d.err != nil }); at >= 0 {
			return "", existing.docs[at].problem()
		}
		if mayBundle && existing.acceptsMore() {
			return name, nil
		}
	}
	if !f.taken(name) {
		return name, nil
	}
	stem, ext := splitExtension(path.Base(name))
	other := path.Join(path.Dir(name), marked(stem, fmt.Sprint(obj.Type.Group, "/", obj.Type.Kind, "/", obj.Namespace, "/", obj.Name))+ext)
	if f.taken(other) {
		return "", fmt.Errorf("the path %s is blocked by a file, symlink or submodule; move that away", name)
	}
	return other, nil
}

// acceptsMore reports whether the file holds nothing but readable objects.
func (f *file) acceptsMore() bool {
	return !slices.ContainsFunc(f.docs, func(d *document) bool { return d.sealed || !d.blank && !d.isObject() })
}
