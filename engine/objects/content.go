package objects

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/internal/fluxvar"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

var (
	errUndecodable     = errors.New("it cannot be read back")
	errStrayCiphertext = errors.New("it holds ciphertext that is not a SOPS document's own, and cannot be decrypted")
)

// Content is an object as it would be applied: clean, and decrypted where that is possible.
type Content struct {
	Value manifest.Map
	// Sealed is true if the document is encrypted with SOPS.
	Sealed bool
	// DecryptErr says why Value still has ciphertext. It wraps seal.ErrNoKey if only a key is lacking.
	DecryptErr error
	// WithheldAnnotations counts the annotations that a sealed file leaves out.
	WithheldAnnotations int
	// Template has the Flux variables that stand in Value.
	Template fluxvar.Template
}

// IsLoaded reports whether the object keeps its decoded content. A later change of namespace is made there, and not
// in Text.
func (o *Object) IsLoaded() bool { return o.loaded != nil }

// Content returns the object's content. That of a loaded object is shared and must not be changed, and there is no
// error. Any other object is decoded anew, without a key, so that a large folder costs no more memory than its text.
func (o *Object) Content() (Content, error) {
	switch {
	case o.loaded != nil:
		return *o.loaded, nil
	case o.Live == nil:
		return o.decode(func(manifest.Map, string) error { return seal.ErrNoKey })
	case o.Live.Err != nil:
		return Content{}, o.Live.Err
	}
	value, err := manifest.Decode(o.Text)
	return Content{Value: value}, err
}

// AsWritten returns the document decoded, but neither cleaned nor decrypted. The result must not be changed.
func (o *Object) AsWritten() manifest.Map {
	if o.written == nil {
		// This cannot fail, because the folder has parsed the same text.
		o.written, _ = manifest.Decode(o.Text)
	}
	return o.written
}

// Decrypt returns a copy of the document as it is written, and whether it is sealed. With an error, the copy still
// has its ciphertext. The opener may be nil.
func (o *Object) Decrypt(opener *seal.Opener) (_ manifest.Map, sealed bool, _ error) {
	value, _ := manifest.Decode(o.Text)
	if !seal.IsSealed(value) {
		return value, false, nil
	}
	return value, true, opener.Open(value, o.wholeFile())
}

// wholeFile is needed to decrypt, because a MAC covers the file and not what Kustomize made of it.
func (o *Object) wholeFile() string {
	if o.files == nil {
		return ""
	}
	return o.files(o.File)
}

// load fails on an encrypted document that is damaged. A Helm release that is damaged costs only itself.
func (o *Object) load(opener *seal.Opener) error {
	if err := o.loadSealed(opener); err != nil {
		return err
	}
	isDamaged := o.loaded.Sealed && o.loaded.DecryptErr != nil &&
		!errors.Is(o.loaded.DecryptErr, seal.ErrNoKey) && !errors.Is(o.loaded.DecryptErr, errStrayCiphertext)
	if isDamaged && !catalog.IsDerived(KindOf(o.ID)) {
		return o.loaded.DecryptErr
	}
	return nil
}

// loadSealed keeps any error of decryption in the content.
func (o *Object) loadSealed(opener *seal.Opener) error {
	content, err := o.decode(opener.Open)
	if err != nil {
		return err
	}
	o.loaded = &content
	o.Sensitive = content.Sealed || content.DecryptErr != nil
	return nil
}

// decode calls decrypt for a sealed document, with its whole file.
func (o *Object) decode(decrypt func(value manifest.Map, file string) error) (Content, error) {
	value, err := manifest.Decode(o.Text)
	if err != nil {
		return Content{}, errUndecodable
	}
	stated, _ := manifest.Identify(value)
	if stated.Namespace != o.ID.Namespace {
		(&unstructured.Unstructured{Object: value}).SetNamespace(o.ID.Namespace)
	}
	// A SopsSecret is meant to reach the cluster encrypted.
	staysEncrypted := o.ID.Kind == "SopsSecret"
	content := Content{Value: value, Sealed: !staysEncrypted && seal.IsSealed(value)}
	if content.Sealed {
		file := o.wholeFile()
		content.WithheldAnnotations = strings.Count(file, seal.WithheldComment)
		content.DecryptErr = decrypt(value, file)
	}
	var encodedKeys []string
	if o.ID.Group == "" && o.ID.Kind == "Secret" {
		if encodedKeys, err = foldStringData(value); err != nil {
			return Content{}, err
		}
	}
	if content.DecryptErr == nil && !staysEncrypted && o.holdsCiphertext(value) {
		content.DecryptErr = errStrayCiphertext
	}
	if !content.Sealed && !strings.Contains(o.Text, "$") {
		manifest.Clean(value)
		return content, nil
	}
	cleanAroundVariables(value)
	content.Template = fluxvar.Scan(value, encodedKeys)
	return content, nil
}

// cleanDocument makes the content of a document that is not encrypted, in place.
func cleanDocument(doc manifest.Map) error {
	if id, _ := manifest.Identify(doc); id.Group == "" && id.Kind == "Secret" {
		if _, err := foldStringData(doc); err != nil {
			return err
		}
	}
	cleanAroundVariables(doc)
	return nil
}

// foldStringData moves a Secret's stringData into its data, as the API server does. It returns the keys whose values
// it has encoded.
func foldStringData(secret manifest.Map) (encodedKeys []string, _ error) {
	values, ok := secret["stringData"].(manifest.Map)
	if !ok {
		return nil, nil
	}
	for name, value := range values {
		text, isText := value.(string)
		if !isText {
			return nil, fmt.Errorf("stringData.%s is not a string; put it in quotes", name)
		}
		if !seal.IsCiphertext(text) {
			text = base64.StdEncoding.EncodeToString([]byte(text))
			encodedKeys = append(encodedKeys, name)
		}
		if secret["data"] == nil {
			secret["data"] = manifest.Map{}
		}
		_ = unstructured.SetNestedField(secret, text, "data", name)
	}
	delete(secret, "stringData")
	return encodedKeys, nil
}

// holdsCiphertext also finds an encrypted file that a Kustomize generator has put into one value.
func (o *Object) holdsCiphertext(value manifest.Map) bool {
	if seal.HoldsCiphertext(value) {
		return true
	}
	if !o.Generated {
		return false
	}
	data, _ := value["data"].(manifest.Map)
	for _, entry := range data {
		text, _ := entry.(string)
		decoded, _ := base64.StdEncoding.DecodeString(text)
		if strings.Contains(text+string(decoded), "ENC[AES256_GCM,") {
			return true
		}
	}
	return false
}
