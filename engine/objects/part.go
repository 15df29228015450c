package objects

import (
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/seal"
)

// LoadPart is Load for some of the objects of a folder from Read. That folder does not change, so any number of parts
// may be loaded at the same time. A part does not know the other objects, so nothing may be pruned by it.
func (f *Folder) LoadPart(fits func(*Object) bool, opener *seal.Opener) (*Folder, error) {
	part := *f
	part.Objects, part.sensitive = nil, nil
	for _, o := range f.Objects {
		if !fits(o) {
			continue
		}
		loaded, err := o.Loaded(opener)
		if err != nil {
			return nil, err
		}
		part.Objects = append(part.Objects, loaded)
	}
	part.MarkSensitive(catalog.Sensitive())
	return &part, nil
}
