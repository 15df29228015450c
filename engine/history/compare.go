package history

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/folder/render"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/restore"
)

// comparer finds the objects that differ between trees. It must see a branch from
// its tip backwards. It parses only documents that differ and may be in scope,
// except where Kustomize has a say: then it reads and renders the whole folder.
type comparer struct {
	archive *remote.Archive
	path    string
	scope   restore.Scope
	// A document in scope has one of the words in it.
	words []string

	// These are the paths seen so far at which some commit has a kustomization, or a file that hides others.
	kustomized, hiding map[string]bool

	index *folder.Folder
	tree  *remote.Tree
	last  state

	excerpted excerpted
}

// excerpted is the last partial reading. One change's "before" is mostly the next one's "after".
type excerpted struct {
	tree    remote.Hash
	sources map[string]string
	state
}

func newComparer(a *remote.Archive, dir string, scope restore.Scope) *comparer {
	c := &comparer{archive: a, path: dir, scope: scope, kustomized: map[string]bool{}, hiding: map[string]bool{}, index: folder.New(dir)}
	for _, ref := range scope.Refs {
		c.words = append(c.words, ref.Name)
	}
	if len(c.words) == 0 {
		c.words = scope.Namespaces
	}
	return c
}

func (c *comparer) start(tip remote.Hash) error {
	_, err := c.compare(remote.Hash{}, tip, false)
	return err
}

func (c *comparer) compare(from, to remote.Hash, wanted bool) ([]Change, error) {
	files, err := c.archive.Changes(from, to, c.path)
	for _, f := range files {
		if render.IsKustomization(f.Path) {
			c.kustomized[path.Dir(f.Path)] = true
		} else if folder.Hides(f.Path) {
			c.hiding[f.Path] = true
		}
	}
	if err != nil || !wanted {
		return nil, err
	}
	read := c.readChanged
	if rendered, err := c.touchesKustomize(from, to, files); err != nil {
		return nil, err
	} else if rendered {
		read = c.readWhole
	}
	before, after, err := read(from, to, files)
	return pair(before, after), err
}

func (c *comparer) touchesKustomize(from, to remote.Hash, files []remote.FileChange) (bool, error) {
	if len(c.kustomized) == 0 {
		return false, nil
	}
	for _, f := range files {
		for dir := f.Path; dir != path.Dir(dir); {
			if dir = path.Dir(dir); c.kustomized[dir] {
				return true, nil
			}
		}
	}
	// A base may be outside the folder.
	all, err := c.archive.Changes(from, to, ".")
	return len(all) > len(files), err
}

func (c *comparer) readWhole(from, to remote.Hash, _ []remote.FileChange) (before, after state, err error) {
	// The newer goes first, because it is mostly the older of the last pair.
	if after, err = c.whole(to); err == nil {
		before, err = c.whole(from)
	}
	return before, after, err
}

func (c *comparer) whole(hash remote.Hash) (_ state, err error) {
	if hash.IsZero() {
		return state{}, nil
	} else if hash != c.tree.Hash() {
		if c.tree, err = c.archive.Tree(hash, c.tree); err != nil {
			return state{}, err
		}
		c.index.Follow(c.tree)
		c.last = survey(c.index, c.scope, contentIn(c.tree))
	}
	return c.last, nil
}

func (c *comparer) readChanged(from, to remote.Hash, files []remote.FileChange) (before, after state, _ error) {
	var olds, news []excerpt
	for _, f := range files {
		if !folder.MayHoldObjects(f.Path) {
			continue
		}
		next, err := c.archive.File(f.To)
		old, failed := c.archive.File(f.From)
		if err = cmp.Or(err, failed); err != nil {
			return before, after, err
		}
		if c.mentions(old) || c.mentions(next) {
			olds, news = append(olds, excerpt{f.Path, old, c.own(old, next)}), append(news, excerpt{f.Path, next, c.own(next, old)})
		}
	}
	if len(olds) == 0 {
		return before, after, nil
	}
	after, err := c.partial(to, news)
	before, failed := c.partial(from, olds)
	return before, after, errors.Join(err, failed)
}

// excerpt is a file, and those of its documents that are worth parsing.
type excerpt struct{ path, whole, documents string }

func (c *comparer) mentions(text string) bool {
	// In UTF-16, each letter of a name has a NUL beside it.
	text = strings.ReplaceAll(text, "\x00", "")
	return len(c.words) == 0 || slices.ContainsFunc(c.words, func(word string) bool { return strings.Contains(text, word) })
}

// own returns the documents of a file that may be in scope, and that its other version lacks.
func (c *comparer) own(file, other string) string {
	shared := map[string]bool{}
	for _, doc := range manifest.Split(other) {
		shared[doc] = true
	}
	return strings.Join(slices.DeleteFunc(manifest.Split(file), func(doc string) bool { return shared[doc] || !c.mentions(doc) }), "")
}

// partial reads a folder that has only the excerpts, and the files that may hide them.
func (c *comparer) partial(root remote.Hash, excerpts []excerpt) (state, error) {
	files, sources := map[string]*string{}, map[string]string{}
	for _, e := range excerpts {
		if e.documents != "" {
			files[e.path], sources[e.path] = &e.documents, e.whole
		}
	}
	for name := range c.hiding {
		found, err := c.archive.Changes(remote.Hash{}, root, name)
		if err == nil && len(found) == 1 && found[0].Path == name {
			files[name] = new(string)
			*files[name], err = c.archive.File(found[0].To)
		}
		if err != nil {
			return state{}, err
		}
	}
	tree, err := (*remote.Tree)(nil).With(files)
	if last := &c.excerpted; err == nil && (tree.Hash() != last.tree || !maps.Equal(sources, last.sources)) {
		*last = excerpted{tree.Hash(), sources, survey(folder.At(tree, c.path), c.scope, func(name string) string { return sources[name] })}
	}
	return c.excerpted.state, err
}
