package engine

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/watch"
)

// withoutRecords leaves out the records of Helm releases. Each has the times of its own cluster, so none equals that
// in another cluster's folder.
func withoutRecords(lists []*watch.LiveList) []*watch.LiveList {
	hasRecords := func(list *watch.LiveList) bool { return *list.Type == catalog.HelmReleaseRecord() }
	return slices.DeleteFunc(lists, hasRecords)
}

// atDocumentsRevision returns a Helm release with the revision numbers of its document, and any other object as it is.
// Two clusters may reach the same release in different steps. The hub does not decrypt, so it cannot just leave those
// fields out of a comparison.
func atDocumentsRevision(live *manifest.Object, documents []*objects.Object) *manifest.Object {
	if live.Derived == nil || live.Err != nil || *live.Type != catalog.HelmRelease() {
		return live
	}
	at := slices.IndexFunc(documents, func(document *objects.Object) bool { return document.ID.Name == live.Name })
	if at < 0 {
		return live
	}
	// A document that cannot be decoded has no spec, and the comparison reports it.
	stated, _ := manifest.Decode(documents[at].Text)
	release, _ := manifest.Decode(live.YAML())
	statedSpec, _ := stated["spec"].(manifest.Map)
	spec, _ := release["spec"].(manifest.Map)
	if spec == nil {
		return live
	}
	for _, field := range []string{"revision", "rollbackTo"} {
		delete(spec, field)
		if value, isStated := statedSpec[field]; isStated {
			spec[field] = value
		}
	}
	return manifest.NewDerived(live.Type, live.Name, release, *live.Derived)
}
