package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// Exception accepts some findings for a time. It covers a finding if all the fields that it sets match. In all but
// Check, * stands for any text.
type Exception struct {
	// Check is the name of a check, and Rule one of its rules.
	Check string `json:"check,omitempty"`
	Rule  string `json:"rule,omitempty"`
	// Cluster is the name by which a finding names its cluster.
	Cluster string `json:"cluster,omitempty"`
	// Kind is such as "Deployment" or "Deployment.apps", in any letter case.
	Kind string `json:"kind,omitempty"`
	// Namespace also matches the Namespace object of that name.
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`

	Reason string `json:"reason"`
	// Expires is the first moment at which the exception no longer holds.
	Expires time.Time `json:"expires"`
}

// Exceptions are applied after the checks, so that an expiry needs no object to be judged again.
type Exceptions []Exception

// Validate returns an error that names the first faulty exception by its index. One that has expired is no fault.
func (all Exceptions) Validate() error {
	for i, e := range all {
		if err := e.validate(); err != nil {
			return fmt.Errorf("exceptions[%d]: %w", i, err)
		}
	}
	return nil
}

func (e Exception) validate() error {
	checks := CheckNames()
	switch {
	case strings.TrimSpace(e.Reason) == "":
		return errors.New("it has no reason")
	case e.Expires.IsZero():
		return errors.New("it has no expiry")
	case e.Check != "" && !slices.Contains(checks, e.Check):
		return fmt.Errorf("%q is no check; the checks are %s", e.Check, strings.Join(checks, ", "))
	case e.Check+e.Rule+e.Cluster+e.Kind+e.Namespace+e.Name == "":
		return errors.New("it would cover every finding; name a check, rule, cluster, kind, namespace or name")
	}
	return nil
}

// Covering returns the exception that holds longest for a finding of an object, or nil if none holds now.
func (all Exceptions) Covering(cluster string, id manifest.ID, f Finding, now time.Time) *Exception {
	var longest *Exception
	for i, e := range all {
		if now.Before(e.Expires) && e.matches(cluster, id, f) && (longest == nil || e.Expires.After(longest.Expires)) {
			longest = &all[i]
		}
	}
	return longest
}

// NextExpiry returns when the next exception expires, or the zero time if all have.
func (all Exceptions) NextExpiry(now time.Time) (next time.Time) {
	for _, e := range all {
		if now.Before(e.Expires) && (next.IsZero() || e.Expires.Before(next)) {
			next = e.Expires
		}
	}
	return next
}

func (e Exception) matches(cluster string, id manifest.ID, f Finding) bool {
	matches := func(pattern, text string) bool { return pattern == "" || text != "" && matchesWildcard(pattern, text) }
	namespace := id.Namespace
	if objects.IsNamespace(id) {
		namespace = id.Name
	}
	kind := strings.ToLower(e.Kind)
	return (e.Check == "" || e.Check == f.Check) && matches(e.Rule, f.Rule) && matches(e.Cluster, cluster) &&
		matches(e.Namespace, namespace) && matches(e.Name, id.Name) &&
		(matches(kind, strings.ToLower(id.Kind)) || matches(kind, strings.ToLower(objects.KindOf(id).String())))
}

// matchesWildcard takes * for any text. Unlike in path.Match, that includes a slash, and no pattern is malformed.
func matchesWildcard(pattern, text string) bool {
	prefix, pattern, hasWildcard := strings.Cut(pattern, "*")
	text, found := strings.CutPrefix(text, prefix)
	if !found || !hasWildcard {
		return found && text == ""
	}
	for {
		part, rest, hasWildcard := strings.Cut(pattern, "*")
		if !hasWildcard {
			return strings.HasSuffix(text, part)
		}
		if _, text, found = strings.Cut(text, part); !found {
			return false
		}
		pattern = rest
	}
}
