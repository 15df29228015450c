package compare

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/internal/fields"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// WithRendered returns the fields in which a live object was changed by hand since Helm rendered it, and the field
// managers that did so. The live object must have kept its managedFields.
//
// A rendered field counts if it is gone or has another value, unless a controller or an autoscaler has taken it. An
// added field counts only if a person's manager owns it, since admission and the server add fields under no name.
func WithRendered(rendered, live *objects.Object, ignore []manifest.Ignore) (changed, managers []string) {
	d := Options{Ignore: ignore}.compareGroup(group{[]*objects.Object{rendered}, []*objects.Object{live}})
	if d.State != Changed {
		return nil, nil
	}
	byPerson := map[string]manifest.Fields{}
	var byAnyPerson, byControllers manifest.Fields
	for _, entry := range live.Live.ManagedFields() {
		switch {
		case manifest.IsController(entry.Manager):
			byControllers = byControllers.Union(entry.Fields())
		case !helm.IsHelmManager(entry.Manager):
			byPerson[entry.Manager] = byPerson[entry.Manager].Union(entry.Fields())
			byAnyPerson = byAnyPerson.Union(entry.Fields())
		}
	}
	filter := additionFilter{isCustom: manifest.IsCustom(live.Live.Type)}
	edited := filter.keepInMap(d.Contents.Ours, d.Contents.Respelled, ownership{fields: byAnyPerson})
	edited = runtime.DeepCopyJSON(edited)
	// The comparison leaves nothing to a controller that has written most of an object.
	byControllers.Restore(edited, runtime.DeepCopyJSON(d.Contents.Ours))
	changed = fields.Differing(d.Contents.Ours, edited)
	if len(changed) == 0 {
		return nil, nil
	}
	for _, manager := range slices.Sorted(maps.Keys(byPerson)) {
		reverted := runtime.DeepCopyJSON(edited)
		byPerson[manager].Restore(reverted, runtime.DeepCopyJSON(d.Contents.Ours))
		if !reflect.DeepEqual(reverted, edited) {
			managers = append(managers, manager)
		}
	}
	return changed, managers
}

// ownership is what people own at and below one field.
type ownership struct {
	fields manifest.Fields
	// whole is true if they own the value as one, as they do an atomic list.
	whole bool
}

func (o ownership) isAny() bool { return o.whole || len(o.fields) > 0 }

func (o ownership) below(isStep func(string) bool) ownership {
	for step, fields := range o.fields {
		if isStep(step) {
			return ownership{fields: fields, whole: len(fields) == 0}
		}
	}
	return ownership{whole: o.whole}
}

// additionFilter takes out of a live object what was added to it by nobody's hand.
type additionFilter struct{ isCustom bool }

func (f additionFilter) keep(rendered, live any, owned ownership) any {
	switch live := live.(type) {
	case manifest.Map:
		renderedMap, _ := rendered.(manifest.Map)
		return f.keepInMap(renderedMap, live, owned)
	case []any:
		renderedList, _ := rendered.([]any)
		return f.keepInList(renderedList, live, owned)
	}
	return live
}

func (f additionFilter) keepInMap(rendered, live manifest.Map, owned ownership) manifest.Map {
	kept := manifest.Map{}
	for key, value := range live {
		below := owned.below(func(step string) bool { return step == "f:"+key })
		if stated, isStated := rendered[key]; isStated {
			kept[key] = f.keep(stated, value, below)
		} else if added := f.keep(nil, value, below); below.whole || below.isAny() && !isZero(added) {
			kept[key] = added
		}
	}
	for key, stated := range rendered {
		// The server drops a null, and an operator that writes its own type drops the zeros.
		if _, exists := live[key]; !exists && (stated == nil || f.isCustom && isZero(stated)) {
			kept[key] = stated
		}
	}
	return kept
}

func (f additionFilter) keepInList(rendered, live []any, owned ownership) []any {
	kept := []any{}
	for i, item := range live {
		below := owned.below(func(step string) bool { return manifest.SelectsItem(step, item) })
		if at := manifest.Counterpart(rendered, item, i); at >= 0 {
			kept = append(kept, f.keep(rendered[at], item, below))
		} else if below.isAny() || len(live) <= len(rendered) {
			// In a list that has not grown, a new item has taken the place of a rendered one.
			kept = append(kept, item)
		}
	}
	return kept
}

func isZero(value any) bool {
	switch value := value.(type) {
	case manifest.Map:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}
