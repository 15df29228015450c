package remote

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"strings"
	"sync"
)

// hostKind is the product that serves a repository, as far as it can be told.
type hostKind uint8

const (
	otherHost hostKind = iota
	gitHub
	gitLab
	bitbucketCloud
	bitbucketDataCenter
)

// hostByName knows the hosted services.
func hostByName(hostname string) hostKind {
	name := strings.TrimSuffix(strings.ToLower(hostname), ".")
	under := func(domain string) bool { return name == domain || strings.HasSuffix(name, "."+domain) }
	switch {
	case under("github.com") || under("ghe.com"):
		return gitHub
	case under("gitlab.com"):
		return gitLab
	case under("bitbucket.org"):
		return bitbucketCloud
	}
	return otherHost
}

// hostByChallenge knows a self-hosted product by the realm in its WWW-Authenticate header.
func hostByChallenge(challenge string) hostKind {
	switch challenge = strings.ToLower(challenge); {
	case strings.Contains(challenge, `realm="github`):
		return gitHub
	case strings.Contains(challenge, `realm="gitlab`):
		return gitLab
	case strings.Contains(challenge, `realm="atlassian bitbucket`):
		return bitbucketDataCenter
	}
	return otherHost
}

func basicAuth(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// documentedAuth is the Authorization header in which a host takes a token. The user name may be empty.
func documentedAuth(host hostKind, user, token string) string {
	switch {
	case host == bitbucketDataCenter:
		return "Bearer " + token
	case user != "":
	case host == gitHub:
		user = "x-access-token"
	case host == gitLab:
		user = "oauth2"
	// An Atlassian account's API token starts like this, and a repository's or a workspace's access token does not.
	case host == bitbucketCloud && strings.HasPrefix(token, "ATAT"):
		user = "x-bitbucket-api-token-auth"
	default:
		// Bitbucket Cloud needs this name. Most other hosts take any that is not empty.
		user = "x-token-auth"
	}
	return basicAuth(user, token)
}

// httpAuth chooses the Authorization header. A user name with its password has one form. A token alone has
// several: an unknown host first gets it as it was configured, and another form only if it answers 401.
type httpAuth struct {
	user, secret string
	// configured is the header that the credentials spell out.
	configured string

	mu      sync.Mutex
	current string
	// settled is true once no other form is worth a try, and switched once another has been tried.
	settled, switched bool
}

func newHTTPAuth(u url.URL, c Credentials) *httpAuth {
	if u.User != nil && c.Password == "" && c.BearerToken == "" {
		c.Username = u.User.Username()
		c.Password, _ = u.User.Password()
	}
	a := &httpAuth{user: cmp.Or(c.Username, u.User.Username()), settled: true}
	switch {
	case c.Password != "":
		a.secret, a.configured, a.settled = c.Password, basicAuth(a.user, c.Password), a.user != ""
	case c.BearerToken != "":
		a.secret, a.configured, a.settled = c.BearerToken, "Bearer "+c.BearerToken, false
	case a.user != "":
		// A user name without a password is a token.
		a.user, a.secret, a.configured, a.settled = "", a.user, basicAuth(a.user, ""), false
	}
	a.current = a.configured
	if host := hostByName(u.Hostname()); host != otherHost && !a.settled {
		a.current, a.settled = documentedAuth(host, a.user, a.secret), true
	}
	return a
}

// header is empty where there are no credentials.
func (a *httpAuth) header() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.current
}

// accepted keeps the header once it was good for a push. A fetch proves nothing, since a repository may be public.
func (a *httpAuth) accepted() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.settled = true
}

// refused takes account of a 401, and reports whether to send the request again at once. That happens only the
// first time, so that a revoked token does not cost two failed logins for each try.
func (a *httpAuth) refused(sent, challenge string) (again bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.settled || sent != a.current {
		return sent != a.current
	}
	host := hostByChallenge(challenge)
	a.settled = host != otherHost
	if a.settled || sent == a.configured {
		a.current = documentedAuth(host, a.user, a.secret)
	} else {
		a.current = a.configured
	}
	again, a.switched = !a.switched && a.current != sent, true
	return again
}

// redact takes the credentials out of a host's words, since a server may echo what it was sent.
func (a *httpAuth) redact(message, sent string) string {
	if a.secret == "" {
		return message
	}
	_, encoded, _ := strings.Cut(sent, " ")
	return strings.NewReplacer(encoded, "***", a.secret, "***").Replace(message)
}
