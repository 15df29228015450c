// Package encryption turns a GitTarget's spec.encryption into the Sealer with which the engine encrypts its files.
package encryption

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/gittarget/datakey"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/engine/seal/kms"
	"github.com/backflow-hub/backflow/internal/restriction"
)

const (
	// fingerprintSecret, in the hub's namespace, holds the key from which each namespace's fingerprint key is derived.
	fingerprintSecret = "backflow-fingerprint-key"
	fingerprintEntry  = "key"
)

// Options configure a Loader.
type Options struct {
	Secrets      *secrets.Reader
	HubNamespace string
	AllowedKeys  kms.Allowlist
	// Wake enqueues a GitTarget. It does not block.
	Wake func(types.NamespacedName)
}

// Loader makes the Sealers of GitTargets.
type Loader struct {
	secrets      *secrets.Reader
	hubNamespace string
	allowedKeys  kms.Allowlist
	dataKeys     *datakey.Pool
}

// NewLoader returns a Loader whose requests to a KMS end with the context.
func NewLoader(ctx context.Context, options Options) *Loader {
	return &Loader{
		secrets:      options.Secrets,
		hubNamespace: options.HubNamespace,
		allowedKeys:  options.AllowedKeys,
		dataKeys:     datakey.NewPool(ctx, options.Wake),
	}
}

// Enabled reports whether a target asks for encryption.
func Enabled(target *api.GitTarget) bool { return target.Spec.Encryption.Enabled() }

// Forget stops the requests to a KMS that are made for a target.
func (l *Loader) Forget(target types.NamespacedName) { l.dataKeys.Release(target) }

// Collector returns the Loader's metrics.
func (l *Loader) Collector() prometheus.Collector { return l.dataKeys.Collector() }

// SecretKeys returns the namespace/name of each Secret that Sealer may read for a target.
func (l *Loader) SecretKeys(target *api.GitTarget) []string {
	spec := target.Spec.Encryption
	if spec == nil {
		return nil
	}
	keys := []string{l.hubNamespace + "/" + fingerprintSecret}
	if spec.SecretRef != nil {
		keys = append(keys, target.Namespace+"/"+spec.SecretRef.Name)
	}
	return keys
}

// Sealer returns a target's Sealer, or nil if it has no encryption. It does not wait for a KMS.
//
// An error that is a status.Finding is the state of the EncryptionConfigured condition. While a KMS has not answered,
// or fails, there is a Sealer as well as a finding, and the target should use it. The error is a *restriction.Refusal
// if a required recipient is missing.
func (l *Loader) Sealer(ctx context.Context, target *api.GitTarget, set restriction.Set) (*seal.Sealer, error) {
	key := client.ObjectKeyFromObject(target)
	if !Enabled(target) {
		l.Forget(key)
		return nil, nil
	}
	keys, err := l.loadKeys(ctx, target)
	if err != nil {
		// After any other error, the mirror goes on with the Sealer that it has.
		if errors.As(err, &status.Finding{}) {
			l.Forget(key)
		}
		return nil, err
	}
	if err := set.CheckRecipients(keys.recipients()); err != nil {
		l.Forget(key)
		return nil, err
	}
	if len(keys.kms) == 0 || target.Spec.Suspend {
		l.Forget(key)
		return keys.newSealer()
	}
	sealer, err := l.dataKeys.Sealer(key, keys.newSealer)
	return sealer, kmsFinding(err)
}

// targetKeys are what a target's Sealer is made from.
type targetKeys struct {
	age         []string
	kms         []kms.Key
	fingerprint []byte
}

func (k targetKeys) recipients() []string {
	names := slices.Clone(k.age)
	for _, key := range k.kms {
		names = append(names, key.String())
	}
	return names
}

func (k targetKeys) newSealer() (*seal.Sealer, error) {
	return seal.NewWithKMS(k.age, k.kms, k.fingerprint)
}

func (l *Loader) loadKeys(ctx context.Context, target *api.GitTarget) (keys targetKeys, err error) {
	keys.kms, err = allowedKMSKeys(target.Spec.Encryption.KMS, target.Namespace, l.allowedKeys)
	if err != nil {
		return targetKeys{}, err
	}
	keys.age, err = l.loadAgeRecipients(ctx, target)
	if err != nil {
		return targetKeys{}, err
	}
	keys.fingerprint, err = l.loadFingerprintKey(ctx, target.Namespace)
	return keys, err
}

// loadFingerprintKey creates the hub's Secret if it is missing.
func (l *Loader) loadFingerprintKey(ctx context.Context, namespace string) ([]byte, error) {
	name := types.NamespacedName{Namespace: l.hubNamespace, Name: fingerprintSecret}
	hasKey := func(data secrets.Data) bool { return len(data.Values[fingerprintEntry]) > 0 }
	addKey := func(secret *corev1.Secret) error {
		secret.Data[fingerprintEntry] = []byte(rand.Text() + rand.Text())
		return nil
	}
	data, err := l.secrets.Ensure(ctx, name, hasKey, addKey)
	switch {
	case status.IsTransient(err):
		return nil, err
	case err != nil:
		return nil, status.Stalled(api.MissingSecretReason, "the hub cannot create its Secret %s: %v", name, err)
	}
	return seal.DeriveKey(data.Values[fingerprintEntry], namespace), nil
}

func invalidConfig(format string, args ...any) status.Finding {
	return status.Stalled(api.EncryptionConfigInvalidReason, format, args...)
}
