// Package seal encrypts objects as SOPS files, to age recipients.
//
// The hub never decrypts, and needs only public keys. To tell whether a file is
// current, it keeps an HMAC of the content and the recipients in a comment.
package seal

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"filippo.io/age"
	"filippo.io/age/armor"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// formatVersion is the first SOPS that knows mac_only_encrypted.
const formatVersion = "3.9.0"

// Sealer encrypts to a set of recipients. It is safe for concurrent use.
type Sealer struct {
	names      []string
	recipients []age.Recipient
	key        []byte
}

// New returns a Sealer. Key is the secret behind the fingerprints: with it, a
// reader of the repository could test guesses at a file's content.
func New(recipients []string, key []byte) (*Sealer, error) {
	s := &Sealer{names: slices.Compact(slices.Sorted(slices.Values(recipients))), key: key}
	if len(s.names) == 0 {
		return nil, errors.New("there is no recipient")
	}
	for _, name := range s.names {
		recipient, err := parseRecipient(name)
		if err != nil {
			return nil, err
		}
		s.recipients = append(s.recipients, recipient)
	}
	return s, nil
}

// Recipients lists the recipients, sorted. A nil Sealer has none.
func (s *Sealer) Recipients() string {
	if s == nil {
		return ""
	}
	return strings.Join(s.names, ",")
}

// Equal reports whether two Sealers, of which either may be nil, do the same.
func (s *Sealer) Equal(other *Sealer) bool {
	return s.Recipients() == other.Recipients() && (s == nil || bytes.Equal(s.key, other.key))
}

// Seal returns the encrypted document. Its errors hold none of the content.
//
// The document names each encrypted annotation by its key, so that Kustomize can add others.
// SOPS matches a key at any depth, so a label with the same key is encrypted too.
func (s *Sealer) Seal(obj manifest.Map) (string, error) {
	obj = WithoutBuildAnnotations(obj)
	annotations := secretAnnotations(obj)
	if slices.ContainsFunc(annotations, mustStayReadable) {
		return s.SealAllAnnotations(obj)
	}
	return s.seal(obj, annotations)
}

// SealAllAnnotations is Seal for an object whose annotations cannot be named one by one. It
// encrypts the harmless ones too, and the document no longer decrypts if Kustomize adds one.
func (s *Sealer) SealAllAnnotations(obj manifest.Map) (string, error) {
	return s.seal(WithoutBuildAnnotations(obj), []string{"annotations"})
}

// mustStayReadable reports whether a key is, or leads to, what identifies or selects an object.
func mustStayReadable(key string) bool {
	return slices.Contains([]string{"apiVersion", "kind", "metadata", "name", "namespace", "labels"}, key)
}

// seal encrypts the object's content, and what is under the given keys of its metadata.
func (s *Sealer) seal(obj manifest.Map, metadataKeys []string) (string, error) {
	pattern, err := encryptedKeys(obj, metadataKeys)
	if err != nil {
		return "", err
	}
	dataKey := make([]byte, 32)
	rand.Read(dataKey)
	now, encrypted := time.Now().UTC().Format(time.RFC3339), regexp.MustCompile(pattern)
	doc, mac, err := encrypt(ordered(obj, encrypted), encrypted, dataKey, now)
	if err != nil {
		return "", err
	}
	var keys []any
	for i, recipient := range s.recipients {
		wrapped, err := wrap(dataKey, recipient)
		if err != nil {
			return "", fmt.Errorf("encrypting to %s: %w", s.names[i], err)
		}
		keys = append(keys, manifest.Ordered{{Key: "recipient", Value: s.names[i]}, {Key: "enc", Value: wrapped}})
	}
	doc = append(doc, manifest.Pair{Key: "sops", Value: manifest.Map{
		"age": keys, "lastmodified": now, "mac": mac, "encrypted_regex": pattern, "mac_only_encrypted": true, "version": formatVersion,
	}})
	return s.fingerprint(obj, mac) + manifest.Encode(doc), nil
}

func wrap(dataKey []byte, recipient age.Recipient) (string, error) {
	var out bytes.Buffer
	armored := armor.NewWriter(&out)
	w, err := age.Encrypt(armored, recipient)
	if err != nil {
		return "", err
	}
	_, err = w.Write(dataKey)
	err = errors.Join(err, w.Close(), armored.Close())
	return out.String(), err
}

func isSecret(obj manifest.Map) bool { return obj["apiVersion"] == "v1" && obj["kind"] == "Secret" }

// secretKeys lists the top-level keys whose values are encrypted.
func secretKeys(obj manifest.Map) []string {
	if isSecret(obj) {
		return []string{"data", "stringData"}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(obj)), func(key string) bool {
		return key == "apiVersion" || key == "kind" || key == "metadata"
	})
}

// encryptedKeys names what to encrypt, not what to leave: SOPS matches keys at
// any depth, and would leave a nested "metadata" readable.
func encryptedKeys(obj manifest.Map, metadataKeys []string) (string, error) {
	var quoted []string
	for _, key := range secretKeys(obj) {
		if key == "sops" || key == "name" || key == "namespace" {
			return "", fmt.Errorf("SOPS cannot encrypt an object with the top-level field %q; "+
				"exclude its type, and remove any plain file of it", key)
		}
		quoted = append(quoted, regexp.QuoteMeta(key))
	}
	for _, key := range metadataKeys {
		quoted = append(quoted, regexp.QuoteMeta(key))
	}
	return "^(" + strings.Join(quoted, "|") + ")$", nil
}

// Config is a .sops.yaml with which the sops command encrypts to the same recipients.
func (s *Sealer) Config() string {
	return ConfigHeader + manifest.Encode(manifest.Map{"creation_rules": []any{manifest.Ordered{
		{Key: "path_regex", Value: `\.ya?ml$`},
		{Key: "encrypted_regex", Value: "^(data|stringData)$"},
		{Key: "mac_only_encrypted", Value: true},
		{Key: "age", Value: s.Recipients()},
	}}})
}

// ConfigHeader starts a .sops.yaml that follows the recipients.
const ConfigHeader = "# Kept up to date by Backflow. Remove this line to edit the file yourself.\n"
