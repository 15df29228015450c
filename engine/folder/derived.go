package folder

import (
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder/internal/yamlfile"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// isWithoutValues reports whether an object is a Helm release in the form for a target that cannot encrypt. Its type
// is sensitive, but nothing in it is.
func isWithoutValues(obj *manifest.Object) bool {
	return obj.Derived != nil && obj.Derived.Record == nil && *obj.Type == catalog.HelmRelease()
}

// hasOnlyDerived reports whether a file has documents of Helm releases, and no other object. No kustomization lists
// such a file, and the folder gives it all the same.
func hasOnlyDerived(file *yamlfile.File) bool {
	found := false
	for _, doc := range file.Docs {
		for _, id := range doc.IDs() {
			if !catalog.IsDerived(kindOf(id)) {
				return false
			}
			found = true
		}
	}
	return found
}
