package gitpack

import (
	"bytes"
	"slices"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	. "github.com/onsi/gomega"
)

func TestAnIndexIsWhatGoGitWritesAlsoBeyond2GiB(t *testing.T) {
	g := NewWithT(t)
	var entries []indexEntry
	var theirs idxfile.Writer
	for i, offset := range []int64{12, 900, LargeOffset - 1, LargeOffset + 1, 5 << 30, 9 << 30} {
		entries = append(entries, indexEntry{offset: offset, crc: uint32(i), hash: versionHash(i)})
		theirs.Add(versionHash(i), uint64(offset), uint32(i))
	}
	g.Expect(theirs.OnFooter(plumbing.Hash{1})).To(Succeed())
	index, err := theirs.Index()
	g.Expect(err).NotTo(HaveOccurred())
	var want, got bytes.Buffer
	g.Expect(idxfile.NewEncoder(&want).Encode(index)).To(BeNumerically(">", 0))
	g.Expect(writeIndex(&got, slices.Clone(entries), plumbing.Hash{1})).To(Succeed())
	g.Expect(got.Bytes()).To(Equal(want.Bytes()))
}
