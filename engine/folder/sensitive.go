package folder

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder/internal/builds"
	"github.com/backflow-hub/backflow/engine/folder/internal/compose"
	"github.com/backflow-hub/backflow/engine/folder/internal/yamlfile"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

const sopsConfigFile = ".sops.yaml"

type kindSet map[schema.GroupKind]bool

func kindOf(id manifest.ID) schema.GroupKind { return schema.GroupKind{Group: id.Group, Kind: id.Kind} }

// IsSensitive reports whether a type's values must never be shown: the Config lists it, or the
// folder has an encrypted object of its kind, in any namespace.
func (f *Folder) IsSensitive(t catalog.Type) bool { return f.Sensitive.Has(t) || f.hasSealed(t) }

// SensitiveTypes returns IsSensitive as it answers at this moment. Unlike the folder, the function
// may be used by any goroutine.
func (f *Folder) SensitiveTypes() func(catalog.Type) bool {
	listed := f.Sensitive
	sealed := maps.Clone(f.sealedInBuilds)
	maps.Copy(sealed, f.sealedDeleted)
	for kind := range f.index.sealedKinds {
		sealed[kind] = true
	}
	return func(t catalog.Type) bool {
		return listed.Has(t) || sealed[schema.GroupKind{Group: t.Group, Kind: t.Kind}]
	}
}

// hasSealed reports whether the folder has, or had until a delete, an encrypted object of a type's
// kind, whoever encrypted it.
func (f *Folder) hasSealed(t catalog.Type) bool {
	kind := schema.GroupKind{Group: t.Group, Kind: t.Kind}
	return f.index.sealedKinds[kind] > 0 || f.sealedInBuilds[kind] || f.sealedDeleted[kind]
}

// sealingOf says when an object is written encrypted. One that is a SOPS document in the cluster
// too, such as a SopsSecret, is written as it is unless its type is listed.
func (f *Folder) sealingOf(obj *manifest.Object) compose.Sealing {
	switch {
	case f.Sensitive.Has(*obj.Type) && !isWithoutValues(obj):
		return compose.SealAlways
	case f.hasSealed(*obj.Type) && !isSealedYAML(obj.YAML()):
		return compose.SealOnChange
	}
	return compose.SealNever
}

// rememberSealedDelete keeps a kind sensitive after the delete of its last encrypted document.
// Doc and rendered may be nil.
func (f *Folder) rememberSealedDelete(id manifest.ID, doc *yamlfile.Document, rendered *builds.Object) {
	sealedDocument := doc != nil && doc.Sealed
	sealedInBuild := rendered != nil && isSealedYAML(rendered.YAML)
	if sealedDocument || sealedInBuild {
		f.sealedDeleted[kindOf(id)] = true
	}
}

func sealedKindsIn(rendered []*render.Build) kindSet {
	kinds := kindSet{}
	for _, build := range rendered {
		for _, resource := range build.Resources {
			if isSealedYAML(resource.YAML) {
				kinds[kindOf(resource.ID)] = true
			}
		}
	}
	return kinds
}

// isSealedYAML reports whether a text that manifest.Encode wrote is a SOPS document.
func isSealedYAML(text string) bool {
	if !strings.Contains(text, "\nsops:") {
		return false
	}
	value, _ := manifest.Decode(text)
	return seal.IsSealed(value)
}

// WriteSOPSConfig gives the folder a .sops.yaml, or brings it up to date. It leaves alone one that
// a person wrote.
func (f *Folder) WriteSOPSConfig() {
	if f.Sealer == nil || f.Check() != nil || f.hidden.HidesFile(sopsConfigFile) {
		return
	}
	want := f.Sealer.Config()
	if old := f.index.files[sopsConfigFile]; old != nil {
		have := old.Text()
		if have == want || !strings.HasPrefix(have, seal.ConfigHeader) {
			return
		}
	} else if f.isTaken(sopsConfigFile) {
		return
	}
	file := &yamlfile.File{Name: sopsConfigFile}
	file.Docs = []*yamlfile.Document{{File: file, Text: want}}
	f.index.setFile(sopsConfigFile, file)
	f.edited[sopsConfigFile] = true
}
