package restriction

import (
	"errors"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/backflow-hub/backflow/engine/remote"
)

// address is a URL as allowedRepositories compares it.
type address struct {
	scheme, host string
	// port is empty for the usual ones.
	port string
	path []string
}

var hostName = regexp.MustCompile(`^[a-zA-Z0-9_.-]+$`)

// newAddress normalises a URL with remote.URL.Repository, as the ownership of folders does. It refuses each URL that
// a server might read as another one, because nothing tells what such a server would do. Its errors lack their
// subject, and do not quote the URL, which may hold a token.
func newAddress(u remote.URL) (address, error) {
	given := u.Address()
	host := given.Hostname()
	if ip, err := netip.ParseAddr(host); !hostName.MatchString(host) && (err != nil || ip.Zone() != "") {
		return address{}, errors.New("must name its host in ASCII, or by an IP address with no zone")
	}
	if given.RawQuery != "" || given.ForceQuery || given.Fragment != "" {
		return address{}, errors.New("must have no query or fragment")
	}

	server, path, _ := strings.Cut(u.Repository(), "/")
	givenPath := given.Path
	if u.IsSSH() {
		// Azure DevOps escapes a space in user@host:path, where Git decodes nothing.
		path, givenPath = strings.ReplaceAll(path, "%20", " "), strings.ReplaceAll(givenPath, "%20", " ")
	}
	// Normalising can hide a letter, by changing its case, and make a "..", by taking .git off.
	hasEscapedSlash := strings.Contains(strings.ToLower(given.RawPath), "%2f")
	if hasEscapedSlash || slices.ContainsFunc(segments(givenPath+"/"+path), isAmbiguous) {
		return address{}, errors.New(`must have plain names in its path, with no "..", escaped separator or quote`)
	}

	normalised := address{scheme: given.Scheme, host: strings.ToLower(host), path: segments(path)}
	if server != normalised.host {
		normalised.port = given.Port()
	}
	return normalised, nil
}

// isAmbiguous reports whether some server or proxy may take a decoded segment of a path for something else.
func isAmbiguous(segment string) bool {
	isNotText := func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }
	passesForASCII := func(r rune) bool { return r > unicode.MaxASCII && unicode.ToLower(r) <= unicode.MaxASCII }
	// Windows drops the dots and spaces at the end of a name. This covers "." and ".." too.
	return strings.TrimRight(segment, ". ") != segment ||
		strings.ContainsAny(segment, "\\%;?#'\"`") ||
		strings.ContainsFunc(segment, isNotText) ||
		strings.ContainsFunc(segment, passesForASCII) ||
		!norm.NFKC.IsNormalString(segment)
}

// String returns the address as a pattern would spell it.
func (a address) String() string {
	server := strings.TrimSuffix(net.JoinHostPort(a.host, a.port), ":")
	return strings.Join(append([]string{server}, a.path...), "/")
}
