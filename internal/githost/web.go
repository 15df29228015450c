package githost

import (
	"net/url"
	"slices"
	"strings"
)

// bitbucketSSHPort is the port on which Bitbucket Data Center serves SSH unless it is told otherwise.
const bitbucketSSHPort = "7999"

// CommitURL returns the address of a commit's page on its host, or "" if there is none. It never has credentials.
//
// The repository is what remote.URL.Address returns. The kind is a GitProvider's spec.forge.kind, and may be empty. A
// host that cannot be told gets the form that GitHub, GitLab and Gitea all answer.
func CommitURL(repository url.URL, kind, commit string) string {
	page, ok := webServer(repository)
	path := strings.FieldsFunc(repository.Path, func(r rune) bool { return r == '/' })
	if !ok || commit == "" || len(path) == 0 || slices.Contains(path, "..") {
		return ""
	}
	host := ByName(page.Hostname())
	onSSH := repository.Scheme == "ssh"
	underSCM := len(path) >= 3 && path[len(path)-3] == "scm"

	if project, onAzure := azurePath(page, path); onAzure {
		page.Path = "/" + strings.Join(append(project, "commit", commit), "/")
		return page.String()
	}
	path[len(path)-1] = strings.TrimSuffix(path[len(path)-1], ".git")
	switch {
	case host == BitbucketCloud:
		path = append(path, "commits", commit)
	case host == GitLab || kind == "gitlab":
		path = append(path, "-", "commit", commit)
	case kind == "bitbucket-server",
		kind == "" && host == Unknown && (underSCM || onSSH && repository.Port() == bitbucketSSHPort):
		if len(path) < 2 {
			return ""
		}
		path = append(bitbucketPath(path, underSCM), "commits", commit)
	default:
		path = append(path, "commit", commit)
	}
	page.Path = "/" + strings.Join(path, "/")
	return page.String()
}

// webServer returns the scheme and the host of a repository's pages.
func webServer(repository url.URL) (_ url.URL, ok bool) {
	name := strings.TrimSuffix(strings.ToLower(repository.Hostname()), ".")
	switch {
	// AWS CodeCommit and Google's Cloud Source Repositories have their pages in a console.
	case name == "", strings.HasPrefix(name, "git-codecommit."), name == "source.developers.google.com":
		return url.URL{}, false
	case repository.Scheme == "http", repository.Scheme == "https":
		return url.URL{Scheme: repository.Scheme, Host: repository.Host}, true
	case repository.Scheme != "ssh":
		return url.URL{}, false
	}
	switch name {
	case "ssh.github.com", "altssh.gitlab.com", "altssh.bitbucket.org", "ssh.dev.azure.com":
		_, name, _ = strings.Cut(name, ".")
	case "vs-ssh.visualstudio.com":
		name = "dev.azure.com"
	}
	if strings.Contains(name, ":") {
		name = "[" + name + "]"
	}
	// The URL's port is SSH's. The pages are taken to be on the usual one.
	return url.URL{Scheme: "https", Host: name}, true
}

// azurePath returns the path of a repository's pages, if it is on Azure DevOps.
func azurePath(server url.URL, path []string) (_ []string, onAzure bool) {
	path = slices.Clone(path)
	// Azure DevOps escapes a space in user@host:path too, where Git decodes nothing.
	for i, segment := range path {
		if decoded, err := url.PathUnescape(segment); err == nil {
			path[i] = decoded
		}
	}
	if server.Host == "dev.azure.com" && len(path) == 4 && path[0] == "v3" {
		return []string{path[1], path[2], "_git", path[3]}, true
	}
	marker := slices.IndexFunc(path, func(segment string) bool { return segment == "_git" || segment == "_ssh" })
	if marker < 0 || marker == len(path)-1 {
		return nil, false
	}
	return append(path[:marker:marker], "_git", path[len(path)-1]), true
}

// bitbucketPath returns the path of a repository's pages on Bitbucket Data Center.
func bitbucketPath(path []string, underSCM bool) []string {
	prefix, owner, name := path[:len(path)-2], path[len(path)-2], path[len(path)-1]
	if underSCM {
		prefix = prefix[:len(prefix)-1]
	}
	if user, personal := strings.CutPrefix(owner, "~"); personal {
		return slices.Concat(prefix, []string{"users", user, "repos", name})
	}
	return slices.Concat(prefix, []string{"projects", strings.ToUpper(owner), "repos", name})
}
