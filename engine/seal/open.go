package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"filippo.io/age/armor"

	"github.com/backflow-hub/backflow/engine/manifest"
)

var (
	// ErrNoKey means that none of the identities is one of the file's recipients.
	ErrNoKey = errors.New("it is encrypted, and no key fits")
	// errDamaged quotes nothing, since what it is about may be plaintext.
	errDamaged = errors.New("its encrypted values do not pass their check; it was changed without sops")

	ciphertext = regexp.MustCompile(`^ENC\[AES256_GCM,data:([^,]*),iv:([^,]+),tag:([^,]+),type:(\w+)\]$`)
)

// Opener decrypts SOPS documents. Only the command line has one: the hub never decrypts.
// A nil Opener has no key. It is not safe for concurrent use.
type Opener struct {
	identities []age.Identity
	// keys are the data keys by the MAC of their file.
	keys map[string]cipher.Block
}

// NewOpener takes the text of age key files, or of SSH private keys.
func NewOpener(keyFiles ...string) (*Opener, error) {
	o := &Opener{keys: map[string]cipher.Block{}}
	for _, text := range keyFiles {
		text = strings.TrimPrefix(text, "\ufeff")
		if identity, err := agessh.ParseIdentity([]byte(text)); err == nil {
			o.identities = append(o.identities, identity)
			continue
		}
		identities, err := age.ParseIdentities(strings.NewReader(strings.TrimSpace(text)))
		if err != nil {
			return nil, errors.New("not an age key, as age-keygen writes it")
		}
		o.identities = append(o.identities, identities...)
	}
	return o, nil
}

// envelope is the part of a file's sops field that decrypting needs.
type envelope struct {
	Age              []struct{ Enc string }
	LastModified     string
	MAC              string
	EncryptedRegex   string `yaml:"encrypted_regex"`
	MACOnlyEncrypted bool   `yaml:"mac_only_encrypted"`
}

// Open decrypts a document in place. Source is the file that it is from, in which
// the MAC is checked: Kustomize may have changed the document since.
func (o *Opener) Open(doc manifest.Map, source string) error {
	e, key, err := o.verify(source, macOf(doc))
	if err != nil {
		return err
	}
	delete(doc, "sops")
	pattern, err := regexp.Compile(e.EncryptedRegex)
	if err != nil {
		return errDamaged
	}
	var walk func(node any, path string, secret bool) any
	walk = func(node any, path string, secret bool) any {
		switch node := node.(type) {
		case manifest.Map:
			for name, value := range node {
				node[name] = walk(value, path+name+":", secret || pattern.MatchString(name))
			}
		case []any:
			kept := node[:0]
			for _, item := range node {
				if !isComment(item) {
					kept = append(kept, walk(item, path, secret))
				}
			}
			return kept
		case string:
			if secret && IsCiphertext(node) {
				value, failed := openValue(key, node, path)
				err = errors.Join(err, failed)
				return value
			}
		}
		return node
	}
	if walk(doc, "", false); err != nil {
		return errDamaged
	}
	return nil
}

// IsCiphertext reports whether a text is a value that SOPS encrypted.
func IsCiphertext(text string) bool { return strings.HasPrefix(text, "ENC[AES256_GCM,") }

// isComment reports whether a list item is a comment, which SOPS encrypts as one.
func isComment(item any) bool {
	text, _ := item.(string)
	return IsCiphertext(text) && strings.HasSuffix(text, ",type:comment]")
}

func (o *Opener) dataKey(e envelope) (cipher.Block, error) {
	if o == nil || len(o.identities) == 0 {
		return nil, ErrNoKey
	}
	for _, entry := range e.Age {
		if o.keys[e.MAC] != nil {
			break
		}
		if r, err := age.Decrypt(armor.NewReader(strings.NewReader(entry.Enc)), o.identities...); err == nil {
			data, _ := io.ReadAll(io.LimitReader(r, 64))
			if o.keys[e.MAC], err = aes.NewCipher(data); err != nil {
				return nil, errDamaged
			}
		}
	}
	if o.keys[e.MAC] == nil {
		return nil, ErrNoKey
	}
	return o.keys[e.MAC], nil
}

func openValue(key cipher.Block, text, path string) (any, error) {
	m := ciphertext.FindStringSubmatch(text)
	if m == nil {
		return nil, errDamaged
	}
	// A part that is not base64 fails the check below.
	data, _ := base64.StdEncoding.DecodeString(m[1])
	iv, _ := base64.StdEncoding.DecodeString(m[2])
	tag, _ := base64.StdEncoding.DecodeString(m[3])
	gcm, err := cipher.NewGCMWithNonceSize(key, len(iv))
	if err != nil {
		return nil, errDamaged
	}
	plain, err := gcm.Open(nil, iv, append(data, tag...), []byte(path))
	if err != nil {
		return nil, errDamaged
	}
	switch m[4] {
	case "int":
		return strconv.ParseInt(string(plain), 10, 64)
	case "float":
		return strconv.ParseFloat(string(plain), 64)
	case "bool":
		return strconv.ParseBool(string(plain))
	}
	return string(plain), nil
}
