package folder

import (
	"errors"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

var errEncryptedKind = errors.New("the folder holds this kind encrypted, so it is never written there in plain text; " +
	"give the target an age key to encrypt to, or leave the type out")

// encryptedKinds are the kinds that a folder holds encrypted, whoever encrypted them.
type encryptedKinds struct {
	// documents counts the folder's encrypted documents.
	documents map[schema.GroupKind]int
	// rendered are the kinds of the encrypted objects in its builds, which include those of a base.
	rendered map[schema.GroupKind]bool
	// deleted are the kinds of which this Folder has deleted an encrypted document. If the
	// last object of a kind is deleted and made again, it must not come back in plain text.
	deleted map[schema.GroupKind]bool
}

func newEncryptedKinds() encryptedKinds {
	return encryptedKinds{map[schema.GroupKind]int{}, map[schema.GroupKind]bool{}, map[schema.GroupKind]bool{}}
}

func kindOf(id manifest.ID) schema.GroupKind { return schema.GroupKind{Group: id.Group, Kind: id.Kind} }

func (e encryptedKinds) has(t catalog.Type) bool {
	kind := schema.GroupKind{Group: t.Group, Kind: t.Kind}
	return e.documents[kind] > 0 || e.rendered[kind] || e.deleted[kind]
}

// count takes account of a document that enters the index (1) or leaves it (-1).
func (e encryptedKinds) count(doc *document, change int) {
	if doc.sealed && doc.isObject() {
		e.documents[kindOf(doc.id)] += change
	}
	for _, o := range doc.readOnly {
		if o.sealed {
			e.documents[kindOf(o.id)] += change
		}
	}
}

// IsSensitive reports whether a type's values must be kept out of sight: the Config
// lists it, or the folder holds an object of its kind encrypted, in any namespace.
func (f *Folder) IsSensitive(t catalog.Type) bool { return f.Sensitive.Has(t) || f.encrypted.has(t) }

// SensitiveTypes returns IsSensitive as it answers now. Unlike the folder, the
// function may be used by any goroutine.
func (f *Folder) SensitiveTypes() func(catalog.Type) bool {
	e, listed := f.encrypted, f.Sensitive
	frozen := encryptedKinds{maps.Clone(e.documents), maps.Clone(e.rendered), maps.Clone(e.deleted)}
	return func(t catalog.Type) bool { return listed.Has(t) || frozen.has(t) }
}

// mustEncrypt reports whether an object is written encrypted or not at all. One that
// is a SOPS document in the cluster too, such as a SopsSecret, is written as it is.
func (f *Folder) mustEncrypt(obj *manifest.Object) bool {
	return f.Sensitive.Has(*obj.Type) || f.encrypted.has(*obj.Type) && !isEncrypted(obj.YAML())
}

// isEncrypted reports whether a text that manifest.Encode wrote is a SOPS document.
func isEncrypted(text string) bool {
	if !strings.Contains(text, "\nsops:") {
		return false
	}
	doc, _ := manifest.Decode(text)
	return seal.IsSealed(doc)
}

// keepsPlain reports whether an object's plain document may stay for as long as it
// matches. One encrypted ConfigMap is no reason to rewrite all the others.
func (f *Folder) keepsPlain(obj *manifest.Object) bool { return !f.Sensitive.Has(*obj.Type) }

// checkSealer returns an error if only the folder's content makes an object sensitive,
// and nothing can encrypt it. The target's own status does not explain that case.
func (f *Folder) checkSealer(obj *manifest.Object) error {
	if f.Sealer == nil && !f.Sensitive.Has(*obj.Type) {
		return errEncryptedKind
	}
	return nil
}

// noteDelete keeps a kind sensitive after the delete of its last encrypted document.
func (f *Folder) noteDelete(id manifest.ID, doc *document, b *built) {
	if doc != nil && doc.sealed || b != nil && isEncrypted(b.YAML) {
		f.encrypted.deleted[kindOf(id)] = true
	}
}
