package restriction

import (
	"testing"

	. "github.com/onsi/gomega"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

func TestNoSpellingGetsPastAllowedRepositories(t *testing.T) {
	const (
		host     = "https://git.example.com"
		noMatch  = "matches none of git.example.com/platform/*"
		notPlain = "must have plain names"
	)
	for cause, urls := range map[string][]string{
		"": {
			host + "/platform/fleet", host + "/platform/fleet.git/", host + "//platform//fleet", host + "/%70latform/x",
			" HTTPS://GIT.Example.COM:443/Platform/Fleet.GIT\r\n", "http://git.example.com:80/platform/fleet",
			"https://alice:secret@git.example.com/platform/fleet", "https://example.org@git.example.com/platform/fleet",
			"git@git.example.com:platform/fleet.git", "ssh://git@git.example.com:22/platform/fleet",
			host + "/platform/our%20fleet", "git@git.example.com:platform/our%20fleet", host + "/platform/flötte",
		},
		noMatch: {
			host, host + "/platform", host + "/platform.git", host + "/platform/.git", host + "/platform-x/fleet",
			host + "/platform/a/b", host + "/other/platform/fleet", host + "/plat*/fleet",
			host + ":8443/platform/fleet", host + ":0443/platform/fleet", "ssh://git.example.com:2222/platform/fleet",
			host + ":22/platform/fleet", host + ":80/platform/fleet", "http://git.example.com:22/platform/fleet",
			"http://git.example.com:443/platform/fleet", "ssh://git.example.com:443/platform/fleet",
			host + ".example.org/platform/fleet", host + "./platform/fleet", "https://xgit.example.com/platform/fleet",
			host + "@example.org/platform/fleet", host + ":secret@example.org/platform/fleet",
			host + "%2Fplatform%2F@example.org/fleet", "https://example.org/git.example.com/platform/fleet",
			"git.example.com@example.org:platform/fleet", "git@git.example.com:~alice/platform/fleet",
			"git@git.example.com:22/platform/fleet", "https://[::1]/platform/fleet",
		},
		notPlain: {
			host + "/platform/..", host + "/platform/../other/fleet", host + "/other/../platform/fleet",
			host + "/platform/.", host + "/platform/%2e%2E", host + "/platform/...git", host + "/platform/..%20",
			host + "/platform/..%2Fother", host + "/platform%2ffleet", host + "/platform/%252e%252e",
			host + "/platform/..%5Cother", host + `/platform/..\fleet`, host + "/platform/..;",
			host + "/platform/a%00", host + "/platform/a%0Ab", host + "/platform/a%3Fb",
			host + "/platform/%C0%AE%C0%AE",
			host + "/platform/\uff0e\uff0e\uff0fother", host + "/platform/\u212a", host + "/platform/\u0130",
			"git@git.example.com:platform/../other", "git@git.example.com:platform/%2e%2e",
			"git@git.example.com:platform/a'b", "git@git.example.com:platform/..%20",
		},
		"no query or fragment": {
			host + "/platform/fleet?repo=secret", host + "/platform/fleet?", "https://example.org#@git.example.com/a/b",
		},
		"in ASCII":  {"https://g\u0130t.example.com/platform/fleet", "https://[fe80::1%25eth0]/platform/fleet"},
		"not a URL": {"", "/platform/fleet", "file://git.example.com/platform/fleet", host + `\@example.org/a/b`},
	} {
		for _, url := range urls {
			g, spec := NewWithT(t), api.GitProviderSpec{URL: url}
			err := allowing("git.example.com/platform/*").CheckProvider(spec)
			expectRepositoryVerdict(g, err, cause, url)
			if err != nil {
				g.Expect(err.Error()).NotTo(ContainSubstring("secret"), url)
			}
			g.Expect(Set{}.CheckProvider(spec)).To(Succeed(), url)
		}
	}
}

func TestRepositoryPatterns(t *testing.T) {
	for pattern, urls := range map[string]map[string]bool{
		" Git.Example.com:443/A/B.git/ ": {"https://git.example.com/a/b": true, "https://git.example.com/a/bc": false},
		"h:443/*":                        {"ssh://h:443/a": true, "http://h/a": false, "git@h:a": false},
		"h:22/*":                         {"git@h:a": true, "https://h/a": false, "http://h/a": false},
		"ssh://h/*":                      {"ssh://h:22/a": true, "ssh://h:443/a": false, "https://h/a": false},
		"h/{namespace}/*":                {"https://h/pay/a": true, "https://h/payroll/a": false},
		"h/a/**":                         {"https://h/a/b": true, "https://h/a/b/c": true, "https://h/a.git": false},
		"h/**/fleet":                     {"https://h/fleet": true, "https://h/a/b/fleet": true, "https://h/a": false},
		"h/**":                           {"https://h": true, "https://h/a/b": true, "https://h:81/a": false},
		"h":                              {"https://h": true, "https://h/a": false},
		"h/Our%20Team/*":                 {"https://h/our%20team/a": true},
		"h:8443/*":                       {"https://h:8443/a": true, "https://h/a": false, "https://h:84430/a": false},
		"h:*/a":                          {"https://h:1/a": true, "https://h/a": true, "https://h2:1/a": false},
		"h*/a":                           {"https://h2/a": true, "https://h:81/a": false},
		"*.example.com/a":                {"https://x.example.com/a": true, "https://h/x.example.com/a": false},
		"[::1]:81/*":                     {"https://[::1]:81/a": true, "https://[::1:81]/a": false},
		"[::1]/*":                        {"git@[::1]:a": true, "https://[::1]:443/a": true, "https://1/a": false},
		"https://h/*":                    {"https://h/a": true, "http://h/a": false, "git@h:a": false},
		"**":                             {"https://h:81/a/b": true, "git@[::1]:a": true, "https://h/..": false},
	} {
		for url, allowed := range urls {
			err := allowing(pattern).CheckProvider(api.GitProviderSpec{URL: url})
			NewWithT(t).Expect(err == nil).To(Equal(allowed), "%s under %s: %v", url, pattern, err)
		}
	}
}

func TestARefusalSpellsWhatDiffersFromThePatterns(t *testing.T) {
	for _, test := range []struct{ pattern, url, want string }{
		{"h/*", "https://h:443/a/b", "is h/a/b,"},
		{"h/*", "ssh://h:443/a", "is h:443/a,"},
		{"h/*", "https://[::443]/a", "is [::443]/a,"},
		{"https://h/*", "http://h/a", "is http://h/a,"},
		{"https://h/*", "https://h:80/a", "is https://h:80/a,"},
	} {
		err := allowing(test.pattern).CheckProvider(api.GitProviderSpec{URL: test.url})
		expectRepositoryVerdict(NewWithT(t), err, test.want, test.url)
	}
}

func TestAMalformedRepositoryPatternAllowsNothing(t *testing.T) {
	for pattern, cause := range map[string]string{
		"h/[":                    "not a valid glob pattern",
		"h/a**":                  "** inside a segment",
		"h/{team}/*":             "the only placeholder",
		"h/a/../*":               `no ".", ".."`,
		"h/a%2Fb":                "escape",
		"/a/*":                   "must start with a host",
		"h:a/*":                  "must start with a host",
		"[1.2]/*":                "an IPv6 address",
		"git://h/*":              "https://, http:// or ssh://",
		"git@h:a/*":              "has a user",
		"https://a:secret@h/a/*": "has a user",
	} {
		g, set := NewWithT(t), allowing("h/*", pattern)
		err := set.CheckProvider(api.GitProviderSpec{URL: "https://h/a"})
		expectRepositoryVerdict(g, err, cause, pattern)
		g.Expect(err.Error()).NotTo(ContainSubstring("secret"))
		g.Expect(CheckSpec(set.Restrictions[0].Spec)).
			To(MatchError(And(HavePrefix("spec.allowedRepositories: "), ContainSubstring(cause))))
	}
}

func TestEveryRestrictionMustAllowARepository(t *testing.T) {
	g, spec := NewWithT(t), api.GitProviderSpec{URL: "https://h/a"}
	expectRepositoryVerdict(g, allowing().CheckProvider(spec), "the list is empty", "no patterns")

	set := Set{Restrictions: []Restriction{{Name: "no-limits"}}}
	g.Expect(set.CheckAPIRedirect()).To(Succeed())
	set.Restrictions = append(set.Restrictions, allowing("h/b", "h/a").Restrictions...)
	g.Expect(set.CheckProvider(spec)).To(Succeed())
	expectRepositoryVerdict(g, set.CheckAPIRedirect(), "is not followed", "a redirect")
	set.Restrictions = append(set.Restrictions, allowing("h/b").Restrictions...)
	expectRepositoryVerdict(g, set.CheckProvider(spec), "spec.url is h/a, which matches none of h/b", "two lists")
}
