package manifest

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
)

const (
	// RestoreManager is the field manager that a restore writes as.
	RestoreManager = "backflow-restore"
	// RestoreAnnotation holds a RestoreReason as JSON. Cleaning removes it.
	RestoreAnnotation = "backflow.dev/restore"
	// maxRestoreAnnotation bounds what is read, since anyone who may write an object can set the annotation.
	maxRestoreAnnotation = 4096
)

// RestoreReason is how a restore tells a mirror why it wrote an object. It stays on the object, for a mirror that is
// not running yet.
type RestoreReason struct {
	Text string `json:"reason"`
	// Time tells apart two restores with the same text.
	Time string `json:"time"`
	// Checksum is that of the object as the restore left it. A sensitive object has none, because it would let a
	// reader test guesses of the values.
	Checksum string `json:"checksum,omitempty"`
	// Delete is true if the restore is about to delete the object.
	Delete bool `json:"delete,omitempty"`
}

// readRestoreReason returns nil if the annotation is missing or malformed.
func readRestoreReason(meta Map) *RestoreReason {
	text := stringAt(mapAt(meta, "annotations"), RestoreAnnotation)
	if text == "" || len(text) > maxRestoreAnnotation {
		return nil
	}
	reason := &RestoreReason{}
	if err := json.Unmarshal([]byte(text), reason); err != nil {
		return nil
	}
	return reason
}

// Checksum identifies the object's YAML in a RestoreReason.
func (o *Object) Checksum() string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(o.WithoutWrittenAs().YAML())))
}

// ReasonForState returns the reason of the restore that left the object exactly as it is, or "". It is for a caller
// that does not know the version before.
func (o *Object) ReasonForState() string {
	if o.restoreReason == nil || o.restoreReason.Checksum != o.Checksum() {
		return ""
	}
	return o.restoreReason.Text
}

// ReasonSince returns the reason of the restore that turned old, which is nil for a new object, into o. It is "" if
// that was any other write.
func (o *Object) ReasonSince(old *Object) string {
	reason := o.restoreReason
	switch {
	case reason == nil || reason.Delete:
		return ""
	case old == nil && reason.Checksum != "":
		// The annotation may have been copied from another object.
		return o.ReasonForState()
	case old != nil && old.restoreReason != nil && *old.restoreReason == *reason:
		return ""
	}
	return reason.Text
}

// ReasonForDelete returns the reason of the restore that deleted the object, or "".
func (o *Object) ReasonForDelete() string {
	if o.restoreReason == nil || !o.restoreReason.Delete {
		return ""
	}
	return o.restoreReason.Text
}
