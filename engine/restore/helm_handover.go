package restore

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
)

// asRendered returns the handover of an object that a release's record renders. Helm gets a new one, whichever applier
// was named for the others. It gets only the rendered fields: Helm 4 would remove the rest at its next upgrade,
// although they had outlasted every upgrade in the cluster that they came from.
func (h handover) asRendered(t *task, written *unstructured.Unstructured) handover {
	if t.rendered == nil {
		return h
	}
	if t.Action == Create && !helm.IsHelmManager(h.applier.name) {
		h.applier = serverSide(helm.FieldManager)
	}
	if !helm.IsHelmManager(h.applier.name) {
		return h
	}
	// Of a Secret that is rendered with stringData, Helm gets no data, just as when it applies that. If it owned a key,
	// its next apply would remove them all.
	narrowed := h
	narrowed.stated = t.rendered.Content
	if needsOwner(t, written, narrowed) {
		return h
	}
	return narrowed
}

// isAdoption reports whether a change gives an object to a Helm release for the first time.
func isAdoption(c change) bool {
	_, wasOwned := helm.OwnerOf(c.from)
	_, isOwned := helm.OwnerOf(c.to)
	return isOwned && !wasOwned
}

// planAdoption takes an object from whoever made it. Helm 4 would conflict with them at its next upgrade.
func planAdoption(owners []owner, c change) handover {
	h := handover{applier: serverSide(helm.FieldManager), stated: c.to, adopts: true}
	for _, o := range owners {
		switch {
		case o.manager == h.applier || manifest.IsControlPlane(o.name):
		case manifest.IsController(o.name):
			h.returned = append(h.returned, o)
		default:
			h.displaced = append(h.displaced, o.manager)
		}
	}
	return h
}
