// Package githost holds all that differs between Git hosts such as GitHub, GitLab, Gitea, Bitbucket and Azure DevOps.
// It does no I/O. A new quirk goes in the file for its subject:
//
//   - host.go: how a host is recognised.
//   - token.go: the form in which it takes a token.
//   - messages.go: how it words a protected branch, refused content or a temporary failure.
//   - ratelimit.go: how it signals a rate limit, and how often it wants to be pushed to.
//   - protocol.go: what it demands of a request beyond Git's protocol.
//   - web.go: where it shows a commit.
package githost

import "strings"

// Host is the product that serves a repository, as far as it can be told.
type Host uint8

// These are the hosts that need to be told apart. All others are Unknown.
const (
	Unknown Host = iota
	GitHub
	GitLab
	BitbucketCloud
	BitbucketDataCenter
)

// ByName recognises a hosted service by its domain.
func ByName(hostname string) Host {
	name := strings.TrimSuffix(strings.ToLower(hostname), ".")
	inDomain := func(domain string) bool { return name == domain || strings.HasSuffix(name, "."+domain) }
	switch {
	case inDomain("github.com") || inDomain("ghe.com"):
		return GitHub
	case inDomain("gitlab.com"):
		return GitLab
	case inDomain("bitbucket.org"):
		return BitbucketCloud
	}
	return Unknown
}

// ByChallenge recognises a self-hosted product by the realm in its WWW-Authenticate header.
func ByChallenge(challenge string) Host {
	challenge = strings.ToLower(challenge)
	switch {
	case strings.Contains(challenge, `realm="github`):
		return GitHub
	case strings.Contains(challenge, `realm="gitlab`):
		return GitLab
	case strings.Contains(challenge, `realm="atlassian bitbucket`):
		return BitbucketDataCenter
	}
	return Unknown
}
