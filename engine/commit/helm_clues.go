package commit

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/helm"
)

// helmRole is what an object may be to a Helm release.
type helmRole uint8

const (
	noRole helmRole = iota
	// roleDocument is that of a HelmRelease and of its record.
	roleDocument
	// roleRendered is that of an object whose annotations name its release.
	roleRendered
	// roleHook is that of a hook, which names no release.
	roleHook
	// roleParent is that of a CRD or a Namespace. An install makes these before it stores the release.
	roleParent
)

// helmClues are what a change shows of whether Helm made it, and for which release.
type helmClues struct {
	role helmRole
	// release is set for roleDocument and roleRendered.
	release types.NamespacedName
	// kept is true for an object that an uninstall leaves.
	kept bool
	// deletes is true if the request that made the change was a delete.
	deletes bool
	// manager is the field manager that probably made the change, and provenManager the one that certainly did.
	manager, provenManager string
}

func readHelmClues(live watch.Change) helmClues {
	obj, request := live.Object, cmp.Or(live.Cause, &live)
	clues := helmClues{
		deletes:       request.Op == watch.Delete,
		manager:       request.Manager,
		provenManager: request.Write.Manager,
	}
	if catalog.IsDerived(obj.Type.GroupKind()) {
		clues.role = roleDocument
		clues.release = types.NamespacedName{Namespace: obj.Namespace, Name: obj.Name}
		return clues
	}
	// A controller may copy an object's annotations to those that it makes from it.
	if obj.Origin != manifest.Authored && !helm.IsHelmManager(clues.manager) {
		return clues
	}
	annotations := helmAnnotations(obj.YAML())
	switch {
	case annotations["meta.helm.sh/release-name"] != "":
		clues.role = roleRendered
		clues.release.Name = annotations["meta.helm.sh/release-name"]
		clues.release.Namespace = annotations["meta.helm.sh/release-namespace"]
		clues.kept = strings.EqualFold(strings.TrimSpace(annotations["helm.sh/resource-policy"]), "keep")
	// Charts from the time of Helm 2 have the hook crd-install on the CRDs in their folder crds.
	case annotations["helm.sh/hook"] != "" && annotations["helm.sh/hook"] != "crd-install":
		clues.role = roleHook
	case isParent(obj.Type) && helm.IsHelmManager(clues.manager):
		clues.role = roleParent
	}
	return clues
}

// helmAnnotations returns the annotations in an object's YAML, or nil if Helm has none among them. It runs under the
// writer's lock, so it decodes only the metadata.
func helmAnnotations(text string) map[string]string {
	const start = "metadata:\n"
	_, rest, _ := strings.Cut(text, "\n"+start)
	length := 0
	for line := range strings.Lines(rest) {
		if line[0] != ' ' && line[0] != '\n' {
			break
		}
		length += len(line)
	}
	if !strings.Contains(rest[:length], "helm.sh/") {
		return nil
	}
	doc, err := manifest.Decode(start + rest[:length])
	if err != nil {
		return nil
	}
	return (&unstructured.Unstructured{Object: doc}).GetAnnotations()
}
