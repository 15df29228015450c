package remote

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// HostKeys decides which SSH servers are trusted.
type HostKeys struct {
	known ssh.HostKeyCallback
	// authorities are the lines marked @cert-authority.
	authorities []int
}

// AnyHostKey trusts every server.
func AnyHostKey() *HostKeys {
	return &HostKeys{known: ssh.InsecureIgnoreHostKey()} //nolint:gosec // Only behind a flag that says so.
}

// ParseHostKeys reads a known_hosts file. Every line must parse.
func ParseHostKeys(text string) (*HostKeys, error) {
	h := &HostKeys{}
	// The matching library passes over a bad line, which might be a revocation.
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		marker, _, _, _, _, err := ssh.ParseKnownHosts([]byte(line))
		if err != nil {
			return nil, fmt.Errorf("line %d: expected a host, a key type and a key", i+1)
		}
		if marker == "cert-authority" {
			h.authorities = append(h.authorities, i+1)
		}
	}
	// That library, which knows hashed names, wildcards and revocations, reads only files.
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	go func() {
		_, _ = w.WriteString(text)
		_ = w.Close()
	}()
	name := fmt.Sprintf("/dev/fd/%d", r.Fd())
	if h.known, err = knownhosts.New(name); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "knownhosts: "+name+": "))
	}
	return h, nil
}

func (h *HostKeys) check(address string, remote net.Addr, key ssh.PublicKey) error {
	err := h.known(address, remote, key)
	var mismatch *knownhosts.KeyError
	switch {
	case !errors.As(err, &mismatch):
		return err
	case len(mismatch.Want) == 0:
		return Refusal(fmt.Sprintf("known_hosts has no host key for %s; add one with ssh-keyscan", knownhosts.Normalize(address)))
	}
	return Refusal(fmt.Sprintf("the host key of %s (%s) is not the one in known_hosts; update it if the change is genuine", address, ssh.FingerprintSHA256(key)))
}

// algorithms lists the kinds of key that are known for a host. Without it, a
// server may offer another kind, which would look like a changed key.
func (h *HostKeys) algorithms(address string) []string {
	// A key that matches nothing makes the library list what would.
	probe, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	var mismatch *knownhosts.KeyError
	if !errors.As(h.known(address, &net.TCPAddr{}, probe), &mismatch) {
		return nil
	}
	var algorithms []string
	for _, known := range mismatch.Want {
		if slices.Contains(h.authorities, known.Line) {
			return nil
		}
		if known.Key.Type() == ssh.KeyAlgoRSA {
			algorithms = append(algorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		}
		algorithms = append(algorithms, known.Key.Type())
	}
	return algorithms
}
