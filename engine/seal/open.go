package seal

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/getsops/sops/v3"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal/kms"
)

var (
	// ErrNoKey means that none of the Opener's keys decrypts a file. If a KMS key was refused or failed, the error
	// wraps ErrNoKey and gives the cause.
	ErrNoKey = errors.New("it is encrypted, and no key fits")
	// errDamaged replaces the library's errors, which may quote plaintext.
	errDamaged = errors.New("its encrypted values do not pass their check; it was changed without sops")
)

// Opener decrypts SOPS documents. The commands and FleetRestores have one, but no mirror. A nil Opener has no key.
// It is not safe for concurrent use.
type Opener struct {
	keys   keyring
	kmsErr error
}

// NewOpener takes the text of age key files, or of SSH private keys. The Opener calls no KMS unless AllowKMS is called.
func NewOpener(keyFiles ...string) (*Opener, error) {
	o := &Opener{}
	for _, text := range keyFiles {
		identities, err := parseIdentities(text)
		if err != nil {
			return nil, err
		}
		o.keys.identities = append(o.keys.identities, identities...)
	}
	return o, nil
}

// AllowKMS lets the Opener call a KMS, with the credentials in the environment, for files that no age key decrypts.
// The requests end when ctx does.
//
// Whoever can write to a repository chooses the keys that its files name, and so the addresses that would get those
// credentials. So a key is used only if allow returns nil for it. Otherwise Open reports the error of allow.
func (o *Opener) AllowKMS(ctx context.Context, allow func(kms.Key) error) {
	o.keys.kms = &kmsDecrypter{
		ctx:         ctx,
		allow:       allow,
		answers:     map[kmsRequest]kmsAnswer{},
		unreachable: map[kms.Key]error{},
	}
}

// KMSErr returns why a KMS did not decrypt a file, for the first such file, or nil. It is for callers that go on
// without the files that they cannot decrypt.
func (o *Opener) KMSErr() error {
	if o == nil {
		return nil
	}
	return o.kmsErr
}

// Open decrypts a document in place. Source is the text of the file that the document is from. The MAC is checked
// there, because Kustomize may have changed the document.
func (o *Opener) Open(doc manifest.Map, source string) error {
	tree, err := loadTree(source, macOf(doc))
	if err != nil {
		return err
	}
	if o == nil {
		return ErrNoKey
	}
	dataKey, err := o.keys.dataKey(tree.Metadata)
	if failure, ok := errors.AsType[kmsError](err); ok {
		o.kmsErr = cmp.Or(o.kmsErr, failure.cause)
	}
	if err != nil {
		return err
	}
	// A file with another rule has an empty pattern, which matches every key.
	encryptedKeys, err := regexp.Compile(tree.Metadata.EncryptedRegex)
	if err != nil {
		return errDamaged
	}
	if err := verifyMAC(tree, encryptedKeys, dataKey); err != nil {
		return err
	}

	delete(doc, sopsField)
	d := documentDecrypter{cipher: newValueCipher(), dataKey: dataKey, encryptedKeys: encryptedKeys}
	return d.decryptMap(doc, "", false)
}

// verifyMAC decrypts a tree, and returns errDamaged unless its values have the MAC in its metadata.
func verifyMAC(tree sops.Tree, encryptedKeys *regexp.Regexp, dataKey []byte) error {
	metadata := tree.Metadata
	if metadata.MACOnlyEncrypted && metadata.EncryptedRegex != "" {
		tree = encryptedValuesOnly(tree.Branches, encryptedKeys)
	}
	cipher := newValueCipher()
	got, err := tree.Decrypt(dataKey, cipher)
	if err != nil {
		return errDamaged
	}
	want, err := cipher.Decrypt(metadata.MessageAuthenticationCode, dataKey, metadata.LastModified.Format(time.RFC3339))
	if err != nil || want != got {
		return errDamaged
	}
	return nil
}

// documentDecrypter decrypts a document that Kustomize may have built. Unlike the library, it keeps a plain value under
// an encrypted key, which a patch may have put there.
type documentDecrypter struct {
	cipher        sops.Cipher
	dataKey       []byte
	encryptedKeys *regexp.Regexp
}

// decryptMap decrypts in place. Path has a colon after each key, as SOPS authenticates it with each value. Encrypted is
// true if a key on the path matches.
func (d documentDecrypter) decryptMap(fields manifest.Map, path string, encrypted bool) error {
	for key, value := range fields {
		plain, err := d.decrypt(value, path+key+":", encrypted || d.encryptedKeys.MatchString(key))
		if err != nil {
			return err
		}
		fields[key] = plain
	}
	return nil
}

func (d documentDecrypter) decrypt(node any, path string, encrypted bool) (any, error) {
	switch node := node.(type) {
	case manifest.Map:
		return node, d.decryptMap(node, path, encrypted)
	case []any:
		list := slices.DeleteFunc(node, isEncryptedComment)
		for i, item := range list {
			plain, err := d.decrypt(item, path, encrypted)
			if err != nil {
				return nil, err
			}
			list[i] = plain
		}
		return list, nil
	case string:
		if encrypted && IsCiphertext(node) {
			return d.decryptValue(node, path)
		}
	}
	return node, nil
}

// decryptValue returns one of the types that a decoded Kubernetes object has.
func (d documentDecrypter) decryptValue(ciphertext, path string) (any, error) {
	value, err := d.cipher.Decrypt(ciphertext, d.dataKey, path)
	if err != nil {
		return nil, errDamaged
	}
	switch value := value.(type) {
	case string, bool, float64:
		return value, nil
	case int:
		return int64(value), nil
	case time.Time:
		return value.Format(time.RFC3339Nano), nil
	}
	return nil, errDamaged
}

// isEncryptedComment reports whether a list item is a comment. SOPS encrypts a comment in a list as an item of it.
func isEncryptedComment(item any) bool {
	text, _ := item.(string)
	return IsCiphertext(text) && strings.HasSuffix(text, ",type:comment]")
}
