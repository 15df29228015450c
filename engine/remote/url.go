package remote

import (
	"errors"
	"net"
	"net/url"
	"regexp"
	"strings"
)

// URL is where a repository is.
type URL struct {
	url url.URL
	// scpPath is relative to the user's home, which an ssh:// path never is.
	scpPath string
}

var scpLike = regexp.MustCompile(`^([^@/:\s]+)@([^@/:\s\[]+|\[[0-9a-fA-F:]+\]):(\S+)$`)

// ParseURL accepts https://, http://, ssh:// and user@host:path. Its errors
// never quote the URL, which may hold a password.
func ParseURL(raw string) (URL, error) {
	raw = strings.TrimSpace(raw)
	if m := scpLike.FindStringSubmatch(raw); m != nil {
		return URL{url.URL{Scheme: "ssh", User: url.User(m[1]), Host: m[2], Path: "/" + strings.TrimPrefix(m[3], "/")}, m[3]}, nil
	}
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" && u.Scheme != "ssh" {
		return URL{}, errors.New("the URL must be https://, http://, ssh:// or user@host:path; local paths are not supported")
	}
	u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), strings.TrimRight(u.RawPath, "/")
	return URL{url: *u}, nil
}

// IsSSH reports whether the URL is for SSH.
func (u URL) IsSSH() bool { return u.url.Scheme == "ssh" }

// User returns the user name in the URL, and whether a password follows it.
func (u URL) User() (name string, password bool) {
	_, password = u.url.User.Password()
	return u.url.User.Username(), password
}

// Repository is the same for the usual ways to spell one repository's URL.
func (u URL) Repository() string {
	host := u.url.Hostname()
	if port := u.url.Port(); port != "" && port != "22" && port != "80" && port != "443" {
		host = net.JoinHostPort(host, port)
	}
	segments := strings.FieldsFunc(strings.ToLower(host+u.url.Path), func(r rune) bool { return r == '/' })
	return strings.TrimSuffix(strings.Join(segments, "/"), ".git")
}
