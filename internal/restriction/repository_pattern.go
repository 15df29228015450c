package restriction

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"
)

// repositoryPattern is an entry of allowedRepositories. The host, the port and the path are matched apart, so that a
// wildcard in one cannot stand for another.
type repositoryPattern struct {
	// scheme is empty for any.
	scheme, host string
	// port is empty for the usual one of the address's scheme, and * for any.
	port string
	path []string
}

var errUserInPattern = errors.New("a pattern has a user; write only a host and a path, as in git.example.com/team/*")

var serverPattern = regexp.MustCompile(`^(?:\[([0-9a-f:.]+)\]|([a-z0-9_.*?-]+))(?::([1-9][0-9]*|\*))?$`)

// parseRepositoryPattern normalises a pattern as newAddress does a URL. Its errors quote the pattern.
func parseRepositoryPattern(text, namespace string) (repositoryPattern, error) {
	malformed := func(problem string) (repositoryPattern, error) {
		return repositoryPattern{}, fmt.Errorf("the pattern %q %s", text, problem)
	}
	var pattern repositoryPattern
	rest := strings.ToLower(strings.ReplaceAll(strings.TrimSpace(text), namespacePlaceholder, namespace))
	if scheme, afterScheme, found := strings.Cut(rest, "://"); found {
		if usualPort(scheme) == "" {
			return malformed("must start with a host, or with https://, http:// or ssh://")
		}
		pattern.scheme, rest = scheme, afterScheme
	}
	server, rest, _ := strings.Cut(rest, "/")
	if strings.Contains(server, "@") {
		// The user may be a token.
		return repositoryPattern{}, errUserInPattern
	}
	if err := CheckPattern(text); err != nil {
		return repositoryPattern{}, err
	}
	if server == anySegments {
		server, rest = "*:*", anySegments+"/"+rest
	}
	parts := serverPattern.FindStringSubmatch(server)
	if parts == nil {
		return malformed("must start with a host and, if need be, a port, as in git.example.com:8443/platform/*")
	}
	if _, err := netip.ParseAddr(parts[1]); parts[1] != "" && err != nil {
		return malformed("must have an IPv6 address between its brackets")
	}
	pattern.host, pattern.port = parts[1]+parts[2], parts[3]

	rest = strings.ReplaceAll(strings.TrimRight(rest, "/"), "%20", " ")
	pattern.path = segments(strings.TrimSuffix(rest, ".git"))
	if slices.Contains(pattern.path, "..") || slices.Contains(pattern.path, ".") || strings.Contains(rest, "%") {
		return malformed(`must have no ".", ".." or escape in its path`)
	}
	if last := len(pattern.path) - 1; last > 0 && pattern.path[last] == anySegments {
		// platform/** is what lies below platform, and not the repository platform.git beside it.
		pattern.path = append(pattern.path, "*")
	}
	return pattern, nil
}

func (p repositoryPattern) matches(a address) bool {
	return p.matchesServer(a) && matchSegments(p.path, a.path)
}

func (p repositoryPattern) matchesServer(a address) bool {
	matchesHost, _ := path.Match(p.host, a.host)
	matchesPort := p.port == "*" || cmp.Or(p.port, usualPort(a.scheme)) == a.port
	return matchesHost && matchesPort && (p.scheme == "" || p.scheme == a.scheme)
}
