package remote

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1" //nolint:gosec // A pack ends in its SHA-1.
	"encoding/binary"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// maxDeltaChain is Git's own default.
const maxDeltaChain = 50

const partSize = 256 << 10

// Pack is a line of new commits, ready to push.
//
// Each object is compressed as it comes, and a tree as a delta on its last
// version. go-git's encoder needs all objects at once, which for a thousand
// commits in a large folder is a thousand copies of that folder's tree.
type Pack struct {
	base, tip Commit

	// objects is moved to full whenever it has grown to partSize.
	objects bytes.Buffer
	full    [][]byte
	deflate *zlib.Writer
	written map[Hash]bool
	trees   map[string]packedTree
}

type packedTree struct {
	hash Hash
	// spare is the version before, whose buffer the next one takes.
	data, spare []byte
	chain       int
}

// NewPack starts a line of commits on top of base.
func NewPack(base Commit) *Pack {
	return &Pack{base: base, tip: base, written: map[Hash]bool{}, trees: map[string]packedTree{}}
}

// Tip is the last commit, or the base while there is none.
func (p *Pack) Tip() Commit { return p.tip }

// Empty reports whether the pack has no commit.
func (p *Pack) Empty() bool { return p.tip.Hash == p.base.Hash }

// Commit adds a commit of the given tree.
func (p *Pack) Commit(tree *Tree, h Header) error {
	data, err := h.encode(tree.Hash(), p.tip.Hash)
	if err != nil {
		return err
	}
	p.addTree(p.tip.Tree, tree, ".")
	p.tip = Commit{Hash: hashOf(plumbing.CommitObject, data), Tree: tree, parents: []Hash{p.tip.Hash}, committer: h.Committer.Safe(),
		message: h.Message, source: h.Source}
	p.add(p.tip.Hash, plumbing.CommitObject, nil, data)
	return nil
}

func (p *Pack) addTree(old, tree *Tree, dir string) {
	var blob []byte
	changedEntries(old, tree, func(before, e *Entry) {
		if content, ok := e.Content(); ok {
			blob = append(blob[:0], content...)
			p.add(e.hash, plumbing.BlobObject, nil, blob)
		} else if e != nil && e.mode == filemode.Dir {
			p.addTree(before.subtree(), e.tree, path.Join(dir, e.name))
		}
	})
	if p.written[tree.Hash()] {
		return
	}
	last := p.trees[dir]
	next := packedTree{hash: tree.Hash(), data: tree.encode(last.spare), spare: last.data}
	if len(last.data) > 0 && len(next.data) > 0 && last.chain < maxDeltaChain {
		next.chain = last.chain + 1
		p.add(next.hash, plumbing.REFDeltaObject, last.hash[:], delta(last.data, next.data))
	} else {
		p.add(next.hash, plumbing.TreeObject, nil, next.data)
	}
	p.trees[dir] = next
}

// add writes an entry as gitformat-pack(5) describes it. Writes to a buffer cannot fail.
func (p *Pack) add(hash Hash, kind plumbing.ObjectType, base, data []byte) {
	if p.written[hash] {
		return
	}
	p.written[hash] = true
	header := []byte{byte(kind)<<4 | byte(len(data)&0xf)}
	if rest := len(data) >> 4; rest > 0 {
		header[0] |= 0x80
		header = binary.AppendUvarint(header, uint64(rest))
	}
	p.objects.Write(append(header, base...))
	if p.deflate == nil {
		p.deflate, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed)
	}
	p.deflate.Reset(&p.objects)
	_, _ = p.deflate.Write(data)
	_ = p.deflate.Close()
	if p.objects.Len() >= partSize {
		p.full = append(p.full, bytes.Clone(p.objects.Bytes()))
		p.objects.Reset()
	}
}

// parts add up to the pack. They are never joined, since a first snapshot's pack is large.
func (p *Pack) parts() [][]byte {
	header := binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(p.written)))
	parts, sum := slices.Concat([][]byte{header}, p.full, [][]byte{p.objects.Bytes()}), sha1.New() //nolint:gosec // A pack ends in its SHA-1.
	for _, part := range parts {
		sum.Write(part)
	}
	return append(parts, sum.Sum(nil))
}

func (p *Pack) encode() []byte { return slices.Concat(p.parts()...) }

// delta copies what both versions start and end with, and spells out the middle.
func delta(from, to []byte) []byte {
	shorter := min(len(from), len(to))
	prefix, suffix := 0, 0
	const block = 512
	for prefix+block <= shorter && bytes.Equal(from[prefix:prefix+block], to[prefix:prefix+block]) {
		prefix += block
	}
	for prefix < shorter && from[prefix] == to[prefix] {
		prefix++
	}
	for suffix+block <= shorter-prefix && bytes.Equal(from[len(from)-suffix-block:len(from)-suffix], to[len(to)-suffix-block:len(to)-suffix]) {
		suffix += block
	}
	for suffix < shorter-prefix && from[len(from)-1-suffix] == to[len(to)-1-suffix] {
		suffix++
	}
	out := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(from))), uint64(len(to)))
	copyRange := func(start, end int) {
		for ; start < end; start += 0xffff {
			out = binary.LittleEndian.AppendUint32(append(out, 0xbf), uint32(start))
			out = binary.LittleEndian.AppendUint16(out, uint16(min(end-start, 0xffff)))
		}
	}
	copyRange(0, prefix)
	for chunk := range slices.Chunk(to[prefix:len(to)-suffix], 0x7f) {
		out = append(append(out, byte(len(chunk))), chunk...)
	}
	copyRange(len(from)-suffix, len(from))
	return out
}
