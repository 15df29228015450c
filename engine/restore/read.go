// Package restore is the way back, from Git to a cluster, in four steps that
// each end before the next begins: Read a folder, Query a cluster, make a Plan,
// and Apply it. The first two are also all that a diff needs.
package restore

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/seal"
)

// Folder is the objects of a folder in Git.
type Folder struct {
	// Unused are files with objects that a kustomization leaves out.
	Unused []string
	// Unread says which symlinks, submodules and large files may hold further objects.
	Unread  []string
	path    string
	objects []*object
	// setAside are the objects of unused and hidden files. Git has them, so they are never extra.
	setAside []manifest.ID
	// sensitive are the types that were named as such. An encrypted document makes its kind sensitive too.
	sensitive catalog.Names
}

// Read reads, renders and decrypts a folder. The opener may be nil. A folder with
// no object is an error, so that a wrong path never passes for "nothing to do".
func Read(tree *remote.Tree, path string, opener *seal.Opener) (*Folder, error) {
	if tree.Dir(path) == nil {
		return nil, fmt.Errorf("the commit has no folder %s", path)
	}
	index := folder.At(tree, path)
	documents, unused, err := index.Documents()
	if err != nil {
		return nil, err
	} else if len(documents) == 0 {
		return nil, fmt.Errorf("the folder %s holds no Kubernetes object", path)
	}
	f := &Folder{Unused: unused, Unread: index.Unread(), path: path, setAside: index.SetAside(unused)}
	for _, doc := range documents {
		if seal.IsCiphertext(doc.ID.Kind) || seal.IsCiphertext(doc.ID.Name) {
			return nil, fmt.Errorf("%s: its kind or name is encrypted; encrypt it again with --encrypted-regex '^(data|stringData)$'", doc.Position)
		}
		source, _ := tree.Find(doc.File).Content()
		o, err := readObject(doc, source, opener)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", doc.Position, doc.ID, err)
		}
		f.objects = append(f.objects, o)
	}
	f.MarkSensitive(catalog.Sensitive())
	return f, nil
}

// MarkSensitive hides the values of these types, also where a document is plain.
func (f *Folder) MarkSensitive(types catalog.Names) {
	f.sensitive = append(f.sensitive, types...)
	for _, o := range f.objects {
		o.sensitive = o.sensitive || types.HasKind(kindOf(o.id))
	}
	spreadSensitivity(f.objects)
}

// spreadSensitivity marks every object of a kind of which one object is sensitive.
func spreadSensitivity(objects []*object) {
	kinds := map[schema.GroupKind]bool{}
	for _, o := range objects {
		if o.sensitive {
			kinds[kindOf(o.id)] = true
		}
	}
	for _, o := range objects {
		o.sensitive = kinds[kindOf(o.id)]
	}
}

func readObject(doc folder.Document, source string, opener *seal.Opener) (*object, error) {
	content, err := manifest.Decode(doc.Text)
	if err != nil {
		return nil, errors.New("it cannot be read back")
	}
	secret := kindOf(doc.ID).String() == "Secret"
	// A SopsSecret is meant to reach the cluster encrypted.
	sealed := seal.IsSealed(content) && doc.ID.Kind != "SopsSecret"
	o := &object{id: doc.ID, position: doc.Position, content: content, sensitive: sealed}
	if sealed {
		o.withheld = strings.Count(source, seal.WithheldComment)
		if o.locked = opener.Open(content, source); o.locked != nil && !errors.Is(o.locked, seal.ErrNoKey) {
			return nil, o.locked
		}
	}
	if secret {
		if err := foldStringData(content); err != nil {
			return nil, err
		}
	}
	if o.locked == nil && doc.ID.Kind != "SopsSecret" && (seal.HoldsCiphertext(content) || doc.Generated && embedsCiphertext(content)) {
		o.sensitive = true
		o.locked = errors.New("it holds ciphertext that is not a SOPS document's own, and cannot be decrypted")
	}
	manifest.Clean(content)
	return o, nil
}

// foldStringData does what the API server does.
func foldStringData(secret manifest.Map) error {
	values, ok := secret["stringData"].(manifest.Map)
	for name, value := range values {
		text, isText := value.(string)
		if !isText {
			return fmt.Errorf("stringData.%s is not a string; put it in quotes", name)
		}
		if !seal.IsCiphertext(text) {
			text = base64.StdEncoding.EncodeToString([]byte(text))
		}
		if secret["data"] == nil {
			secret["data"] = manifest.Map{}
		}
		_ = unstructured.SetNestedField(secret, text, "data", name)
	}
	if ok {
		delete(secret, "stringData")
	}
	return nil
}

// embedsCiphertext finds what a generator made of an encrypted file.
func embedsCiphertext(content manifest.Map) bool {
	data, _ := content["data"].(manifest.Map)
	for _, value := range data {
		text, _ := value.(string)
		if decoded, _ := base64.StdEncoding.DecodeString(text); strings.Contains(text+string(decoded), "ENC[AES256_GCM,") {
			return true
		}
	}
	return false
}
