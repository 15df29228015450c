package view

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/manifest"
)

func versionWith(text string) namedVersion {
	version := &history.Version{}
	version.Text = text
	return namedVersion{name: "a", version: version}
}

func TestADiffStaysWithinItsLimits(t *testing.T) {
	g := NewWithT(t)
	diffWith := func(value string) (TextDiff, error) {
		return diffVersions(history.Viewer{}, manifest.ID{}, versionWith("a: b"), versionWith("a: "+value))
	}
	g.Expect(diffWith(strings.Repeat("x", maxObjectBytes))).To(Equal(TextDiff{Note: tooLargeNote}))
	g.Expect(diffWith(strings.Repeat("x", maxShownBytes))).To(And(
		HaveField("Unified", HaveSuffix("\n-a: b\n")), HaveField("Note", HavePrefix("The diff is cut after 4 of"))))
}

func TestAValueThatLooksLikeAMaskIsNotMasked(t *testing.T) {
	diff, err := diffVersions(history.Viewer{}, manifest.ID{}, versionWith("a: b"), versionWith("a: '***'"))
	NewWithT(t).Expect(diff, err).To(HaveField("Masked", false))
}
