package folder

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// entriesFor finds the differences that the kustomization's images and replicas
// can hold. It returns the object as it would then render, and the edit.
func entriesFor(b *built, rendered, want manifest.Map) (manifest.Map, func(*workspace)) {
	k := b.build.Kustomizations[b.build.Path]
	var edits []func(k manifest.Map)
	after := runtime.DeepCopyJSON(rendered)
	manifest.Pairs(after, want, func(path string, have, now any) any {
		switch {
		case have == now || now == nil:
		case path == "spec.replicas" && slices.ContainsFunc(k.Replicas, func(r types.Replica) bool { return b.answersTo(r.Name) }):
			edits = append(edits, func(k manifest.Map) {
				for _, entry := range listAt(k, "replicas") {
					if m, ok := entry.(manifest.Map); ok && namesObject(entry, b) {
						m["count"] = now
					}
				}
			})
			return now
		case strings.HasSuffix(path, "].image"):
			old, _ := have.(string)
			image, _ := now.(string)
			name, _, _ := splitImage(old)
			if at := slices.IndexFunc(k.Images, func(i types.Image) bool { return cmp.Or(i.NewName, i.Name) == name }); at >= 0 {
				edits = append(edits, func(k manifest.Map) { setImage(listAt(k, "images"), at, old, image) })
				return now
			}
		}
		return have
	})
	return after, func(w *workspace) {
		for _, edit := range edits {
			edit(w.kustomization(b.build.Path))
		}
	}
}

func splitImage(image string) (name, tag, digest string) {
	name, digest, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		name, tag = name[:colon], name[colon+1:]
	}
	return name, tag, digest
}

func setImage(entries []any, at int, old, image string) {
	if at >= len(entries) {
		return
	}
	entry, _ := entries[at].(manifest.Map)
	set := func(key, value string) {
		if entry[key] = value; value == "" {
			delete(entry, key)
		}
	}
	oldName, oldTag, oldDigest := splitImage(old)
	name, tag, digest := splitImage(image)
	if name == entry["name"] && name != oldName {
		set("newName", "")
	} else if name != oldName {
		set("newName", name)
	}
	if tag != oldTag || digest != oldDigest {
		set("newTag", tag)
		set("digest", digest)
	}
}

// answersTo reports whether a kustomization can mean the object by a name.
func (b *built) answersTo(name string) bool {
	k := b.build.Kustomizations[b.build.Path]
	return name == b.Source.Name || name == b.ID.Name || k.NamePrefix+name+k.NameSuffix == b.ID.Name
}

func namesObject(entry any, b *built) bool {
	m, _ := entry.(manifest.Map)
	name, _ := m["name"].(string)
	return b.answersTo(name)
}

func hasReplicas(b *built) bool {
	return slices.Contains([]string{"Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"}, b.ID.Kind)
}

// referenceFields end the paths at which Kustomize follows an object's change of name.
var referenceFields = []string{"Ref.name", ".configMap.name", ".secret.name", ".service.name", "ecrets[].name", "subjects[].name",
	".secretName", ".claimName", ".serviceAccountName", ".serviceName"}

// sourceNames returns a function that gives an object with its references as a
// person writes them: without the prefix or the hash that the build adds.
func sourceNames(build *render.Build) func(manifest.Map) manifest.Map {
	names := map[string]string{}
	for _, r := range build.Resources {
		if r.Source.Name != "" && r.Source.Name != r.ID.Name {
			names[r.ID.Name] = r.Source.Name
		}
	}
	return func(obj manifest.Map) manifest.Map {
		obj = runtime.DeepCopyJSON(obj)
		manifest.Pairs(obj, obj, func(path string, value, _ any) any {
			if name, _ := value.(string); names[name] != "" {
				path = strings.Map(func(r rune) rune {
					if r >= '0' && r <= '9' {
						return -1
					}
					return r
				}, path)
				if slices.ContainsFunc(referenceFields, func(field string) bool { return strings.HasSuffix(path, field) }) {
					return names[name]
				}
			}
			return value
		})
		return obj
	}
}
