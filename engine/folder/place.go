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

// templateFor returns the template that places an object, if the layout has one
// that is safe for it.
func (f *Folder) templateFor(obj *manifest.Object, sensitive bool) template {
	for _, t := range []template{template(f.Layout.ByType[obj.Type.String()]), template(f.Layout.Default)} {
		if t != "" && (!sensitive || t.separatesNames(*obj.Type)) {
			return t
		}
	}
	return ""
}

// bundles reports whether the layout puts an object that is not sensitive in a file with others.
func (f *Folder) bundles(obj *manifest.Object) bool {
	t := f.templateFor(obj, false)
	separatesTypes := f.Layout.ByType[obj.Type.String()] != "" || t.has("resource", "kind") && t.has("group", "groupPath", "apiVersion")
	return t != "" && (!t.separatesNames(*obj.Type) || !separatesTypes)
}

// place picks the file for a new document, which may be a bundle that exists.
func (f *Folder) place(obj *manifest.Object, sensitive bool) (string, error) {
	if t := f.templateFor(obj, sensitive); t != "" {
		return f.claim(t.expand(obj, sensitive), obj, !sensitive && f.bundles(obj))
	}
	if name := f.besideSiblings(f.plainHomes(obj), obj.Name, sensitive); name != "" {
		return name, f.checkVisible(name)
	}
	return f.claim(builtInTemplate.expand(obj, sensitive), obj, false)
}

// plainHomes returns where an object's siblings are, unless Kustomize reads them.
func (f *Folder) plainHomes(obj *manifest.Object) map[home]int {
	g := f.groups[groupKey{obj.Type.Group, obj.Type.Kind, obj.Namespace}]
	if g == nil && obj.Namespace == f.Namespace {
		g = f.groups[groupKey{obj.Type.Group, obj.Type.Kind, ""}]
	}
	if g == nil {
		return nil
	}
	if len(f.builds) > 0 {
		for _, docs := range g.byName {
			if slices.ContainsFunc(docs, func(d *document) bool { return f.consumed[d.file.name] }) {
				return nil
			}
		}
	}
	return g.homes
}

// besideSiblings returns a path that follows the siblings, if they all have one home.
func (f *Folder) besideSiblings(homes map[home]int, name string, sensitive bool) string {
	for h := range homes {
		if len(homes) == 1 && h.bundle != "" && !sensitive && f.files[h.bundle].acceptsMore() {
			return h.bundle
		}
		if name := path.Join(h.dir, fileName(name, sensitive)); len(homes) == 1 && h.dir != "" && !f.taken(name) {
			return name
		}
	}
	return ""
}

func (f *Folder) besideKustomization(kustomization, stem string, obj *manifest.Object, sensitive bool) (string, error) {
	name := path.Join(path.Dir(kustomization), fileName(stem, sensitive))
	if f.taken(name) {
		name = path.Join(path.Dir(name), fileName(stem+"-"+strings.ToLower(obj.Type.Kind), sensitive))
	}
	return f.claim(name, obj, false)
}

// beside returns a path next to one that is taken, which stands for one object alone.
func beside(name string, id manifest.ID) string {
	stem, ext := splitExtension(path.Base(name))
	return path.Join(path.Dir(name), marked(stem, fmt.Sprint(id.Group, "/", id.Kind, "/", id.Namespace, "/", id.Name))+ext)
}

// claim returns the path, or one beside it if something else is there.
func (f *Folder) claim(name string, obj *manifest.Object, mayBundle bool) (string, error) {
	if err := f.checkVisible(name); err != nil {
		return "", err
	}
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
	other := beside(name, f.ID(obj.Type, obj.Namespace, obj.Name))
	if f.taken(other) {
		return "", fmt.Errorf("the path %s is blocked by a file, symlink or submodule; move that away", name)
	}
	return other, nil
}

// acceptsMore reports whether the file holds nothing but readable objects.
func (f *file) acceptsMore() bool {
	return !slices.ContainsFunc(f.docs, func(d *document) bool { return d.sealed || !d.blank && !d.isObject() })
}
