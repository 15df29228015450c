package history

import (
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Load returns the object as it would be applied, for the caller to keep. The opener may be nil.
func (v *Version) Load(opener *seal.Opener) (*objects.Object, error) {
	return v.object().Loaded(opener)
}
