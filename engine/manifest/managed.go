package manifest

import (
	"slices"
	"time"
	"unique"
)

// managed is an object's managedFields, without the entries for its status.
type managed []managedEntry

// unknownManager is not a real one. At the first server-side apply to an object without
// managedFields, the API server gives it every field that was there, allocated ones too.
const unknownManager = "before-first-apply"

type managedEntry struct {
	manager, subresource, time string
	fields                     Map
}

// Write is when a field manager last changed an object.
type Write struct {
	Manager string
	// Unix is 0 where the entry has no time.
	Unix int64
}

func unixTime(text string) int64 {
	at, _ := time.Parse(time.RFC3339, text)
	return max(0, at.Unix())
}

func managedFields(meta Map) managed {
	var entries managed
	visit(meta, "managedFields", func(e Map) {
		if text(e, "subresource") != "status" {
			entries = append(entries, managedEntry{text(e, "manager"), text(e, "subresource"), text(e, "time"), child(e, "fieldsV1")})
		}
	})
	return entries
}

func (e managedEntry) system() bool { return IsControlPlane(e.manager) }

// IsControlPlane reports whether a field manager is the cluster's own. A manager
// is named after its binary unless it picks a name.
func IsControlPlane(manager string) bool {
	switch manager {
	case "kube-apiserver", "kube-controller-manager", "kube-scheduler", "cloud-controller-manager", "k3s",
		"clusterrole-aggregation-controller", "api-priority-and-fairness-config-producer-v1":
		return true
	}
	return false
}

// chosen reports whether anyone outside the control plane owns a field. Without
// managedFields there is no telling, and the answer is true.
func (m managed) chosen(path ...string) bool {
	return len(m) == 0 || slices.ContainsFunc(m, func(e managedEntry) bool {
		return !e.system() && child(e.fields, path...) != nil
	})
}

// provenChosen is like chosen, but the answer is false where there is no telling.
func (m managed) provenChosen(path ...string) bool {
	return slices.ContainsFunc(m, func(e managedEntry) bool {
		return !e.system() && e.manager != unknownManager && child(e.fields, path...) != nil
	})
}

func (m managed) writes() []Write {
	writes := make([]Write, 0, len(m))
	for _, e := range m {
		if e.manager != unknownManager {
			writes = append(writes, Write{unique.Make(e.manager).Value(), unixTime(e.time)})
		}
	}
	return writes
}

func (m managed) autoscaled() Fields {
	for _, e := range m {
		if e.system() && e.subresource == "scale" {
			return fieldsOf(e.fields)
		}
	}
	return nil
}

func (m managed) ownedBy(managers []string) map[string]Fields {
	var owned map[string]Fields
	for _, e := range m {
		if slices.Contains(managers, e.manager) {
			if owned == nil {
				owned = map[string]Fields{}
			}
			owned[e.manager] = owned[e.manager].union(m.withoutShells(fieldsOf(e.fields)))
		}
	}
	return owned
}

// withoutShells drops each leaf that has fields below it. Its manager made that
// map, and has since lost all that is in it to others.
func (m managed) withoutShells(fields Fields, path ...string) Fields {
	for step, sub := range fields {
		at := append(slices.Clip(path), step)
		filled := slices.ContainsFunc(m, func(e managedEntry) bool { return len(child(e.fields, at...)) > 0 })
		if len(m.withoutShells(sub, at...)) == 0 && filled {
			delete(fields, step)
		}
	}
	return fields
}
