package remote

import (
	"strings"
	"testing"
)

func TestSpellingsOfOneRepository(t *testing.T) {
	for want, spellings := range map[string][]string{
		"example.com/team/repo": {"https://example.com/team/repo", "https://u:p@Example.com:443/Team/repo.git/", " http://example.com//team/repo\n",
			"ssh://git@example.com:22/team/repo.git", "git@example.com:team/repo.git", "git@example.com:/team/repo"},
		"example.com:2222/repo": {"ssh://example.com:2222/repo"},
		"::1/repo":              {"git@[::1]:repo", "ssh://[::1]/repo"},
	} {
		for _, raw := range spellings {
			u, err := ParseURL(raw)
			if err != nil || u.Repository() != want || u.IsSSH() == strings.Contains(raw, "http") {
				t.Errorf("%q: got %q, SSH %v, %v", raw, u.Repository(), u.IsSSH(), err)
			}
		}
	}
}

func TestOtherURLsAreRefusedUnquoted(t *testing.T) {
	for _, raw := range []string{"", "/srv/secret", "../secret", "file:///secret", "git://example.com/secret", "ext::secret",
		"example.com:secret", "https:///secret", "https://u:secret@example.com:port/", "u:secret@example.com:repo"} {
		if _, err := ParseURL(raw); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", raw, err)
		}
	}
}

func TestCheckBranch(t *testing.T) {
	for name, valid := range map[string]bool{"main": true, "team/live-1.2": true,
		"": false, "HEAD": false, "a..b": false, "a b": false, "a\nb": false, "a.lock": false, "a/": false, "-a": false, "a*": false} {
		if err := CheckBranch(name); (err == nil) != valid {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
