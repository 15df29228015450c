// Package manifest turns live objects into YAML that applies to another cluster
// as the same object.
//
// It removes only what is known to be the server's or a controller's, by exact
// key or by managedFields, and keeps everything else.
package manifest

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// Map is an object, or a part of one, as JSON decodes it. Integers are int64.
type Map = map[string]any

// ID is how a document is found. Version is set only where a folder keeps a
// document for each version.
type ID struct {
	Group, Kind, Namespace, Name, Version string
}

// String gives "Deployment shop/api".
func (id ID) String() string {
	if id.Namespace == "" {
		return id.Kind + " " + id.Name
	}
	return id.Kind + " " + id.Namespace + "/" + id.Name
}

// Object is the clean form of one live object. It never changes once made.
type Object struct {
	Type                                  *catalog.Type
	Namespace, Name, UID, ResourceVersion string
	// Labels are the live ones, which include those that the YAML leaves out.
	Labels Labels
	Origin Origin
	// Deleting is true once the object has a deletionTimestamp.
	Deleting bool
	// NameGenerated is true where the server made the name, and Created is in Unix time.
	NameGenerated bool
	Created       int64

	// Err is set for an object that is past a limit. Its YAML then says only that, and must not be written.
	Err error

	// Schema is set, before the object is shared, for a custom resource with defaults.
	Schema *Schema

	yaml   unique.Handle[string]
	writes []Write
	// autoscaled is what the HorizontalPodAutoscaler set.
	autoscaled Fields
	owned      map[string]Fields
}

// New cleans a live object, which it consumes. It remembers what each of the
// given field managers owns.
func New(t *catalog.Type, live Map, managers []string) *Object {
	// Items of a list come without these.
	live["apiVersion"], live["kind"] = t.APIVersion(), t.Kind
	managed := managedFields(child(live, "metadata"))
	o := fromMetadata(t, live, managed)
	o.autoscaled, o.owned = managed.autoscaled(), managed.ownedBy(managers)
	dropAllocated(t.Group, t.Kind, live, managed)
	clean(t.Group, t.Kind, live)
	if o.Origin == Authored && isUneditedBuiltIn(t, live, managed) {
		o.Origin = Generated
	}
	o.autoscaled.Restore(live, nil)
	encoded, err := encodeLive(live)
	if err != nil {
		o.setUnreadable(err)
		return o
	}
	o.yaml = unique.Make(encoded)
	return o
}

// NewUnreadable stands for a live object of which only the metadata could be read. Its Err is cause.
func NewUnreadable(t *catalog.Type, live Map, cause error) *Object {
	o := fromMetadata(t, live, managedFields(child(live, "metadata")))
	o.setUnreadable(cause)
	return o
}

func fromMetadata(t *catalog.Type, live Map, managed managed) *Object {
	meta := child(live, "metadata")
	return &Object{
		Type:            t,
		Namespace:       unique.Make(text(meta, "namespace")).Value(),
		Name:            text(meta, "name"),
		UID:             text(meta, "uid"),
		ResourceVersion: text(meta, "resourceVersion"),
		Labels:          newLabels(child(meta, "labels")),
		Origin:          originOf(t, live, managed),
		Deleting:        meta["deletionTimestamp"] != nil,
		NameGenerated:   meta["generateName"] != nil,
		Created:         unixTime(text(meta, "creationTimestamp")),
		writes:          managed.writes(),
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

// YAML is the object as a new file holds it.
func (o *Object) YAML() string { return o.yaml.Value() }

// Same reports whether both objects have the same YAML.
func (o *Object) Same(other *Object) bool { return o.yaml == other.yaml }

// Bare is the object without its content, which is all that a delete needs.
func (o *Object) Bare() *Object {
	return &Object{Type: o.Type, Namespace: o.Namespace, Name: o.Name, UID: o.UID, ResourceVersion: o.ResourceVersion,
		Labels: newLabels(nil), yaml: unique.Make("")}
}

// Writes returns the last write of each field manager, apart from those to the status.
func (o *Object) Writes() []Write { return slices.Clone(o.writes) }

// WriteSince returns the write that turned old, which may be nil, into o. It is
// zero unless managedFields shows exactly one.
func (o *Object) WriteSince(old *Object) Write {
	return o.onlyWrite(func(w Write) bool { return old == nil || !slices.Contains(old.writes, w) })
}

// Writer names the field manager that turned old into o, or is empty.
func (o *Object) Writer(old *Object) string {
	if old == nil || !slices.Equal(old.writes, o.writes) {
		return o.WriteSince(old).Manager
	}
	// Times are in seconds, so a second write within one leaves no trace.
	recent := time.Now().Add(-2 * time.Second).Unix()
	return o.onlyWrite(func(w Write) bool { return w.Unix >= recent }).Manager
}

func (o *Object) onlyWrite(which func(Write) bool) Write {
	at := slices.IndexFunc(o.writes, which)
	if at < 0 || slices.ContainsFunc(o.writes[at+1:], which) {
		return Write{}
	}
	return o.writes[at]
}

// Labels is a label set in one interned string, a fraction of a map's size. It
// implements labels.Labels.
type Labels struct{ pairs unique.Handle[string] }

func newLabels(m Map) Labels {
	var b strings.Builder
	for _, key := range slices.Sorted(maps.Keys(m)) {
		b.WriteString("," + key + "=" + text(m, key))
	}
	return Labels{unique.Make(b.String())}
}

// Lookup returns the value of a label, and whether it is there.
func (l Labels) Lookup(key string) (string, bool) {
	_, rest, ok := strings.Cut(l.pairs.Value(), ","+key+"=")
	value, _, _ := strings.Cut(rest, ",")
	return value, ok
}

// Has reports whether the label is there.
func (l Labels) Has(key string) bool {
	_, ok := l.Lookup(key)
	return ok
}

// Get returns the value of a label.
func (l Labels) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}
