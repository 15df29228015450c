package restriction

import (
	"net/url"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/remote"
)

const repositoriesField = "allowedRepositories"

// CheckRedirect returns a *Refusal unless every restriction allows the repository that a Git host redirects to.
func (s Set) CheckRedirect(to remote.URL) error {
	return s.checkAddress("the address that the Git host redirects to", to.Address(), repositoryPattern.matches)
}

// CheckAPIRedirect returns a *Refusal if any restriction limits the repositories. An API redirects to a repository's
// number, or to a path of its own kind, which does not tell whether that repository is allowed.
func (s Set) CheckAPIRedirect() error {
	for _, restriction := range s.Restrictions {
		if restriction.Spec.AllowedRepositories != nil {
			return restriction.Refuse(repositoriesField,
				"the Git host's API redirects, which is not followed; check whether the repository has moved")
		}
	}
	return nil
}

// RepositoryPatterns returns the allowedRepositories of each restriction that has the field, by its name.
func (s Set) RepositoryPatterns() map[string][]string {
	patterns := map[string][]string{}
	for _, restriction := range s.Restrictions {
		if restriction.Spec.AllowedRepositories != nil {
			patterns[restriction.Name] = restriction.Spec.AllowedRepositories
		}
	}
	return patterns
}

// matchFunc says how much of an address a pattern must match.
type matchFunc func(repositoryPattern, address) bool

func (s Set) checkAddress(subject string, u url.URL, matches matchFunc) error {
	for _, restriction := range s.Restrictions {
		if err := restriction.checkAddress(s.Namespace, subject, u, matches); err != nil {
			return err
		}
	}
	return nil
}

// checkAPI allows an API if a pattern matches the repository that it would work on, or the API's own URL.
func (s Set) checkAPI(subject string, api, repository url.URL) error {
	for _, restriction := range s.Restrictions {
		err := restriction.checkAddress(s.Namespace, subject, repository, repositoryPattern.matches)
		if err != nil && restriction.checkAddress(s.Namespace, subject, api, repositoryPattern.matches) != nil {
			return err
		}
	}
	return nil
}

func (r Restriction) checkAddress(namespace, subject string, u url.URL, matches matchFunc) error {
	if r.Spec.AllowedRepositories == nil {
		return nil
	}
	patterns, err := parseRepositoryPatterns(r.Spec.AllowedRepositories, namespace)
	if err != nil {
		return r.Refuse(repositoriesField, "%v", err)
	}
	parsed, err := remote.ParseURL(u.String())
	if err != nil {
		return r.Refuse(repositoriesField, "%s is not a URL that can be checked", subject)
	}
	checked, err := newAddress(parsed)
	if err != nil {
		return r.Refuse(repositoriesField, "%s %v", subject, err)
	}
	if slices.ContainsFunc(patterns, func(p repositoryPattern) bool { return matches(p, checked) }) {
		return nil
	}
	if len(patterns) == 0 {
		return r.Refuse(repositoriesField, "%s is %s, and the list is empty", subject, checked)
	}
	spelled := checked.String()
	if slices.ContainsFunc(patterns, func(p repositoryPattern) bool { return p.scheme != "" }) {
		spelled = checked.scheme + "://" + spelled
	}
	allowed := strings.ReplaceAll(strings.Join(r.Spec.AllowedRepositories, ", "), namespacePlaceholder, namespace)
	return r.Refuse(repositoriesField, "%s is %s, which matches none of %s", subject, spelled, allowed)
}

func parseRepositoryPatterns(texts []string, namespace string) ([]repositoryPattern, error) {
	patterns := make([]repositoryPattern, len(texts))
	for i, text := range texts {
		var err error
		if patterns[i], err = parseRepositoryPattern(text, namespace); err != nil {
			return nil, err
		}
	}
	return patterns, nil
}
