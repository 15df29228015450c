package controllers

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/seal"
)

// fingerprintSecret, in the hub's namespace, holds the key behind the fingerprints of encrypted files.
const fingerprintSecret = "backflow-fingerprint-key"

func isEncrypted(t *api.GitTarget) bool {
	return t.Spec.Encryption != nil && t.Spec.Encryption.Age.Enabled
}

func invalidEncryption(format string, args ...any) finding {
	return refused(api.EncryptionConfigInvalidReason, format, args...)
}

// sealer returns nil for a target without encryption.
func (h *hub) sealer(ctx context.Context, t *api.GitTarget) (*seal.Sealer, error) {
	if !isEncrypted(t) {
		return nil, nil
	}
	var recipients []string
	spec := t.Spec.Encryption.Age.Recipients
	for i, key := range spec.PublicKeys {
		key = strings.TrimSpace(key)
		if err := seal.CheckRecipient(key); err != nil {
			return nil, invalidEncryption("spec.encryption.age.recipients.publicKeys[%d] is %v", i, err)
		}
		recipients = append(recipients, key)
	}
	if spec.ExtractFromSecret || spec.GenerateWhenMissing {
		extracted, err := h.extractRecipients(ctx, t)
		if err != nil {
			return nil, err
		}
		if spec.ExtractFromSecret {
			recipients = append(recipients, extracted...)
		}
	}
	if len(recipients) == 0 {
		return nil, invalidEncryption("there is no recipient; set publicKeys, or extractFromSecret with a *.agekey entry in the Secret")
	}

	name := types.NamespacedName{Namespace: h.Namespace, Name: fingerprintSecret}
	master, err := h.data.ensure(ctx, name, func(d data) bool { return len(d.values["key"]) > 0 }, func(s *corev1.Secret) error {
		s.Data["key"] = []byte(rand.Text() + rand.Text())
		return nil
	})
	if isTransient(err) {
		return nil, err
	} else if err != nil {
		return nil, refused(api.MissingSecretReason, "the hub cannot create its Secret %s: %v", name, err)
	}
	return seal.New(recipients, seal.DeriveKey(master.values["key"], t.Namespace))
}

func (h *hub) extractRecipients(ctx context.Context, t *api.GitTarget) ([]string, error) {
	encryption := t.Spec.Encryption
	if encryption.SecretRef == nil {
		return nil, invalidEncryption("extractFromSecret and generateWhenMissing need spec.encryption.secretRef")
	}
	name := types.NamespacedName{Namespace: t.Namespace, Name: encryption.SecretRef.Name}
	secret, err := h.data.get(ctx, "Secret", name)
	if encryption.Age.Recipients.GenerateWhenMissing {
		secret, err = h.data.ensure(ctx, name, func(d data) bool { return len(ageKeys(d)) > 0 }, addAgeKey)
	}
	switch {
	case isTransient(err):
		return nil, err
	case apierrors.IsNotFound(err):
		return nil, refused(api.MissingSecretReason, "the Secret %s does not exist; create it, or set generateWhenMissing", name)
	case err != nil:
		return nil, refused(api.MissingSecretReason, "cannot store a key in the Secret %s: %v", name, err)
	}
	var recipients []string
	for _, key := range ageKeys(secret) {
		_, keyFile := secret.text(key)
		found, err := seal.RecipientsOf(keyFile)
		if err != nil {
			return nil, invalidEncryption("%s in the Secret %s is %v", key, name, err)
		}
		recipients = append(recipients, found...)
	}
	return recipients, nil
}

func ageKeys(d data) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.values)), func(key string) bool {
		return !strings.HasSuffix(key, ".agekey") || len(d.values[key]) == 0
	})
}

func addAgeKey(secret *corev1.Secret) error {
	keyFile, recipient, err := seal.GenerateKey()
	secret.Data[time.Now().UTC().Format("20060102")+".agekey"] = []byte(keyFile)
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, "configbutler.ai/age-recipient", recipient)
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, "configbutler.ai/backup-warning", "REMOVE_AFTER_BACKUP")
	return err
}
