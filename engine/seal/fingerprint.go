package seal

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// Verdict is what can be said of an encrypted file without decrypting it.
type Verdict uint8

// The verdicts.
const (
	Current Verdict = iota
	Outdated
	// Unverified files were written by someone else, or under another key.
	Unverified
)

// DeriveKey makes a tenant's fingerprint key, so that no tenant can have the hub
// fingerprint guesses at another's files.
func DeriveKey(master []byte, tenant string) []byte {
	return (&Sealer{key: master}).Digest("tenant", tenant)
}

// Digest is a keyed hash of the parts.
func (s *Sealer) Digest(parts ...string) []byte {
	h := hmac.New(sha256.New, s.key)
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return h.Sum(nil)
}

func (s *Sealer) fingerprintPrefix() string {
	return fmt.Sprintf("# backflow-fingerprint: v1:%x:", s.Digest("key")[:4])
}

// fingerprint covers the file's MAC too, so it stops matching when someone
// edits the file with sops, which keeps comments.
func (s *Sealer) fingerprint(obj manifest.Map, mac string) string {
	return fmt.Sprintf("%s%x\n", s.fingerprintPrefix(), s.Digest("file", s.Recipients(), mac, manifest.Encode(obj))[:16])
}

// IsSealed reports whether a document is a SOPS file.
func IsSealed(doc manifest.Map) bool { return macOf(doc) != "" }

func macOf(doc manifest.Map) string {
	metadata, _ := doc["sops"].(manifest.Map)
	mac, _ := metadata["mac"].(string)
	return mac
}

// Compare holds an encrypted document against an object.
func (s *Sealer) Compare(text string, obj manifest.Map) Verdict {
	doc, err := manifest.Decode(text)
	if err != nil || !strings.Contains(text, s.fingerprintPrefix()) {
		return Unverified
	}
	obj = s.asWritten(obj, doc, text)
	mac := macOf(doc)
	delete(doc, "sops")
	if agrees(doc, obj) && strings.Contains(text, strings.TrimSpace(s.fingerprint(obj, mac))) {
		return Current
	}
	return Outdated
}

// asWritten returns an object without the annotations that its document leaves out on purpose.
func (s *Sealer) asWritten(obj, doc manifest.Map, text string) manifest.Map {
	live, written := annotationsOf(obj), annotationsOf(doc)
	return withoutAnnotations(obj, func(key string) bool {
		return written[key] == nil && (isBuildAnnotation(key) || s.withholds(text, key, live[key]))
	})
}

// agrees compares what is readable, which the MAC does not cover.
func agrees(sealed, plain any) bool {
	switch sealed := sealed.(type) {
	case manifest.Map:
		m, ok := plain.(manifest.Map)
		return ok && maps.EqualFunc(sealed, m, agrees)
	case []any:
		list, ok := plain.([]any)
		return ok && slices.EqualFunc(sealed, list, agrees)
	case string:
		return sealed == plain || strings.HasPrefix(sealed, "ENC[")
	}
	return sealed == plain
}
