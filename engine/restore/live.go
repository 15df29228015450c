package restore

import (
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// live is an object in the cluster.
type live struct {
	raw *unstructured.Unstructured
	// clean is as the hub would write it.
	clean   manifest.Map
	object  *manifest.Object
	ignored manifest.Fields
}

func newLive(t *catalog.Type, raw *unstructured.Unstructured, schema *manifest.Schema, ignore []manifest.Ignore) *live {
	var managers []string
	for _, rule := range ignore {
		managers = append(managers, rule.Managers...)
	}
	l := &live{raw: raw, clean: runtime.DeepCopyJSON(raw.Object)}
	l.object = manifest.New(t, l.clean, managers)
	l.object.Schema, l.ignored = schema, l.object.Ignored(ignore)
	return l
}

// isAuthored reports whether a rule for * would mirror the object.
func (l *live) isAuthored() bool {
	return l.object.Origin == manifest.Authored && !l.object.Deleting && !catalog.IsRuntime(*l.object.Type)
}

// compare holds the live object against the folder's, which may be nil.
func (l *live) compare(o *object) (d *Difference) {
	switch {
	case o == nil:
		d = &Difference{State: Extra, theirs: l.clean}
	case l.object.Deleting:
		d = missing(o)
	default:
		if o.sensitive {
			seal.DropWithheld(l.clean, o.content, o.withheld)
		}
		keepStated(l.clean, l.raw.Object, o.content)
		l.ignored.LeaveAlone(l.clean, o.content)
		d = changed(o, l.clean, l.object.Schema)
	}
	if d != nil {
		d.live = l
	}
	return d
}

// keepStated puts back what cleaning took for allocated, where the document states that very value.
func keepStated(clean, raw, doc any) {
	switch doc := doc.(type) {
	case manifest.Map:
		cleanMap, _ := clean.(manifest.Map)
		rawMap, _ := raw.(manifest.Map)
		for name, value := range doc {
			if cleanMap[name] != nil {
				keepStated(cleanMap[name], rawMap[name], value)
			} else if cleanMap != nil && value != nil && reflect.DeepEqual(rawMap[name], value) {
				cleanMap[name] = runtime.DeepCopyJSONValue(value)
			}
		}
	case []any:
		cleanList, _ := clean.([]any)
		if rawList, _ := raw.([]any); len(cleanList) == len(doc) && len(rawList) == len(doc) {
			for i := range doc {
				keepStated(cleanList[i], rawList[i], doc[i])
			}
		}
	}
}
