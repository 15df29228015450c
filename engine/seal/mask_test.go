package seal

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestMaskTakesAnnotationsThatAreNoText(t *testing.T) {
	const head = "apiVersion: v1\nkind: Secret\nmetadata: {annotations: "
	for _, annotations := range []string{"{same: [hunter0], other: {a: hunter1}}", "[hunter1]", "hunter1"} {
		before, after := Mask(parse(t, head+annotations+"}"), parse(t, head+"{same: [hunter0], other: {a: hunter2}}}"))
		if text := manifest.Encode(before) + manifest.Encode(after); strings.Contains(text, "hunter") {
			t.Error(text)
		}
	}
}

func TestMaskHidesAllButHarmlessAnnotations(t *testing.T) {
	g := NewWithT(t)
	doc := annotated("labels: {same: label}, annotations: {same: hunter0, other: hunter1, helm.sh/resource-policy: keep}")
	before, after := Mask(parse(t, doc), parse(t, strings.Replace(doc, "hunter1", "hunter3", 1)))
	g.Expect(annotationsOf(before)).To(Equal(
		manifest.Map{"same": "***", "other": "*** (before)", "helm.sh/resource-policy": "keep"}))
	g.Expect(annotationsOf(after)).To(HaveKeyWithValue("other", "*** (after)"))

	// Two encryptions of one object show no difference.
	s := newSealer(t, "shop", newIdentity(t))
	before, after = Mask(parse(t, sealed(t, s, doc)), parse(t, sealed(t, s, doc)))
	g.Expect(before).To(Equal(after))
}
