package remote

import (
	"crypto/ed25519"
	"net"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

func newKey(t *testing.T) ssh.Signer {
	t.Helper()
	_, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	key, err := ssh.NewSignerFromKey(private)
	check(t, err)
	return key
}

func TestHostKeysDecideWhoIsTrusted(t *testing.T) {
	key := newKey(t).PublicKey()
	line := " " + strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
	for name, c := range map[string]struct{ text, address, refusal string }{
		"plain":        {"git.test" + line, "git.test:22", ""},
		"CRLF":         {"# comment\r\n\r\ngit.test" + line + "\r\n", "git.test:22", ""},
		"hashed":       {knownhosts.HashHostname("git.test") + line, "git.test:22", ""},
		"hashed port":  {knownhosts.HashHostname("[git.test]:2222") + line, "git.test:2222", ""},
		"wildcard":     {"*.test" + line, "git.test:22", ""},
		"a long file":  {strings.Repeat("other.test"+line+"\n", 2000) + "git.test" + line, "git.test:22", ""},
		"another host": {"other.test" + line, "git.test:22", "no host key for git.test"},
		"another port": {"git.test" + line, "git.test:2222", "no host key for [git.test]:2222"},
		"another key":  {knownhosts.Line([]string{"git.test"}, newKey(t).PublicKey()), "git.test:22", "is not the one"},
		"revoked":      {"git.test" + line + "\n@revoked *" + line, "git.test:22", "revoked"},
	} {
		t.Run(name, func(t *testing.T) {
			keys, err := ParseHostKeys(c.text)
			check(t, err)
			if err := keys.check(c.address, &net.TCPAddr{}, key); c.refusal == "" {
				check(t, err)
			} else {
				wantError(t, err, c.refusal)
			}
		})
	}
}

func TestAMalformedHostKeyIsNamedByLine(t *testing.T) {
	for _, line := range []string{"git.test", "git.test ssh-ed25519 !!!", "git.test ssh-ed25519 AAAA"} {
		_, err := ParseHostKeys("# comment\n" + line + "\n")
		wantError(t, err, "line 2:")
		_, err = ParseHostKeys("git.test ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n" + line)
		wantError(t, err, "line 2:")
	}
}
