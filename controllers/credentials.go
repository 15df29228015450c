package controllers

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"strings"
	"unicode"

	"github.com/fluxcd/pkg/runtime/secrets"
	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/remote"
)

func malformed(secret, format string, args ...any) finding {
	return refused(api.SecretMalformedReason, "the Secret %s: "+format, append([]any{secret}, args...)...)
}

// credentials reads a Secret as Flux or Argo CD lays it out.
func (in *providerInputs) credentials(ctx context.Context, url remote.URL) (c remote.Credentials, err error) {
	ref := in.provider.Spec.SecretRef
	if ref == nil {
		if url.IsSSH() {
			return c, refused(api.SecretNotFoundReason, "an SSH URL needs spec.secretRef, with a private key in ssh-privatekey")
		}
		return c, nil
	}
	secret, err := in.read(ctx, "Secret", in.provider.Namespace, ref.Name)
	if err != nil {
		return c, err
	}
	_, c.Username = secret.text("username")
	key, pem := secret.text("ssh-privatekey", "identity", "sshPrivateKey")
	if url.IsSSH() {
		if key == "" {
			return c, malformed(ref.Name, "an SSH URL needs a private key in ssh-privatekey, identity or sshPrivateKey")
		}
		_, passphrase := secret.text("ssh-password", "password")
		if c.SSHKey, err = parseSSHKey(pem, passphrase); err != nil {
			return c, malformed(ref.Name, "%s %v", key, err)
		}
		c.HostKeys, err = in.hostKeys(ctx, secret)
		return c, err
	}

	if key != "" {
		// The password beside a key is its passphrase, and must not be sent to a server.
		return c, malformed(ref.Name, "%s holds an SSH key, but spec.url is not an SSH URL; use a password or a bearerToken", key)
	}
	_, c.Password = secret.text("password")
	_, token := secret.text("bearerToken")
	if c.Password == "" {
		c.BearerToken = strings.TrimSpace(token)
	}
	if c.TLS, err = tlsConfig(ctx, secret); err != nil {
		return c, malformed(ref.Name, "check ca.crt, tls.crt and tls.key: %v", err)
	}
	switch {
	case c.Username != "" && c.Password == "" && c.BearerToken == "":
		return c, malformed(ref.Name, "it has a username but no password; add one, or remove the username")
	case strings.ContainsFunc(c.BearerToken, unicode.IsControl):
		return c, malformed(ref.Name, "bearerToken must be one line")
	case c.Password == "" && c.BearerToken == "" && c.TLS == nil:
		return c, malformed(ref.Name, "it has no credential; set password (and username), or bearerToken")
	}
	return c, nil
}

// tlsConfig returns nil if the Secret says nothing about TLS.
func tlsConfig(ctx context.Context, secret data) (*tls.Config, error) {
	found := &corev1.Secret{Data: map[string][]byte{}}
	for _, keys := range [][]string{{"ca.crt", "caFile"}, {"tls.crt", "certFile", "tlsClientCertData"}, {"tls.key", "keyFile", "tlsClientCertKey"}} {
		if key, value := secret.text(keys...); key != "" {
			found.Data[keys[0]] = []byte(value + "\n")
		}
	}
	if len(found.Data) == 0 {
		return nil, nil
	}
	return secrets.TLSConfigFromSecret(ctx, found, secrets.WithSystemCertPool())
}

// parseSSHKey's errors follow the name of a field, and quote none of the key.
func parseSSHKey(pem, passphrase string) (ssh.Signer, error) {
	signer, err := ssh.ParsePrivateKey([]byte(pem + "\n"))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if signer, err = ssh.ParsePrivateKeyWithPassphrase([]byte(pem+"\n"), []byte(passphrase)); err != nil {
			return nil, errors.New("is encrypted, and the passphrase is missing or wrong")
		}
	}
	if err != nil {
		return nil, errors.New("is not an SSH private key in OpenSSH or PEM form")
	}
	return signer, nil
}

// hostKeys takes the first source that has any. One that does not parse is never passed over.
func (in *providerInputs) hostKeys(ctx context.Context, secret data) (*remote.HostKeys, error) {
	p := in.provider
	key, text := secret.text("known_hosts")
	where := "Secret " + p.Spec.SecretRef.Name
	from := func(kind, namespace, name string) error {
		d, err := in.read(ctx, kind, namespace, name)
		key, text = d.text("known_hosts", "ssh_known_hosts")
		where = kind + " " + name
		return err
	}
	if ref := p.Spec.KnownHostsRef; key == "" && ref != nil {
		if err := from(cmp.Or(ref.Kind, "ConfigMap"), p.Namespace, ref.Name); err != nil {
			return nil, err
		}
		if key == "" {
			return nil, refused(api.SecretMalformedReason, "the %s has neither known_hosts nor ssh_known_hosts", where)
		}
	}
	if key == "" && in.KnownHostsConfigMap != "" {
		if err := from("ConfigMap", in.Namespace, in.KnownHostsConfigMap); err != nil {
			return nil, err
		}
	}
	if key == "" {
		if in.AllowMissingKnownHosts {
			return remote.AnyHostKey(), nil
		}
		return nil, malformed(p.Spec.SecretRef.Name, "it has no known_hosts; add the output of ssh-keyscan there, or set spec.knownHostsRef")
	}
	keys, err := remote.ParseHostKeys(text)
	if err != nil {
		return nil, refused(api.SecretMalformedReason, "the %s: %s does not parse: %v", where, key, err)
	}
	return keys, nil
}
