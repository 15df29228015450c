package author

import (
	"cmp"
	"net/mail"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/remote"
)

const (
	displayNameKey = "configbutler.ai/claims/display-name"
	emailKey       = "configbutler.ai/claims/email"
	// maxText bounds each piece of text that a fact keeps.
	maxText = 512
)

// authorOf credits the impersonated user, if there is one.
func authorOf(user authenticationv1.UserInfo, impersonated *authenticationv1.UserInfo) commit.Author {
	var a commit.Author
	if impersonated != nil {
		a.Impersonator, user = clip(user.Username), *impersonated
	}
	extra := func(key string) string {
		if values := user.Extra[key]; len(values) > 0 {
			return clip(strings.TrimSpace(values[0]))
		}
		return ""
	}
	a.Username = clip(user.Username)
	a.Person = remote.Person{
		Name:  cmp.Or(extra(displayNameKey), a.Username),
		Email: cmp.Or(address(extra(emailKey)), address(a.Username), derivedAddress(a.Username)),
	}
	return a
}

func clip(s string) string { return strings.Clone(strings.ToValidUTF8(s[:min(len(s), maxText)], "")) }

// address returns s if it is a bare email address.
func address(s string) string {
	if !strings.Contains(s, "@") {
		return ""
	}
	if parsed, err := mail.ParseAddress(s); err != nil || parsed.Address != s {
		return ""
	}
	return s
}

func derivedAddress(username string) string {
	local := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, strings.ToLower(username))
	return cmp.Or(strings.Trim(local, "-."), "unknown") + "@noreply.cluster.local"
}
