package seal

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// harmlessAnnotations stay readable. Each holds a name or one of a few fixed words, and some
// tool reads it. Any other annotation may hold a credential, in a spelling that nobody can foresee.
var harmlessAnnotations = []string{
	"argocd.argoproj.io/compare-options",
	"argocd.argoproj.io/sync-options",
	"argocd.argoproj.io/sync-wave",
	"config.kubernetes.io/local-config",
	"helm.sh/resource-policy",
	"kubernetes.io/service-account.name",
	"kustomize.toolkit.fluxcd.io/decrypt",
	"kustomize.toolkit.fluxcd.io/force",
	"kustomize.toolkit.fluxcd.io/prune",
	"kustomize.toolkit.fluxcd.io/reconcile",
	"kustomize.toolkit.fluxcd.io/ssa",
	"kustomize.toolkit.fluxcd.io/substitute",
	"meta.helm.sh/release-name",
	"meta.helm.sh/release-namespace",
}

func isHarmless(annotation string) bool { return slices.Contains(harmlessAnnotations, annotation) }

// isBuildAnnotation reports whether Kustomize removes or replaces an annotation in every build.
// Such a one is not written: encrypted, its loss would break the MAC, and readable, it could
// show the credentials in a remote base's URL.
func isBuildAnnotation(key string) bool {
	return key == "config.kubernetes.io/origin" || key == "alpha.config.kubernetes.io/transformations" ||
		slices.Contains(resource.BuildAnnotations, key)
}

// WithoutBuildAnnotations returns the object without the annotations in which Kustomize notes
// where a document came from. An encrypted file never holds them.
func WithoutBuildAnnotations(obj manifest.Map) manifest.Map {
	return withoutAnnotations(obj, isBuildAnnotation)
}

// Scrub returns the object without the annotations that may hold a credential: all but the harmless ones.
func Scrub(obj manifest.Map) manifest.Map {
	return withoutAnnotations(obj, func(key string) bool { return !isHarmless(key) })
}

// secretAnnotations lists the annotations whose values must be encrypted. SOPS leaves an empty one as it is.
func secretAnnotations(obj manifest.Map) []string {
	annotations := annotationsOf(obj)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(annotations)), func(key string) bool {
		return isHarmless(key) || annotations[key] == ""
	})
}

// withoutAnnotations leaves its argument as it is, and shares all but the metadata with it.
func withoutAnnotations(obj manifest.Map, unwanted func(key string) bool) manifest.Map {
	if annotationsOf(obj) == nil {
		return obj
	}
	meta, kept := maps.Clone(metadataOf(obj)), maps.Clone(annotationsOf(obj))
	maps.DeleteFunc(kept, func(key string, _ any) bool { return unwanted(key) })
	meta["annotations"] = kept
	if len(kept) == 0 {
		delete(meta, "annotations")
	}
	obj = maps.Clone(obj)
	obj["metadata"] = meta
	return obj
}

func metadataOf(obj manifest.Map) manifest.Map {
	meta, _ := obj["metadata"].(manifest.Map)
	return meta
}

func annotationsOf(obj manifest.Map) manifest.Map {
	annotations, _ := metadataOf(obj)["annotations"].(manifest.Map)
	return annotations
}
