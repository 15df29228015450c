package inventory

import (
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/helm"
)

func releaseOf(o *objects.Object) *helm.Spec {
	if !helm.IsRelease(o.ID) {
		return nil
	}
	return ReleaseIn(o.AsWritten())
}

// ReleaseIn returns the spec of a decoded HelmRelease. It is nil if someone removed or encrypted the chart version.
func ReleaseIn(doc manifest.Map) *helm.Spec {
	spec := helm.ReadSpec(doc)
	if spec.Chart == "" || spec.Version == "" || seal.IsCiphertext(spec.Chart) || seal.IsCiphertext(spec.Version) {
		return nil
	}
	spec.Chart, spec.Version, spec.AppVersion = intern(spec.Chart), intern(spec.Version), intern(spec.AppVersion)
	spec.Status = helm.Status(intern(string(spec.Status)))
	return &spec
}
