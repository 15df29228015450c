package remote

import "net/url"

// WithoutCredentials returns the URL in a form that may be shown, and that ParseURL reads as the same repository. Only
// an SSH URL keeps its user, because over HTTP that may be a token.
func (u URL) WithoutCredentials() string {
	user, _ := u.User()
	if u.scpPath != "" {
		return user + "@" + u.url.Host + ":" + u.scpPath
	}
	address := u.Address()
	address.RawQuery, address.Fragment = "", ""
	if u.IsSSH() && user != "" {
		address.User = url.User(user)
	}
	return address.String()
}
