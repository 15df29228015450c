package restriction

import (
	"cmp"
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
	// port is the one that the hub would connect to.
	port string
	path []string
}

var hostName = regexp.MustCompile(`^[a-zA-Z0-9_.-]+$`)

// newAddress normalises a URL with remote.URL.Repository, as the ownership of folders does, but keeps the port. It
// refuses each URL that a server might read as another one, because nothing tells what such a server would do. Its
// errors lack their subject, and do not quote the URL, which may hold a token.
func newAddress(u remote.URL) (address, error) {
	given := u.Address()
	host := given.Hostname()
	if ip, err := netip.ParseAddr(host); !hostName.MatchString(host) && (err != nil || ip.Zone() != "") {
		return address{}, errors.New("must name its host in ASCII, or by an IP address with no zone")
	}
	if given.RawQuery != "" || given.ForceQuery || given.Fragment != "" {
		return address{}, errors.New("must have no query or fragment")
	}

	_, path, _ := strings.Cut(u.Repository(), "/")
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

	port := cmp.Or(given.Port(), usualPort(given.Scheme))
	return address{scheme: given.Scheme, host: strings.ToLower(host), port: port, path: segments(path)}, nil
}

// usualPort returns "" for a scheme that the hub does not speak.
func usualPort(scheme string) string {
	return map[string]string{"https": "443", "http": "80", "ssh": "22"}[scheme]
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

// String returns the address as a pattern without a scheme would spell it.
func (a address) String() string {
	server := strings.TrimSuffix(net.JoinHostPort(a.host, a.port), ":"+usualPort(a.scheme))
	return strings.Join(append([]string{server}, a.path...), "/")
}
