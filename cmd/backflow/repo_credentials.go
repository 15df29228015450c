package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/backflow-hub/backflow/engine/remote"
)

func (r *repoFlags) credentials(ctx context.Context, url remote.URL) (c remote.Credentials, err error) {
	env := func(name string) string { return strings.TrimSpace(os.Getenv("BACKFLOW_GIT_" + name)) }
	if !url.IsSSH() {
		c = remote.Credentials{Username: env("USERNAME"), Password: env("PASSWORD"), BearerToken: env("TOKEN")}
	}
	// A user name that has no password would be sent as a token.
	if user, password := url.User(); password || user != "" && !url.IsSSH() && c.Password+c.BearerToken == "" {
		return c, errors.New("the repository's URL must not hold a password or token, which others can see; set BACKFLOW_GIT_PASSWORD instead")
	}
	if url.IsSSH() {
		if c.MoreSSHKeys, err = r.sshKeys(ctx); err == nil {
			c.HostKeys, err = r.hostKeys()
		}
	}
	return c, err
}

func sshFile(name string) string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".ssh", name)
}

func (r *repoFlags) sshKeys(ctx context.Context) (keys []ssh.Signer, _ error) {
	if r.sshKey != "" {
		key, err := readSSHKey(r.sshKey)
		return []ssh.Signer{key}, err
	}
	// The connection stays open, because the agent signs each handshake.
	if conn, err := (&net.Dialer{}).DialContext(ctx, "unix", os.Getenv("SSH_AUTH_SOCK")); err == nil {
		keys, _ = agent.NewClient(conn).Signers()
	}
	problem := errors.New("an SSH URL needs a key; add one to the SSH agent, or name its file with --ssh-key")
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		if key, err := readSSHKey(sshFile(name)); err == nil {
			keys = append(keys, key)
		} else if !errors.Is(err, os.ErrNotExist) {
			problem = err
		}
	}
	if len(keys) == 0 {
		return nil, problem
	}
	return keys, nil
}

func readSSHKey(name string) (ssh.Signer, error) {
	pem, err := os.ReadFile(name) //nolint:gosec // The user names their own key file.
	if err != nil {
		return nil, fmt.Errorf("reading the SSH key: %w", err)
	}
	key, err := ssh.ParsePrivateKey(pem)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if key, err = ssh.ParsePrivateKeyWithPassphrase(pem, []byte(os.Getenv("BACKFLOW_SSH_PASSPHRASE"))); err != nil {
			return nil, fmt.Errorf("%s needs its passphrase in BACKFLOW_SSH_PASSPHRASE", name)
		}
	} else if err != nil {
		return nil, fmt.Errorf("%s is not an SSH private key", name)
	}
	return key, nil
}

func (r *repoFlags) hostKeys() (*remote.HostKeys, error) {
	name := cmp.Or(r.knownHosts, sshFile("known_hosts"))
	text, err := os.ReadFile(name) //nolint:gosec // The user names their own file.
	// With no file of the user's, the handshake says which host is unknown.
	if err != nil && (r.knownHosts != "" || !errors.Is(err, os.ErrNotExist)) {
		return nil, fmt.Errorf("reading the known hosts: %w", err)
	}
	keys, err := remote.ParseHostKeys(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return keys, nil
}
