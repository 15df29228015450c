package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/backflow-hub/backflow/engine/seal"
)

const minKeySize = 32

// newSealer returns nil if there is no recipient. LocalDir is the repository, if it is on this machine.
func newSealer(given []string, keyFile, localDir string) (*seal.Sealer, error) {
	var recipients []string
	for _, recipient := range given {
		recipient = strings.TrimSpace(recipient)
		if err := seal.CheckRecipient(recipient); err != nil {
			return nil, fmt.Errorf("--age-recipient is %w", err)
		}
		recipients = append(recipients, recipient)
	}
	if len(recipients) == 0 {
		return nil, nil
	}
	if keyFile == "" {
		config, err := os.UserConfigDir()
		if err != nil {
			return nil, fmt.Errorf("set --fingerprint-key-file: %w", err)
		}
		keyFile = filepath.Join(config, "backflow", "fingerprint.key")
	}
	if localDir != "" {
		if below, err := filepath.Rel(realPath(localDir), realPath(keyFile)); err == nil && filepath.IsLocal(below) {
			return nil, fmt.Errorf("%s is inside the repository, whose readers could then test guesses at Secrets; set --fingerprint-key-file", keyFile)
		}
	}
	key, err := readOrMakeKey(keyFile)
	if err != nil {
		return nil, fmt.Errorf("the fingerprint key: %w", err)
	}
	if key = bytes.TrimSpace(key); len(key) < minKeySize {
		return nil, fmt.Errorf("%s has fewer than %d bytes; remove it, and a new key is made", keyFile, minKeySize)
	}
	return seal.New(recipients, key)
}

// realPath resolves the symlinks in as much of a path as exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

func readOrMakeKey(name string) ([]byte, error) {
	if key, err := os.ReadFile(name); !errors.Is(err, fs.ErrNotExist) { //nolint:gosec // The user names their own key file.
		return key, err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return nil, err
	}
	draft, err := os.CreateTemp(filepath.Dir(name), ".fingerprint-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = fmt.Fprintln(draft, rand.Text()+rand.Text())
	// A link appears whole and replaces nothing, so two first runs agree on one key.
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Link(draft.Name(), name)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.ReadFile(name) //nolint:gosec // As above.
}

const keyHint = "set SOPS_AGE_KEY or SOPS_AGE_KEY_FILE"

// openerFromEnvironment returns nil if the environment names no key.
func openerFromEnvironment() (*seal.Opener, error) {
	var keys []string
	if key := os.Getenv("SOPS_AGE_KEY"); key != "" {
		keys = append(keys, key)
	}
	if name := os.Getenv("SOPS_AGE_KEY_FILE"); name != "" {
		data, err := os.ReadFile(name) //nolint:gosec // The user names their own key file.
		if err != nil {
			return nil, fmt.Errorf("SOPS_AGE_KEY_FILE: %w", err)
		}
		keys = append(keys, string(data))
	}
	if len(keys) == 0 {
		return nil, nil
	}
	opener, err := seal.NewOpener(keys...)
	if err != nil {
		return nil, fmt.Errorf("SOPS_AGE_KEY or SOPS_AGE_KEY_FILE is %w", err)
	}
	return opener, nil
}
