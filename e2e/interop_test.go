//go:build interop

package e2e

import (
	"bytes"
	"cmp"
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
		source := cmp.Or(map[string]string{
			"sshd":                    "Debian's openssh-server, which puts it in /usr/sbin",
			"ssh-keygen":              "Debian's openssh-client",
			"ssh-agent":               "Debian's openssh-client",
			"ssh-add":                 "Debian's openssh-client",
			"prometheus-alertmanager": "Debian's prometheus-alertmanager",
			"promtool":                "Debian's prometheus",
			"buildah":                 "Debian's buildah",
			"runc":                    "Debian's runc",
			"umoci":                   "Debian's umoci",
			"sops":                    "conda-forge's go-sops",
			"helm":                    "conda-forge's kubernetes-helm",
			"helm3":                   "conda-forge's kubernetes-helm=3, and link its helm as helm3",
			"kubectl":                 "conda-forge's kubernetes-client",
		}[name], "conda-forge's "+name)
		s.t.Fatalf("%s is not on PATH; install %s", name, source)
	}
	return path
}

// run returns what a program prints, given its input and more environment.
func (s *scenario) run(input string, env []string, name string, args ...string) string {
	s.t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(s.ctx, s.command(name), args...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &stderr
	cmd.Env = append(os.Environ(), env...)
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
