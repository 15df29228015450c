package clonecache

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
)

func TestWhichPacksAreMerged(t *testing.T) {
	packs := func(count int, bytes int64) []pack { return slices.Repeat([]pack{{Objects: 5, Bytes: bytes}}, count) }
	for name, test := range map[string]struct {
		packs  []pack
		merged int
	}{
		"few":                          {packs(maxSmallPacks, 100), 0},
		"too many":                     {packs(maxSmallPacks+1, 100), maxSmallPacks + 1},
		"large ones do not count":      {slices.Concat(packs(20, smallPackBytes), packs(3, 100)), 0},
		"a much larger one stays":      {slices.Concat(packs(1, 1e6), packs(maxSmallPacks, 100)), maxSmallPacks},
		"a tiny one is not left alone": {slices.Concat(packs(maxSmallPacks, 1e6), packs(1, 1)), maxSmallPacks + 1},
		"no more than make one large":  {packs(20, smallPackBytes/4), 4},
	} {
		NewWithT(t).Expect(chooseToMerge(test.packs)).To(HaveLen(test.merged), name)
	}
}
