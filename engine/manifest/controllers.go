package manifest

import (
	"slices"
	"strings"
)

// ControllerFields are the fields that one controller has set in an object that someone else wrote.
type ControllerFields struct {
	Manager string
	Fields  Fields
}

// controllerFields returns what each controller owns, and no person or applier does. It returns nothing for a
// controller that wrote the object itself, since all of such an object is to be compared.
func controllerFields(group, kind string, meta Map, managed managedFields) []ControllerFields {
	isControllerEntry := func(entry managedEntry) bool {
		return IsController(entry.manager) || isRancher(entry.manager) && entry.bodySize() == 0
	}
	if !slices.ContainsFunc(managed, isControllerEntry) {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(managed), isControllerEntry)
	// A claim's binding is the control plane's, but it is mirrored so that the claim finds its volume again.
	isStorage := group == "" && (kind == "PersistentVolumeClaim" || kind == "PersistentVolume")

	var found []ControllerFields
	for _, entry := range managed {
		if !isControllerEntry(entry) || entry.isAutoscaling() || isStorage && IsControlPlane(entry.manager) {
			continue
		}
		isAuthor := hasController(meta) || !others.hasAuthor(entry) || entry.wroteObject(group, kind, others)
		if isAuthor && !entry.onlyInjects(meta, managed) {
			continue
		}
		if fields := others.unowned(entry.fields); len(fields) > 0 {
			found = append(found, ControllerFields{Manager: entry.manager, Fields: fields})
		}
	}
	return found
}

// onlyInjects reports whether the manager is a CA injector in another's object, which may be an operator's.
func (e managedEntry) onlyInjects(meta Map, all managedFields) bool {
	if !slices.Contains(caInjectors, e.manager) {
		return false
	}
	ownsMore := func(other managedEntry) bool { return other.bodySize() > e.bodySize() }
	return requestedInjector(meta) != "" || slices.ContainsFunc(all, ownsMore)
}

// hasAuthor reports whether one of these managers wrote the object, and did not just edit what a controller wrote.
func (m managedFields) hasAuthor(controller managedEntry) bool {
	return slices.ContainsFunc(m, func(entry managedEntry) bool {
		declared := entry.isApply || IsApplier(entry.manager) || entry.addedBody()
		return entry.subresource == "" && entry.ownsContent() && (declared || entry.bodySize() >= controller.bodySize())
	})
}

// wroteObject reports whether a controller made the object or applies all of it, although others have written to it.
func (e managedEntry) wroteObject(group, kind string, others managedFields) bool {
	if e.owns("f:spec", ".") {
		return true
	}
	size := e.bodySize()
	// A controller that only adds fields has no reason to apply those of the author as well.
	if e.isApply && size > (managedEntry{fields: others.unownedV1(e.fields)}).bodySize() {
		return true
	}
	// An operator may fill in most of a small custom resource, and a controller all of an empty ConfigMap or Secret.
	isBuiltIn := !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
	if group == "" && (kind == "ConfigMap" || kind == "Secret") || !isBuiltIn && !e.isApply {
		return false
	}
	for _, other := range others {
		size -= other.bodySize()
	}
	return size > 0
}

// addedBody reports whether the manager's update gave the object its spec or its data. Only a map shows that.
func (e managedEntry) addedBody() bool {
	return e.owns("f:spec", ".") || e.owns("f:data", ".") || e.owns("f:type")
}

// bodySize counts the values that the manager owns outside the metadata.
func (e managedEntry) bodySize() int {
	size := 0
	for step := range e.fields {
		if step != "f:metadata" {
			size += countValues(step, mapAt(e.fields, step))
		}
	}
	return size
}

// countValues leaves out the keys of list items, which everyone owns who applies a field of the item.
func countValues(step string, below Map) int {
	if len(below) == 0 {
		return 1
	}
	count := 0
	for child := range below {
		if child != "." && !isKeyOf(step, child) {
			count += countValues(child, mapAt(below, child))
		}
	}
	return count
}

// isKeyOf reports whether a step names a field that identifies the list item of the step above it.
func isKeyOf(item, step string) bool {
	return strings.HasPrefix(item, "k:") && strings.Contains(item, `"`+strings.TrimPrefix(step, "f:")+`":`)
}

func (m managedFields) unowned(fieldsV1 Map) Fields { return fieldsOf(m.unownedV1(fieldsV1)) }

// unownedV1 returns the part of a manager's fields, at a path, that none of these managers owns.
func (m managedFields) unownedV1(fieldsV1 Map, path ...string) Map {
	isShared := func(path []string) bool {
		return slices.ContainsFunc(m, func(entry managedEntry) bool { return entry.owns(path...) })
	}
	result := Map{}
	for step := range fieldsV1 {
		stepPath := append(slices.Clip(path), step)
		below := mapAt(fieldsV1, step)
		switch {
		case step == "." && isShared(path):
		case !isShared(stepPath):
			result[step] = below
		default:
			if rest := m.unownedV1(below, stepPath...); len(rest) > 0 {
				result[step] = rest
			}
		}
	}
	return result
}

// Controlled returns the ControllerFields of all controllers as one set.
func (o *Object) Controlled() (all Fields) {
	for _, owned := range o.ControllerFields() {
		all = all.Union(owned.Fields)
	}
	return all
}

// ControllerFields returns the fields that controllers own in the object, with a CA that is yet to be injected.
// A comparison leaves them as they are. The result must not be changed.
func (o *Object) ControllerFields() []ControllerFields {
	if o.controlled == nil {
		return nil
	}
	return o.controlled.byManager
}
