// Package objects reads a folder in Git into Kubernetes objects.
//
// DriftCheck, diff, restore, log and show all read through it, so they agree on what a folder holds: the documents
// of its YAML and JSON files, the items of its lists, and what its kustomizations render.
//
// Read needs no key, decodes nothing in advance, and goes on after a broken document. Load is for a caller that acts
// on the whole folder: it decrypts every object, and fails on the first fault.
package objects

import (
	"fmt"
	"slices"
	"sync"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Folder is what a folder holds at one commit.
type Folder struct {
	// Path is from the root of the repository.
	Path    string
	Objects []*Object
	// Broken are the documents that cannot be read, and the kustomizations that cannot be built.
	Broken []folder.Broken
	// Unused are the files with objects that a kustomization beside or above them leaves out.
	Unused []string
	// Unread says which symlinks, submodules, large files and files in Git LFS may hold further objects. Hiding
	// one takes it off this list, but not off Unsearched.
	Unread []string
	// Rewrite makes of any other document what was made of the Objects, and is nil if those are as Git has them. It
	// takes a document whose namespace has not moved, and returns a copy, or nil for one that is left out. It is safe
	// for concurrent use.
	Rewrite func(doc manifest.Map) (manifest.Map, error)

	// excluded returns the keys of the objects in unused and hidden files. It parses the hidden ones on first use.
	excluded func() map[manifest.ID]bool
	// unsearched returns the hidden and unused files whose objects are not known.
	unsearched func() []string
	// sensitive are the types that MarkSensitive was given.
	sensitive catalog.Names
}

// FileReader returns the whole content of a file, by its path from the root of the repository.
type FileReader func(file string) string

// FilesOf reads the files of a tree.
func FilesOf(tree *git.Tree) FileReader {
	return func(file string) string {
		content, _ := tree.Find(file).Content()
		return content
	}
}

// Read returns what a folder holds. One that does not exist is empty.
func Read(tree *git.Tree, path string) *Folder {
	return ReadIndex(folder.At(tree, path), path, FilesOf(tree))
}

// ReadIndex is Read for a caller that has the folder's index already. Once the index has moved to another tree, the
// objects stay valid, but Excludes and Unsearched must not be called.
func ReadIndex(index *folder.Folder, path string, files FileReader) *Folder {
	documents, unused, broken := index.ReadableDocuments()
	leftOut := sync.OnceValue(index.SearchLeftOut)
	f := &Folder{
		Path:       path,
		Objects:    make([]*Object, 0, len(documents)),
		Broken:     broken,
		Unused:     unused,
		Unread:     index.Unread(),
		excluded:   sync.OnceValue(func() map[manifest.ID]bool { return keysOf(leftOut().Objects) }),
		unsearched: func() []string { return leftOut().Unsearched },
	}
	for _, doc := range documents {
		if doc.ID.Namespace != "" && manifest.IsBuiltInClusterScoped(doc.ID) {
			// A reader with a cluster does this for custom kinds too, but log and show have none.
			doc.ID.Namespace = ""
		}
		if isEncrypted(doc.ID) {
			f.Broken = append(f.Broken, encryptedIdentity(doc))
		} else {
			f.Objects = append(f.Objects, &Object{Document: doc, files: files})
		}
	}
	return f
}

func isEncrypted(id manifest.ID) bool {
	return seal.IsCiphertext(id.Kind) || seal.IsCiphertext(id.Name)
}

// NamesNoObject reports whether a broken document is valid YAML, and only its identity is incomplete or encrypted.
// A tool's configuration file is often like that, and so is a file that SOPS encrypted whole.
func NamesNoObject(broken folder.Broken) bool {
	value, err := manifest.Decode(broken.Text)
	if err != nil || len(value) == 0 || manifest.IsList(value) {
		return false
	}
	id, complete := manifest.Identify(value)
	return !complete || isEncrypted(id)
}

func encryptedIdentity(doc folder.Document) folder.Broken {
	const remedy = "encrypt it again with --encrypted-regex '^(data|stringData)$'"
	err := fmt.Errorf("%s: its kind or name is encrypted; %s", doc.Position, remedy)
	return folder.Broken{File: doc.File, Text: doc.Text, Err: err}
}

// Load reads a folder, and decodes and decrypts all its objects. The opener may be nil; see Content.DecryptErr.
// A folder with no object is an error, so that a wrong path never passes for "nothing to do".
func Load(tree *git.Tree, path string, opener *seal.Opener) (*Folder, error) {
	return loadFolder(tree, path, func(o *Object) error { return o.load(opener) })
}

// LoadSealed is Load for a caller that reports every object which cannot be decrypted. An encrypted document that is
// damaged is no error, and has a Content.DecryptErr as one without a key has.
func LoadSealed(tree *git.Tree, path string, opener *seal.Opener) (*Folder, error) {
	return loadFolder(tree, path, func(o *Object) error { return o.loadSealed(opener) })
}

func loadFolder(tree *git.Tree, path string, load func(*Object) error) (*Folder, error) {
	if tree.Dir(path) == nil {
		return nil, fmt.Errorf("the commit has no folder %s", path)
	}
	f := Read(tree, path)
	if len(f.Broken) > 0 {
		return nil, f.Broken[0].Err
	}
	if len(f.Objects) == 0 {
		return nil, fmt.Errorf("the folder %s holds no Kubernetes object", path)
	}
	for _, o := range f.Objects {
		if err := load(o); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", o.Position, o.ID, err)
		}
	}
	// The first call releases the index, which is as large as the folder.
	f.excluded()
	f.MarkSensitive(catalog.Sensitive())
	return f, nil
}

// Excludes reports whether a file that the folder leaves out may state a live object: one that is hidden, unused, in
// a Helm chart or behind a symlink, as it is written or as its kustomization renders it. Git has such an object,
// although the folder does not give it. A document that states no namespace may stand for any, and a Flux variable
// for any text.
func (f *Folder) Excludes(id manifest.ID) bool {
	if f.excluded == nil {
		return false
	}
	excluded := f.excluded()
	if excluded[Key(id)] {
		return true
	}
	for stated := range excluded {
		if folder.CouldIdentify(stated, Key(id)) {
			return true
		}
	}
	return false
}

// Unsearched names all that may hold an object which is neither in Objects nor known to Excludes, each with its
// cause. That is Unread, and the hidden or unused things that cannot be read, such as broken files, templates and
// submodules. No live object is surely absent from Git unless this and Broken are empty.
func (f *Folder) Unsearched() []string {
	if f.unsearched == nil {
		return f.Unread
	}
	return slices.Concat(f.Unread, f.unsearched())
}

func keysOf(ids []manifest.ID) map[manifest.ID]bool {
	keys := make(map[manifest.ID]bool, len(ids))
	for _, id := range ids {
		keys[Key(id)] = true
	}
	return keys
}
