package changealert

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/git"
)

func TestPositionsKeepTheirStoredForm(t *testing.T) {
	g := NewWithT(t)
	ahead, behind := position{git.Hash{2}, 1_800_000_000}, position{unix: 1_700_000_000}
	bySink := []positions{{{1}: ahead}, {}, {{1}: behind}, {{1}: ahead}}
	const stored = "AQEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAZVPxAAQBAAAAAAACAAAAAAAAAAAAAAAAAAAAAAAAAGtJ0gAJ"

	g.Expect(encodePositions(bySink)).To(Equal(stored))
	g.Expect(decodePositions(stored, 4)).To(Equal(bySink))
	g.Expect(encodePositions([]positions{{}})).To(BeEmpty())
	g.Expect(decodePositions("", 1)).To(Equal([]positions{{}}))
	for _, damaged := range []string{"?", stored[:40], "Ag" + stored[2:]} {
		decoded, err := decodePositions(damaged, 1)
		g.Expect(err).To(MatchError(ContainSubstring("status.position")))
		g.Expect(decoded).To(Equal([]positions{{}}))
	}
}

func TestPositionsGrowOnlyWithBranches(t *testing.T) {
	for branches, limit := range map[int]int{1: 44, 1000: 42_000} {
		ofSink := positions{}
		for i := range branches {
			ofSink[branchID{byte(i), byte(i >> 8)}] = position{git.Hash{1}, 1}
		}
		eight := []positions{ofSink, ofSink, ofSink, ofSink, ofSink, ofSink, ofSink, ofSink}
		g := NewWithT(t)
		g.Expect(len(encodePositions(eight))).To(BeNumerically("<=", limit))
		g.Expect(decodePositions(encodePositions(eight), 8)).To(Equal(eight))
	}
}
