package seal

import (
	"strings"
	"testing"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestMaskTakesAnnotationsThatAreNoText(t *testing.T) {
	const head = "apiVersion: v1\nkind: Secret\nmetadata: {annotations: "
	before, after := Mask(parse(t, head+"{same: [kept], other: {a: hunter1}}}"), parse(t, head+"{same: [kept], other: {a: hunter2}}}"))
	if text := manifest.Encode(before) + manifest.Encode(after); strings.Contains(text, "hunter") || !strings.Contains(text, "kept") {
		t.Error(text)
	}
}
