package live

import (
	"cmp"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// identify returns the identity that Helm gives a rendered object in a release's namespace.
func (t Types) identify(obj manifest.Map, namespace string) manifest.ID {
	id, _ := manifest.Identify(obj)
	id.Namespace = cmp.Or(id.Namespace, namespace)
	served, _ := t.ServedInAnyVersion(versionedKind(id))
	if served != nil && !served.Namespaced || manifest.IsBuiltInClusterScoped(id) {
		id.Namespace = ""
	}
	return id
}

// Rendered returns the objects of a record's manifest as Helm sends them, with its label and annotations. The release
// is in the namespace of owner. The record may be nil.
func (c *Comparison) Rendered(owner manifest.ID, record *helm.Record) ([]RenderedObject, error) {
	if record == nil {
		return nil, nil
	}
	all, err := helm.Objects(record.Manifest)
	if err != nil {
		return nil, err
	}
	var rendered []RenderedObject
	for _, obj := range all {
		if _, isObject := manifest.Identify(obj); isObject {
			helm.SetOwner(obj, owner)
			rendered = append(rendered, RenderedObject{c.Types.identify(obj, owner.Namespace), obj})
		}
	}
	return rendered, nil
}

// RenderedObject is one object of a release's manifest.
type RenderedObject struct {
	// ID has the namespace that the object is in, which Content need not state.
	ID      manifest.ID
	Content manifest.Map
}

// hooksOf returns the keys of the objects that a record's hooks make. The record may be nil.
func (c *Comparison) hooksOf(record *helm.Record) []manifest.ID {
	if record == nil {
		return nil
	}
	var keys []manifest.ID
	for _, hook := range record.Hooks {
		if hook == nil {
			continue
		}
		// What cannot be read has made no object.
		all, _ := helm.Objects(hook.Manifest)
		for _, obj := range all {
			keys = append(keys, objects.Key(c.Types.identify(obj, record.Namespace)))
		}
	}
	return keys
}

// chartCRDs returns the CRDs of the releases' charts for which neither the cluster nor the folder has one. Helm makes
// them only at an install, and cannot upgrade or uninstall a release whose kinds are not served.
func (rs releases) chartCRDs(known Types) []*objects.Object {
	var crds []*objects.Object
	for _, r := range rs.sorted() {
		if r.Record == nil {
			continue
		}
		for _, doc := range helm.ChartCRDs(r.Record) {
			crd, err := objects.FromDocument(doc)
			if err == nil && objects.IsCRD(crd.ID) && !known.mayHave(catalog.ResourcesOfCRD(valueOf(crd))) {
				crd.SetNamespace("")
				crds = append(crds, crd)
			}
		}
	}
	return crds
}

// mayHave reports whether a kind may exist in some version. A chart's CRD must never replace a newer one.
func (t Types) mayHave(versions []catalog.Resource) bool {
	return len(versions) == 0 || slices.ContainsFunc(versions, func(r catalog.Resource) bool {
		served, err := t.ServedInAnyVersion(r.GroupVersionKind())
		return served != nil || err != nil
	})
}

// MissingCRDs returns the CRDs that must be installed with a release: those of its chart that the cluster lacks, as
// the folder has them if it does.
func (c *Comparison) MissingCRDs(r *Release) []*objects.Object {
	if r.Record == nil {
		return nil
	}
	var missing []*objects.Object
	for _, doc := range helm.ChartCRDs(r.Record) {
		for _, resource := range catalog.ResourcesOfCRD(doc) {
			crd := c.Types.pendingCRDs[resource.GroupVersionKind()]
			if crd != nil && !slices.Contains(missing, crd) {
				missing = append(missing, crd)
			}
		}
	}
	return missing
}
