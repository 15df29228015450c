package inventory

import (
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"
	"unique"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// Object is what is kept of an object. Folders share it, so it must not be changed.
type Object struct {
	ID manifest.ID
	// Digest is the same for documents with the same text.
	Digest git.Hash
	// Encrypted is true if some of its values are.
	Encrypted  bool
	Containers []Container
	// Release is nil unless the object is a Helm release whose chart can be read.
	Release *helm.Spec

	// file is the key of the file that has the document. If no file has it as it is, text is the document.
	file key
	text string
}

func newObject(o *objects.Object) Object {
	id := o.ID
	// The parts of an identity may be slices of the file's text, which would then stay in memory.
	id.Group, id.Version, id.Kind = intern(id.Group), intern(id.Version), intern(id.Kind)
	id.Namespace, id.Name = intern(id.Namespace), intern(id.Name)
	return Object{
		ID: id, Digest: digestOf(o.Text), Encrypted: o.IsEncrypted(),
		Containers: containersOf(o), Release: releaseOf(o),
	}
}

func intern(text string) string { return unique.Make(text).Value() }

func digestOf(text string) git.Hash {
	sum := sha256.Sum256([]byte(text))
	return git.Hash(sum[:len(git.Hash{})])
}

func (o *Object) bytes() int {
	const objectBytes, containerBytes, releaseBytes = 200, 48, 128
	size := objectBytes + len(o.ID.Name) + len(o.ID.Namespace) + len(o.text)
	for _, container := range o.Containers {
		size += containerBytes + len(container.Name) + len(container.Image)
	}
	if o.Release != nil {
		size += releaseBytes
	}
	return size
}

// Item is an object in a folder.
type Item struct {
	*Object
	// Place is its kustomization, or else its file, from the root of the repository.
	Place string
}

// Unreadable is something in a folder that may hold objects, and cannot be read.
type Unreadable struct {
	// Place is a file, from the root of the repository. It is empty for a symlink, a submodule and the like.
	Place string
	// text is empty if nothing is known of what it holds.
	text string
}

// MayHold reports whether an object that a folder seems to lack could be in there.
func (u Unreadable) MayHold(id manifest.ID) bool {
	return u.text == "" || strings.Contains(u.text, id.Name) && strings.Contains(u.text, id.Namespace)
}

// statedNamespace finds the value of a field "namespace" in YAML or JSON that cannot be parsed.
var statedNamespace = regexp.MustCompile(`\bnamespace["']?\s*:\s*["']?([a-z0-9-]+)`)

// MayBeIn reports whether it states a namespace, or nothing is known of it.
func (u Unreadable) MayBeIn(namespace string) bool {
	isStated := func(match []string) bool { return match[1] == namespace }
	return u.text == "" || slices.ContainsFunc(statedNamespace.FindAllStringSubmatch(u.text, -1), isStated)
}

func unreadableIn(read *objects.Folder) (unreadable []Unreadable) {
	for _, broken := range read.Broken {
		unreadable = append(unreadable, Unreadable{Place: broken.File, text: strings.Clone(broken.Text)})
	}
	for range read.Unread {
		unreadable = append(unreadable, Unreadable{})
	}
	return unreadable
}

func unreadableBytes(all []Unreadable) (size int) {
	for _, u := range all {
		size += 32 + len(u.Place) + len(u.text)
	}
	return size
}

// Folder is what a folder holds.
type Folder struct {
	Items      []Item
	Unreadable []Unreadable
}
