package policy

import (
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// WithDefaults returns a copy of the document as the API server gives it to a validating admission policy. A custom
// resource gets the defaults of its CustomResourceDefinition, if the folder has that. See manifest.WithDefaults.
func (o *Object) WithDefaults(folder Folder) manifest.Map {
	var schema *manifest.Schema
	if manifest.IsCustom(&catalog.Type{Group: o.ID.Group}) {
		if crd := folder.CRD(objects.KindOf(o.ID)); crd != nil && crd.schemas != nil {
			schema = crd.schemas()[o.ID.Version]
		}
	}
	return manifest.WithDefaults(o.written, schema)
}
