package view

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// The limits of an object's YAML.
const (
	// maxObjectBytes is the size of the largest document that is read. etcd stores none above 1.5 MiB by default.
	maxObjectBytes = 4 << 20
	// maxShownLines and maxShownBytes bound a diff, and the lines of a version.
	maxShownLines = 5000
	maxShownBytes = 512 << 10
)

const tooLargeNote = "The object is larger than 4 MiB, so it is not shown. Use backflow log -p or backflow show."

// TextDiff is how two versions of an object's YAML differ.
type TextDiff struct {
	// Unified is a unified diff. It is empty if nothing differs that may be shown.
	Unified string `json:"unified"`
	// Before and After are the two sides in full, for a renderer that lays out the diff itself. An absent side is
	// empty, and both are if the diff is cut.
	Before string `json:"-"`
	After  string `json:"-"`
	// Masked is true if values are hidden because they are sensitive.
	Masked bool `json:"masked,omitempty"`
	// Note says why the diff is empty or cut.
	Note string `json:"note,omitempty"`
}

// namedVersion is one side of a diff. Its name is no path, which not every reader may see.
type namedVersion struct {
	name string
	// version is nil if the object is absent.
	version *history.Version
}

func (v namedVersion) side(id manifest.ID, content manifest.Map) diffSide {
	if content == nil {
		return objectSide(v.name, id, "")
	}
	return objectSide(v.name, id, manifest.EncodeForDisplay(content))
}

func diffVersions(viewer history.Viewer, id manifest.ID, from, to namedVersion) (TextDiff, error) {
	if isTooLarge(from.version) || isTooLarge(to.version) {
		return TextDiff{Note: tooLargeNote}, nil
	}
	fromContent, toContent, err := viewer.View(from.version, to.version)
	if err != nil {
		return TextDiff{}, err
	}
	before, after := from.side(id, fromContent), to.side(id, toContent)
	diff := TextDiff{
		Unified: unifiedDiff(before, after),
		Before:  before.yaml,
		After:   after.yaml,
		Masked: isMasked(from.version, fromContent, before.yaml) ||
			isMasked(to.version, toContent, after.yaml),
	}
	if shown := cutText(diff.Unified); shown != diff.Unified {
		note := fmt.Sprintf("The diff is cut after %d of its %d lines. Use backflow log -p to see all of it.",
			strings.Count(shown, "\n"), strings.Count(diff.Unified, "\n"))
		return TextDiff{Unified: shown, Masked: diff.Masked, Note: note}, nil
	}
	bothEncrypted := diff.Masked && isEncrypted(from.version) && isEncrypted(to.version)
	switch {
	case bothEncrypted && from.version.Text != to.version.Text:
		diff.Note = "The values are encrypted, so it is not known which of them differ."
	case diff.Unified == "" && diff.Masked && isEncrypted(from.version) != isEncrypted(to.version):
		diff.Note = "Only one of the two is encrypted, so it is not known whether their values differ."
	case diff.Unified == "":
		diff.Note = "The two versions are the same."
	}
	return diff, nil
}

func isTooLarge(version *history.Version) bool {
	return version != nil && len(version.Text) > maxObjectBytes
}

func isEncrypted(version *history.Version) bool {
	return version != nil && seal.IsSealed(asWritten(version))
}

// asWritten returns a version's content with nothing masked. It must not be shown.
func asWritten(version *history.Version) manifest.Map {
	// This cannot fail, because the folder has parsed the same text.
	content, _ := manifest.Decode(version.Text)
	return content
}

// isMasked reports whether the viewer hid any of a version. The YAML spares most objects a second decoding.
func isMasked(version *history.Version, shown manifest.Map, yaml string) bool {
	return strings.Contains(yaml, "***") && !reflect.DeepEqual(shown, asWritten(version))
}

// cutText returns the lines of a text that are within the limits.
func cutText(text string) string {
	size, count := 0, 0
	for line := range strings.Lines(text) {
		if count++; count > maxShownLines || size+len(line) > maxShownBytes {
			break
		}
		size += len(line)
	}
	return text[:size]
}
