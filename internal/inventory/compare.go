package inventory

import (
	"fmt"

	"k8s.io/utils/lru"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/objects"
)

// Located is an object, and the clone that has its document. The zero value stands for an object that is absent.
type Located struct {
	*Object
	Clone *git.Clone
}

// Comparer compares objects, for one request. It is not safe for concurrent use.
type Comparer struct {
	cache *Cache
	// decoded has objects by their digests, and parsed the files with several documents by their keys.
	decoded, parsed *lru.Cache
}

// NewComparer returns a comparer that keeps its verdicts in the cache.
func (c *Cache) NewComparer() *Comparer {
	// One object is compared on all clusters before the next, so this is enough for as many clusters.
	const clusters = 256
	return &Comparer{cache: c, decoded: lru.New(clusters), parsed: lru.New(clusters)}
}

type verdict compare.State

func (verdict) bytes() int { return 16 }

// State says whether two objects of one identity are compare.Unchanged, Changed or Unverified.
func (c *Comparer) State(ours, theirs Located) (compare.State, error) {
	if ours.Digest == theirs.Digest {
		return compare.Unchanged, nil
	}
	k := key{kind: verdictKey, first: ours.Digest, second: theirs.Digest}
	state, err := remember(c.cache, k, func() (verdict, error) {
		difference, err := c.Difference(ours, theirs)
		return verdict(difference.State), err
	})
	return compare.State(state), err
}

// Difference compares two objects of one identity, of which one may be absent. Its values are not masked, and the
// caller must mark it if the objects' kind is sensitive.
func (c *Comparer) Difference(ours, theirs Located) (compare.Difference, error) {
	var sides [2][]*objects.Object
	encrypted := false
	for i, side := range []Located{ours, theirs} {
		if side.Object == nil {
			continue
		}
		o, err := c.load(side)
		if err != nil {
			return compare.Difference{}, err
		}
		sides[i], encrypted = []*objects.Object{o}, encrypted || side.Encrypted
	}
	var difference compare.Difference
	for difference = range compare.Sets(sides[0], sides[1], compare.Options{ControllerFields: true}) {
		difference.Sensitive = difference.Sensitive || encrypted
	}
	return difference, nil
}

func (c *Comparer) load(o Located) (*objects.Object, error) {
	if known, found := c.decoded.Get(o.Digest); found {
		return known.(*objects.Object), nil
	}
	text, err := c.documentOf(o)
	if err != nil {
		return nil, err
	}
	loaded := &objects.Object{Document: folder.Document{ID: o.ID, Text: text}}
	// A plain object keeps its content, so that it is decoded once however often it is compared.
	if content, err := loaded.Content(); err == nil && !o.Encrypted {
		loaded = objects.FromContent(content.Value)
		loaded.ID = o.ID
	}
	c.decoded.Add(o.Digest, loaded)
	return loaded, nil
}

func (c *Comparer) documentOf(o Located) (string, error) {
	if o.text != "" {
		return o.text, nil
	}
	known, _ := c.parsed.Get(o.file)
	documents, found := known.(map[git.Hash]string)
	if !found {
		content, err := o.Clone.File(o.file.first)
		if err != nil || digestOf(content) == o.Digest {
			return content, err
		}
		documents = map[git.Hash]string{}
		for _, read := range parseFile(o.file, content).Objects {
			documents[digestOf(read.Text)] = read.Text
		}
		c.parsed.Add(o.file, documents)
	}
	text, found := documents[o.Digest]
	if !found {
		return "", fmt.Errorf("the file %s does not have %s", o.file.first, o.ID)
	}
	return text, nil
}
