package index

import (
	"encoding/hex"
	"strings"

	"github.com/backflow-hub/backflow/engine/git"
)

// storedHash is a hash that JSON has as text.
type storedHash git.Hash

func (h storedHash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

func (h *storedHash) UnmarshalText(text []byte) error {
	hash, ok := parseHash(string(text))
	if !ok {
		return errDamaged
	}
	*h = storedHash(hash)
	return nil
}

func convertHashes[To, From storedHash | git.Hash](from []From) (to []To) {
	for _, hash := range from {
		to = append(to, To(hash))
	}
	return to
}

func parseHash(text string) (hash git.Hash, ok bool) {
	decoded, err := hex.DecodeString(text)
	copy(hash[:], decoded)
	return hash, err == nil && len(decoded) == len(hash)
}

// hashRange returns the first and the last hash that start with some digits.
func hashRange(prefix string) (first, last git.Hash, ok bool) {
	missing := max(0, hex.EncodedLen(len(first))-len(prefix))
	first, _ = parseHash(prefix + strings.Repeat("0", missing))
	last, ok = parseHash(prefix + strings.Repeat("f", missing))
	return first, last, ok
}
