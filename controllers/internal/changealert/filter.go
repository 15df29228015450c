package changealert

import (
	"regexp"
	"slices"
	"strings"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/actor"
	"github.com/backflow-hub/backflow/internal/helm"
)

// filter says which changes an alert sends. An empty list in it lets all pass.
type filter struct {
	kinds      []string
	namespaces []*regexp.Regexp
	operations []fleetapi.ChangeOperation
	// A change must match one of authors, and none of excluded.
	authors, excluded []authorRule
}

// authorRule matches a pattern if it has one, and else a kind of actor.
type authorRule struct {
	pattern *regexp.Regexp
	kind    actor.Kind
}

func newFilter(spec fleetapi.ChangeAlertSpec) filter {
	f := filter{kinds: spec.Kinds, operations: spec.Operations}
	for _, namespace := range spec.Namespaces {
		f.namespaces = append(f.namespaces, compilePattern(namespace))
	}
	for _, entry := range spec.Authors {
		if text, excludes := strings.CutPrefix(entry, "!"); excludes {
			f.excluded = append(f.excluded, newAuthorRule(text))
		} else {
			f.authors = append(f.authors, newAuthorRule(text))
		}
	}
	return f
}

func newAuthorRule(text string) authorRule {
	switch strings.ToLower(text) {
	case fleetapi.PeopleAuthors:
		return authorRule{kind: actor.Person}
	case fleetapi.UnknownAuthors:
		return authorRule{kind: actor.Unknown}
	}
	return authorRule{pattern: compilePattern(text)}
}

// compilePattern takes * for any text. Unlike in path.Match, that includes a slash, which AWS has in its usernames.
func compilePattern(pattern string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, ""))
	return regexp.MustCompile("(?is)^" + strings.ReplaceAll(quoted, `\*`, ".*") + "$")
}

// admitsActor decides for a whole commit in a target's folder.
func (f filter) admitsActor(who actor.Actor, isApplied bool) bool {
	matches := func(rule authorRule) bool { return rule.matches(who, isApplied) }
	// A first snapshot records what a cluster has, and no change to it.
	return !who.FirstSnapshot &&
		(len(f.authors) == 0 || slices.ContainsFunc(f.authors, matches)) && !slices.ContainsFunc(f.excluded, matches)
}

func (r authorRule) matches(who actor.Actor, isApplied bool) bool {
	if r.pattern == nil {
		// A commit is the usual way to change an applied folder, and so no change by hand.
		isDeployment := who.InGit && isApplied
		return who.Kind == r.kind && !isDeployment
	}
	return slices.ContainsFunc([]string{who.Author.Name, who.Author.Email, who.Impersonator}, func(name string) bool {
		return name != "" && r.pattern.MatchString(name)
	})
}

// admitsChange is false for an object that only moved to another file, and for the record of a Helm release, which
// changes with the release.
func (f filter) admitsChange(change history.Change) bool {
	id := change.Object().ID
	namespace := id.Namespace
	if objects.IsNamespace(id) {
		namespace = id.Name
	}
	isKind := func(name string) bool { return catalog.Refers(name, objects.KindOf(id)) }
	isNamespace := func(pattern *regexp.Regexp) bool { return namespace != "" && pattern.MatchString(namespace) }
	return change.Action != history.Moved && !helm.IsRecord(id) &&
		(len(f.kinds) == 0 || slices.ContainsFunc(f.kinds, isKind)) &&
		(len(f.namespaces) == 0 || slices.ContainsFunc(f.namespaces, isNamespace)) &&
		(len(f.operations) == 0 || slices.Contains(f.operations, operationOf(change.Action)))
}

// operationOf takes a document that breaks or is repaired for an update.
func operationOf(action history.Action) fleetapi.ChangeOperation {
	switch action {
	case history.Created:
		return fleetapi.CreateOperation
	case history.Deleted:
		return fleetapi.DeleteOperation
	}
	return fleetapi.UpdateOperation
}
