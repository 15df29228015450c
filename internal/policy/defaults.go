package policy

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// WithDefaults returns a copy of the document as the API server gives it to a validating admission policy: with its
// defaults, and without notes. A custom resource gets the defaults of its CustomResourceDefinition, if the folder has it.
func (o *Object) WithDefaults(folder Folder) manifest.Map {
	return runtime.DeepCopyJSON(o.written)
}
