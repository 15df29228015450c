package hosts

import (
	"net/url"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/forge"
	"github.com/backflow-hub/backflow/internal/githost"
)

// Addresses returns the root of the API that a client would call, and the repository that it would work on there, as
// a URL for Git. That is another one than the given repository if apiURL names another server. The kind and apiURL
// may be empty, as in Config.
func Addresses(kind forge.Kind, repository remote.URL, apiURL string) (root, inAPI url.URL, _ error) {
	given := repository.Address()
	where, err := locate(kind, given, apiURL)
	if err != nil {
		return root, inAPI, err
	}
	root = where.base
	switch where.kind {
	case forge.GitHub:
		return root, OnGitHub(root, repository), nil
	case forge.Azure:
		inAPI, err = AzureAddress(repository, apiURL)
		return root, inAPI, err
	case forge.GitLab:
		return below(root, "api", "v4"), below(root, where.path...), nil
	case forge.Gitea:
		return below(root, "api", "v1"), below(root, where.path...), nil
	}
	// Bitbucket serves Git over HTTP under /scm.
	inAPI = root
	if repository.IsSSH() || slices.Contains(segments(given.Path), "scm") {
		inAPI = below(root, "scm")
	}
	return below(root, "rest", "api", "1.0"), below(inAPI, where.path...), nil
}

// OnGitHub returns the URL that a repository's owner and name have on the GitHub whose API is at root.
func OnGitHub(root url.URL, repository remote.URL) url.URL {
	server := root
	if githost.ByName(root.Hostname()) == githost.GitHub {
		server.Host = strings.TrimPrefix(strings.ToLower(root.Host), "api.")
	} else {
		server.Path = strings.TrimSuffix(root.Path, "/api/v3")
	}
	path := pathOf(forge.GitHub, repository.Address())
	return below(server, path[max(0, len(path)-2):]...)
}

// below leaves ".." in the path, where url.URL.JoinPath would resolve it and so hide it from a check.
func below(base url.URL, path ...string) url.URL {
	return withPath(base, append(segments(base.Path), path...))
}
