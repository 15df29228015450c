package live

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/phrase"
)

// adaptation changes a record as the folder's objects were changed, so that Helm finds what it has rendered.
//
// A release that moves is a copy. Helm 3 deletes all that a manifest names, whoever owns it, so the copy's record must
// name nothing of the original's.
type adaptation struct {
	// from is the namespace that the record has, and to the one that it gets.
	from, to string
	move     map[string]string
	// rewrite may be nil; see objects.Folder.Rewrite.
	rewrite  func(manifest.Map) (manifest.Map, error)
	identify func(obj manifest.Map, namespace string) manifest.ID
	// mayOwn reports whether the copy may have an object that does not move with it.
	mayOwn func(manifest.ID) bool
}

// apply returns the record itself if nothing in it changes. The notes say what was left out of it.
func (a adaptation) apply(record *helm.Record) (_ *helm.Record, notes []string, _ error) {
	adapted := *record
	adapted.Namespace, adapted.Hooks = a.to, nil
	var dropped []string
	text, err := helm.EditObjects(record.Manifest, func(obj manifest.Map) (manifest.Map, error) {
		obj, stays, err := a.adaptObject(obj)
		if id := a.identify(obj, a.to); stays && !a.mayOwn(id) {
			dropped = append(dropped, id.String())
			return nil, nil
		}
		return obj, err
	})
	if err != nil {
		return nil, nil, err
	}
	if len(dropped) > 0 {
		notes = append(notes, fmt.Sprintf("its record leaves out %s, which the copy would share with the original",
			phrase.Abridge(dropped, 3)))
	}
	adapted.Manifest = text
	hooks, disabled, err := a.adaptHooks(record.Hooks)
	if err != nil {
		return nil, nil, err
	}
	for _, operation := range disabled {
		notes = append(notes, "until the next upgrade it has no "+operation+" hooks, as one could reach the original")
	}
	adapted.Hooks = hooks
	if a.from == a.to && renderedChecksum(&adapted) == renderedChecksum(record) {
		return record, nil, nil
	}
	return &adapted, notes, nil
}

// adaptObject returns nil for an object that a patch deletes. It also reports whether the release moves and the
// object does not.
func (a adaptation) adaptObject(obj manifest.Map) (_ manifest.Map, stays bool, err error) {
	if a.rewrite != nil {
		if obj, err = a.rewriteObject(obj); obj == nil || err != nil {
			return nil, false, err
		}
	}
	before := a.identify(obj, a.from)
	move := map[string]string{}
	maps.Copy(move, a.move)
	move[a.from] = a.to
	objects.MoveContent(obj, move)
	return obj, a.from != a.to && a.identify(obj, a.to) == before, nil
}

// rewriteObject lends an object the namespace by which a patch may select it.
func (a adaptation) rewriteObject(obj manifest.Map) (manifest.Map, error) {
	stated, isObject := manifest.Identify(obj)
	if !isObject {
		return obj, nil
	}
	id := a.identify(obj, a.from)
	(&unstructured.Unstructured{Object: obj}).SetNamespace(id.Namespace)
	rewritten, err := a.rewrite(obj)
	if err != nil {
		// The error may quote the object.
		return nil, fmt.Errorf("a patch does not fit the %s as its record renders it", id)
	}
	fields := unstructured.Unstructured{Object: rewritten}
	if rewritten != nil && fields.GetNamespace() == id.Namespace {
		fields.SetNamespace(stated.Namespace)
	}
	return rewritten, nil
}

// adaptHooks also returns the operations for which it has taken all hooks away. One hook often needs the others.
func (a adaptation) adaptHooks(hooks []*release.Hook) (adapted []*release.Hook, disabled []string, _ error) {
	for _, original := range hooks {
		if original == nil {
			continue
		}
		hook, reachesOriginal := *original, false
		text, err := helm.EditObjects(hook.Manifest, func(obj manifest.Map) (manifest.Map, error) {
			obj, stays, err := a.adaptObject(obj)
			reachesOriginal = reachesOriginal || stays || a.from != a.to && passesWord(obj, a.from, false)
			return obj, err
		})
		if err != nil {
			return nil, nil, err
		}
		for _, event := range hook.Events {
			// An install and an upgrade run the hooks of the chart that they are given, and not those of a record.
			operation := operationOf(event)
			if reachesOriginal && operation != "install" && operation != "upgrade" {
				disabled = append(disabled, operation)
			}
		}
		if hook.Manifest = text; text != "" {
			adapted = append(adapted, &hook)
		}
	}
	for _, hook := range adapted {
		hook.Events = slices.DeleteFunc(slices.Clone(hook.Events), func(event release.HookEvent) bool {
			return slices.Contains(disabled, operationOf(event))
		})
	}
	return adapted, slices.Compact(slices.Sorted(slices.Values(disabled))), nil
}

// operationOf returns "delete" for pre-delete and post-delete, for example.
func operationOf(event release.HookEvent) string {
	whole, afterDash, _ := strings.Cut(event.String(), "-")
	return cmp.Or(afterDash, whole)
}

var nameOrWord = regexp.MustCompile(`[a-zA-Z0-9][a-zA-Z0-9-]*`)

// passesWord reports whether a container is given a word in its command, its arguments or its environment.
func passesWord(node any, word string, isPassed bool) bool {
	switch node := node.(type) {
	case string:
		return isPassed && slices.Contains(nameOrWord.FindAllString(node, -1), word)
	case []any:
		return slices.ContainsFunc(node, func(item any) bool { return passesWord(item, word, isPassed) })
	case manifest.Map:
		for key, value := range node {
			if passesWord(value, word, key == "command" || key == "args" || key == "value") {
				return true
			}
		}
	}
	return false
}
