package manifest

import (
	"slices"
	"time"
	"unique"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/internal/facts/digest"
)

// Map is an object, or a part of one, as JSON decodes it. Integers are int64.
type Map = map[string]any

// Object is the clean form of one live object. It never changes once made.
type Object struct {
	Type                                  *catalog.Type
	Namespace, Name, UID, ResourceVersion string
	// Labels are the live ones, which include those that the YAML leaves out.
	Labels Labels
	Origin Origin
	// Deleting is true once the object has a deletionTimestamp.
	Deleting bool
	// NameGenerated is true if the object has a generateName.
	NameGenerated bool
	// Created is the creationTimestamp in Unix time.
	Created int64

	// Err is set for an object that exceeds a limit or could not be read. Its YAML then holds only its name and the
	// error, and must not be written.
	Err error

	// Schema is set, before the object is shared, for a custom resource with defaults.
	Schema *Schema
	// Digests is set, before the object is shared, if its author may be found among admission facts.
	Digests *digest.Set
	// Derived is nil for an object that a cluster stores.
	Derived *Derived

	yaml   unique.Handle[string]
	writes []Write
	// restoreReason is nil unless the object has the RestoreAnnotation.
	restoreReason *RestoreReason
	// autoscaled holds the fields that an autoscaler set.
	autoscaled Fields
	controlled *controlled
	assigned   *assigned
	// replicas is set if they have no owner.
	replicas *Replicas
	// fieldsByManager holds the fields of each manager that New was given.
	fieldsByManager map[string]Fields
	// managedFields is a pointer, so that it costs little in the many objects that have none.
	managedFields *[]ManagedEntry
}

// New cleans and encodes a live object. It changes live, which the caller must not use again. It remembers which
// fields each of the given managers owns, for Ignored.
func New(t *catalog.Type, live Map, managers []string) *Object {
	// Items of a list come without these.
	live["apiVersion"], live["kind"] = t.APIVersion(), t.Kind
	managed := readManagedFields(mapAt(live, "metadata"))
	o := fromMetadata(t, live, managed)
	o.autoscaled = managed.autoscaledFields()
	o.controlled = readControlled(t.Group, t.Kind, live, managed)
	o.assigned = readAssigned(t.Group, t.Kind, live)
	o.replicas = readUnownedReplicas(t, live, managed)
	o.fieldsByManager = managed.fieldsByManager(managers)
	o.managedFields = managed.keptEntries(managers)

	note := noteOf(t.Group, t.Kind, live, managed)
	dropAllocated(t.Group, t.Kind, live, managed)
	clean(t.Group, t.Kind, live)
	if o.Origin == Authored && isUneditedBuiltIn(t, live, managed) {
		o.Origin = Generated
	}
	// Restoring from nothing removes the fields.
	o.autoscaled.Restore(live, nil)
	o.dropDefaultReplicas(live, managed)

	encoded, err := encodeLive(note.addedTo(live))
	if err != nil {
		o.setUnreadable(err)
		return o
	}
	o.yaml = unique.Make(encoded)
	return o
}

// NewUnreadable returns the Object for a live object of which only the metadata could be read. Its Err is cause.
func NewUnreadable(t *catalog.Type, live Map, cause error) *Object {
	o := fromMetadata(t, live, readManagedFields(mapAt(live, "metadata")))
	o.setUnreadable(cause)
	return o
}

// FromDocument returns an Object whose YAML is a document as it is. Writing it to a folder makes the folder give that
// document. The schema may be nil.
func FromDocument(t *catalog.Type, doc Map, s *Schema) *Object {
	id, _ := Identify(doc)
	return &Object{
		Type:      t,
		Namespace: id.Namespace,
		Name:      id.Name,
		Labels:    newLabels(nil),
		Schema:    s,
		yaml:      unique.Make(Encode(doc)),
	}
}

func fromMetadata(t *catalog.Type, live Map, managed managedFields) *Object {
	meta := mapAt(live, "metadata")
	return &Object{
		Type:            t,
		Namespace:       unique.Make(stringAt(meta, "namespace")).Value(),
		Name:            stringAt(meta, "name"),
		UID:             stringAt(meta, "uid"),
		ResourceVersion: stringAt(meta, "resourceVersion"),
		Labels:          newLabels(mapAt(meta, "labels")),
		Origin:          originOf(t, live, managed),
		Deleting:        meta["deletionTimestamp"] != nil,
		NameGenerated:   meta["generateName"] != nil,
		Created:         unixTime(stringAt(meta, "creationTimestamp")),
		writes:          managed.writes(),
		restoreReason:   readRestoreReason(meta),
	}
}

func (o *Object) setUnreadable(cause error) {
	o.Err = cause
	o.yaml = unique.Make(Encode(Map{
		"apiVersion": o.Type.APIVersion(),
		"kind":       o.Type.Kind,
		"metadata":   Map{"name": o.Name, "namespace": o.Namespace},
		"unreadable": cause.Error(),
	}))
}

// YAML returns the object as a new file holds it.
func (o *Object) YAML() string { return o.yaml.Value() }

// Same reports whether both objects have the same YAML.
func (o *Object) Same(other *Object) bool { return o.yaml == other.yaml }

// WithoutContent returns a copy that has only the object's identity, which is all that a delete needs.
func (o *Object) WithoutContent() *Object {
	return &Object{
		Type:            o.Type,
		Namespace:       o.Namespace,
		Name:            o.Name,
		UID:             o.UID,
		ResourceVersion: o.ResourceVersion,
		Labels:          newLabels(nil),
		yaml:            unique.Make(""),
	}
}

// Writes returns the last write of each field manager, apart from those to the status.
func (o *Object) Writes() []Write { return slices.Clone(o.writes) }

// WriteSince returns the write that turned old, which may be nil, into o. It is
// zero unless managedFields shows exactly one.
func (o *Object) WriteSince(old *Object) Write {
	return o.onlyWrite(func(w Write) bool { return old == nil || !slices.Contains(old.writes, w) })
}

// Writer returns the field manager that turned old into o, or "" if that is not certain.
func (o *Object) Writer(old *Object) string {
	if old == nil || !slices.Equal(old.writes, o.writes) {
		return o.WriteSince(old).Manager
	}
	// managedFields has whole seconds, so a manager's second write within one second does not change it.
	recent := time.Now().Add(-2 * time.Second).Unix()
	return o.onlyWrite(func(w Write) bool { return w.Unix >= recent }).Manager
}

// onlyWrite returns the one write that matches. It returns the zero Write if there are none or several.
func (o *Object) onlyWrite(matches func(Write) bool) Write {
	first := slices.IndexFunc(o.writes, matches)
	if first < 0 || slices.ContainsFunc(o.writes[first+1:], matches) {
		return Write{}
	}
	return o.writes[first]
}
