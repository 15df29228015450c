package restriction

import (
	"cmp"
	"slices"
	"strings"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// CheckTarget returns a *Refusal unless every restriction allows a GitTarget's spec. Path is the cleaned spec.path.
//
// The branches of pull requests need no entry in allowedBranches. The hub names them, below backflow/NAMESPACE/.
func (s Set) CheckTarget(spec api.GitTargetSpec, path string) error {
	if err := s.CheckFolder(spec.Branch, path); err != nil {
		return err
	}
	for _, r := range s.Restrictions {
		if r.Spec.RequirePullRequest && spec.PullRequest == nil {
			return r.Refuse("requirePullRequest", "changes must be pull requests; set the GitTarget's spec.pullRequest")
		}
	}
	return nil
}

// CheckFolder returns a *Refusal unless every restriction allows a branch and a cleaned path.
func (s Set) CheckFolder(branch, path string) error {
	for _, r := range s.Restrictions {
		err := cmp.Or(
			s.checkName(r, "allowedBranches", r.Spec.AllowedBranches, "branch", branch),
			s.checkName(r, "allowedPaths", r.Spec.AllowedPaths, "path", path),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

// checkName matches a name with the patterns of a field. Noun is what a refusal calls the name.
func (s Set) checkName(r Restriction, field string, patterns []string, noun, name string) error {
	if patterns == nil {
		return nil
	}
	plain := make([]string, len(patterns))
	for i, pattern := range patterns {
		plain[i] = withoutDots(pattern)
	}
	matched, err := MatchAny(plain, s.Namespace, withoutDots(name))
	switch {
	case err != nil:
		return r.Refuse(field, "%v", err)
	case !matched:
		return r.Refuse(field, "the %s %.200q matches none of %q", noun, name, patterns)
	}
	return nil
}

// withoutDots drops each segment that is a dot. The root then has no segments, so * does not match it.
func withoutDots(name string) string {
	return strings.Join(slices.DeleteFunc(segments(name), func(segment string) bool { return segment == "." }), "/")
}
