package scan

import (
	"cmp"
	"crypto/sha256"
	"path"
	"strconv"
	"strings"
	"unique"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// maxReasonLength bounds the message about a file that cannot be read. Kustomize's errors can be long.
const maxReasonLength = 1024

// digest is the same for equal texts.
type digest [sha256.Size]byte

func digestOf(text string) digest { return sha256.Sum256([]byte(text)) }

// entry is what the index keeps of an object. It never changes.
type entry struct {
	id                  manifest.ID
	file, kustomization string
	line                int
	digest              digest
	// encrypted makes all objects of its kind sensitive.
	encrypted bool
	// blob is the file that the document can be read from again. If it is zero, text is the document.
	blob git.Hash
	text string
}

// place is the object's kustomization, or else its file.
func (e *entry) place() string { return cmp.Or(e.kustomization, e.file) }

// gap is something that may hold objects, and is not read.
type gap struct {
	// reason is empty for a file that is hidden on purpose.
	reason string
	// text is empty if nothing is known of what it holds.
	text string
}

func (g gap) mayHold(id manifest.ID) bool {
	return g.text == "" || strings.Contains(g.text, id.Name) && strings.Contains(g.text, id.Kind)
}

// contents is what a file or a kustomization gives.
type contents struct {
	entries []*entry
	gaps    []gap
}

// newEntry sets neither blob nor text.
func newEntry(o *objects.Object, options *Options) *entry {
	id := o.ID
	if id.Namespace == "" && !manifest.IsBuiltInClusterScoped(id) {
		id.Namespace = options.Namespace
	}
	// The parts of an identity may be slices of the file's text, which would then stay in memory.
	id.Group, id.Version, id.Kind = intern(id.Group), intern(id.Version), intern(id.Kind)
	id.Namespace, id.Name = intern(id.Namespace), strings.Clone(id.Name)
	return &entry{
		id: id, file: o.File, kustomization: o.Kustomization, line: lineOf(o), digest: digestOf(o.Text),
		encrypted: isEncrypted(o),
	}
}

func intern(text string) string { return unique.Make(text).Value() }

func lineOf(o *objects.Object) int {
	line, _ := strconv.Atoi(strings.TrimPrefix(o.Position, o.File+":"))
	return line
}

// isEncrypted spares the decoding of a Secret, which is sensitive anyway.
func isEncrypted(o *objects.Object) bool {
	isSecret := o.ID.Group == "" && o.ID.Kind == "Secret"
	return !isSecret && o.IsEncrypted()
}

// isServed is false for the objects that a mirror derives from Helm's records. No API server would judge those.
func isServed(id manifest.ID) bool { return !catalog.IsDerived(objects.KindOf(id)) }

// gapsOf returns what cannot be read of a folder, by its file.
func gapsOf(read *objects.Folder) map[string][]gap {
	gaps := map[string][]gap{}
	for _, broken := range read.Broken {
		gaps[broken.File] = append(gaps[broken.File], newGap(broken.Err.Error(), broken.Text))
	}
	for _, problem := range read.Unread {
		// Each names the first line of a path within the folder.
		name, reason, _ := strings.Cut(problem, ":1: ")
		file := path.Join(read.Path, name)
		gaps[file] = append(gaps[file], newGap(file+": "+reason, ""))
	}
	return gaps
}

func newGap(reason, text string) gap {
	if len(reason) > maxReasonLength {
		reason = strings.ToValidUTF8(reason[:maxReasonLength], "") + "..."
	}
	// A template may give any name, and the names in UTF-16 have a NUL beside each letter.
	if strings.Contains(text, "{{") || strings.ContainsRune(text, 0) {
		text = ""
	}
	return gap{reason: reason, text: strings.Clone(text)}
}
