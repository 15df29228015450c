//go:build interop

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// command finds a program on PATH, or fails with how to get it.
func (s *scenario) command(name string) string {
	s.t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		source := map[string]string{"sops": "conda-forge's go-sops", "kustomize": "conda-forge's kustomize", "gitea": "conda-forge's gitea"}[name]
		if source == "" {
			source = "Debian's openssh-server, which puts sshd in /usr/sbin"
		}
		s.t.Fatalf("%s is not on PATH; install %s", name, source)
	}
	return path
}

// run returns what a program prints, given its input and more environment.
func (s *scenario) run(input string, env []string, name string, args ...string) string {
	s.t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(s.ctx, s.command(name), args...)
	cmd.Stdin, cmd.Stderr, cmd.Env = strings.NewReader(input), &stderr, append(os.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%s %v: %v\n%s%s", name, args, err, out, &stderr)
	}
	return string(out)
}

// sshKey returns a new private key and its public one.
func (s *scenario) sshKey(kind, passphrase string) (private, public string) {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "key")
	s.run("", nil, "ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-C", "", "-f", path)
	privateData, _ := os.ReadFile(path)
	publicData, _ := os.ReadFile(path + ".pub")
	return string(privateData), strings.TrimSpace(string(publicData))
}
