package manifest

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unique"
)

// managedFields is an object's metadata.managedFields, without the entries for its status.
type managedFields []managedEntry

// unknownManager is not a real manager. At the first server-side apply to an object without managedFields, the API
// server gives it every field that was there, allocated ones too.
const unknownManager = "before-first-apply"

type managedEntry struct {
	manager     string
	apiVersion  string
	subresource string
	time        string
	isApply     bool
	fields      Map
}

// Write says when a field manager last changed an object.
type Write struct {
	Manager string
	// Unix is 0 where the entry has no time.
	Unix int64
}

// unixTime returns 0 for a missing or malformed timestamp.
func unixTime(timestamp string) int64 {
	parsed, _ := time.Parse(time.RFC3339, timestamp)
	return max(0, parsed.Unix())
}

func readManagedFields(meta Map) managedFields {
	var entries managedFields
	visit(meta, "managedFields", func(entry Map) {
		subresource := stringAt(entry, "subresource")
		if subresource == "status" {
			return
		}
		entries = append(entries, managedEntry{
			manager:     stringAt(entry, "manager"),
			apiVersion:  stringAt(entry, "apiVersion"),
			subresource: subresource,
			time:        stringAt(entry, "time"),
			isApply:     stringAt(entry, "operation") == "Apply",
			fields:      mapAt(entry, "fieldsV1"),
		})
	})
	return entries
}

// IsControlPlane reports whether a field manager is the cluster's own. A manager is named after its binary unless it
// picks a name.
func IsControlPlane(manager string) bool {
	switch manager {
	case "kube-apiserver", "kube-controller-manager", "kube-scheduler", "cloud-controller-manager", "k3s",
		"clusterrole-aggregation-controller", "api-priority-and-fairness-config-producer-v1":
		return true
	}
	return false
}

func (e managedEntry) owns(path ...string) bool { return mapAt(e.fields, path...) != nil }

// ownsContent reports whether the manager owns anything besides finalizers.
func (e managedEntry) ownsContent() bool {
	meta := mapAt(e.fields, "f:metadata")
	if meta["f:finalizers"] != nil {
		return len(e.fields) > 1 || len(meta) > 1
	}
	return len(e.fields) > 0
}

// mayBeChosen reports whether anyone outside the control plane owns a field. It is true if the object has no
// managedFields.
func (m managedFields) mayBeChosen(path ...string) bool {
	return len(m) == 0 || slices.ContainsFunc(m, func(entry managedEntry) bool {
		return !IsControlPlane(entry.manager) && entry.owns(path...)
	})
}

// isChosen is like mayBeChosen, but it is false if managedFields does not say who set the field.
func (m managedFields) isChosen(path ...string) bool {
	return slices.ContainsFunc(m, func(entry managedEntry) bool {
		return !IsControlPlane(entry.manager) && entry.manager != unknownManager && entry.owns(path...)
	})
}

// onlyControlPlane reports whether the object has managers, and all of them are the cluster's own.
func (m managedFields) onlyControlPlane() bool {
	for _, entry := range m {
		if !IsControlPlane(entry.manager) {
			return false
		}
	}
	return len(m) > 0
}

// isControllerFinalizer reports whether a finalizer belongs only to managers that did not write the object's content.
// Such a controller adds it again, and in a cluster without that controller it would block deletion forever.
func (m managedFields) isControllerFinalizer(finalizer any) bool {
	name, _ := finalizer.(string)
	hasOwner := false
	for _, entry := range m {
		if !entry.owns("f:metadata", "f:finalizers", "v:"+strconv.Quote(name)) {
			continue
		}
		mayBePerson := strings.HasPrefix(entry.manager, "kubectl") || entry.manager == unknownManager
		if mayBePerson || entry.ownsContent() {
			return false
		}
		hasOwner = true
	}
	return hasOwner && slices.ContainsFunc(m, managedEntry.ownsContent)
}

// writes returns the last write of each real manager.
func (m managedFields) writes() []Write {
	writes := make([]Write, 0, len(m))
	for _, entry := range m {
		if entry.manager != unknownManager {
			writes = append(writes, Write{Manager: unique.Make(entry.manager).Value(), Unix: unixTime(entry.time)})
		}
	}
	return writes
}

func (e managedEntry) isAutoscaling() bool {
	return e.subresource == "scale" && isAutoscaler(e.manager)
}

// autoscaledFields returns the fields that an autoscaler set.
func (m managedFields) autoscaledFields() Fields {
	for _, entry := range m {
		if entry.isAutoscaling() {
			return fieldsOf(entry.fields)
		}
	}
	return nil
}

// fieldsByManager returns the fields that each of the given managers owns.
func (m managedFields) fieldsByManager(managers []string) map[string]Fields {
	var owned map[string]Fields
	for _, entry := range m {
		if !slices.Contains(managers, entry.manager) {
			continue
		}
		if owned == nil {
			owned = map[string]Fields{}
		}
		fields := fieldsOf(entry.fields)
		m.dropEmptiedMaps(fields)
		owned[entry.manager] = owned[entry.manager].Union(fields)
	}
	return owned
}

// dropEmptiedMaps removes from one manager's fields each map that the manager made, but whose entries all belong to
// others. In Fields, such a leaf would mean everything below it.
func (m managedFields) dropEmptiedMaps(fields Fields, path ...string) {
	for step, below := range fields {
		stepPath := append(slices.Clip(path), step)
		m.dropEmptiedMaps(below, stepPath...)
		hasEntries := slices.ContainsFunc(m, func(entry managedEntry) bool {
			return len(mapAt(entry.fields, stepPath...)) > 0
		})
		if len(below) == 0 && hasEntries {
			delete(fields, step)
		}
	}
}
