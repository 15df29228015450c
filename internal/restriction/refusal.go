package restriction

import (
	"fmt"
	"strings"
)

const refusedBy = "refused by the GitRestriction "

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
	return refusedBy + r.Restriction + ", spec." + r.Field + ": " + r.Cause
}

// Refuse returns a *Refusal for a field of the restriction's spec.
func (r Restriction) Refuse(field, format string, args ...any) error {
	cause := fmt.Sprintf(format, args...)
	if r.matcherErr != nil {
		cause += fmt.Sprintf("; it applies to every namespace until its spec.namespaces is corrected: %v", r.matcherErr)
	}
	return &Refusal{Restriction: r.Name, Field: field, Cause: cause}
}

// NameIn returns the name of the restriction whose refusal is in a condition's message, or "" if there is none.
func NameIn(message string) string {
	_, rest, _ := strings.Cut(message, refusedBy)
	name, _, _ := strings.Cut(rest, ",")
	return name
}
