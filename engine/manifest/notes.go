package manifest

import (
	"maps"
	"slices"
)

// A note is an annotation that only a file has. It holds what cleaning removes and a restore or a check must know.
// Cleaning removes notes too, so they are no difference, and a restore does not send them.
const (
	// FinishedNote is on a Job or a Pod that has run to its end, and says how it ended.
	FinishedNote = "backflow.dev/finished"
	// VolumeNote is on a PersistentVolumeClaim, and names the volume that the cluster bound it to.
	VolumeNote = "backflow.dev/volume"
	// ClaimNote is on a PersistentVolume, and names as namespace/name the claim that the cluster bound it to.
	ClaimNote = "backflow.dev/claim"
	// WrittenAsNote is on an object that a client last wrote in an alpha or beta version of a built-in API, and names
	// that apiVersion. It is left out if the file has the same one.
	WrittenAsNote = "backflow.dev/written-as"
)

// Note is one object's note. The value is empty if there is nothing to note.
type Note struct{ key, value string }

func noteKey(group, kind string) string {
	switch {
	case group == "batch" && kind == "Job", group == "" && kind == "Pod":
		return FinishedNote
	case group == "" && kind == "PersistentVolumeClaim":
		return VolumeNote
	case group == "" && kind == "PersistentVolume":
		return ClaimNote
	}
	// The kinds above have no alpha or beta version, so one note is enough for each kind.
	return WrittenAsNote
}

// noteOf derives the note of a live object that is not yet cleaned.
func noteOf(group, kind string, live Map, managed managedFields) Note {
	note := Note{key: noteKey(group, kind)}
	if note.key == WrittenAsNote {
		if written := managed.lastPrerelease(); written != live["apiVersion"] {
			note.value = written
		}
		return note
	}
	annotations, spec := mapAt(live, "metadata", "annotations"), mapAt(live, "spec")
	claim := mapAt(spec, "claimRef")
	switch {
	case note.key == FinishedNote:
		note.value = outcomeOf(kind, live)
	case note.key == VolumeNote && isVolumeAllocated(annotations, managed):
		note.value = stringAt(spec, "volumeName")
	case note.key == ClaimNote && annotations[boundByController] != nil && claim != nil:
		note.value = stringAt(claim, "namespace") + "/" + stringAt(claim, "name")
	}
	return note
}

// outcomeOf returns how a Job or a Pod ended, in the words of its status, or "" if it has not.
func outcomeOf(kind string, obj Map) string {
	if kind == "Pod" {
		// A Pod that always restarts has no end of its own. It fails only by being evicted, or with its node.
		policy, phase := stringAt(mapAt(obj, "spec"), "restartPolicy"), stringAt(mapAt(obj, "status"), "phase")
		if (policy == "Never" || policy == "OnFailure") && (phase == "Succeeded" || phase == "Failed") {
			return phase
		}
		return ""
	}
	for _, item := range listAt(mapAt(obj, "status"), "conditions") {
		condition, _ := item.(Map)
		outcome := stringAt(condition, "type")
		if (outcome == "Complete" || outcome == "Failed") && stringAt(condition, "status") == "True" {
			return outcome
		}
	}
	return ""
}

// HadFinished reports whether a Job or a Pod that is not cleaned had run to its end. The status decides for an object
// that a server sent, and else the note.
func HadFinished(group, kind string, obj Map) bool {
	if noteKey(group, kind) != FinishedNote {
		return false
	}
	meta := mapAt(obj, "metadata")
	return outcomeOf(kind, obj) != "" || meta["uid"] == nil && stringAt(mapAt(meta, "annotations"), FinishedNote) != ""
}

// TakeNote removes the note from an object that was decoded from Object.YAML, and returns it.
func TakeNote(obj Map) Note {
	id, _ := Identify(obj)
	note := Note{key: noteKey(id.Group, id.Kind)}
	meta := mapAt(obj, "metadata")
	if note.value = stringAt(mapAt(meta, "annotations"), note.key); note.value != "" {
		delete(mapAt(meta, "annotations"), note.key)
		dropEmpty(meta, "annotations")
	}
	return note
}

// Update returns a document with the note as it is now, and does not change doc. Text is the document as its file
// spells it, or empty. One that a person wrote gains only the note of a finished run, because a second run can do harm.
func (n Note) Update(doc Map, text string) Map {
	isNew := n.value != "" && mapAt(doc, "metadata", "annotations")[n.key] == nil
	if isNew && n.key != FinishedNote && !isAsEncoded(text) {
		return doc
	}
	return n.addedTo(doc)
}

// isAsEncoded reports whether a text is in the style of new files.
func isAsEncoded(text string) bool {
	doc, err := Decode(text)
	return err == nil && len(doc) > 0 && Encode(doc) == text
}

// addedTo returns obj itself if it has the note already, and else a copy that shares all but its metadata.
func (n Note) addedTo(obj Map) Map {
	if n.key == "" || stringAt(mapAt(obj, "metadata", "annotations"), n.key) == n.value {
		return obj
	}
	meta, annotations := Map{}, Map{}
	maps.Copy(meta, mapAt(obj, "metadata"))
	maps.Copy(annotations, mapAt(meta, "annotations"))
	annotations[n.key] = n.value
	if n.value == "" {
		delete(annotations, n.key)
	}
	meta["annotations"] = annotations
	dropEmpty(meta, "annotations")
	obj = maps.Clone(obj)
	obj["metadata"] = meta
	return obj
}

// DropUncompared removes from the object's decoded YAML what is no difference from a document, although a mirror
// would write it.
func (o *Object) DropUncompared(clean, document Map) {
	note := TakeNote(clean)
	// The first release left out the class of a StatefulSet's claim, and the field cannot be changed.
	if note.key == VolumeNote && mapAt(document, "spec")["storageClassName"] == nil && len(o.writes) > 0 &&
		!slices.ContainsFunc(o.writes, func(w Write) bool { return !IsControlPlane(w.Manager) }) {
		delete(mapAt(clean, "spec"), "storageClassName")
	}
}
