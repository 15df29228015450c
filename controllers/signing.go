package controllers

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"strings"

	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

const signingKey = "signing.key"

// signer returns nil where commits are not signed.
func (in *providerInputs) signer(ctx context.Context) (ssh.Signer, error) {
	signing := in.provider.Spec.Commit.Signing
	if signing == nil {
		return nil, nil
	}
	name := types.NamespacedName{Namespace: in.provider.Namespace, Name: signing.SecretRef.Name}
	hasKey := func(d data) bool {
		key, _ := d.text(signingKey)
		return key != ""
	}
	var secret data
	var err error
	if signing.GenerateWhenMissing {
		secret, err = in.data.ensure(ctx, name, hasKey, addSigningKey)
		if in.versions = append(in.versions, secret.version); err != nil && !isTransient(err) {
			err = refused(api.SecretNotFoundReason, "cannot store a signing key in the Secret %s: %v", name, err)
		}
	} else {
		secret, err = in.read(ctx, "Secret", name.Namespace, name.Name)
	}
	if err != nil {
		return nil, err
	}
	if !hasKey(secret) {
		return nil, malformed(name.Name, "it has no %s; add one, or set generateWhenMissing", signingKey)
	}
	_, key := secret.text(signingKey)
	_, passphrase := secret.text("passphrase")
	signer, err := parseSSHKey(key, passphrase)
	if err != nil {
		return nil, malformed(name.Name, "%s %v", signingKey, err)
	}
	return signer, nil
}

func addSigningKey(secret *corev1.Secret) error {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return err
	}
	signer, err := ssh.NewSignerFromKey(private)
	secret.Data[signingKey], secret.Data["signing.pub"] = pem.EncodeToMemory(block), []byte(authorizedKey(signer)+"\n")
	return err
}

func authorizedKey(signer ssh.Signer) string {
	if signer == nil {
		return ""
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
}
