package checkpoints

import (
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/controllers/internal/shared/owned"
	"github.com/backflow-hub/backflow/engine/checkpoint"
)

func TestTheOldestDeletesAreLeftOutUntilTheRestFits(t *testing.T) {
	const target, deletes = "team/live", 1000
	original := &checkpoint.Checkpoint{UID: "uid"}
	// Random digests do not compress, so each takes about 10 bytes.
	random := rand.New(rand.NewPCG(1, 2))
	for range deletes {
		original.Deleted = append(original.Deleted, random.Uint64())
	}
	for name, c := range map[string]struct{ limit, kept int }{
		"everything fits": {limit: 20_000, kept: deletes},
		"half fits":       {limit: 7_000, kept: deletes / 2},
		"a quarter fits":  {limit: 3_500, kept: deletes / 4},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			data, err := encodeWithin(new(owned.Encoder), c.limit, byTarget{target: original})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(len(data)).To(BeNumerically("<=", c.limit))
			g.Expect(original.Deleted).To(HaveLen(deletes), "the engine's checkpoint must not change")

			want := *original
			want.Deleted = original.Deleted[deletes-c.kept:]
			g.Expect(owned.Decode[byTarget](data)).To(Equal(byTarget{target: &want}))
		})
	}

	_, err := encodeWithin(new(owned.Encoder), 10, byTarget{target: original})
	NewWithT(t).Expect(err).To(MatchError(errTooLarge))
}
