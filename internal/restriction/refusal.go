package restriction

import (
	"fmt"
	"strings"
)

// Refusal says why a restriction does not allow something.
type Refusal struct {
	// Restriction is the GitRestriction's name, and Field a field of its spec, such as allowedPaths. Both are empty
	// if the refusal is that no restriction applies.
	Restriction, Field string
	Cause              string
}

func (r *Refusal) Error() string {
	if r.Restriction == "" {
		return r.Cause
	}
	return messagePrefix(r.Restriction) + r.Field + ": " + r.Cause
}

// Refuse returns a *Refusal for a field of the restriction's spec.
func (r Restriction) Refuse(field, format string, args ...any) error {
	cause := fmt.Sprintf(format, args...)
	if r.matcherErr != nil {
		cause += fmt.Sprintf("; it applies to every namespace until its spec.namespaces is corrected: %v", r.matcherErr)
	}
	return &Refusal{Restriction: r.Name, Field: field, Cause: cause}
}

// IsRefusalBy reports whether a condition's message has a refusal by the restriction of this name.
func IsRefusalBy(message, name string) bool { return strings.Contains(message, messagePrefix(name)) }

func messagePrefix(name string) string { return "refused by the GitRestriction " + name + ", spec." }
