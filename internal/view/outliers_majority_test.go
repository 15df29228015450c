package view

import (
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
)

// Forms get a meaning at random, and the vote must find what counting the meanings finds.
func TestTheVoteFindsTheMajority(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		meanings, counts := map[*held]int{}, map[int]int{}
		var forms []form
		total := 0
		for range 1 + random.IntN(8) {
			f := form{object: &held{}}
			for range 1 + random.IntN(3) {
				f.clusters, total = append(f.clusters, total), total+1
			}
			meanings[f.object] = random.IntN(3)
			counts[meanings[f.object]] += len(f.clusters)
			forms = append(forms, f)
		}
		asked := 0
		same := func(a, b *held) bool {
			asked++
			return meanings[a] == meanings[b]
		}
		most := max(counts[0], counts[1], counts[2])

		majority, rest, found := findMajority(forms, same)
		g.Expect(found).To(Equal(most*2 > total))
		g.Expect(asked).To(BeNumerically("<=", 2*len(forms)))
		g.Expect(len(majority.clusters) + countClusters(rest)).To(Equal(total))
		if found {
			g.Expect(majority.clusters).To(HaveLen(most))
		}
		common, rest := commonForms(forms, 3, same)
		g.Expect(rest).To(BeEmpty())
		g.Expect(common).To(HaveLen(len(counts)))
		g.Expect(common[0].clusters).To(HaveLen(most))
	}
}

func TestNamesAreInTheOrderOfTheirNumbers(t *testing.T) {
	want := []string{"", "2", "10", "a", "a-2", "a-2b", "a-10", "a-b", "a1", "a01", "b"}
	for _, a := range want {
		for _, b := range want {
			order := slices.Index(want, a) - slices.Index(want, b)
			NewWithT(t).Expect(max(-1, min(compareNames(a, b), 1))).To(Equal(max(-1, min(order, 1))), "%q %q", a, b)
		}
	}
}
