package controllers

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// dataLifetime is how long the data of a Secret is kept after it was read.
const dataLifetime = 10 * time.Minute

// dataReader reads Secrets and ConfigMaps. The cache has only their metadata, so
// the hub holds the data of just those that it uses.
type dataReader struct {
	cached client.Client
	live   client.Reader
	// read is keyed by version, and so never stale.
	read *utilcache.Expiring
}

// trimForCache drops what is large or, like a Secret's last-applied annotation, secret.
func trimForCache(obj any) (any, error) {
	if partial, ok := obj.(*metav1.PartialObjectMetadata); ok {
		partial.Annotations = nil
	}
	if object, ok := obj.(metav1.Object); ok {
		object.SetManagedFields(nil)
	}
	return obj, nil
}

func metadataOf(kind string) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}}
}

// data is the content of a Secret or a ConfigMap.
type data struct {
	values map[string][]byte
	// version changes whenever the values do.
	version string
}

// text returns the first of the keys that has a value, and that value as if it
// had been saved with no BOM, no CRLF and no final line break.
func (d data) text(keys ...string) (key, value string) {
	for _, key := range keys {
		value := strings.TrimPrefix(string(d.values[key]), "\ufeff")
		if value = strings.TrimRight(strings.ReplaceAll(value, "\r\n", "\n"), "\r\n"); value != "" {
			return key, value
		}
	}
	return "", ""
}

func (r *dataReader) get(ctx context.Context, kind string, key types.NamespacedName) (data, error) {
	current := metadataOf(kind)
	if err := r.cached.Get(ctx, key, current); err != nil {
		return data{}, err
	}
	version := string(current.UID) + "@" + current.ResourceVersion
	if known, ok := r.read.Get(version); ok {
		d, _ := known.(data)
		return d, nil
	}
	d := data{map[string][]byte{}, version}
	if kind == "Secret" {
		var secret corev1.Secret
		if err := r.live.Get(ctx, key, &secret); err != nil {
			return data{}, err
		}
		d.values = secret.Data
	} else {
		var configMap corev1.ConfigMap
		if err := r.live.Get(ctx, key, &configMap); err != nil {
			return data{}, err
		}
		for name, value := range configMap.Data {
			d.values[name] = []byte(value)
		}
	}
	r.read.Set(version, d, dataLifetime)
	return d, nil
}

// ensure returns a Secret's data. Unless has finds what it needs there, add is
// called on the Secret, which may be new. The write fails if anyone else wrote
// first, so a key is never overwritten.
func (r *dataReader) ensure(ctx context.Context, key types.NamespacedName, has func(data) bool, add func(*corev1.Secret) error) (data, error) {
	if d, err := r.get(ctx, "Secret", key); err == nil && has(d) || client.IgnoreNotFound(err) != nil {
		return d, err
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	err := r.live.Get(ctx, key, secret)
	missing := apierrors.IsNotFound(err)
	if missing || err == nil && !has(data{values: secret.Data}) {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		if err = add(secret); err == nil && missing {
			err = r.cached.Create(ctx, secret)
		} else if err == nil {
			err = r.cached.Update(ctx, secret)
		}
	}
	return data{secret.Data, string(secret.UID) + "@" + secret.ResourceVersion}, err
}

// isTransient reports whether an error from the hub's API server is likely to pass.
func isTransient(err error) bool {
	return err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err)
}
