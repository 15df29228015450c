package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/backflow-hub/backflow/internal/phrase"
)

// Result tells a broken rule from one that could not be checked. An object that passes has no finding.
type Result string

const (
	// Fail means that the object breaks the rule.
	Fail Result = "Fail"
	// Unknown means that the check could not tell. The message says why.
	Unknown Result = "Unknown"
)

// The most bytes that a finding's texts have. Objects and policies supply parts of them.
const (
	maxMessageLength = 1024
	maxNameLength    = 512
)

// Finding is one rule that an object breaks, or that could not be checked.
type Finding struct {
	// Check is the name of the check. Checks.Judge sets it.
	Check string
	// Rule names what is broken, such as "privileged", "forbidLatest" or the name of a policy. It is empty in an
	// Unknown finding that stands for all of a check's rules.
	Rule string
	// Subject tells apart an object's findings of one rule, such as by a container's name. It has no list index and no
	// value that an unrelated edit changes. It is not shown. One that goes on after a slash is a part of the other.
	Subject string
	// Field is a path such as "spec.template.spec.containers[name=api].image". It is empty if no field is to blame.
	Field   string
	Message string
	Result  Result
}

// Key identifies a finding among those of its object, from one commit to the next. It leaves out the result.
func (f Finding) Key() string { return f.Check + "\x00" + f.Rule + "\x00" + f.Subject }

// LeavesOpen reports whether f is Unknown about what another finding of its object states. That finding has then not
// cleared, although the check no longer reports it.
func (f Finding) LeavesOpen(other Finding) bool {
	covers := func(own, others string) bool { return own == "" || own == others }
	return f.Result == Unknown &&
		covers(f.Check, other.Check) && covers(f.Rule, other.Rule) &&
		(covers(f.Subject, other.Subject) || strings.HasPrefix(other.Subject, f.Subject+"/"))
}

// valuesAreMasked is the verdict of a check that needs the values of a sensitive object.
func valuesAreMasked() []Finding {
	return []Finding{{Result: Unknown, Message: "the object is sensitive, so its values are not read"}}
}

func compareKeys(a, b Finding) int {
	return cmp.Or(cmp.Compare(a.Check, b.Check), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject))
}

func (f Finding) bounded() Finding {
	f.Rule, f.Field = phrase.Shorten(f.Rule, maxNameLength), phrase.Shorten(f.Field, maxNameLength)
	f.Message = phrase.Shorten(f.Message, maxMessageLength)
	if len(f.Subject) > maxNameLength {
		// Two subjects may differ only at their ends.
		sum := sha256.Sum256([]byte(f.Subject))
		f.Subject = hex.EncodeToString(sum[:])
	}
	return f
}
