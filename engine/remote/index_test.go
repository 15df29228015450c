package remote

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
)

func permutations(items []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if len(items) == 0 {
			yield(nil)
		}
		for i, first := range items {
			for rest := range permutations(slices.Concat(items[:i], items[i+1:])) {
				if !yield(append([]int{first}, rest...)) {
					return
				}
			}
		}
	}
}

func version(i int) []byte { return fmt.Appendf(nil, "what all versions share, and then %d\n", i) }

// packOfVersions has some versions of a file in an order. The first is whole, and bases has each other one's base.
func packOfVersions(order []int, bases map[int]int) []byte {
	p := NewPack(Commit{})
	for _, i := range order {
		name, base := hashOf(plumbing.BlobObject, version(i)), hashOf(plumbing.BlobObject, version(bases[i]))
		if i == 0 {
			p.add(name, plumbing.BlobObject, nil, version(i))
		} else {
			p.add(name, plumbing.REFDeltaObject, base[:], delta(version(bases[i]), version(i)))
		}
	}
	return p.encode()
}

func TestRefDeltasAreReadInEveryOrder(t *testing.T) {
	for order := range permutations([]int{0, 1, 2, 3, 4}) {
		h := newHistory(Commit{})
		if err := h.receive(bytes.NewReader(packOfVersions(order, map[int]int{1: 0, 2: 1, 3: 2, 4: 1}))); err != nil {
			t.Fatalf("in the order %v: %v", order, err)
		}
		for _, i := range order {
			got, err := (&Archive{objects: h.objects}).File(hashOf(plumbing.BlobObject, version(i)))
			if err != nil || got != string(version(i)) {
				t.Fatalf("in the order %v, version %d is %q, %v", order, i, got, err)
			}
		}
	}
}

func TestADeltaWithoutABaseIsAnError(t *testing.T) {
	for _, bases := range []map[int]int{{1: 9, 2: 1}, {1: 2, 2: 1}} {
		err := newHistory(Commit{}).receive(bytes.NewReader(packOfVersions([]int{0, 1, 2}, bases)))
		wantError(t, err, "base is not in it")
	}
}

func TestADownloadThatBreaksOffIsTemporary(t *testing.T) {
	pack := packOfVersions([]int{0, 1}, nil)
	for size := 1; size < len(pack); size++ {
		if err := newHistory(Commit{}).receive(bytes.NewReader(pack[:size])); !errors.Is(err, ErrTemporary) {
			t.Fatalf("%d of %d bytes give %v", size, len(pack), err)
		}
	}
}
