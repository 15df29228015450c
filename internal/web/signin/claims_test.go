package signin

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheUserOfAnIDToken(t *testing.T) {
	byEmail := Claims{Username: "email", Groups: "groups"}
	bare := Claims{Username: "sub", UsernamePrefix: "-"}
	prefixed := Claims{Username: "sub", UsernamePrefix: "sso:", Groups: "groups", GroupsPrefix: "sso:"}
	halfReserved := Claims{Username: "sub", UsernamePrefix: "sys"}
	ofDomain := Claims{Username: "email", Required: map[string]string{"hd": "example.com"}}
	for name, test := range map[string]struct {
		claims             Claims
		token, want, fails string
	}{
		"the issuer is the prefix": {Claims{Username: "sub"}, `{"sub": "7", "groups": ["a"]}`, "https://id#7", ""},
		"no prefix":                {bare, `{"sub": "7"}`, "7", ""},
		"prefixes":                 {prefixed, `{"sub": "7", "groups": ["a", "b"]}`, "sso:7 sso:a sso:b", ""},
		"an address has no prefix": {byEmail, `{"email": "a@b", "email_verified": true}`, "a@b", ""},
		"verification is not told": {byEmail, `{"email": "a@b"}`, "a@b", ""},
		"not verified":             {byEmail, `{"email": "a@b", "email_verified": false}`, "", "not verified"},
		"verified is text":         {byEmail, `{"email": "a@b", "email_verified": "true"}`, "", "not verified"},
		"the address is not used":  {bare, `{"sub": "7", "email_verified": false}`, "7", ""},
		"no name":                  {byEmail, `{"sub": "7"}`, "", `"email"`},
		"a name that is a number":  {bare, `{"sub": 7}`, "", `"sub"`},
		"one group":                {byEmail, `{"email": "a@b", "groups": "a"}`, "a@b a", ""},
		"null groups":              {byEmail, `{"email": "a@b", "groups": null}`, "a@b", ""},
		"odd groups":               {byEmail, `{"email": "a@b", "groups": [1]}`, "", `"groups"`},
		"a reserved name":          {bare, `{"sub": "system:admin"}`, "", "reserved"},
		"with a prefix, too":       {halfReserved, `{"sub": "tem:a"}`, "", "reserved"},
		"a reserved group":         {byEmail, `{"email": "a@b", "groups": ["system:masters", "a"]}`, "a@b a", ""},
		"a prefix makes it safe":   {prefixed, `{"sub": "7", "groups": ["system:a"]}`, "sso:7 sso:system:a", ""},
		"a required claim":         {ofDomain, `{"email": "a@b", "hd": "example.com"}`, "a@b", ""},
		"another value":            {ofDomain, `{"email": "a@b", "hd": "example.org"}`, "", `"hd"`},
		"no required claim":        {ofDomain, `{"email": "a@b"}`, "", `"hd"`},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var token tokenClaims
			g.Expect(json.Unmarshal([]byte(test.token), &token)).To(Succeed())
			user, err := test.claims.userOf("https://id", token)
			if test.fails != "" {
				g.Expect(err).To(MatchError(ContainSubstring(test.fails)))
				return
			}
			g.Expect(user.Username+" "+strings.Join(user.Groups, " "), err).
				To(Equal(test.want + " system:authenticated"))
		})
	}
}

func TestScopes(t *testing.T) {
	g, withGroups := NewWithT(t), OIDC{Claims: Claims{Groups: "groups"}}
	g.Expect(withGroups.scopes([]string{"groups"})).To(HaveExactElements("openid", "email", "profile", "groups"))
	g.Expect(withGroups.scopes(nil)).To(HaveExactElements("openid", "email", "profile"))
	g.Expect(OIDC{Scopes: []string{"roles", "openid"}}.scopes(nil)).To(HaveExactElements("openid", "roles"))
}
