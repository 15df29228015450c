package describe

import (
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// maxDetails is more than fit on a line.
const maxDetails = 12

// rank orders the details of one object.
type rank int

const (
	rankImage rank = iota
	rankAction
	rankContent
	rankField
	rankMetadata
	rankIncidental
)

// detail is one changed field in words. It reads as noun, key and outcome: "env LEVEL added".
type detail struct {
	rank               rank
	noun, key, outcome string
	// A detail with a verb reads differently when it is the only one: "scale shop/api 3 → 0".
	verb, afterName string
	// aboutPods is true where the words show that the object is a workload, so that its kind is left out.
	aboutPods bool
}

func detailOf(id manifest.ID, d difference) detail {
	keys := make([]string, len(d.path))
	for i, f := range d.path {
		keys[i] = f.key
	}
	isContainerList := func(key string) bool { return key == "containers" || key == "initContainers" }
	container := slices.IndexFunc(keys, isContainerList)
	metadata := slices.Index(keys, "metadata")
	last := keys[len(keys)-1]

	switch path := strings.Join(keys, "."); {
	case len(keys) > 1 && (keys[0] == "data" || keys[0] == "binaryData"):
		return detail{rank: rankContent, noun: "key", key: keys[1], outcome: d.outcomeAt(1)}
	case metadata >= 0 && len(keys) == metadata+3 && slices.Contains([]string{"labels", "annotations"}, keys[metadata+1]):
		return metadataDetail(d, keys, metadata)
	case container >= 0 && d.path[container].item != "":
		return containerDetail(id, d, keys, container)
	case path == "spec.replicas" && isNumber(d.after):
		outcome := d.values()
		afterName := " " + strings.TrimPrefix(outcome, "set ")
		return detail{
			rank: rankAction, noun: "replicas", outcome: outcome,
			verb: "scale", afterName: afterName, aboutPods: true,
		}
	case (path == "spec.suspend" || path == "spec.paused") && d.after == true:
		if last == "paused" {
			return detail{rank: rankAction, outcome: "paused", verb: "pause"}
		}
		return detail{rank: rankAction, outcome: "suspended", verb: "suspend"}
	case (path == "spec.suspend" || path == "spec.paused") && d.before == true:
		return detail{rank: rankAction, outcome: "resumed", verb: "resume"}
	}
	// The way to a spec or to a pod template says little, and takes much room.
	shown := keys
	for len(shown) > 1 && slices.Contains([]string{"spec", "template", "jobTemplate"}, shown[0]) {
		shown = shown[1:]
	}
	return detail{rank: rankField, noun: strings.Join(shown, "."), outcome: d.fieldOutcome()}
}

// metadataDetail words a label or an annotation, of the object or of a template in it.
func metadataDetail(d difference, keys []string, metadata int) detail {
	key, inTemplate := keys[metadata+2], metadata > 0
	found := detail{rank: rankMetadata, noun: "annotation", key: key, outcome: d.outcome()}
	switch {
	case keys[metadata+1] == "labels":
		found.noun = "label"
		if !d.mayBeCredential() {
			found.outcome = d.values()
		}
	case key == causeAnnotation:
		found.rank = rankIncidental
	}
	if inTemplate {
		found.noun = "template " + found.noun
	}
	return found
}

// containerDetail words a field of a container. Its list is at the given place in the path.
func containerDetail(id manifest.ID, d difference, keys []string, at int) detail {
	container, inner := d.path[at], keys[at+1:]
	if len(inner) == 0 {
		return detail{rank: rankContent, noun: "container", key: container.item, outcome: d.outcome(), aboutPods: true}
	}
	found := detail{rank: rankField, noun: strings.Join(inner, "."), outcome: d.fieldOutcome(), aboutPods: true}
	before, _ := d.before.(string)
	after, _ := d.after.(string)
	switch {
	case found.noun == "image" && before != "" && after != "":
		found.rank, found.outcome = rankImage, imageChange(before, after)
	case found.noun == "imagePullPolicy" && (before == "" || after == ""):
		// The default depends on the image's tag, and files leave defaults out.
		found.rank = rankIncidental
	case inner[0] == "env" && d.path[at+1].item != "":
		found.rank, found.noun, found.key, found.outcome = rankContent, "env", d.path[at+1].item, d.outcomeAt(at+1)
	case len(inner) == 3 && inner[0] == "resources" && (inner[1] == "limits" || inner[1] == "requests"):
		found.rank, found.noun, found.outcome = rankContent, inner[2]+" "+strings.TrimSuffix(inner[1], "s"), d.values()
	}
	isMain := container.key == "containers" && (container.items == 1 || container.item == id.Name)
	if !isMain {
		found.noun = container.item + " " + found.noun
	}
	return found
}

// outcome says what happened to the field, and shows no value.
func (d difference) outcome() string {
	switch {
	case d.before == nil:
		return "added"
	case d.after == nil:
		return "removed"
	}
	return "changed"
}

// outcomeAt is the outcome for the field at a place in the path. A difference further down is a change to it.
func (d difference) outcomeAt(at int) string {
	if at < len(d.path)-1 {
		return "changed"
	}
	return d.outcome()
}

// fieldOutcome is the outcome for a field that has no wording of its own.
func (d difference) fieldOutcome() string {
	last := d.path[len(d.path)-1]
	switch {
	case last.items > 0:
		// One item came, went or changed. The list as a whole has only changed.
		return "changed"
	case d.hasHarmlessValues():
		return d.values()
	}
	return d.outcome()
}
