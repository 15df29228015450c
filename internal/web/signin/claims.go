package signin

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Claims say how an ID token names a user. They mean what kube-apiserver's flags of the same names do, so that the same
// RoleBindings apply.
type Claims struct {
	Username string
	// UsernamePrefix is "-" for none. If it is empty, it is the issuer's URL and "#", but none for the claim email.
	UsernamePrefix string
	// Groups is empty if users have no groups.
	Groups       string
	GroupsPrefix string
	// Required are the values that claims must have.
	Required map[string]string
}

// tokenClaims are those of an ID token whose signature has been checked.
type tokenClaims map[string]json.RawMessage

// userOf returns the user that an ID token names. The error is for that user.
func (c Claims) userOf(issuerURL string, claims tokenClaims) (User, error) {
	for name, want := range c.Required {
		if value, isText := claims.text(name); !isText || value != want {
			return User{}, fmt.Errorf("the claim %q does not have the value that this hub requires", name)
		}
	}
	name, _ := claims.text(c.Username)
	if name == "" {
		return User{}, fmt.Errorf("the ID token has no text in the claim %q, which names users here", c.Username)
	}
	// As for the API server, an issuer that says nothing on the matter is trusted.
	if verified, found := claims["email_verified"]; c.Username == "email" && found && string(verified) != "true" {
		return User{}, errors.New("the issuer has not verified your email address")
	}
	name = c.usernamePrefix(issuerURL) + name
	if isReserved(name) {
		return User{}, errors.New(`names that start with "system:" are reserved for Kubernetes`)
	}
	groups, err := c.groupsOf(claims)
	if err != nil {
		return User{}, err
	}
	// The API server adds this group to everyone whom it has identified.
	return User{Username: name, Groups: append(groups, "system:authenticated")}, nil
}

func (c Claims) usernamePrefix(issuerURL string) string {
	switch {
	case c.UsernamePrefix == "-":
		return ""
	case c.UsernamePrefix == "" && c.Username != "email":
		return issuerURL + "#"
	}
	return c.UsernamePrefix
}

// groupsOf leaves out the reserved groups. Whoever may name a group at the issuer could else join system:masters.
func (c Claims) groupsOf(claims tokenClaims) ([]string, error) {
	claim, found := claims[c.Groups]
	if c.Groups == "" || !found {
		return nil, nil
	}
	var names, groups []string
	if only, isText := claims.text(c.Groups); isText {
		names = []string{only}
	} else if json.Unmarshal(claim, &names) != nil {
		return nil, fmt.Errorf("the claim %q is neither a group's name nor a list of names", c.Groups)
	}
	for _, name := range names {
		if name != "" && !isReserved(c.GroupsPrefix+name) {
			groups = append(groups, c.GroupsPrefix+name)
		}
	}
	return groups, nil
}

// hasGroupsElsewhere reports whether the issuer gave an address in place of the groups, as Entra ID does past 200.
func (c Claims) hasGroupsElsewhere(claims tokenClaims) bool {
	var elsewhere map[string]string
	return json.Unmarshal(claims["_claim_names"], &elsewhere) == nil && elsewhere[c.Groups] != ""
}

func (t tokenClaims) text(name string) (value string, isText bool) {
	err := json.Unmarshal(t[name], &value)
	return value, err == nil
}

func isReserved(name string) bool { return strings.HasPrefix(strings.ToLower(name), "system:") }
